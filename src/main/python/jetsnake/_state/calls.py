"""Makes one call count whole or not at all: for its results, and for the values and timers of its keys."""

from __future__ import annotations

import math
from typing import Any, Callable, NamedTuple, Sequence

from jetsnake._codec import from_java
from jetsnake._codec.frames import Disconnected
from jetsnake._handler.isolation import ErrorPolicy
from jetsnake._handler.operator import KeyedOperator
from jetsnake._handler.outages import Fatal, repeating
from jetsnake._handler.results import raise_outage_among
from jetsnake._handler.soundness import raise_failure_among
from jetsnake._handler.state import Call, KeysRepeat, Moment, State, States, Timer
from jetsnake._state.entries import END, Entries
from jetsnake._state.store import Store


class Firing(NamedTuple):
    entry: int
    timer: Timer
    due: int


class Outlet:
    """Where results go. Each belongs to the entry that is its owner, and with firings to a timer."""

    policy: ErrorPolicy

    def prepare(self, owners: Sequence[int], firings: Sequence[Firing] | None, results: Any) -> Any:
        """Copies them. It raises if one is unfit."""
        raise NotImplementedError

    def put(self, owners: Sequence[int], firings: Sequence[Firing] | None, prepared: Any) -> None:
        """The call counts."""
        raise NotImplementedError

    def blame(self, error: BaseException, owners: Sequence[int], is_of_timers: bool) -> None:
        """The operator itself has failed, on one of these."""

    def failure(self, error: BaseException, context: str) -> Any:
        """What stands in a result's place."""
        raise NotImplementedError

    def undone(self) -> None:
        """A call has failed, and another begins."""


class KeyedCalls:
    """The calls for one batch of entries."""

    def __init__(self, operator: KeyedOperator, store: Store, outlet: Outlet, entries: Entries) -> None:
        self._operator = operator
        self._store = store
        self._outlet = outlet
        self._policy = outlet.policy
        self._entries = entries
        self._has_undone = False
        self._before: Any = None
        """The stored value that the first key of the latest call has had."""

    def on_items(self, indexes: Sequence[int]) -> None:
        """In one call, if the operator can take several items of a key."""
        self._policy.isolate(indexes, self._process, self._reject, self._undone, self._example)

    def on_timers(self, firings: Sequence[Firing]) -> None:
        """They are of distinct keys, and have been taken from their states."""
        self._policy.isolate(firings, self._fire, self._reject, self._undone)

    def fail(self, firing: Firing, error: BaseException) -> None:
        self._put([firing.entry], [firing], [self._outlet.failure(error, self._describe(firing))])

    def _process(self, indexes: Sequence[int]) -> None:
        entries = self._entries
        is_all = len(indexes) == len(entries.states)
        states = entries.states if is_all else [entries.states[index] for index in indexes]
        keys = entries.keys if is_all else list(dict.fromkeys(states))
        self._before = states[0]._saved

        def invoke(given: States) -> Any:
            items = entries.items(indexes, self._has_undone)
            from_java.raise_if_unreadable(items)
            return self._operator.process(items, given)

        needs_rounds = len(keys) < len(states) and self._store.stage.distinct_keys
        if needs_rounds or not self._call(indexes, None, states, keys, lambda at: entries.moment(indexes[at]), invoke):
            for part in _rounds(indexes, states):
                self._for_good(self.on_items, part)

    def _fire(self, firings: Sequence[Firing]) -> None:
        owners, timers = [firing.entry for firing in firings], [firing.timer for firing in firings]
        states = [self._entries.states[owner] for owner in owners]
        fire = self._operator.fire
        self._call(
            owners, firings, states, states, lambda at: self._moment(firings[at]), lambda given: fire(timers, given)
        )

    def _call(
        self,
        owners: Sequence[int],
        firings: Sequence[Firing] | None,
        states: list[State],
        keys: list[State],
        moment: Callable[[int], Moment],
        invoke: Callable[[States], Any],
    ) -> bool:
        """All is undone if it raises, and if it returns False because the call has needed distinct keys."""
        stage = self._store.stage

        def once() -> Any:
            stage.call = call = Call(stage, states, moment, len(keys) < len(states))
            try:
                try:
                    results = invoke(States(call))
                except Exception as error:
                    at = call.position
                    self._outlet.blame(error, owners if at is None else owners[at : at + 1], firings is not None)
                    raise
                if call.is_void:
                    raise KeysRepeat
                prepared = self._outlet.prepare(owners, firings, self._review(results, call, owners, firings))
                self._store.save(keys)
                return prepared
            except BaseException as error:
                self._store.undo(keys)
                self._has_undone = True
                if not call.is_void or isinstance(error, (Fatal, Disconnected)):
                    raise
                self._outlet.undone()
                return None
            finally:
                stage.call = None

        prepared = repeating(once)
        if prepared is not None:
            self._for_good(self._outlet.put, owners, firings, prepared)
        return prepared is not None

    def _for_good(self, action: Callable[..., None], *arguments: Any) -> None:
        """Keys have changed, so the error policy must not try the items again."""
        try:
            action(*arguments)
        except BaseException as error:
            if self._policy.takes(error):
                raise Fatal(f"the results of a call that had succeeded were lost: {error!r}") from error
            raise

    def _review(self, results: Any, call: Call, owners: Sequence[int], firings: Sequence[Firing] | None) -> Any:
        """An exception in a result's place fails its item or timer alone."""
        if type(results) is not list or not any(issubclass(kind, BaseException) for kind in set(map(type, results))):
            return results
        raise_outage_among(results)
        soundness = self._policy.soundness
        if soundness is not None:
            call.require_distinct_keys()
            soundness.review(results)
            soundness.insist()
        results = list(results)
        for position, result in enumerate(results):
            if isinstance(result, BaseException):
                self._outlet.blame(result, [owners[position]], firings is not None)
                if not self._policy.takes(result):
                    raise result
                call.undo(position)
                results[position] = self._outlet.failure(result, self._describe(firings[position]) if firings else "")
        return results

    def _reject(self, failed: int | Firing, error: BaseException) -> None:
        self._outlet.undone()
        if self._policy.soundness is not None:
            self._policy.soundness.insist()
        if isinstance(failed, Firing):
            self.fail(failed, error)
        else:
            self._put([failed], None, [self._outlet.failure(error, "")])

    def _undone(self, part: Sequence[Any]) -> Sequence[Any]:
        self._outlet.undone()
        return part

    def _example(self, indexes: Sequence[int]) -> Any:
        entries, first = self._entries, indexes[0]
        return entries.items([first], True), entries.states[first].key, self._before, tuple(entries.moment(first))

    def _put(self, owners: Sequence[int], firings: Sequence[Firing] | None, results: list[Any]) -> None:
        self._outlet.put(owners, firings, self._outlet.prepare(owners, firings, results))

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


def probe(operator: KeyedOperator, store: Store, example: Any) -> None:
    """Runs an item again on a copy of the state that it had, and raises if that fails."""
    items, key, saved, moment = example
    stage, state = store.stage, store.load(key, saved, operator.version, None)
    interrupted, stage.call = stage.call, Call(stage, [state], lambda _: Moment(*moment), False)
    try:
        results = operator.process(items, States(stage.call))
        raise_failure_among(results if type(results) is list else ())
    finally:
        stage.call = interrupted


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
