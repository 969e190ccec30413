"""Event times: whole milliseconds since 1970, and the form in which the user has given them."""

from __future__ import annotations

import numbers
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from time import time_ns
from typing import Any

from jetsnake._codec.errors import UsageError

SECONDS, NAIVE, AWARE = range(3)

_EPOCHS = {NAIVE: datetime(1970, 1, 1), AWARE: datetime(1970, 1, 1, tzinfo=timezone.utc)}
_MILLISECOND = timedelta(milliseconds=1)
_MAX_SECONDS = 1e11  # The year 5138. In milliseconds, it is 1973.


def stamp_of(time: Any) -> tuple[int, int]:
    if type(time).__name__ == "datetime64":
        time = time.astype("datetime64[us]").item()
    if isinstance(time, date) and time == time:
        time = time if isinstance(time, datetime) else datetime(time.year, time.month, time.day)
        form = NAIVE if time.utcoffset() is None else AWARE
        return (time - _EPOCHS[form]) // _MILLISECOND, form
    if isinstance(time, bool) or not isinstance(time, (numbers.Real, Decimal)) or time != time:
        remedy = ". Convert text with datetime.fromisoformat or float, or in a table with types="
        raise UsageError(
            f"a timestamp must be a datetime or seconds since 1970, but is {time!r:.100}"
            + remedy * isinstance(time, str)
        )
    if not abs(float(time)) < _MAX_SECONDS:
        raise UsageError(f"the timestamp {time} is too large for seconds since 1970. Divide milliseconds by 1000")
    return round(float(time) * 1e6) // 1000, SECONDS


def stamps_of(times: list[Any]) -> list[tuple[int, int]] | None:
    """The same for many, if they are plain seconds."""
    if {int, float}.issuperset(map(type, times)) and min(times) > -_MAX_SECONDS and max(times) < _MAX_SECONDS:
        return [(round(time * 1e6) // 1000, SECONDS) for time in times]
    return None


def check_not_ahead(stamp: tuple[int, int], limit: int) -> tuple[int, int]:
    """One such time would move the watermark, and close the windows of all keys. The limit is in milliseconds."""
    ahead = stamp[0] - now()
    if ahead > limit:
        zone = " A time without a time zone counts as UTC." if stamp[1] == NAIVE else ""
        raise UsageError(
            f"its time {time_of(*stamp)} is {ahead / 1000:.0f} s ahead of the member's clock.{zone} If that is right, "
            "raise max_ahead= in with_timestamps()"
        )
    return stamp


def now() -> int:
    return time_ns() // 1_000_000


def time_of(millis: int, form: int) -> Any:
    if form == SECONDS:
        return millis / 1000 if millis % 1000 else millis // 1000
    return _EPOCHS[form] + millis * _MILLISECOND
