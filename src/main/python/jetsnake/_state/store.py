"""The states that a worker has at hand, each with the stored form that it had after its last good call.

A value is stored as ``None``, an ``int``, a ``float`` or a pickle, and a key's timers as one pickle of plain tuples.
Snapshots hold these forms, so they never change.
"""

from __future__ import annotations

import pickle
from functools import partial
from typing import Any, Callable, Sequence

from jetsnake._codec.errors import UsageError
from jetsnake._handler.operator import KeyedOperator
from jetsnake._handler.outages import Fatal, repeating
from jetsnake._handler.state import Stage, State

UNCHANGED = True
_PROTOCOL = 4  # Every supported Python reads it.
_PLAIN = {int, float, type(None)}
_FRESH_START = "or start the job anew"


class Store:
    def __init__(self, operator: KeyedOperator, max_size: int, has_event_time: bool) -> None:
        self.stage = Stage(self.undo)
        self.stage.distinct_keys = operator.distinct_keys
        self.stage.has_timer_function = operator.has_timers
        self.stage.has_event_time = has_event_time
        self._operator = operator
        self._max_size = max_size
        self._loadable: set[type] = set()
        self.dumps: Callable[[Any], bytes] = partial(pickle.dumps, protocol=_PROTOCOL)
        self.loads: Callable[[bytes], Any] = pickle.loads

    def load(self, key: Any, value: Any, version: int, timers: bytes | None) -> State:
        state = State(self.stage, key)
        if value is not None:
            state._saved = value
            state.value = self._decode(state)
            if version != self._operator.version:
                self._migrate(state, version)
        if timers is not None:
            if not self._operator.has_timers:
                raise Fatal(f"the key {key!r:.200} has timers, but there is no on_timer. Define one, {_FRESH_START}")
            state._saved_timers = state._event, state._processing = pickle.loads(timers)
            self.stage.has_processing_timers |= bool(state._processing)
        return state

    def save(self, states: Sequence[State]) -> None:
        """Makes their changes last: all of them, or if it raises, none."""
        values = [state.value for state in states]
        if _PLAIN.issuperset(map(type, values)):
            for state in states:
                state._saved = state.value
        else:
            for state, form in zip(states, [self._encode(state) for state in states]):
                if type(form) is not bytes or form != state._saved:
                    state._saved, state._is_new = form, True
        if self.stage.retimed:
            for state in states:
                state._saved_timers = state._event, state._processing

    def undo(self, states: Sequence[State]) -> None:
        for state in states:
            state.value = self._decode(state)
            state._event, state._processing = state._saved_timers

    def take_values(self, states: Sequence[State]) -> list[Any]:
        """Their stored forms, with ``UNCHANGED`` for a pickle that was loaded or taken before."""
        forms = [state._saved for state in states]
        if bytes in set(map(type, forms)):
            for index, state in enumerate(states):
                if type(state._saved) is bytes and not state._is_new:
                    forms[index] = UNCHANGED
                state._is_new = False
        return forms

    def take_timers(self, states: Sequence[State]) -> list[tuple[int, bytes | None, int, int | None, int | None]]:
        """For those whose timers have changed: its index, their stored form and count, and each clock's next."""
        retimed, self.stage.retimed = self.stage.retimed, set()
        changes = []
        for index, state in enumerate(states if retimed else ()):
            if state in retimed:
                event, processing = state._saved_timers
                count = len(event) + len(processing)
                form = pickle.dumps((event, processing), _PROTOCOL) if count else None
                changes.append(
                    (index, form, count, event[0][0] if event else None, processing[0][0] if processing else None)
                )
        return changes

    def _encode(self, state: State) -> Any:
        kind = type(state.value)
        if kind in _PLAIN:
            return state.value
        try:
            form = self.dumps(state.value)
            if kind not in self._loadable:  # Better now than at a restart.
                self.loads(form)
                self._loadable.add(kind)
        except MemoryError:
            raise
        except Exception as error:
            raise UsageError(
                f"the state of the key {state.key!r:.200} cannot be pickled and loaded again: {error!r:.500}. Keep "
                "only data in it, with classes and functions from the top level of a module"
            ) from None
        if len(form) > self._max_size:
            raise UsageError(
                f"the state of the key {state.key!r:.200} has {len(form)} bytes, over the limit of {self._max_size} "
                "bytes for one key. Keep less, or raise the limit with setMaxStateSize"
            )
        return form

    def _decode(self, state: State) -> Any:
        if type(state._saved) is not bytes:
            return state._saved
        try:
            return self.loads(state._saved)
        except Exception as error:
            raise Fatal(
                f"the state of the key {state.key!r:.200} cannot be loaded: {error!r:.500}. Keep its classes and "
                f"libraries importable under their old names and convert it in migrate(value, version), {_FRESH_START}"
            ) from error

    def _migrate(self, state: State, version: int) -> None:
        operator = self._operator
        migrate = operator.migrate
        problem = f"the state of the key {state.key!r:.200} has version {version}, and STATE_VERSION is"
        problem += f" {operator.version}"
        if version > operator.version:
            raise Fatal(f"{problem}. Run the later code that wrote it, {_FRESH_START}")
        if migrate is None:
            raise Fatal(f"{problem}. Define migrate(value, version), {_FRESH_START}")
        try:
            state.value = repeating(lambda: migrate(self._decode(state), version))
            if state.value is not None:
                self.save([state])
        except Exception as error:
            raise Fatal(f"{problem}, but migrate failed: {error!r:.500}. Mend it, and start the job again") from error
        if state.value is None:  # A forgotten return would wipe every key.
            raise Fatal(f"{problem}, but migrate returned None. Return the new value")
