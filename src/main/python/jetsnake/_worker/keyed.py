"""Answers the batches of a stateful stage. The member owns the state, and says which keys we are to have at hand."""

from __future__ import annotations

import pickle
import struct
from functools import partial
from time import perf_counter_ns
from typing import Any, Callable

from jetsnake._codec import from_java, keys
from jetsnake._codec.frames import encode
from jetsnake._codec.to_java import REDUCERS
from jetsnake._handler.calling import Handler
from jetsnake._handler.isolation import ErrorPolicy
from jetsnake._handler.operator import KeyedOperator, Operator
from jetsnake._handler.soundness import Soundness
from jetsnake._handler.state import State
from jetsnake._state.calls import probe
from jetsnake._state.engine import Engine
from jetsnake._state.entries import Entries
from jetsnake._state.handler import StatefulHandler
from jetsnake._state.store import Store
from jetsnake._worker import watching
from jetsnake._worker.answers import AnswerWriter
from jetsnake._worker.isolating import IsolatingRunner

_HEAD = struct.Struct("<ii??6x")  # Java's EntryWriter draws the layout.


class KeyedRunner(IsolatingRunner):
    operator: KeyedOperator

    @staticmethod
    def operator_of(target: Any, module: object, settings: dict[str, Any]) -> Operator:
        return StatefulHandler(Handler(target), module, settings["name"], settings["flat"])

    def prepare(self) -> dict[str, Any]:
        settings, operator, traits = self.settings, self.operator, super().prepare()
        self._store = Store(operator, settings["max_state_size"], settings["has_event_time"])
        self._answers = self.new_writer()
        self._engine = Engine(operator, self._store, self._answers, settings["call_timeout_millis"] / 1000 or None)
        self._states: dict[int, State] = {}
        self._soundness = Soundness(partial(probe, operator, self._store), settings["context_file"] + ".doubts")
        self._answers.policy.soundness = self._soundness if self._answers.policy.keeps_failures else None
        self._has_answered = False
        watching.show_state = self._show
        return {
            **traits,
            "state_version": operator.version,
            "has_migrate": operator.migrate is not None,
            "wants_stacks": False,  # A call takes any few of a batch's items.
            "has_timers": operator.has_timers,
        }

    def new_writer(self) -> AnswerWriter:
        policy = ErrorPolicy(self.settings["keeps_failures"])
        return AnswerWriter(self.channel, self.operator, policy, self.settings["max_item_size"], self.failure_of)

    def entries_of(
        self, states: list[State], kinds: bytes | None, clocks: Any, load_items: Callable[[], Any]
    ) -> Entries:
        return Entries(states, kinds, clocks, load_items)

    def answer(self, payload: bytes) -> None:
        self._busy_since = perf_counter_ns()
        self._answers.begin()
        entries = self._read(memoryview(payload))
        self.size, self.answered = len(entries.states), 0
        self._soundness.begin()
        # Each of one entry's timers may fail, and a new worker would get no further with it than this one.
        self._soundness.may_give_way, self._has_answered = self._has_answered or self.size > 1, True
        started, busy_since = perf_counter_ns(), self._busy_since
        self._engine.run(entries)
        self.worked += perf_counter_ns() - started - (self._busy_since - busy_since)
        values, timers = self._store.take_values(entries.keys), self._store.take_timers(entries.keys)
        timer_nanos = int(self._engine.timer_seconds * 1e9)
        self.leave_out(min(timer_nanos, perf_counter_ns() - self._busy_since))
        self.send_results(self.size, [struct.pack("<q", timer_nanos), *self._answers.end(values, timers)])

    def _show(self, stored: bytes, form: str) -> object:
        """The forms are those of Java's ``StateQuestions``."""
        value = self.operator.visible(self._store.loads(stored))
        if form == "java":
            return b"".join(encode(value, REDUCERS))
        return repr(value) if form == "text" else self._store.dumps(value)

    def _read(self, payload: memoryview) -> Entries:
        count, changes_size, has_kinds, has_timestamps = _HEAD.unpack_from(payload)
        end = _HEAD.size

        def take(size: int) -> memoryview:
            nonlocal end
            end += size
            return payload[end - size : end]

        watermarks, nows = take(8 * count).cast("q"), take(8 * count).cast("q")
        timestamps = take(8 * count).cast("q") if has_timestamps else None
        slots = take(4 * count).cast("i").tolist()
        kinds = bytes(take(count)) if has_kinds else None
        self._change(*pickle.loads(take(changes_size)))
        items = payload[end:]
        states = list(map(self._states.__getitem__, slots))
        return self.entries_of(
            states, kinds, (timestamps, watermarks, nows), lambda: pickle.loads(items) if items else []
        )

    def _change(self, drops_all: bool, drops: list[int], loads: list[Any]) -> None:
        if drops_all:
            self._states.clear()
        for slot in drops:
            del self._states[slot]
        for slot, canonical, pickled, value, version, timers in loads:
            key = keys.simple_key(canonical) if pickled is None else self._store.loads(pickled)
            from_java.raise_if_unreadable([key])
            self._states[slot] = self._store.load(key, value, version, timers)
