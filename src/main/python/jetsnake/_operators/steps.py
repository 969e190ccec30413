"""The handler of every stage that a Python program builds: it runs the steps that were fused into that stage.

The stage is a flat map. ``description`` says what it is to do.
"""

from __future__ import annotations

import contextlib
from bisect import bisect_right
from time import perf_counter

from jetsnake._handler import contexts
from jetsnake._handler.current import context
from jetsnake._handler.weights import weight_of_each
from jetsnake._operators import builtins, description, differences, inputs, parcels
from jetsnake._operators.batch import Batch
from jetsnake._operators.failures import Policy
from jetsnake._operators.operators import operator_of
from jetsnake._operators.outputs import Combined, output_of
from jetsnake._operators.strays import Strays
from jetsnake._worker.flattening import Flowing
from jetsnake._worker.imports import Imports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator

    from jetsnake._operators.parcels import Position
    from jetsnake._operators.specs import StageSpec

_FIRST_ROOM = 8  # items in one pass through the steps, until their weight is known
_GROWTH = 16
_PASS_BYTES = 32 << 20
# Quick steps mostly wait for memory, unless the items of a pass fit the CPU's cache. Gathering gains from larger ones.
_QUICK_SECONDS = 50e-6
_CACHED_ITEMS = 512
_COMBINED_ITEMS = 4096


class Steps:
    _stage: StageSpec
    _targets: list[Any]

    @classmethod
    def _jetsnake_load(cls) -> type:
        """The part that counts as the import, and so happens before a fork. Returns the class of the handler."""
        cls._stage = stage = description.read(context())
        contexts.complete_in_children(description.read)
        cls._targets = [description.load(step, stage) for step in stage.steps]
        if stage.takes != "state":
            return cls
        module = Imports.current.loaded if stage.steps[0].handler else None
        with Imports.current.standard_library_first():
            from jetsnake._operators import keyed
        return keyed.handler_class(stage, cls._targets, module)

    def __init__(self) -> None:
        stage = self._stage
        self._steps = [operator_of(index, step, self._targets[index], stage) for index, step in enumerate(stage.steps)]
        self._jetsnake_has_close = any(step.function.has_close for step in self._steps)
        self._jetsnake_remembers_input = stage.timed_after is not None or stage.head is not None
        self._read: Callable[[Any], Iterator[tuple[list[Any], Any]]] | None = None
        if stage.head is not None:
            options = {**stage.head.options, **({"file": stage.items_file} if stage.items_file else {})}
            self._read = builtins.make(stage.head.builtin or "", description.load(stage.head, stage), options)
        self._outputs = output_of(stage)
        if stage.window is not None:
            from jetsnake._operators.windows import Combiner

            combiner = Combiner(stage.window, self._steps[-1].function.handler.target, stage.timed_after is not None)
            self._outputs = Combined(stage, combiner)
        self._strays = Strays()
        self._room = _FIRST_ROOM
        wants_many = any(step.function.takes_batches for step in self._steps)
        self._cached = 0 if wants_many else _CACHED_ITEMS if stage.window is None else _COMBINED_ITEMS

    def __call__(self, given: list[Any]) -> list[Any]:
        """Java sees neither the items in a parcel nor what one step hands to the next, so this bounds their size."""
        if context().is_shadow and any(map(differences.is_question, given)):
            return differences.answer_among(given, self, self._stage)
        self._strays.check()
        Policy.runs_samples = type(given[0]) is dict
        batch = inputs.opened(given, self._stage)
        ends, metrics = batch.ends, context()._metrics
        if self._read is not None:
            metrics.correct_items(-len(given))
            spans = zip(batch.positions, [0, *ends], ends)
            return [Flowing(self._reading(position, batch.items[start:end])) for position, start, end in spans]
        metrics.correct_items(len(batch.items) - len(given))
        outputs: list[list[Any]] = []
        while len(outputs) < len(given):
            first = len(outputs)
            last = bisect_right(ends, (ends[first - 1] if first else 0) + self._room, first)
            if last == first:
                one = batch.inputs(first, first + 1)
                outputs.append([each for piece in self._in_pieces(one) for each in piece])
            else:
                outputs += self._together(batch.inputs(first, last))
        return outputs

    def close(self) -> None:
        with contextlib.ExitStack() as stack:
            stack.callback(self._strays.check, at_end=True)
            for step in self._steps:
                stack.callback(step.function.close)

    def _reading(self, position: Position, sources: list[Any]) -> Iterator[list[Any]]:
        """The outputs of what the stage reads itself, which may be more than fits into memory."""
        assert self._read is not None
        for source in sources:
            for items, tags in self._read(source):
                own, position = parcels.divide(position)
                context()._metrics.correct_items(len(items))
                yield from self._in_pieces(Batch.of(own, items, tags))
        yield self._outputs(Batch.of(position, [], None), 1)[0]

    def _in_pieces(self, whole: Batch) -> Iterator[list[Any]]:
        """The outputs of one input that may have too many items for one pass."""
        position, start, count = whole.positions[0], 0, len(whole.items)
        while start < count:
            end = start + self._room
            own, position = parcels.divide(position) if end < count else (position, None)
            yield self._together(Batch.of(own, whole.items[start:end], whole.tags and whole.tags[start:end]))[0]
            start = end

    def _together(self, batch: Batch) -> list[list[Any]]:
        """All items go through each step together."""
        count, peak, began = len(batch.items), 1, perf_counter()
        weight = weight_of_each(batch.items) if not self._steps else 1
        stored = getattr(batch.items, "stored", None)
        for index, step in enumerate(self._steps):
            if index == self._stage.timed_after:
                batch.note_times()
            if stored is not None:
                step.function.handler.expect(stored)
            step(batch)
            stored = stored if step.keeps_items else None
            weight = weight if index and step.keeps_items else weight_of_each(batch.items)
            peak = max(peak, weight * len(batch.items))
        if count:
            self._room = max(1, min(max(self._room, _GROWTH * count), count * _PASS_BYTES // peak))
            if self._cached and perf_counter() - began < count * _QUICK_SECONDS:
                self._room = min(self._room, self._cached)
        return self._outputs(batch, weight)
