"""Stands in for the member in a test of a stateful handler. The handler runs on the engine that workers use."""

from __future__ import annotations

import copy
import functools
import inspect
import math
import re
import sys
import time
from datetime import timedelta
from typing import Any, Callable, Iterable, NamedTuple, Sequence

from jetsnake._codec import keys
from jetsnake._codec.copies import copies
from jetsnake._handler.calling import Handler
from jetsnake._handler.current import context
from jetsnake._handler.isolation import ErrorPolicy
from jetsnake._handler.state import Timer
from jetsnake._state.calls import Firing, Outlet
from jetsnake._state.engine import Engine
from jetsnake._state.entries import END, EXPIRE, FIRE, ITEM, NO_TIME, Entries
from jetsnake._state.handler import StatefulHandler
from jetsnake._state.store import UNCHANGED, Store


class DeadLetter(NamedTuple):
    """The item is ``None`` if a timer has failed.

    >>> stage = jetsnake.testing.StatefulStage(lambda items, states: [1 // 0], key=str, dead_letters=True)
    >>> stage.send(["a"]), stage.dead_letters[0].item
    ([], 'a')
    """

    item: Any
    error: BaseException


class _Stored:
    def __init__(self, key: Any) -> None:
        self.key = key
        self.value: Any = None
        self.version = 0
        self.timers: bytes | None = None
        self.next_event = self.next_processing = self.expiry = math.inf


class _Step(NamedTuple):
    kind: int
    stored: _Stored
    item: Any = None
    timestamp: int | None = None


class _Collector(Outlet):
    def __init__(self, keeps_failures: bool, flat: bool) -> None:
        self.policy = ErrorPolicy(keeps_failures)
        self._flat = flat
        self.results: list[tuple[int, bool, Any]] = []
        """For each: its entry, whether it is a timer's, and its outputs or its exception."""

    def prepare(self, owners: Sequence[int], firings: Sequence[Firing] | None, results: Any) -> list[Any]:
        return copies(results)

    def failure(self, error: BaseException, context: str) -> BaseException:
        return error

    def put(self, owners: Sequence[int], firings: Sequence[Firing] | None, prepared: Any) -> None:
        for owner, result in zip(owners, prepared):
            is_one = firings is None and not self._flat and not isinstance(result, BaseException)
            self.results.append((owner, firings is not None, [result] if is_one else result))


class StatefulStage:
    """Runs a stateful handler without a JVM. Each method that moves the stage on returns the outputs of that step.

    The handler is a function or a class, and ``key`` gives an item's key. It takes one item, as in ``map_stateful``, if
    its second parameter is called ``state`` or is declared as a ``State``. ``flat`` makes it a flat-map stage.
    With ``dead_letters``, failures go to the list of that name; otherwise they are raised, and change nothing.
    The time to live is in seconds: of event time for an item with a timestamp, and otherwise of the clock.

    >>> @jetsnake.per_item
    ... def count(item, state):
    ...     state.value = (state.value or 0) + 1
    ...     return state.value
    >>> jetsnake.testing.StatefulStage(count, key=str).send(["a", "b", "a"])
    [1, 1, 2]
    """

    def __init__(
        self,
        handler: Callable[..., Any],
        key: Callable[[Any], Any],
        *,
        flat: bool = False,
        dead_letters: bool = False,
        time_to_live: float | timedelta | None = None,
        drop_late_items: bool = False,
        max_state_size: int = 16 << 20,
    ) -> None:
        self.dead_letters: list[DeadLetter] = []
        self.late_items = 0
        self._key_of, self._flat, self._keeps_failures = key, flat, dead_letters
        seconds = time_to_live.total_seconds() if isinstance(time_to_live, timedelta) else time_to_live
        self._life = math.inf if seconds is None else seconds * 1000
        self._drops_late, self._max_state_size = drop_late_items, max_state_size
        self._stored: dict[bytes, _Stored] = {}
        self._watermark, self._now = NO_TIME, int(time.time() * 1000)
        self._has_timestamps = False
        self._start(handler)

    def send(self, items: Iterable[Any], timestamps: Iterable[int] | None = None) -> list[Any]:
        """One batch, and for event time each item's timestamp in milliseconds."""
        if hasattr(items, "columns"):  # It would yield their names.
            raise TypeError("send takes items, also for a table handler. Pass frame.to_dict('records')")
        items = list(items)
        stamps: list[Any] = [None] * len(items) if timestamps is None else list(timestamps)
        if len(stamps) != len(items):
            raise ValueError(f"there are {len(stamps)} timestamps for {len(items)} items")
        if self._watermark == END:
            raise ValueError("the input has ended, since finish was called")
        self._has_timestamps |= timestamps is not None
        late = [stamp is not None and stamp < self._watermark for stamp in stamps]
        self.late_items += sum(late)
        steps = []
        for item, stamp, is_late in zip(items, stamps, late):
            if not (is_late and self._drops_late):
                stored = self._find(self._key_of(item))
                seen = self._now if stamp is None else max(stamp, self._watermark)
                if stored.expiry < seen:
                    steps.append(_Step(EXPIRE, stored))
                steps.append(_Step(ITEM, stored, item, stamp))
                stored.expiry = max(seen + self._life, -math.inf if stored.expiry == math.inf else stored.expiry)
        return self._run(steps) + self._catch_up()

    def advance_watermark(self, watermark: int) -> list[Any]:
        """To that many milliseconds."""
        self._watermark = max(self._watermark, watermark)
        return self._catch_up()

    def advance_clock(self, seconds: float) -> list[Any]:
        """Processing time stands still but for this."""
        self._now += round(seconds * 1000)
        return self._catch_up()

    def finish(self) -> list[Any]:
        """Ends the input, which fires all event-time timers, and closes the handler."""
        self._watermark = END
        outputs = self._catch_up()
        self._handler.close()
        return outputs

    def restart(self, handler: Callable[..., Any] | None = None) -> None:
        """Goes on from the stored state with a new instance of the handler, or with a later handler."""
        self._handler.close()
        self._start(handler or self._target)

    @property
    def keys(self) -> list[Any]:
        """Those with a value or a timer."""
        return [each.key for each in self._stored.values() if each.value is not None or each.timers is not None]

    def value(self, key: Any) -> Any:
        """A copy, as the handler would get it."""
        return self._load(self._find(key)).value

    def timers(self, key: Any) -> list[Timer]:
        timers: list[Timer] = self._load(self._find(key)).timers
        return timers

    def _start(self, target: Callable[..., Any]) -> None:
        self._target, self._handler = target, Handler(target)
        name = getattr(target, "__name__", "the handler")
        module = sys.modules.get(target.__module__)
        self._operator = StatefulHandler(
            self._handler, module, name, self._flat, _takes_one_state(self._handler.target)
        )
        self._store = Store(self._operator, self._max_state_size, has_event_time=True)

    def _find(self, key: Any) -> _Stored:
        if key is None:
            raise ValueError("a key cannot be None")
        return self._stored.setdefault(keys.canonical(key, _refuse), _Stored(key))

    def _load(self, stored: _Stored) -> Any:
        return self._store.load(stored.key, stored.value, stored.version, stored.timers)

    def _catch_up(self) -> list[Any]:
        outputs: list[Any] = []
        now = -math.inf if self._watermark == END else self._now
        while True:
            due = [each for each in self._stored.values() if each.next_event <= self._watermark]
            due = due or [each for each in self._stored.values() if each.next_processing <= now]
            if not due:
                break
            outputs += self._run([_Step(FIRE, each) for each in sorted(due, key=lambda each: each.next_event)])
        clock = self._watermark if self._has_timestamps else now
        idle = [each for each in self._stored.values() if each.expiry < clock != END and each.timers is None]
        self._run([_Step(EXPIRE, each) for each in idle])
        for stored in idle:
            stored.expiry = math.inf
        return outputs

    def _run(self, steps: list[_Step]) -> list[Any]:
        if not steps:
            return []
        owners, items = [step.stored for step in steps], [step.item for step in steps if step.kind == ITEM]
        stamps: list[Any] = [step.timestamp for step in steps]
        states = {stored: self._load(stored) for stored in dict.fromkeys(owners)}
        clocks = stamps, [self._watermark] * len(owners), [self._now] * len(owners)
        kinds = None if len(items) == len(steps) else [step.kind for step in steps]
        entries = Entries([states[each] for each in owners], kinds, clocks, functools.partial(_copy_each, items))
        collector, here = _Collector(self._keeps_failures, self._flat), context()
        earlier, here._keeps_failures = here._keeps_failures, self._keeps_failures
        try:
            Engine(self._operator, self._store, collector, None).run(entries)
        finally:
            here._keeps_failures = earlier
        self._commit(list(states), entries)
        outputs: list[Any] = []
        for owner, is_timers, result in sorted(collector.results, key=lambda each: each[0]):
            if isinstance(result, BaseException):
                self.dead_letters.append(DeadLetter(None if is_timers else steps[owner].item, result))
            else:
                outputs += result
        return outputs

    def _commit(self, owners: list[_Stored], entries: Entries) -> None:
        for stored, value in zip(owners, self._store.take_values(entries.keys)):
            stored.value, stored.version = stored.value if value is UNCHANGED else value, self._operator.version
        for index, form, _, event, processing in self._store.take_timers(entries.keys):
            owners[index].timers = form
            owners[index].next_event = math.inf if event is None else event
            owners[index].next_processing = math.inf if processing is None else processing


def _takes_one_state(function: Callable[..., Any]) -> bool:
    parameters = list(inspect.signature(function).parameters.values())[1:2] if callable(function) else []
    return any(each.name == "state" or re.search(r"\bState\b", str(each.annotation)) for each in parameters)


def _copy_each(items: list[Any]) -> list[Any]:
    return [copy.deepcopy(item) for item in items]


def _refuse(part: Any) -> bytes:
    raise TypeError(f"a {type(part).__name__} cannot be part of a key. Use strings, numbers, and tuples of them")
