"""The operators that run a Python program's stateful functions and folds."""

from __future__ import annotations

import math
from typing import Any

from jetsnake._codec.copies import copies
from jetsnake._handler.state import State, States, Timer
from jetsnake._operators import builtins, description, serialized
from jetsnake._operators.keyed_step import Emitted, KeyedStep
from jetsnake._operators.negotiation import agreed
from jetsnake._operators.specs import StageSpec
from jetsnake._operators.step_function import handler_of
from jetsnake._operators.strays import Strays
from jetsnake._state.handler import StatefulHandler

_TIME_FORM = "time form"


class StatefulStep(StatefulHandler, KeyedStep):
    """The user's function of items and states."""

    blames_calls = True

    def __init__(self, stage: StageSpec, targets: list[Any], module: object) -> None:
        KeyedStep.__init__(self, stage, targets, module)
        step = self.step
        if step.options.get("on_timer") is not None:
            module = _Beside(description.unpickled(step.options["on_timer"], "on_timer", stage), module)
        takes_one = not step.kind.endswith("_batches") and step.handler is None
        flat = not step.kind.startswith("map_")
        StatefulHandler.__init__(self, handler_of(0, step, self._function(), stage), module, step.name, flat, takes_one)
        self._strays = Strays()
        self._form: int | None = None

    def open(self, given: list[Any]) -> list[serialized.Opened]:
        self._strays.check()
        opened = super().open(given)
        if self.has_timers and self._form is None:
            self._form_of_times(next((metadata[0][3] for _, _, metadata in opened if metadata), None))
        return opened

    def fire(self, timers: list[Timer], states: States) -> list[Any]:
        results = super().fire(timers, states)
        for index, (timer, state, outputs) in enumerate(zip(timers, states, results)):
            if not isinstance(outputs, BaseException):
                time = timer.time if timer.is_event_time else states._call.moment_of(state, exact=False).watermark
                meta = None, None, int(time) if math.isfinite(time) else 0, self._form_of_times(None)
                results[index] = Emitted(copies(list(outputs)), [meta] * len(outputs))
        return results

    def close(self) -> None:
        super().close()
        self._strays.check(at_end=True)

    def _function(self) -> Any:
        return self.targets[0]

    def _form_of_times(self, seen: int | None) -> int | None:
        """A timer's outputs get that of the items, which after a restart this worker may not have seen."""
        if self._form is None and self.stage.is_timed:
            answer = agreed(_TIME_FORM, None if seen is None else str(seen))
            self._form = None if answer is None else int(answer)
        return self._form


class _Beside:
    """A timer function that was given as an argument, in the place where a module would have it."""

    def __init__(self, on_timer: Any, module: object) -> None:
        vars(self).update(vars(module) if module is not None else {}, on_timer=on_timer)


class FoldStep(StatefulStep):
    """A fold without a window. It has a row for each item of a stream, and for each key of a bounded input."""

    def _function(self) -> Any:
        fold, is_stream = builtins.make("fold", self.targets[0], {}), self.stage.is_stream

        class Folding:
            def __call__(self, item: Any, state: State) -> list[Any]:
                if state.value is None and not is_stream:
                    state.set_timer(0)
                state.value = [fold.function(fold.initial() if state.value is None else state.value[0], item)]
                return self.on_timer(None, state) if is_stream else []

            def on_timer(self, timer: Timer | None, state: State) -> list[Any]:
                return [{"key": state.key, "value": state.value[0]}]

        return Folding
