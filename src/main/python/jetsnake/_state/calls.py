"""Makes one call count whole or not at all: for its results, and for the values and timers of its keys."""

from __future__ import annotations

import math
import traceback
from typing import Any, Callable, NamedTuple, Sequence

from jetsnake._codec import from_java
from jetsnake._codec.frames import Disconnected
from jetsnake._handler.outages import Backoff, Fatal, outage_in
from jetsnake._handler.results import raise_outage_among
from jetsnake._handler.soundness import raise_failure_among
from jetsnake._handler.state import Call, KeysRepeat, Moment, State, States, Timer
from jetsnake._state.entries import END, Entries
from jetsnake._state.functions import Functions
from jetsnake._state.store import Store


class Firing(NamedTuple):
    entry: int
    timer: Timer
    due: int


class Outlet:
    """Where results go."""

    keeps_failures = False

    def prepare(self, results: Any, name: str) -> Any:
        """Copies them. It raises if one is unfit."""
        raise NotImplementedError

    def failure(self, error: BaseException, context: str) -> Any:
        """What stands in a result's place."""
        raise NotImplementedError

    def put(self, owners: Sequence[int], firings: Sequence[Firing] | None, prepared: Any) -> None:
        """The call counts. Each result belongs to an entry, and with firings to a timer."""
        raise NotImplementedError

    def undone(self) -> None:
        """A call has failed, and another begins."""


class Calls:
    def __init__(self, functions: Functions, store: Store, outlet: Outlet, entries: Entries) -> None:
        self._functions = functions
        self._store = store
        self._outlet = outlet
        self._entries = entries
        self._was_flawless = False
        """Whether the latest call has had no failure among its results."""

    def on_items(self, indexes: Sequence[int], again: bool = False) -> None:
        """In one call, if the handler can take several items of a key."""
        entries, functions, stage = self._entries, self._functions, self._store.stage
        is_all = len(indexes) == len(entries.states)
        states = entries.states if is_all else [entries.states[index] for index in indexes]
        keys = entries.keys if is_all else list(dict.fromkeys(states))
        if len(keys) < len(states) and stage.distinct_keys:
            for part in _rounds(indexes, states):
                self.on_items(part, again)
            return

        def invoke(call: Call, is_repeat: bool) -> Any:
            items = entries.items(indexes, again or is_repeat)
            if from_java.Unreadable.seen:
                from_java.raise_if_unreadable(items)
            results = self._review(functions.on_items(items, States(call)), call, None)
            return self._outlet.prepare(results, functions.name)

        before = states[0]._saved
        prepared, error = self._attempt(states, keys, lambda position: entries.moment(indexes[position]), invoke)
        if error is None:
            if stage.soundness is not None and stage.soundness.wants_example and self._was_flawless:
                moment = tuple(entries.moment(indexes[0]))
                stage.soundness.keep_example((entries.items(indexes[:1], True), states[0].key, before, moment))
            self._outlet.put(indexes, None, prepared)
        elif isinstance(error, KeysRepeat):
            self.on_items(indexes, again=True)
        elif len(indexes) == 1:
            self._outlet.put(indexes, None, self._prepare_failure(error, ""))
        else:
            for half in _halves(indexes):
                self.on_items(half, again=True)

    def on_timers(self, firings: Sequence[Firing]) -> None:
        """They are of distinct keys, and have been taken from their states."""
        states = [self._entries.states[firing.entry] for firing in firings]

        def invoke(call: Call, is_repeat: bool) -> Any:
            results = self._functions.on_timers([firing.timer for firing in firings], States(call))
            return self._outlet.prepare(self._review(results, call, firings), self._functions.timer_name)

        prepared, error = self._attempt(states, states, lambda position: self._moment(firings[position]), invoke)
        if error is None:
            self._outlet.put([firing.entry for firing in firings], firings, prepared)
        elif len(firings) == 1:
            self.fail(firings[0], error)
        else:
            for half in _halves(firings):
                self.on_timers(half)

    def fail(self, firing: Firing, error: BaseException) -> None:
        self._outlet.put([firing.entry], [firing], self._prepare_failure(error, self._describe(firing)))

    def _attempt(
        self,
        states: list[State],
        keys: list[State],
        moment: Callable[[int], Moment],
        invoke: Callable[[Call, bool], Any],
    ) -> tuple[Any, BaseException | None]:
        """The prepared results, or with all undone, an error that smaller calls can narrow down."""
        stage, backoff, is_repeat = self._store.stage, Backoff(), False
        soundness = stage.soundness
        events = 0 if soundness is None else soundness.events
        while True:
            stage.call = call = Call(stage, states, moment, len(keys) < len(states))
            try:
                prepared = invoke(call, is_repeat)
                if call.is_void:
                    raise KeysRepeat
                self._store.save(keys)
                self._was_flawless = soundness is not None and soundness.events == events
                if soundness is not None and self._was_flawless:
                    soundness.succeeded()
                return prepared, None
            except BaseException as error:
                if isinstance(error, Disconnected):
                    raise
                self._store.undo(keys)
                if call.is_void and not isinstance(error, Fatal):
                    self._outlet.undone()
                    return None, KeysRepeat()
                if outage_in(error) is None and self._outlet.keeps_failures:
                    if soundness is not None:
                        soundness.failed(error)
                    traceback.clear_frames(error.__traceback__)  # The halves may need the memory that they hold.
                    self._outlet.undone()
                    if soundness is not None and len(states) == 1:
                        soundness.insist()
                    return None, error
                backoff.wait(error)
                is_repeat = True
            finally:
                stage.call = None

    def _review(self, results: Any, call: Call, firings: Sequence[Firing] | None) -> Any:
        """An exception in a result's place fails its item or timer alone."""
        if type(results) is not list or not any(issubclass(kind, BaseException) for kind in set(map(type, results))):
            return results
        raise_outage_among(results)
        soundness = call.stage.soundness
        if soundness is not None:
            call.require_distinct_keys()
            soundness.review(results)
            soundness.insist()
        results = list(results)
        for position, result in enumerate(results):
            if isinstance(result, BaseException):
                if not self._outlet.keeps_failures:
                    raise result
                call.undo(position)
                results[position] = self._outlet.failure(result, self._describe(firings[position]) if firings else "")
        return results

    def _prepare_failure(self, error: BaseException, context: str) -> Any:
        return self._outlet.prepare([self._outlet.failure(error, context)], self._functions.name)

    def _moment(self, firing: Firing) -> Moment:
        """An event-time timer sees the same whether the watermark has come in small steps or in one."""
        moment = self._entries.moment(firing.entry)
        if not firing.timer.is_event_time:
            return moment._replace(timestamp=None)
        return Moment(firing.timer.time, math.inf if moment.passed == END else firing.due, firing.due, moment.now)

    def _describe(self, firing: Firing) -> str:
        timer = firing.timer
        name = "" if timer.name is None else f" {timer.name!r}"
        return f"the timer{name} at {timer.time} of the key {self._entries.states[firing.entry].key!r:.200}"


def probe(functions: Functions, store: Store, example: Any) -> None:
    """Runs an item again on a copy of the state that it had, and raises if that fails."""
    items, key, saved, moment = example
    stage, state = store.stage, store.load(key, saved, functions.version, None)
    interrupted, stage.call = stage.call, Call(stage, [state], lambda _: Moment(*moment), False)
    try:
        results = functions.on_items(items, States(stage.call))
        raise_failure_among(results if type(results) is list else ())
    finally:
        stage.call = interrupted


def _halves(values: Sequence[Any]) -> tuple[Sequence[Any], Sequence[Any]]:
    return values[: len(values) // 2], values[len(values) // 2 :]


def _rounds(indexes: Sequence[int], states: Sequence[State]) -> list[list[int]]:
    """Each key's first item, then each key's second, and so on."""
    rounds: list[list[int]] = []
    seen: dict[State, int] = {}
    for index, state in zip(indexes, states):
        seen[state] = turn = seen.get(state, -1) + 1
        if turn == len(rounds):
            rounds.append([])
        rounds[turn].append(index)
    return rounds
