"""What the handlers of a Python program's stateful stages share. Each answers with what Java is to pass on.

Only a step of ours for a sink may follow the stateful one in its stage.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from jetsnake._codec.errors import UsageError
from jetsnake._handler.outages import Fatal
from jetsnake._handler.weights import weight_of_each
from jetsnake._operators import parcels
from jetsnake._operators.batch import Batch
from jetsnake._operators.failures import Policy
from jetsnake._operators.operators import operator_of
from jetsnake._operators.outputs import aside, output_of
from jetsnake._operators.specs import StageSpec, StepSpec


class KeyedHandler:
    _spec: StageSpec
    _step: StepSpec
    _target: list[Any]  # In lists, so that a function does not become a method.
    _module: list[Any]

    def __init__(self) -> None:
        # A call may have items that are no neighbours, so none shares a parcel.
        self._outputs = output_of(replace(self._spec, parcel_size=1))
        self._later = [
            operator_of(1, step, target, self._spec) for step, target in zip(self._spec.steps[1:], self._target[1:])
        ]
        self._policy = Policy(self._step, self._spec.max_failures)
        self._jetsnake_has_close = False
        self._jetsnake_isolates = False
        """Whether the engine is to undo and halve a call that raises."""

    def _give(self, runs: list[list[Any]], tags: list[Any] | None, positions: list[Any] | None = None) -> list[Any]:
        """The answer for each run of outputs. There is a tag for each output."""
        batch = Batch.of_runs(runs, tags, positions or [None] * len(runs))
        for step in self._later:
            step(batch)
        return self._outputs(batch, weight_of_each(batch.items) if max(map(len, runs)) > 1 else 1)

    def _after_all(self) -> parcels.Position:
        return parcels.LAST if self._spec.has_positions else None

    def _letter(self, error: BaseException, item: Any, tag: Any) -> list[Any]:
        try:
            letter = self._policy.letter(error, item, tag)
        except UsageError as limit:
            raise Fatal(str(limit)) from None
        self._policy.report_if_untried()
        return [] if self._policy.side is None else [aside(self._policy.side, letter)]
