"""Fixes the columns of a stage's tables, and cuts a batch where its rows would need different ones.

A declared column has its type in every table. For any other, each value decides its own, so a row is seen in the same
way whatever its neighbours are. What a row cannot decide is fixed once for the stage by the first row that can: the
order of the columns, and the type of a gap.
"""

from __future__ import annotations

import array
import json
import logging
from collections.abc import Mapping
from itertools import groupby
from typing import Any, Callable, Dict, NamedTuple, Optional, Sequence

from jetsnake._codec.columns import Absent, AbsentType, Columns
from jetsnake._codec.texts import Texts
from jetsnake._handler.current import context
from jetsnake._handler.tables import kinds, stored
from jetsnake._handler.tables.kinds import Kind

SOLE_COLUMN = "value"

_MANY_CALLS = 1000
_FEW_ROWS = 50
_MAX_ORDERS = 1000
Agree = Callable[[Dict[str, Optional[str]]], Dict[str, Optional[str]]]


class Declared(NamedTuple):
    kind: Kind
    fixed: bool
    """If not, the kind is only that of gaps, and may be unknown."""
    nullable: bool


class Column(NamedTuple):
    values: Any
    kind: Kind
    nullable: bool


class Run(NamedTuple):
    """Rows that can share a table."""

    length: int
    columns: dict[Any, Column]
    absent: dict[Any, list[int]]
    """For a column, the rows that lacked its key."""


class Library(NamedTuple):
    make: Callable[[Run], Any]
    simplify: Callable[[Kind], Kind]
    """Gives one kind for all that the library does not tell apart."""
    has_gap_types: bool
    takes_texts: bool = False


class Layout:
    """One for each stage or step. Without a way to agree with other workers, it stands alone."""

    def __init__(self, agree: Agree = dict, declared: Mapping[Any, Any] | None = None, for_java: bool = False) -> None:
        self._agree = agree
        self.for_java = for_java
        self.any_length = False
        """Whether a result need not have a row for each of the input's."""
        self.declared = declarations(declared or {})
        self.stored: Mapping[Any, Kind] = {}
        """The kinds of the columns in the file that the batch is from."""
        self._names: list[Any] | None = list(self.declared) or None
        self._usual: dict[Any, Kind] = {}
        self._extra_calls = self._rows = 0

    def names(self, first_row: Mapping[Any, Any]) -> list[Any]:
        """The keys of the stage's first row."""
        if self._names is None:
            self._names = list(first_row)
            if all(type(name) in (str, int) for name in self._names):
                self._names = json.loads(self._agree({"columns": json.dumps(self._names)})["columns"] or "")
        return self._names

    def suits(self, batch: Columns, types: Mapping[Any, Any]) -> bool:
        """Whether its columns make the same tables as its rows would. Java's are declared, and so do."""
        return (
            self.for_java
            or bool(batch.types)
            or (self.names(batch.held) == list(batch.held) and set(types) <= set(batch.held))
        )

    def split(self, batch: Sequence[Any], library: Library, types: Mapping[Any, Declared]) -> list[Run]:
        if isinstance(batch, Columns):
            data = batch.held if library.takes_texts else batch.data
            return self._runs(len(batch), data, set(data), {**declarations(batch.types), **types}, library)
        runs = []
        for are_records, group in by_form(batch):
            if are_records:
                usual = [*self.names(group[0]), *(name for name in types if name not in self.names(group[0]))]
                others = sorted(set().union(*group).difference(usual), key=str)
                data = {name: [row.get(name, Absent) for row in group] for name in [*usual, *others]}
                runs += self._runs(len(group), data, set(usual), {**self.declared, **types}, library)
            else:
                runs += self._runs(len(group), {SOLE_COLUMN: group}, {SOLE_COLUMN}, types, library)
        return runs

    def count_calls(self, calls: int, rows: int) -> None:
        before, self._extra_calls, self._rows = self._extra_calls, self._extra_calls + calls - 1, self._rows + rows
        if before < _MANY_CALLS <= self._extra_calls and self._rows < _FEW_ROWS * self._extra_calls:
            logging.getLogger("jetsnake").warning(
                "Rows differ so often in their keys, types or gaps that the handler gets only a few at a time. To get "
                "whole batches, declare those columns in its decorator, as in types={'amount': float}"
            )

    def _runs(
        self, length: int, data: dict[Any, Any], usual: set[Any], declared: Mapping[Any, Declared], library: Library
    ) -> list[Run]:
        """Columns that are not among the usual ones appear only for the rows that have them."""
        free = {name: column for name, column in data.items() if not (name in declared and declared[name].fixed)}
        own = {name: stored.completed(_kinds_of(column), self.stored.get(name)) for name, column in free.items()}
        self._recall([name for name in free if name in usual and name not in self._usual and None in own[name]])
        gappy = [False] * length
        for name in own:
            own[name] = self._resolved(name, free[name], own[name], name in usual, declared.get(name), library)
            if library.has_gap_types and not isinstance(free[name], array.array) and _has_gaps(free[name]):
                cells = zip(gappy, free[name], own[name] * length if len(own[name]) == 1 else own[name])
                gappy = [
                    gap or (kind in kinds.NUMBERS and (cell is None or cell is Absent)) for gap, cell, kind in cells
                ]
        varying = [each for each in (*own.values(), gappy) if len(set(each)) > 1]
        sizes = [len(list(group)) for _, group in groupby(zip(*varying))] if varying else [length]
        runs, start = [], 0
        for size in sizes:
            run = Run(size, {}, {})
            for name, column in data.items():
                values = column if size == length else column[start : start + size]
                if name in own:
                    kind, nullable = own[name][min(start, len(own[name]) - 1)], gappy[start]
                else:
                    kind, _, nullable = declared[name]
                if kind is not Absent:
                    run.columns[name] = Column(_filled(name, values, run), kind, nullable)
            runs.append(run)
            start += size
        return runs

    def _recall(self, names: list[Any]) -> None:
        """Another worker, or one before this, may have seen a value."""
        answers = self._agree({f"kind {name!r}": None for name in names}) if names else {}
        for name in names:
            if answers[f"kind {name!r}"] is not None:
                self._usual[name] = kinds.frozen(json.loads(answers[f"kind {name!r}"] or ""))

    def _resolved(
        self, name: Any, values: Any, own: list[Kind], is_usual: bool, declared: Declared | None, library: Library
    ) -> list[Kind]:
        """The kind that each row's table has for this column, or one for all."""
        if not is_usual:
            each = own * len(values) if len(own) == 1 else own
            gap = self.stored.get(name)
            return [Absent if value is Absent else library.simplify(kind or gap) for value, kind in zip(values, each)]
        known_from = 0
        if name not in self._usual:
            known_from = next((row for row, kind in enumerate(own) if kind is not None), len(own))
            if known_from < len(own):
                agreed = self._agree({f"kind {name!r}": json.dumps(own[known_from])})[f"kind {name!r}"]
                self._usual[name] = kinds.frozen(json.loads(agreed or ""))
        before, usual = declared.kind if declared else self.stored.get(name), self._usual.get(name)
        return [
            library.simplify(
                kinds.finer(kind, usual, value) if kind is not None else before if row < known_from else usual
            )
            for row, (kind, value) in enumerate(zip(own, values))
        ]


def shared_layout(scope: str, declared: Mapping[Any, Any] | None, for_java: bool) -> Layout:
    """One that agrees with the same handler's in the stage's other workers."""

    def agree(proposals: dict[str, str | None]) -> dict[str, str | None]:
        answers = context()._call("agree", {f"{scope} {topic}": text for topic, text in proposals.items()})
        return {topic: answers[f"{scope} {topic}"] for topic in proposals}

    return Layout(agree if context()._can_agree else dict, declared, for_java)


def passing_layout(name: str) -> Layout:
    """For a function that the handler calls itself, with any rows. Only the order of each set of keys is fixed."""

    def agree(proposals: dict[str, str | None]) -> dict[str, str | None]:
        order, settled = proposals.get("columns"), context()._orders
        if order is None:
            return proposals
        topic = f"{name} columns {sorted(map(repr, json.loads(order)))}"
        if topic not in settled and len(settled) < _MAX_ORDERS:
            settled[topic] = context()._call("agree", {topic: order})[topic] if context()._can_agree else order
        return {"columns": settled.get(topic, order)}

    return Layout(agree)


def declarations(types: Mapping[Any, Any]) -> dict[Any, Declared]:
    return {name: Declared(*kinds.frozen(parts)) for name, parts in types.items()}


def describe_all(rows: Sequence[Any]) -> dict[Any, Declared]:
    """The declarations for a stage whose every row is known beforehand."""
    described = {}
    for name in dict.fromkeys(name for row in rows for name in row):
        values = [row.get(name) for row in rows]
        found = [kind for kind in dict.fromkeys(_kinds_of(values)) if kind is not None]
        described[name] = Declared(found[0] if found else None, len(found) == 1, _has_gaps(values))
    return described


def by_form(batch: Sequence[Any]) -> list[tuple[bool, Sequence[Any]]]:
    """Runs of records and runs of other items, each with whether it is of records."""
    forms = {kind: issubclass(kind, Mapping) for kind in set(map(type, batch))}
    if len(set(forms.values())) < 2:
        return [(any(forms.values()), batch)]
    return [(form, list(group)) for form, group in groupby(batch, lambda item: forms[type(item)])]


def _kinds_of(values: Any) -> list[Kind]:
    """Each value's, or one for all."""
    if isinstance(values, array.array):
        return [{"f": "float32", "d": "float64"}.get(values.typecode, "int64")]
    types = {str} if type(values) is Texts else set(map(type, values))
    if types == {int} and kinds.fits_int64(min(values), max(values)):
        return ["int64"]
    if len(types) == 1 and next(iter(types)) in kinds.SIMPLE:
        return [kinds.SIMPLE[types.pop()]]
    return [None if value is Absent else kinds.kind_of(value) for value in values]


def _has_gaps(values: Any) -> bool:
    return not {type(None), AbsentType}.isdisjoint(map(type, values))


def _filled(name: Any, values: Any, run: Run) -> Any:
    """With None for the keys that rows lack, which the run takes note of."""
    if isinstance(values, (array.array, Texts)) or AbsentType not in set(map(type, values)):
        return values
    run.absent[name] = [row for row, value in enumerate(values) if value is Absent]
    return [None if value is Absent else value for value in values]
