"""Runs a Python program's stateful step on the state engine: it opens the envelopes, and makes those of the outputs."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Callable, Sequence

from jetsnake._codec import classes
from jetsnake._handler.current import context
from jetsnake._handler.isolation import ErrorPolicy
from jetsnake._handler.state import State
from jetsnake._handler.weights import weight_of_each
from jetsnake._operators import serialized
from jetsnake._operators.batch import NO_METADATA, Batch
from jetsnake._operators.failures import Rejected, shown
from jetsnake._operators.keyed_source import SourceStep
from jetsnake._operators.keyed_step import Emitted, KeyedStep
from jetsnake._operators.keyed_windows import WindowStep
from jetsnake._operators.operators import operator_of
from jetsnake._operators.outputs import output_of
from jetsnake._operators.stateful import FoldStep, StatefulStep
from jetsnake._state.calls import Firing
from jetsnake._state.entries import ITEM, PASS, Entries
from jetsnake._worker.answers import AnswerWriter
from jetsnake._worker.keyed import KeyedRunner

OPERATORS: dict[str, type[KeyedStep]] = {
    "map_stateful": StatefulStep,
    "map_stateful_batches": StatefulStep,
    "flat_map_stateful": StatefulStep,
    "flat_map_stateful_batches": StatefulStep,
    "fold": FoldStep,
    "window": WindowStep,
    "source": SourceStep,
}
_OWN = "_jetsnake_own"
"""An attribute of an error that the step's own function has raised, and that its ``on_error`` takes."""


class KeyedStepRunner(KeyedRunner):
    operator: KeyedStep

    def prepare(self) -> dict[str, Any]:
        traits = super().prepare()
        self._store.loads, self._store.dumps = classes.loads, classes.dumps  # A program's classes are in no module.
        return {**traits, "wants_columns": False}

    def new_writer(self) -> AnswerWriter:
        self._writer = _Writer(self)
        return self._writer

    def entries_of(
        self, states: list[State], kinds: bytes | None, clocks: Any, load_items: Callable[[], Any]
    ) -> Entries:
        self._writer.entries = entries = _OpenedEntries(self.operator, states, kinds, clocks, load_items())
        if entries.hollow:
            context()._metrics.correct_items(-len(entries.hollow))
            passed = self._writer.prepare(entries.hollow, None, [Emitted()] * len(entries.hollow))
            self._writer.put(entries.hollow, None, passed)
        return entries


class _OpenedEntries(Entries):
    def __init__(self, step: KeyedStep, states: list[State], kinds: Any, clocks: Any, given: list[Any]) -> None:
        self._step, self._given = step, given
        opened = step.open(given) if given else []
        items = [own[0] for _, own, _ in opened if own]
        if kinds is not None:  # Each of these is to have a place for every entry.
            inputs, contents = iter(given), iter(opened)
            self._given = [next(inputs) if kind == ITEM else None for kind in kinds]
            opened = [next(contents) if kind == ITEM else (None, [None], None) for kind in kinds]
        self.positions = [position for position, _, _ in opened]
        self.metadata = [own[0] if own else NO_METADATA for _, _, own in opened]
        self.hollow = [index for index, each in enumerate(opened) if not each[1]] if len(items) < len(given) else []
        """The entries that only carry a position."""
        if self.hollow:
            kinds = [kind if each[1] else PASS for kind, each in zip(kinds or bytes(len(states)), opened)]
        # In a bounded job, Jet does not know the items' times.
        timestamps: Any = [meta[2] for meta in self.metadata] if step.stage.is_timed else None
        super().__init__(states, kinds, (timestamps, clocks[1], clocks[2]), lambda: items)

    def items(self, indexes: Sequence[int], again: bool) -> Any:
        if not again:
            return super().items(indexes, False)
        return [own[0] for _, own, _ in self._step.open([self._given[index] for index in indexes])]


class _OwnErrors(ErrorPolicy):
    """A state or an output that cannot be stored ends the job, whatever ``on_error`` says."""

    def takes(self, error: BaseException) -> bool:
        return _OWN in error.__dict__


class _Writer(AnswerWriter):
    entries: _OpenedEntries

    def __init__(self, runner: KeyedStepRunner) -> None:
        self._step = step = runner.operator
        policy = _OwnErrors(step.blames_calls and step.policy.keeps_failures)
        super().__init__(runner.channel, step, policy, runner.settings["max_item_size"], runner.failure_of)
        stage = step.stage
        # A call may have items that are no neighbours, so none shares an envelope.
        self._output = output_of(replace(stage, inputs_per_envelope=1))
        self._later = [operator_of(1, later, target, stage) for later, target in zip(stage.steps[1:], step.targets[1:])]

    def blame(self, error: BaseException, owners: Sequence[int], is_of_timers: bool) -> None:
        policy, entries, first = self._step.policy, self.entries, owners[0]
        if not self._step.blames_calls:
            return
        if policy.takes(error):
            error.__dict__[_OWN] = True
        elif is_of_timers:
            policy.blame(error, "a timer" + f" of the key {shown(entries.states[first].key)}" * (len(owners) == 1))
        else:
            policy.blame_batch(error, len(owners), entries.items([first], True)[0], entries.metadata[first])

    def failure(self, error: BaseException, context: str) -> Any:
        return Rejected(error)

    def prepare(self, owners: Sequence[int], firings: Sequence[Firing] | None, results: Any) -> list[Any]:
        entries, step, extras = self.entries, self._step, {}
        is_all = firings is None and len(owners) == len(entries.states) and type(owners) is range
        positions = entries.positions if is_all else [entries.positions[owner] for owner in owners]
        if firings is None and not step.flat and {Rejected, Emitted}.isdisjoint(map(type, results)):
            metadata = entries.metadata if is_all else [entries.metadata[owner] for owner in owners]
            batch, weight = Batch(list(results), metadata, positions, list(range(1, len(owners) + 1))), 1
            step.policy.succeeded()
        else:
            runs, metadata = [], []
            for place, result in enumerate(results):
                outputs, own, extras[place] = self._emitted(result, owners[place], firings and firings[place])
                runs.append(outputs)
                metadata += own
            if firings is not None:
                positions = [serialized.LAST if run and step.stage.has_positions else None for run in runs]
            batch = Batch.of_runs(runs, metadata, positions)
            weight = weight_of_each(batch.items) if max(map(len, runs)) > 1 else 1
        for later in self._later:
            later.run(batch)
        answers = self._output(batch, weight)
        for place, envelopes in extras.items():
            if envelopes:
                answers[place] = [*answers[place], *envelopes]
        return super().prepare(owners, firings, answers)

    def _emitted(self, result: Any, owner: int, firing: Any) -> tuple[Any, Any, Any]:
        entries, step = self.entries, self._step
        if type(result) is Rejected and firing:
            timer = {"key": entries.states[owner].key, "timer": firing.timer.time}
            return (), (), step.dead_letter(result.error, timer, NO_METADATA)
        if type(result) is Rejected:
            return (), (), step.dead_letter(result.error, entries.items([owner], True)[0], entries.metadata[owner])
        if step.blames_calls and (firing or type(result) is not Emitted):
            step.policy.succeeded()
        if type(result) is Emitted:
            return result
        outputs = result if step.flat else [result]
        return outputs, [entries.metadata[owner]] * len(outputs), ()
