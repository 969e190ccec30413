"""What the operators of a Python program's stateful steps share."""

from __future__ import annotations

from typing import Any, NamedTuple, Sequence

from jetsnake._handler.operator import KeyedOperator
from jetsnake._operators import inputs, serialized, state_forms
from jetsnake._operators.failures import StepPolicy
from jetsnake._operators.outputs import side_output
from jetsnake._operators.specs import StageSpec


class Emitted(NamedTuple):
    """A result whose outputs do not take their metadata from an item."""

    outputs: Sequence[Any] = ()
    metadata: Sequence[Any] = ()
    envelopes: Sequence[bytes] = ()
    """Side outputs and heartbeats, which follow as they are."""


class KeyedStep(KeyedOperator):
    """The first step of a keyed stage. Only one of ours for a sink may follow it there."""

    blames_calls = False
    """Whether a call that raises is the fault of one of its items, and so subject to ``on_error``."""

    def __init__(self, stage: StageSpec, targets: list[Any], module: object) -> None:
        """The targets are the user's code for each step, and the module is that of a project's handler."""
        self.stage, self.targets, self.step = stage, targets, stage.steps[0]
        self.policy = StepPolicy(0, self.step)

    def open(self, given: list[Any]) -> list[serialized.Opened]:
        """What each of Java's inputs holds: one item, or only a position."""
        return inputs.samples_among(given) or serialized.unpack_each(given)

    def visible(self, value: Any) -> Any:
        return state_forms.visible(state_forms.form_of(self.step.kind, self.step.options), value)

    def take_failures(self) -> list[Any]:
        return self.policy.take_failures()

    def dead_letter(self, error: BaseException, item: Any, meta: Any) -> list[bytes]:
        """The side output for it, if there is to be one."""
        letter = self.policy.letter(error, item, meta)
        self.policy.report_if_untried()
        return [] if self.policy.side is None else [side_output(self.policy.side, letter)]
