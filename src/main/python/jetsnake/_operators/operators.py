"""The stateless operators. Each says how a kind of step calls its function, and what the values mean."""

from __future__ import annotations

from functools import partial
from itertools import chain, compress, repeat
from typing import Any

from jetsnake._codec.copies import copies
from jetsnake._handler.operator import Operator
from jetsnake._handler.outages import CULPRIT
from jetsnake._operators import clock
from jetsnake._operators.batch import NO_METADATA, Batch
from jetsnake._operators.failures import Rejected
from jetsnake._operators.records import Result
from jetsnake._operators.shuffle import valid_key
from jetsnake._operators.specs import StageSpec, StepSpec
from jetsnake._operators.step_function import Signature, StepFunction, at_once


def operator_of(index: int, step: StepSpec, target: Any, stage: StageSpec) -> StepOperator:
    """``target`` is the user's code for the step, if it has any."""
    return _OPERATORS[step.kind](index, step, target, stage)


class StepOperator(Operator):
    """Gets a value for each item from the step's function, and sets the failures aside. A subclass uses the rest."""

    signature = Signature()
    keeps_items = False
    """Whether its outputs are among its inputs."""
    gives_tables = False
    """Whether a function of tables may leave its outputs in columns."""

    def __init__(self, index: int, step: StepSpec, target: Any, stage: StageSpec) -> None:
        self.function = function = StepFunction(index, step, target, stage, self.signature)
        self._step, self._policy, self.has_close = step, function.policy, function.has_close
        is_table_to_table = self.gives_tables and function.handler.wants_columns
        self._takes_columns = self._policy.mode == "fail" and (is_table_to_table or function.takes_columns)

    def run(self, batch: Batch) -> None:
        """Puts the outputs in the place of the batch's items."""
        if not self._takes_columns:
            batch.unfold()
        values = self.process(batch)
        self.apply(batch, values if self._policy.mode == "fail" else self._without_failures(values, batch))

    def process(self, items: Batch, states: Any = None) -> list[Any]:
        """A value or a ``Rejected`` for each item."""
        try:
            return self.function.values_of(items)
        except BaseException as error:
            culprits, index = error.__dict__.pop(CULPRIT, (None, 0))
            if culprits is items.items:
                self._policy.blame_item(error, items.items[index], items.metadata_of(index))
            raise

    def apply(self, batch: Batch, values: list[Any]) -> None:
        """Changes the batch, which has a value for each of its items."""
        raise NotImplementedError

    def take_failures(self) -> list[Any]:
        return self._policy.take_failures()

    def close(self) -> None:
        self.function.close()

    def _without_failures(self, values: list[Any], batch: Batch) -> list[Any]:
        if values and self._policy.mode != "keep" and Rejected not in set(map(type, values)):
            self._policy.succeeded()
            return values
        good = []
        for index, value in enumerate(values):
            if type(value) is not Rejected:
                self._policy.succeeded()
                good.append(Result(batch.items[index], value) if self._policy.mode == "keep" else value)
                continue
            letter = self._policy.letter(value.error, batch.items[index], batch.metadata_of(index))
            if self._policy.mode == "keep":
                good.append(Result(letter["item"], None, letter["error"], letter["details"], letter["origin"]))
            elif self._policy.side is not None:
                batch.set_aside(index, self._policy.side, letter)
        self._policy.report_if_untried()
        if len(good) < len(values):
            kept = [type(value) is not Rejected for value in values]
            batch.replace(list(compress(batch.items, kept)), kept)
        return good


class _Map(StepOperator):
    gives_tables = True

    def apply(self, batch: Batch, values: list[Any]) -> None:
        batch.items = values


class _MapBatches(_Map):
    signature = Signature(takes_batches=True)


class _Filter(StepOperator):
    keeps_items = True

    def apply(self, batch: Batch, values: list[Any]) -> None:
        kept = list(map(bool, values))
        batch.replace(list(compress(batch.items, kept)), kept)


class _FlatMap(StepOperator):
    signature = Signature(flattens=True)

    def apply(self, batch: Batch, values: list[Any]) -> None:
        batch.replace(copies(list(chain.from_iterable(values))), map(len, values))  # One may be there twice.


class _FlatMapBatches(_FlatMap):
    signature = Signature(takes_batches=True, flattens=True)

    def apply(self, batch: Batch, values: list[Any]) -> None:
        super().apply(batch, values)
        batch.is_merged = True  # Nothing tells which line an output is from.
        batch.metadata = batch.metadata and [(meta[0], None, None, None) for meta in batch.metadata]


class _Foreach(StepOperator):
    signature = Signature(is_sink=True)

    def apply(self, batch: Batch, values: list[Any]) -> None:
        batch.items = [None] * len(values)


class _ForeachBatch(_Foreach):
    signature = Signature(takes_batches=True, is_sink=True)


class _Key(StepOperator):
    keeps_items = True

    def process(self, items: Batch, states: Any = None) -> list[Any]:
        """An invalid key that is to fail the job is found when the keys are encoded."""
        keys = super().process(items)
        return keys if self._policy.mode == "fail" else self.function.each(valid_key, keys, items)

    def apply(self, batch: Batch, values: list[Any]) -> None:
        batch.keys = values


class _Timestamps(StepOperator):
    """Its values are times in milliseconds, each with its form."""

    keeps_items = True

    def process(self, items: Batch, states: Any = None) -> list[Any]:
        batch = items
        if self._step.builtin == "record_times":
            stamps: list[Any] = [meta[2:] for meta in batch.metadata or ()]
        else:
            times = super().process(batch)
            stamps = at_once(clock.stamps_of, times) or self.function.each(clock.stamp_of, times, batch)
        limit = self._step.options.get("max_ahead")
        if limit is None or not stamps:
            return stamps
        if Rejected not in set(map(type, stamps)) and max(stamps)[0] <= clock.now() + limit:
            return stamps
        return self.function.each(partial(clock.check_not_ahead, limit=limit), stamps, batch)

    def apply(self, batch: Batch, values: list[Any]) -> None:
        metadata = batch.metadata or repeat(NO_METADATA)
        batch.metadata = [(meta[0], meta[1], time, form) for meta, (time, form) in zip(metadata, values)]


_OPERATORS: dict[str, type[StepOperator]] = {
    "map": _Map,
    "map_batches": _MapBatches,
    "filter": _Filter,
    "flat_map": _FlatMap,
    "flat_map_batches": _FlatMapBatches,
    "foreach": _Foreach,
    "foreach_batch": _ForeachBatch,
    "key": _Key,
    "timestamps": _Timestamps,
}
