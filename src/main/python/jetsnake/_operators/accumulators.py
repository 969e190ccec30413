"""What a window or a key gathers. Snapshots hold these plain values, so their forms never change."""

from __future__ import annotations

import numbers
from datetime import timedelta
from decimal import Decimal
from typing import Any, Callable, Sequence

from jetsnake._codec import classes
from jetsnake._codec.copies import copied
from jetsnake._codec.errors import UsageError
from jetsnake._operators import serialized, sums
from jetsnake._operators.builtins import selected, selector

_COMBINE: dict[str, Callable[[list[Any]], Any]] = {
    "count": lambda values: None,
    "sum": sums.add,
    "mean": sums.add,
    "min": min,
    "max": max,
}
_NEVER_MISSING: dict[str, Any] = {
    "count": {int},
    "sum": {int},
    "mean": {int},
    "min": {int, str, tuple},
    "max": {int, str, tuple},
}


class Aggregates:
    """For each aggregate, the number of values and their sum, minimum or maximum. Missing values do not count."""

    merges = True

    def __init__(self, functions: dict[str, Any] | None, aggregates: Sequence[Sequence[Any]]) -> None:
        """Each is a name, a kind and a field. Without a field it has a function, or counts items."""
        self._names = [name for name, _, _ in aggregates]
        self._kinds = [kind for _, kind, _ in aggregates]
        self._selectors = [
            selector((functions or {}).get(name, field) or (lambda item: 0)) for name, _, field in aggregates
        ]

    def __call__(self, item: Any) -> tuple[Any, list[Any]]:
        """The item, which may turn out late, and its values."""
        return item, [self._checked(index, select(item)) for index, select in enumerate(self._selectors)]

    def of_all(self, items: list[Any]) -> list[Any]:
        columns = [selected(select, items) for select in self._selectors]
        for index, column in enumerate(columns):
            if not _NEVER_MISSING[self._kinds[index]].issuperset(map(type, column)):
                column[:] = [self._checked(index, value) for value in column]
        return list(zip(items, zip(*columns)))

    def start(self, lifted: list[Any], metadata: list[Any]) -> list[tuple[int, Any]]:
        started = []
        for kind, column in zip(self._kinds, zip(*[values for _, values in lifted])):
            present = [value for value in column if value is not None]
            started.append((len(present), self._combined(kind, present) if present else None))
        return started

    def merge(self, one: list[tuple[int, Any]], other: list[tuple[int, Any]]) -> list[tuple[int, Any]]:
        return [
            (m + n, self._combined(kind, [a, b]) if m and n else a if m else b)
            for kind, (m, a), (n, b) in zip(self._kinds, one, other)
        ]

    def finish(self, gathered: list[tuple[int, Any]], on_error: Any) -> dict[str, Any]:
        return {name: _finished(kind, *each) for name, kind, each in zip(self._names, self._kinds, gathered)}

    def gathered_from(self, figures: list[Any]) -> list[tuple[int, Any]]:
        """What gives these figures. That of a mean has to be a pair of its sum and its count."""
        gathered = []
        for index, (name, kind, figure) in enumerate(zip(self._names, self._kinds, figures)):
            if kind == "mean" and figure is not None and not (isinstance(figure, (tuple, list)) and len(figure) == 2):
                raise UsageError(f"the mean {name!r} needs a pair of its sum and its count, since it has to go on")
            value, count = figure if kind == "mean" and figure else (0, figure) if kind == "count" else (figure, 1)
            if isinstance(count, bool) or not isinstance(count, numbers.Integral) or count < 0:
                raise UsageError(f"the count of {name!r} must be a whole number, but is {count!r:.100}")
            value = self._checked(index, value)
            gathered.append((0, None) if value is None else (int(count), self._combined(kind, [value])))
        return gathered

    def _checked(self, index: int, value: Any) -> Any:
        if type(value) is int or (type(value) is float and value == value):
            return value
        if self._kinds[index] == "count":
            is_nan = isinstance(value, (numbers.Real, Decimal)) and value != value
            return None if value is None or is_nan or type(value).__name__ in ("NAType", "NaTType") else 0
        if (
            hasattr(value, "dtype") and value.dtype.kind in "biuf" and value.shape == ()
        ):  # NumPy's numbers overflow in silence.
            value = value.item()
        if value is None or type(value).__name__ == "NAType" or value != value:
            return None
        if self._kinds[index] in ("sum", "mean") and not isinstance(value, (numbers.Number, timedelta)):
            remedy = ". A table's cells are text unless types= converts them" * isinstance(value, str)
            raise UsageError(
                f"the {self._kinds[index]} {self._names[index]!r} needs numbers, but got {value!r:.100}{remedy}"
            )
        return int(value) if type(value) is bool and self._kinds[index] in ("sum", "mean") else value

    def _combined(self, kind: str, values: list[Any]) -> Any:
        try:
            return _COMBINE[kind](values)
        except TypeError as error:
            raise UsageError(f"the values of a {kind} do not go together: {error}") from None


def _finished(kind: str, count: int, value: Any) -> Any:
    if kind == "count" or (kind == "sum" and not count):
        return count
    return sums.mean(value, count) if kind == "mean" and count else sums.total(value) if kind == "sum" else value


class Fold:
    """A window's items, each with its metadata. They are folded in the order of their times when the window closes."""

    merges = False  # Items of the same time keep their order.

    def __init__(self, given: tuple[Any, Callable[[Any, Any], Any]] | None) -> None:
        """Only the stateful stage gets the user's initial value and function."""
        self._initial: Any = given[0] if given else None
        self.function: Callable[[Any, Any], Any] = given[1] if given else lambda value, item: value

    def __call__(self, item: Any) -> tuple[Any, bytes]:
        return item, serialized.dumps(item)

    def initial(self) -> Any:
        return self._initial() if callable(self._initial) else copied(self._initial)

    def start(self, lifted: list[Any], metadata: list[Any]) -> list[Any]:
        return [(meta, pickled) for meta, (_, pickled) in zip(metadata, lifted)]

    def merge(self, one: list[Any], other: list[Any]) -> list[Any]:
        one += other  # A copy for each part would take quadratic time.
        return one

    def finish(self, gathered: list[Any], on_error: Any, checked: Callable[..., Any] | None = None) -> dict[str, Any]:
        """A bad item may have changed the value before it raised. So the fold goes back to a copy from the bad item
        before, and each good item is folded twice at most. ``checked`` stands in for the function.
        """
        add = checked or (lambda value, item, is_first: self.function(value, classes.loads(item[2])))
        value, saved = self.initial(), None
        since: list[tuple[int, int, bytes]] = []
        for index, (meta, pickled) in enumerate(sorted(gathered, key=lambda each: each[0][2])):
            item = index, meta[2], pickled
            try:
                value = add(value, item, saved is None and not since)
                since.append(item)
            except Exception as error:
                on_error(error, classes.loads(pickled), meta)
                value = self.initial() if saved is None else classes.loads(saved)
                for earlier in since:
                    value = add(value, earlier, False)
                saved, since = classes.dumps(value) if since else saved, []
        return {"value": copied(value)}
