"""What a stateful handler gets beside its items: each key's value and timers."""

from __future__ import annotations

import bisect
import datetime
import math
import numbers
from typing import Any, Callable, List, NamedTuple, Sequence, Tuple

from jetsnake._codec.errors import UsageError
from jetsnake._handler.naming import public
from jetsnake._handler.outages import Fatal

MAX_TIMERS = 10_000  # for each key
_MAX_NAME = 256
_MAX_TIME = 2**62
_EARLY_1970 = 10**9  # Before this, times are made-up numbers of any size.
_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)

Timers = Tuple[Tuple[int, int, str], ...]
"""Sorted, and never changed in place. For each: when it is due, the time that was asked for, and its name or ''."""


@public
class Timer(NamedTuple):
    """A timer of a key. Its time is in milliseconds since 1970.

    >>> start = lambda time, state: state.set_timer(state.timestamp + 500, "check").name
    >>> times = jet.items(7).with_timestamps(float).key_by(str)
    >>> times.map_stateful(start, on_timer=lambda timer, state: [timer]).collect()
    ['check', Timer(time=7500, name='check', is_event_time=True)]
    """

    time: int
    name: str | None = None
    is_event_time: bool = True


class Moment(NamedTuple):
    """The clocks, as one item or timer sees them."""

    timestamp: int | None
    watermark: float
    passed: float
    """The event time up to which timers have fired. It differs from the watermark only at the end of the input."""
    now: int


class KeysRepeat(BaseException):
    """A call with several items of one key has to undo one of them, or to tell their times apart. So it is undone, and
    made again with distinct keys.
    """


class Stage:
    """What all states of a worker share."""

    def __init__(self, undo: Callable[[Sequence[State]], None]) -> None:
        self.undo = undo
        self.call: Call | None = None
        """In a worker of a stage with dead letters."""
        self.distinct_keys = True
        self.has_timer_function = False
        self.has_event_time = True
        self.has_processing_timers = False
        self.retimed: set[State] = set()
        """Those whose timers may have changed in this batch."""


class Call:
    """One call of the handler, or of its timer function."""

    def __init__(self, stage: Stage, states: list[State], moment: Callable[[int], Moment], repeats: bool) -> None:
        self.stage = stage
        self.states = states
        self.moment = moment
        self.repeats = repeats
        self.is_void = False
        self.position: int | None = None
        """Of the item at hand, if the handler takes one after the other."""
        self._positions: dict[State, int] | None = None

    def require_distinct_keys(self) -> None:
        self.stage.distinct_keys = True
        if self.repeats:
            self.is_void = True  # In case the handler catches everything.
            raise KeysRepeat

    def undo(self, position: int) -> None:
        """Takes back what one item has changed."""
        self.require_distinct_keys()
        self.stage.undo([self.states[position]])

    def moment_of(self, state: State, exact: bool) -> Moment:
        """Unless it is to be exact, that of any of the key's items will do."""
        if self.position is not None and self.states[self.position] is state:
            return self.moment(self.position)
        if exact:
            self.require_distinct_keys()
        if self._positions is None:
            self._positions = {each: position for position, each in enumerate(self.states)}
        if state not in self._positions:
            raise _kept(state)
        return self.moment(self._positions[state])


@public
class State:
    """The state of one key. Use it only during the call that it was passed to.

    ``value`` is ``None`` at first. It may be any picklable object, and a change in place counts.

    >>> def change(price, state):
    ...     before, state.value = state.value, price
    ...     return None if before is None else price - before
    >>> jet.items(3, 5, 4).key_by(lambda price: "tea").map_stateful(change).collect()
    [None, 2, -1]
    """

    __slots__ = ("_event", "_is_new", "_key", "_processing", "_saved", "_saved_timers", "_stage", "value")

    def __init__(self, stage: Stage, key: Any) -> None:
        self.value: Any = None
        self._key = key
        self._stage = stage
        self._event: Timers = ()
        self._processing: Timers = ()
        self._saved: Any = None
        self._saved_timers: tuple[Timers, Timers] = ((), ())
        self._is_new = False

    @property
    def key(self) -> Any:
        return self._key

    @property
    def timestamp(self) -> int | None:
        """The item's or the event-time timer's, in milliseconds. ``None`` if there is none."""
        return self._moment(exact=True).timestamp

    @property
    def watermark(self) -> float:
        """In milliseconds. It is ``-inf`` before the first one, and ``inf`` once the input has ended."""
        return self._moment(exact=True).watermark

    @property
    def timers(self) -> list[Timer]:
        """Those that have not fired: first in event time, then in processing time, each in order."""
        clocks = (self._event, True), (self._processing, False)
        return [Timer(time, name or None, is_event) for timers, is_event in clocks for _, time, name in timers]

    def clear(self) -> None:
        """Removes the key: its value and its timers."""
        self.value = None
        if self._event or self._processing:
            self._retime((), ())

    def set_timer(self, time: int | datetime.datetime, name: str | None = None) -> Timer:
        """Fires when the watermark reaches that time. It replaces the key's timer of the same name."""
        if not self._stage.has_event_time:
            raise Fatal(
                "set_timer needs event time, but the stream has no timestamps. Add them at the source, or use "
                "set_processing_timer"
            )
        timer, moment = Timer(_millis(time), name, True), self._moment(exact=False)
        now = moment.timestamp
        if (
            now is not None
            and now > _EARLY_1970
            and 0 < timer.time < now / 100
            and not isinstance(time, datetime.datetime)
        ):
            raise UsageError(
                f"the timer's time {time} is too small for milliseconds since 1970: the item's is {now}. "
                "Multiply seconds by 1000, and add a delay to state.timestamp"
            )
        self._add(timer, moment.passed)
        return timer

    def set_processing_timer(self, *, seconds: float | datetime.timedelta, name: str | None = None) -> Timer:
        """Fires after that long on the member's clock. It replaces the key's timer of the same name."""
        delay = seconds.total_seconds() if isinstance(seconds, datetime.timedelta) else seconds
        now = self._moment(exact=False).now
        self._stage.has_processing_timers = True
        timer = Timer(_millis(now + delay * 1000), name, False)
        self._add(timer, now)
        return timer

    def cancel_timer(self, timer: str | Timer) -> None:
        """Takes a timer or its name. One that is not set is no error."""
        if not isinstance(timer, (str, Timer)):
            raise TypeError(f"cancel_timer takes a Timer or a timer's name, but got {timer!r:.200}")
        self._moment(exact=False)
        self._retime(*self._without(Timer(0, _name(timer)) if isinstance(timer, str) else timer))

    def __repr__(self) -> str:
        return f"State(key={self._key!r}, value={self.value!r})"

    def __reduce__(self) -> Any:
        raise TypeError("a State cannot be copied or returned. Use its key or its value")

    def _moment(self, exact: bool) -> Moment:
        if self._stage.call is None:
            raise _kept(self)
        return self._stage.call.moment_of(self, exact)

    def _add(self, timer: Timer, passed: float) -> None:
        if not self._stage.has_timer_function:
            raise Fatal("a timer was set, but there is no on_timer(timer, state) beside the handler. Define one")
        name = "" if timer.name is None else _name(timer.name)
        event, processing = self._without(timer)
        if len(event) + len(processing) >= MAX_TIMERS:
            raise UsageError(
                f"the key {self._key!r:.200} has {MAX_TIMERS} timers, which is the limit. Give them a name, so that "
                "each replaces the last, or round their times"
            )
        # One for a time that has passed waits for the clock's next step, so that it cannot set itself without end.
        timers = list(event if timer.is_event_time else processing)
        bisect.insort(timers, (int(max(timer.time, passed + 1)), timer.time, name))
        self._retime(*((tuple(timers), processing) if timer.is_event_time else (event, tuple(timers))))

    def _without(self, timer: Timer) -> tuple[Timers, Timers]:
        def rest(timers: Timers, is_event: bool) -> Timers:
            if timer.name is not None:
                return tuple([each for each in timers if each[2] != timer.name])
            if is_event != timer.is_event_time:
                return timers
            return tuple([each for each in timers if each[1] != timer.time or each[2]])

        return rest(self._event, True), rest(self._processing, False)

    def _retime(self, event: Timers, processing: Timers) -> None:
        self._event, self._processing = event, processing
        self._stage.retimed.add(self)


@public
class States(List[State]):
    """The state for each item of a call. No key is there twice, unless the handler has ``DISTINCT_KEYS = False``.

    >>> keys = lambda words, states: [state.key for state in states]
    >>> jet.items("to", "not", "be").key_by(len).map_stateful_batches(keys).collect()
    [2, 3, 2]
    """

    def __init__(self, call: Call, positions: range | None = None) -> None:
        self._call = call
        self._positions = range(len(call.states)) if positions is None else positions
        super().__init__(call.states[self._positions.start : self._positions.stop])

    @property
    def timestamps(self) -> list[int | None]:
        """Each item's, in milliseconds."""
        return [self._call.moment(position).timestamp for position in self._positions]


def split_arguments(arguments: Sequence[Any]) -> tuple[Sequence[Any], Any, States | None]:
    """Those of a handler: ``self`` if it is a method, the batch, and the states if the stage has them."""
    if isinstance(arguments[-1], States):
        return arguments[:-2], arguments[-2], arguments[-1]
    return arguments[:-1], arguments[-1], None


def _kept(state: State) -> Fatal:
    return Fatal(f"the state of the key {state.key!r:.200} was used outside the call that it was passed to")


def _name(name: Any) -> str:
    if not isinstance(name, str) or not 0 < len(name) <= _MAX_NAME:
        raise ValueError(f"a timer's name must be a string of 1 to {_MAX_NAME} characters, but is {name!r:.200}")
    return str.__str__(name)


def _millis(time: Any) -> int:
    """Rounded up, so that no timer is early."""
    if type(time) is not int:
        if time != time:
            raise ValueError(f"a timer cannot be set for {time}")
        if isinstance(time, datetime.datetime):
            if time.utcoffset() is None:
                raise ValueError(f"the timer's time {time} has no time zone. Give it one, such as timezone.utc")
            time = -((_EPOCH - time) // datetime.timedelta(milliseconds=1))
        elif isinstance(time, bool) or not isinstance(time, numbers.Real):
            raise TypeError(f"a timer's time must be milliseconds since 1970 or a datetime, but is {time!r:.200}")
    if not -_MAX_TIME < time < _MAX_TIME:
        hint = "The watermark is infinite at the start and at the end" if abs(time) == math.inf else "Use milliseconds"
        raise ValueError(f"a timer cannot be set for {time}. {hint}")
    return int(time) if isinstance(time, numbers.Integral) else math.ceil(time)
