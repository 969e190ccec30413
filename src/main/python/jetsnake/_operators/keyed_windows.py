"""The operator that keeps each key's open windows."""

from __future__ import annotations

from functools import partial
from typing import Any

from jetsnake._codec.errors import UsageError
from jetsnake._handler.current import context
from jetsnake._handler.state import State, States, Timer
from jetsnake._operators import builtins, clock, windows
from jetsnake._operators.batch import origin_of
from jetsnake._operators.broken_folds import CheckedFold
from jetsnake._operators.failures import located, shown
from jetsnake._operators.keyed_step import Emitted, KeyedStep
from jetsnake._operators.outputs import side_output
from jetsnake._operators.specs import StageSpec
from jetsnake._worker import logs

LATE = "pythonLateRecords"
_NOTHING = Emitted()


class WindowStep(KeyedStep):
    """Adds partial results to their key's windows. The key's one timer is for the window that ends first."""

    has_timers = True

    def __init__(self, stage: StageSpec, targets: list[Any], module: object) -> None:
        super().__init__(stage, targets, module)
        self._window = self.step.options["window"]
        self._accumulator = builtins.make(self.step.builtin or "", targets[0], self.step.options["accumulator"])
        self._checked = CheckedFold(self._accumulator) if self.policy.keeps_failures else None
        self._has_warned = False

    def process(self, items: Any, states: Any = None) -> Any:
        call, results = states._call, []
        parts = [windows.Partial(*item) for item in items]
        context()._metrics.correct_items(sum(part.size for part in parts) - len(parts))
        for call.position, (part, state) in enumerate(zip(parts, states)):
            results.append(self._add(part, state, call.moment(call.position).watermark))
        return results

    def fire(self, timers: list[Timer], states: States) -> list[Any]:
        call, results = states._call, []
        for call.position, state in enumerate(states):
            opened, watermark = state.value, call.moment(call.position).watermark
            count = next((index for index, each in enumerate(opened) if each[1] > watermark), len(opened))
            results.append(self._rows(state, opened[:count]))
            state.value = opened[count:] or None
            if state.value:
                state.set_timer(state.value[0][1], "end")
        return results

    def _add(self, part: windows.Partial, state: State, watermark: float) -> Emitted:
        window = self._window
        if windows.is_late(window, part, watermark):
            if part.pieces is None:
                return Emitted(envelopes=self._late(part, state))
            for single in windows.singles(window, part, self._accumulator):
                self._add(single, state, watermark)
            return _NOTHING
        state.value = opened = state.value or []
        due = opened[0][1] if opened else None
        windows.add(window, opened, part, self._accumulator)
        if window["kind"] == "all" and window["is_stream"]:
            return self._rows(state, opened)._replace(metadata=[part.first[1]] * len(opened))
        if opened[0][1] != due:
            state.set_timer(opened[0][1], "end")
        return _NOTHING

    def _rows(self, state: State, closed: list[Any]) -> Emitted:
        letters: list[Any] = []

        def on_error(error: Exception, item: Any, own: Any) -> None:
            if not self.policy.takes(error):
                self.policy.blame_item(error, item, own)
                raise error
            letters.extend(self.dead_letter(error, item, own))

        rows = []
        more = () if self._checked is None else (partial(self._checked, repr(state.key)),)
        for each in closed:
            values = self._accumulator.finish(each[3], on_error, *more)
            rows.append(windows.row_of(self._window, state.key, each, values))
            self.policy.succeeded()
        return Emitted([row for row, _ in rows], [meta for _, meta in rows], letters)

    def _late(self, part: windows.Partial, state: State) -> list[Any]:
        late, (item, meta) = self._window["late"], part.first
        passed = clock.time_of(int(state.watermark), part.form)
        problem = f"has the time {clock.time_of(meta[2], part.form)}, and the watermark is at {passed}"
        if late == "fail":
            origin = "" if origin_of(meta) is None else f" ({origin_of(meta)})"
            which = (
                f"an item of the key {shown(state.key)}{origin}" if item is None else f"the item {located(item, meta)}"
            )
            raise UsageError(f"{which} is late: it {problem}. Raise lag=, give late= a sink, or say late='drop'")
        context()._metrics.add_own(LATE, part.size)
        if late != "drop":
            return [side_output(late, item)]
        if not self._has_warned:
            self._has_warned = True
            logs.report(
                f"{self.step.name} has dropped a late item of the key {shown(state.key)}: it {problem}. The "
                f"metric {LATE} counts all such items. Raise lag=, or give late= a sink"
            )
        return []
