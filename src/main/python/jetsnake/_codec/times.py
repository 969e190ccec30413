"""Times that Java has to the nanosecond. They are subclasses of Python's own, which end at microseconds."""

from __future__ import annotations

import operator
from datetime import datetime, time, timedelta
from typing import Any, Callable


def extra_nanos(value: Any) -> int:
    """What it has beyond its microseconds, under the names that pandas uses."""
    return getattr(value, "nanoseconds" if isinstance(value, timedelta) else "nanosecond", 0)


def _comparing(name: str) -> Callable[[Any, Any], Any]:
    compare = getattr(operator, name)

    def method(self: Any, other: Any) -> Any:
        if not isinstance(other, self._base):
            return NotImplemented
        if self._base.__eq__(self, other) is True:
            return compare(extra_nanos(self), extra_nanos(other))
        return getattr(self._base, name)(self, other)

    return method


class _Nanos:
    _base: Any

    __eq__, __ne__ = _comparing("__eq__"), _comparing("__ne__")
    __lt__, __le__, __gt__, __ge__ = map(_comparing, ["__lt__", "__le__", "__gt__", "__ge__"])

    def __hash__(self) -> int:
        return hash((self._base.__hash__(self), extra_nanos(self)))

    def __reduce_ex__(self, protocol: object) -> Any:
        return with_nanos, (_plain(self), extra_nanos(self))

    def __repr__(self) -> str:
        return f"{_plain(self)!r} + {extra_nanos(self)} ns"


class _Sums(_Nanos):
    def __add__(self, other: Any) -> Any:
        if not isinstance(other, (datetime, timedelta)):
            return _plain(self) + other
        return with_nanos(_plain(self) + _plain(other), extra_nanos(self) + extra_nanos(other))

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        if not isinstance(other, (datetime, timedelta)):
            return _plain(self) - other
        return with_nanos(_plain(self) - _plain(other), extra_nanos(self) - extra_nanos(other))

    def __rsub__(self, other: Any) -> Any:
        if not isinstance(other, (datetime, timedelta)):
            return NotImplemented
        return with_nanos(_plain(other) - _plain(self), extra_nanos(other) - extra_nanos(self))


class _Clock:
    def replace(self, *fields: Any, **named: Any) -> Any:
        """Setting the microseconds, which is how people truncate, clears the nanoseconds."""
        nanos = named.pop("nanosecond", 0 if "microsecond" in named else extra_nanos(self))
        return with_nanos(_plain(self).replace(*fields, **named), nanos)

    def isoformat(self, *arguments: Any, **named: Any) -> str:
        separator = arguments[:1] if isinstance(self, datetime) else ()
        if (*arguments[len(separator) :], named.get("timespec", "auto"))[0] != "auto":
            return str(_plain(self).isoformat(*arguments, **named))
        text = _plain(self).isoformat(*separator, **{**named, "timespec": "microseconds"})
        end = text.index(".", text.index(":")) + 7
        return f"{text[:end]}{extra_nanos(self):03}{text[end:]}"


class NanoDatetime(_Clock, _Sums, datetime):
    _base = datetime
    nanosecond = 0

    def astimezone(self, tz: Any = None) -> Any:
        return with_nanos(_plain(self).astimezone(tz), self.nanosecond)


class NanoTime(_Clock, _Nanos, time):
    _base = time
    nanosecond = 0


class NanoTimedelta(_Sums, timedelta):
    _base = timedelta
    nanoseconds = 0

    def __neg__(self) -> Any:
        return timedelta(0) - self


def _parts(value: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
    if isinstance(value, timedelta):
        return (value.days, value.seconds, value.microseconds), {}
    day = (value.year, value.month, value.day) if isinstance(value, datetime) else ()
    return (*day, value.hour, value.minute, value.second, value.microsecond, value.tzinfo), {"fold": value.fold}


def _plain(value: Any) -> Any:
    arguments, named = _parts(value)
    return next(base for base in (datetime, time, timedelta) if isinstance(value, base))(*arguments, **named)


def with_nanos(value: Any, nanos: int) -> Any:
    """A plain datetime, time or timedelta with so many added. It stays plain if they make whole microseconds."""
    micros, nanos = divmod(nanos, 1000)
    value = value + timedelta(microseconds=micros) if micros else value
    if nanos == 0:
        return value
    arguments, named = _parts(value)
    kind: Any = {datetime: NanoDatetime, time: NanoTime, timedelta: NanoTimedelta}[type(value)]
    finer = kind(*arguments, **named)
    setattr(finer, "nanoseconds" if kind is NanoTimedelta else "nanosecond", nanos)
    return finer


def from_numpy(scalar: Any) -> Any:
    """NumPy's own ``item()`` gives a time with nanoseconds as a bare number."""
    plain = scalar.item()
    if scalar.dtype.kind not in "Mm" or type(plain) is not int:
        return plain
    nanos = int(scalar.astype(scalar.dtype.kind + "8[ns]").astype("int64"))
    return with_nanos(datetime(1970, 1, 1) if scalar.dtype.kind == "M" else timedelta(0), nanos)
