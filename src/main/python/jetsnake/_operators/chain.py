"""Runs the stateless steps that were fused into one stage. Each of Java's inputs has a list of outputs."""

from __future__ import annotations

import contextlib
from bisect import bisect_right
from time import perf_counter, perf_counter_ns
from typing import Any, Callable, Iterator

from jetsnake._codec.frames import OUTPUTS, encode
from jetsnake._handler.current import context
from jetsnake._handler.operator import Operator
from jetsnake._handler.weights import weight_of_each
from jetsnake._operators import builtins, description, differences, inputs, serialized
from jetsnake._operators.batch import Batch
from jetsnake._operators.operators import operator_of
from jetsnake._operators.outputs import Combined, output_of
from jetsnake._operators.serialized import Position
from jetsnake._operators.specs import StageSpec
from jetsnake._operators.strays import Strays
from jetsnake._worker.flattening import FlatMapRunner

_FIRST_ROOM = 8  # items in one pass through the steps, until their weight is known
_GROWTH = 16
_PASS_BYTES = 32 << 20
# Quick steps mostly wait for memory, unless the items of a pass fit the CPU's cache. Gathering gains from larger ones.
_QUICK_SECONDS = 50e-6
_CACHED_ITEMS = 512
_COMBINED_ITEMS = 4096


class ChainRunner(FlatMapRunner):
    def reply(self, values: Any) -> None:
        if type(values[0]) is list:
            super().reply(values)
            return
        for runs in values:  # Each run is sent before the next is made, so their input cannot be retried.
            started = perf_counter_ns()
            for run in runs:
                self.worked += perf_counter_ns() - started
                self.report_metrics()
                self.channel.send(OUTPUTS, encode([]))  # Each run has the whole call timeout.
                self._send_outputs(iter(run), lazy=False)
                started = perf_counter_ns()
            self.send_results(1, encode([[]]))

    def describe_batch(self) -> str | None:
        return "a batch" if self.size else None

    def _check(self, size: int, lazy: bool) -> None:
        """An input may stand for many items, whose size the steps limit."""


class Chain(Operator):
    def __init__(self, stage: StageSpec, targets: list[Any]) -> None:
        self._stage = stage
        self._steps = [operator_of(index, step, targets[index], stage) for index, step in enumerate(stage.steps)]
        self.has_close = any(step.has_close for step in self._steps)
        self.remembers_input = stage.timed_after is not None or stage.head is not None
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

    def process(self, items: Any, states: Any = None) -> Any:
        """Java sees neither the items in an envelope nor what one step hands to the next, so this bounds their size."""
        given = items
        if context().is_shadow and any(map(differences.is_question, given)):
            return differences.answer_among(given, self.process, self._stage)
        self._strays.check()
        batch = inputs.opened(given, self._stage)
        ends, metrics = batch.ends, context()._metrics
        if self._read is not None:
            metrics.correct_items(-len(given))
            spans = zip(batch.positions, [0, *ends], ends)
            return [self._reading(position, batch.items[start:end]) for position, start, end in spans]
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

    def take_failures(self) -> list[Any]:
        return [report for step in self._steps for report in step.take_failures()]

    def close(self) -> None:
        with contextlib.ExitStack() as stack:
            stack.callback(self._strays.check, at_end=True)
            for step in self._steps:
                stack.callback(step.close)

    def _reading(self, position: Position, sources: list[Any]) -> Iterator[list[Any]]:
        """The outputs of what the stage reads itself, which may be more than fits into memory."""
        assert self._read is not None
        for source in sources:
            for items, metadata in self._read(source):
                own, position = serialized.divide(position)
                context()._metrics.correct_items(len(items))
                yield from self._in_pieces(Batch.of(own, items, metadata))
        yield self._outputs(Batch.of(position, [], None), 1)[0]

    def _in_pieces(self, whole: Batch) -> Iterator[list[Any]]:
        """The outputs of one input that may have too many items for one pass."""
        position, start, count = whole.positions[0], 0, len(whole.items)
        while start < count:
            end = start + self._room
            own, position = serialized.divide(position) if end < count else (position, None)
            yield self._together(Batch.of(own, whole.items[start:end], whole.metadata and whole.metadata[start:end]))[0]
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
            step.run(batch)
            stored = stored if step.keeps_items else None
            weight = weight if index and step.keeps_items else weight_of_each(batch.items)
            peak = max(peak, weight * len(batch.items))
        if count:
            self._room = max(1, min(max(self._room, _GROWTH * count), count * _PASS_BYTES // peak))
            if self._cached and perf_counter() - began < count * _QUICK_SECONDS:
                self._room = min(self._room, self._cached)
        return self._outputs(batch, weight)
