"""The names that Java's pickles call in order to make the values that pickle has no opcode for.

A job stores its parameters as such pickles, so the name of this module and those of its functions never change.
"""

from __future__ import annotations

from array import array
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Tuple
from uuid import UUID

from jetsnake._codec import json_values
from jetsnake._codec.columns import Columns, Maps, Stack
from jetsnake._codec.times import with_nanos

if TYPE_CHECKING:
    _Pair = Tuple[Any, Any]
else:
    _Pair = tuple

__all__ = ["UUID", "Columns", "Decimal", "Maps", "Stack", "array", "date", "datetime", "time", "timedelta"]


class Unreadable:
    """Stands in for a value that cannot be made, so that the rest of its batch still can."""

    seen = False

    def __init__(self, error: Exception) -> None:
        self.error = error
        Unreadable.seen = True


class KeyedWindowResult(_Pair):
    """Unpacks as ``key, result``, like any entry."""

    start: int
    end: int
    early: bool

    def __new__(cls, key: Any, result: Any, start: int, end: int, early: bool) -> KeyedWindowResult:
        window = super().__new__(cls, (key, result))
        window.start, window.end, window.early = start, end, early
        return window

    key = property(lambda self: self[0])
    result = value = property(lambda self: self[1])

    def __getnewargs__(self) -> Any:
        return (*self, self.start, self.end, self.early)


def nano_datetime(nanos: int, *parts: Any) -> Any:
    return with_nanos(datetime(*parts), nanos)


def nano_time(nanos: int, *parts: Any) -> Any:
    return with_nanos(time(*parts), nanos)


def nano_timedelta(nanos: int, *parts: Any) -> Any:
    return with_nanos(timedelta(*parts), nanos)


def offset(seconds: int) -> timezone:
    return timezone(timedelta(seconds=seconds))


def zoned(moment: datetime, zone: str) -> Any:
    try:
        from zoneinfo import ZoneInfo

        return moment.astimezone(ZoneInfo(zone))
    except (ImportError, KeyError, ValueError, OverflowError) as error:
        advice = "That takes Python 3.9 and time zone data, as in the package tzdata. Or send an OffsetDateTime"
        return Unreadable(ValueError(f"cannot use the time zone {zone} ({error}). {advice}"))


def parsed(text: str) -> Any:
    try:
        return json_values.for_messages.decode(text)
    except (ValueError, RecursionError) as error:
        return Unreadable(ValueError(f"a HazelcastJsonValue does not hold valid JSON: {error}"))


def raise_if_unreadable(value: Any) -> None:
    if not Unreadable.seen:
        return
    if isinstance(value, Unreadable):
        raise value.error
    if isinstance(value, Columns):
        value = value.data
    if isinstance(value, (dict, list, tuple)):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            raise_if_unreadable(part)
