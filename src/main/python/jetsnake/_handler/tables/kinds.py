"""The kind of a value, which is what decides a column's type in any library.

A kind is a name such as ``"int64"``, or one of these tuples: ``("datetime", unit, zone)``, ``("duration", unit)``,
``("decimal", scale)``, ``("list", kind)``, ``("map", kind, kind)`` and ``("struct", ((name, kind), ...))``. A zone is a
name, an offset in seconds or None. ``"any"`` is for what only a column of objects holds, and None is not yet known.
"""

from __future__ import annotations

import array
import datetime
import decimal
import uuid
from numbers import Integral
from typing import Any, Iterable

from jetsnake._codec.map_entries import FloatKey, IntKey, TextKey
from jetsnake._codec.times import extra_nanos, from_numpy

Kind = Any

ANY = "any"
NUMBERS = ("bool", "int64", "float32", "float64")
"""pandas has one type for these without gaps, and another with them."""

SIMPLE: dict[type, Kind] = {
    type(None): None,
    bool: "bool",
    float: "float64",
    FloatKey: "float64",
    str: "str",
    TextKey: "str",
    bytes: "bytes",
    datetime.date: "date",
    uuid.UUID: "uuid",
}
_ARRAYS = {"B": "uint8", "H": "uint16", "h": "int16", "i": "int32", "q": "int64", "f": "float32", "d": "float64"}
_NANOSECOND_YEARS = range(1678, 2262)
_NANOSECOND_DAYS = 106_000
_MICROSECOND_DAYS = 106_000_000
_MAX_DIGITS = 38


def fits_int64(least: int, most: int) -> bool:
    return least >= -(2**63) and most < 2**63


def kind_of(value: Any) -> Kind:
    if type(value) in SIMPLE:
        return SIMPLE[type(value)]
    if type(value) is int or isinstance(value, IntKey):
        return "int64" if fits_int64(value, value) else ANY
    if isinstance(value, (datetime.datetime, datetime.time, datetime.timedelta)):
        return _of_time(value)
    if type(value) is decimal.Decimal:
        _, digits, exponent = value.as_tuple()
        return (
            ("decimal", -exponent)
            if isinstance(exponent, int) and -_MAX_DIGITS <= exponent <= 0 and len(digits) <= _MAX_DIGITS
            else ANY
        )
    if type(value) in (list, tuple):
        return _holding("list", common(map(kind_of, value), value))
    if isinstance(value, dict):
        return _of_dict(value)
    if isinstance(value, array.array):
        return _holding("list", _ARRAYS.get(value.typecode, ANY))
    if type(value).__module__ == "numpy":
        return _of_numpy(value)
    return ANY


def common(kinds: Iterable[Kind], values: Iterable[Any] = ()) -> Kind:
    """One kind for the parts of a single value."""
    found: Kind = None
    kinds = set(kinds)
    for kind in kinds:
        found = _merged(found, kind)
    return ANY if len(kinds) > 1 and would_round(values, found) else found


def would_round(values: Iterable[Any], kind: Kind) -> bool:
    """Whether any of them has a whole number, where this kind has a float that cannot hold it."""
    if type(kind) is not tuple:
        return kind == "float64" and any(
            type(each) is not float and isinstance(each, Integral) and abs(int(each)) > 2**53 for each in values
        )
    present = [value for value in values if value is not None]
    if kind[0] == "struct":
        return any(would_round((value[name] for value in present), part) for name, part in kind[1])
    return kind[0] in ("list", "map") and any(
        would_round(value if kind[0] == "list" else value.values(), kind[-1]) for value in present
    )


def finer(kind: Kind, usual: Kind, value: Any) -> Kind:
    """A time that happens to have whole microseconds joins a column that has nanoseconds."""
    if type(kind) is tuple and type(usual) is tuple and (kind[0], "ns", *kind[2:]) == usual and _has_room(value):
        return usual
    return kind


def frozen(kind: Any) -> Kind:
    """From lists, as Java and JSON have it."""
    return tuple(map(frozen, kind)) if isinstance(kind, (list, tuple)) else kind


def zone_of(kind: Kind) -> datetime.tzinfo | None:
    if not isinstance(kind[2], str):
        return None if kind[2] is None else datetime.timezone(datetime.timedelta(seconds=kind[2]))
    from zoneinfo import ZoneInfo

    return ZoneInfo(kind[2])


def count_of_nanos(value: Any) -> int:
    """A timedelta's length, or a datetime's distance from 1970."""
    value = _plain(value)
    nanos = extra_nanos(value)
    if isinstance(value, datetime.datetime):
        value = datetime.datetime.__sub__(
            value, datetime.datetime(1970, 1, 1, tzinfo=value.tzinfo and datetime.timezone.utc)
        )
    return int(((value.days * 86400 + value.seconds) * 1_000_000 + value.microseconds) * 1000 + nanos)


def _merged(one: Kind, other: Kind) -> Kind:
    if one is None or other is None or one == other:
        return other if one is None else one
    if {one, other} == {"int64", "float64"}:
        return "float64"
    if type(one) is not tuple or type(other) is not tuple or one[0] != other[0]:
        return ANY
    if one[0] in ("list", "map"):
        return _holding(one[0], *map(_merged, one[1:], other[1:]))
    if one[0] == "struct" and [name for name, _ in one[1]] == [name for name, _ in other[1]]:
        fields = tuple((name, _merged(kind, second)) for (name, kind), (_, second) in zip(one[1], other[1]))
        return ANY if any(kind == ANY for _, kind in fields) else ("struct", fields)
    if one[0] in ("datetime", "duration") and one[2:] == other[2:]:
        return (one[0], "ns", *one[2:])
    return max(one, other) if one[0] == "decimal" else ANY


def _holding(container: str, *parts: Kind) -> Kind:
    return ANY if ANY in parts else (container, *parts)


def _of_dict(value: dict[Any, Any]) -> Kind:
    if all(type(key) is str for key in value):
        fields = tuple((key, kind_of(value[key])) for key in sorted(value))
        return ANY if any(kind == ANY for _, kind in fields) else ("struct", fields)
    keys = set(map(kind_of, value))
    if len(keys) > 1 or None in keys:
        return ANY
    return _holding("map", keys.pop(), common(map(kind_of, value.values()), value.values()))


def _of_time(value: Any) -> Kind:
    if value != value:  # pandas' NaT
        return ANY
    if isinstance(value, datetime.time):
        return ANY if value.tzinfo or extra_nanos(value) else "time"
    unit = "ns" if extra_nanos(value) else "us"
    if unit == "ns" and not _has_room(value):
        return ANY
    if isinstance(value, datetime.timedelta):
        return ("duration", unit) if abs(value.days) < _MICROSECOND_DAYS else ANY
    if value.tzinfo is None:
        return "datetime", unit, None
    name = getattr(value.tzinfo, "key", None) or getattr(value.tzinfo, "zone", None)
    shift = value.tzinfo.utcoffset(None)
    if name is None and (shift is None or shift.total_seconds() % 60):
        return ANY
    return "datetime", unit, name or int(shift.total_seconds())


def _has_room(value: Any) -> bool:
    """Whether 64 bits of nanoseconds hold it."""
    value = _plain(value)
    return (
        abs(value.days) < _NANOSECOND_DAYS if isinstance(value, datetime.timedelta) else value.year in _NANOSECOND_YEARS
    )


def _plain(time: Any) -> Any:
    return from_numpy(time) if type(time).__module__ == "numpy" else time


def _of_numpy(value: Any) -> Kind:
    name = getattr(getattr(value, "dtype", None), "name", None)
    if type(value).__name__ in ("datetime64", "timedelta64"):
        return _of_time(_plain(value)) if isinstance(_plain(value), (datetime.datetime, datetime.timedelta)) else ANY
    if type(value).__name__ in ("uint32", "float16"):
        return "int64" if name == "uint32" else "float32"
    if name not in (*_ARRAYS.values(), "bool", "int8"):
        return "str" if isinstance(value, str) else ANY
    if value.ndim == 0:
        return name if name in NUMBERS else "int64"
    kind: Kind = name
    for _ in range(value.ndim):
        kind = "list", kind
    return kind
