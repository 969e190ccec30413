"""Takes each key through its entries and timers in order, with as many keys in a call as there are ready."""

from __future__ import annotations

from collections import deque
from time import perf_counter

from jetsnake._codec.errors import UsageError
from jetsnake._handler.operator import KeyedOperator
from jetsnake._handler.outages import Fatal
from jetsnake._handler.state import MAX_TIMERS, State, Timer
from jetsnake._state.calls import Firing, KeyedCalls, Outlet
from jetsnake._state.entries import END, EXPIRE, FIRE, ITEM, SKIP, STEP, Entries
from jetsnake._state.store import Store

_ROUNDS = 16  # After so many timers of one FIRE, the rest are left for a later batch, so that an answer stays small.
_SLACK_MILLIS = 100  # A handler that has never set a timer on the clock keeps its large calls.
_MAX_AT_END = 10 * MAX_TIMERS


class Engine:
    def __init__(self, operator: KeyedOperator, store: Store, outlet: Outlet, call_timeout: float | None) -> None:
        self._operator = operator
        self._store = store
        self._outlet = outlet
        self._call_timeout = call_timeout
        self._timers_in_call = 1
        self.timer_seconds = 0.0
        """Of the latest batch."""

    def run(self, entries: Entries) -> None:
        self.timer_seconds = 0.0
        calls = KeyedCalls(self._operator, self._store, self._outlet, entries)
        if entries.kinds is None and not self._operator.has_timers:
            calls.on_items(range(len(entries.states)))
            return
        kinds = entries.kinds or bytes(len(entries.states))
        queues: dict[State, deque[int]] = {state: deque() for state in entries.keys}
        for index, state in enumerate(entries.states):
            queues[state].append(index)
        fired: dict[int, int] = {}
        while queues:
            firings: list[Firing] = []
            items: list[int] = []
            slack = 0 if self._store.stage.has_processing_timers else _SLACK_MILLIS
            for state, queue in queues.items():
                index = queue[0]
                kind = kinds[index]
                firing = None
                if (state._event or state._processing) and self._may_fire(entries, index, kind, fired):
                    firing = self._take_due(entries, index)
                if firing is not None:
                    fired[index] = fired.get(index, 0) + 1
                    if kind == SKIP:
                        calls.fail(firing, UsageError(""))
                    else:
                        firings.append(firing)
                elif kind == ITEM:
                    # While the clocks stand, no timer that an item sets is due before the next item.
                    watermark, until = entries.watermarks[index], entries.nows[index] + slack
                    while (
                        queue
                        and kinds[queue[0]] == ITEM
                        and entries.watermarks[queue[0]] == watermark
                        and entries.nows[queue[0]] <= until
                    ):
                        items.append(queue.popleft())
                else:
                    queue.popleft()
                    if kind == EXPIRE and not (state._event or state._processing):
                        state.value = None
                        self._store.save([state])
            if firings:
                began = perf_counter()
                self._fire(calls, firings)
                self.timer_seconds += perf_counter() - began
            if items:
                calls.on_items(sorted(items))
            queues = {state: queue for state, queue in queues.items() if queue}

    def _may_fire(self, entries: Entries, index: int, kind: int, fired: dict[int, int]) -> bool:
        count = fired.get(index, 0)
        if kind != FIRE:
            return count == 0 or kind not in (STEP, SKIP)
        if count < _ROUNDS or entries.watermarks[index] != END:
            return count < _ROUNDS
        # At the end, one key goes on alone. So timers that never end show soon, however many keys have them.
        if fired.setdefault(-1, index) != index:
            return False
        if count >= _MAX_AT_END and entries.states[index]._event:
            raise Fatal(
                f"the timers of the key {entries.states[index].key!r:.200} have fired {count} times after the end of "
                "the input, and set more. Set none when state.watermark is inf"
            )
        return True

    def _take_due(self, entries: Entries, index: int) -> Firing | None:
        """A timer that fails has fired all the same, so this is saved before the call."""
        state = entries.states[index]
        event, processing = state._event, state._processing
        is_event = bool(event) and event[0][0] <= entries.watermarks[index]
        if is_event:
            (due, time, name), event = event[0], event[1:]
        elif processing and processing[0][0] <= entries.nows[index] and entries.watermarks[index] != END:
            (due, time, name), processing = processing[0], processing[1:]
        else:
            return None
        state._retime(event, processing)
        state._saved_timers = event, processing
        return Firing(index, Timer(time, name or None, is_event), due)

    def _fire(self, calls: KeyedCalls, firings: list[Firing]) -> None:
        """Batches are sized by the cost of items, which does not tell how many timers fit into a call's timeout."""
        if self._call_timeout is None:
            calls.on_timers(firings)
            return
        start = 0
        while start < len(firings):
            part, began = firings[start : start + self._timers_in_call], perf_counter()
            calls.on_timers(part)
            start += len(part)
            fitting = int(len(part) * self._call_timeout / 4 / max(perf_counter() - began, 1e-6))
            if len(part) == self._timers_in_call or fitting < len(part):
                self._timers_in_call = max(1, min(fitting, 8 * len(part)))
