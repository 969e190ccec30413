"""The handler of a stage that keeps each key's open windows."""

from __future__ import annotations

from functools import partial
from typing import Any, List, Tuple

from jetsnake._codec.errors import UsageError
from jetsnake._handler.current import context
from jetsnake._handler.state import State, States, Timer
from jetsnake._operators import builtins, clock, parcels, windows
from jetsnake._operators.batch import origin_of
from jetsnake._operators.broken_folds import CheckedFold
from jetsnake._operators.failures import located, shown
from jetsnake._operators.keyed_base import KeyedHandler
from jetsnake._operators.outputs import aside
from jetsnake._worker import logs

LATE = "pythonLateRecords"

_Answer = Tuple[List[Any], List[Any]]
"""Rows, each with its tag, and what goes to the sinks for bad and late items."""


class WindowHandler(KeyedHandler):
    """Adds parts to their key's windows. The key's one timer is for the window that ends first."""

    DISTINCT_KEYS = False

    def __init__(self) -> None:
        super().__init__()
        self._window = self._step.options["window"]
        self._accumulator = builtins.make(self._step.builtin or "", self._target[0], self._step.options["accumulator"])
        self._checked = None if self._policy.mode == "fail" else CheckedFold(self._accumulator)
        self._has_warned = False

    def __call__(self, given: list[bytes], states: States) -> list[list[Any]]:
        call, answers = states._call, []
        parts = [windows.Part(*items[0]) for _, items, _ in parcels.unpack_each(given)]
        context()._metrics.correct_items(sum(part.size for part in parts) - len(parts))
        for call.position, (part, state) in enumerate(zip(parts, states)):
            answers.append(self._add(part, state, call.moment(call.position).watermark))
        return self._answers(answers)

    def on_timers(self, timers: list[Timer], states: States) -> list[list[Any]]:
        call, answers = states._call, []
        for call.position, state in enumerate(states):
            opened, watermark = state.value, call.moment(call.position).watermark
            count = next((index for index, each in enumerate(opened) if each[1] > watermark), len(opened))
            answers.append(self._rows(state, opened[:count]))
            state.value = opened[count:] or None
            if state.value:
                state.set_timer(state.value[0][1], "end")
        return self._answers(answers)

    def _add(self, part: windows.Part, state: State, watermark: float) -> _Answer:
        window = self._window
        if windows.is_late(window, part, watermark):
            if part.pieces is None:
                return [], self._late(part, state)
            for single in windows.singles(window, part, self._accumulator):
                self._add(single, state, watermark)
            return [], []
        state.value = opened = state.value or []
        due = opened[0][1] if opened else None
        windows.add(window, opened, part, self._accumulator)
        if window["kind"] == "all" and window["is_stream"]:
            rows, letters = self._rows(state, opened)
            return [(row, part.first[1]) for row, _ in rows], letters
        if opened[0][1] != due:
            state.set_timer(opened[0][1], "end")
        return [], []

    def _answers(self, answers: list[_Answer]) -> list[list[Any]]:
        runs = [[row for row, _ in rows] for rows, _ in answers]
        given = self._give(runs, [tag for rows, _ in answers for _, tag in rows])
        return [own + letters for own, (_, letters) in zip(given, answers)]

    def _rows(self, state: State, closed: list[Any]) -> _Answer:
        letters: list[Any] = []

        def on_error(error: Exception, item: Any, own: Any) -> None:
            if not self._policy.takes(error):
                self._policy.blame_item(error, item, own)
                raise error
            letters.extend(self._letter(error, item, own))

        rows = []
        more = () if self._checked is None else (partial(self._checked, repr(state.key)),)
        for each in closed:
            values = self._accumulator.finish(each[3], on_error, *more)
            rows.append(windows.row_of(self._window, state.key, each, values))
            self._policy.succeeded()
        return rows, letters

    def _late(self, part: windows.Part, state: State) -> list[Any]:
        late, (item, tag) = self._window["late"], part.first
        passed = clock.time_of(int(state.watermark), part.form)
        problem = f"has the time {clock.time_of(tag[2], part.form)}, and the watermark is at {passed}"
        if late == "fail":
            origin = "" if origin_of(tag) is None else f" ({origin_of(tag)})"
            which = (
                f"an item of the key {shown(state.key)}{origin}" if item is None else f"the item {located(item, tag)}"
            )
            raise UsageError(f"{which} is late: it {problem}. Raise lag=, give late= a sink, or say late='drop'")
        context()._metrics.add_own(LATE, part.size)
        if late != "drop":
            return [aside(late, item)]
        if not self._has_warned:
            self._has_warned = True
            logs.report(
                f"{self._step.name} has dropped a late item of the key {shown(state.key)}: it {problem}. The "
                f"metric {LATE} counts all such items. Raise lag=, or give late= a sink"
            )
        return []
