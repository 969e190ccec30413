"""The canonical bytes of a key: equal keys have equal bytes, in any process and on any Python.

The first byte is the format. After it comes the value: a letter for its kind, its length in digits, a colon, and its
content. State is stored under these bytes, so a change needs a new format.
"""

from __future__ import annotations

import datetime
import decimal
import enum
import numbers
import pathlib
import uuid
from collections.abc import Mapping, Set
from typing import Any, Callable, Iterable

from jetsnake._codec.times import extra_nanos, from_numpy

FORMAT = b"\x01"

_MAX_EXPONENT = 10_000  # A Decimal's may be huge, and its digits would all be written.
_KNOWN_EQUALITY = {"collections", "fractions", "jetsnake", "pandas", "pathlib", "pydantic", "uuid"}
_EPOCH = datetime.datetime(1970, 1, 1)


def canonical(key: Any, otherwise: Callable[[Any], bytes]) -> bytes:
    """``otherwise`` gives the bytes of a part that is of no known kind, or raises."""
    return FORMAT + _encode(key, otherwise)


def simple_key(encoded: bytes) -> str | int:
    """The string or the integer that has these canonical bytes."""
    content = encoded[encoded.index(b":") + 1 :]
    return content.decode(errors="surrogatepass") if encoded[1:2] == b"s" else int(content[: -len("/1")], 16)


def _encode(value: Any, otherwise: Callable[[Any], bytes]) -> bytes:
    def each(parts: Iterable[Any]) -> list[bytes]:
        return [_encode(part, otherwise) for part in parts]

    if type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0:
        value = from_numpy(value)
    if _has_own_equality(type(value)):
        return _tagged(b"?", otherwise(value))
    if isinstance(value, str):
        return _tagged(b"s", str.encode(value, errors="surrogatepass"))
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return _tagged(b"0", b"")
    if isinstance(value, (numbers.Real, decimal.Decimal)) or (isinstance(value, complex) and not value.imag):
        return _tagged(b"n", _number(value.real).encode())
    if isinstance(value, (bytes, bytearray, memoryview)):
        return _tagged(b"b", bytes(value))
    if isinstance(value, (tuple, list)):  # Java has one type for both.
        return _tagged(b"l", *each(value))
    if isinstance(value, Set):
        return _tagged(b"S", *sorted(each(value)))
    if isinstance(value, Mapping):
        return _tagged(b"m", *sorted(each(value.items())))
    if isinstance(value, (datetime.date, datetime.time, datetime.timedelta)):
        return _tagged(b"t", _time(value).encode())
    if isinstance(value, (uuid.UUID, pathlib.PurePath, complex)):
        return _tagged(
            b"u" if isinstance(value, uuid.UUID) else b"p" if isinstance(value, pathlib.PurePath) else b"c",
            str(value).encode(errors="surrogatepass"),
        )
    fields = _fields(value)
    if fields is not None:
        return _tagged(b"o", *each([type(value).__qualname__, *fields]))
    return _tagged(b"?", otherwise(value))


def _has_own_equality(kind: Any) -> bool:
    """Whether somebody wrote its ``__eq__`` by hand, so that its content no longer tells."""
    code = getattr(kind.__eq__, "__code__", None)
    if code is None or str(kind.__eq__.__module__).partition(".")[0] in _KNOWN_EQUALITY:
        return False
    return not (code.co_filename.startswith(("<string>", "<attrs generated")) and "__class__" in code.co_names)


def _tagged(kind: bytes, *parts: bytes) -> bytes:
    content = b"".join(parts)
    return b"%b%d:%b" % (kind, len(content), content)


def _number(value: Any) -> str:
    """A fraction in its lowest terms, in hexadecimal, since 1, 1.0 and True are equal."""
    if value != value or value in (float("inf"), float("-inf")):
        return "nan" if value != value else "inf" if value > 0 else "-inf"
    if isinstance(value, decimal.Decimal) and value and abs(value.adjusted()) > _MAX_EXPONENT:
        raise ValueError(f"the key {value} is too large or too small")
    ratio = (value.numerator, value.denominator) if hasattr(value, "numerator") else value.as_integer_ratio()
    return "{:x}/{:x}".format(*ratio)


def _time(value: Any) -> str:
    if isinstance(value, datetime.timedelta):
        kind, span = "span", datetime.timedelta(value.days, value.seconds, value.microseconds)
    elif isinstance(value, (datetime.datetime, datetime.time)):
        has_day, shift = isinstance(value, datetime.datetime), value.utcoffset()
        kind = ("moment" if has_day else "clock") + ("" if shift is None else " in UTC")
        days = value.toordinal() - _EPOCH.toordinal() if isinstance(value, datetime.datetime) else 0
        span = datetime.timedelta(days, value.hour * 3600 + value.minute * 60 + value.second, value.microsecond)
        span -= shift or datetime.timedelta(0)
    else:
        return f"day {value.toordinal() - _EPOCH.toordinal()}"
    return f"{kind} {span // datetime.timedelta(microseconds=1) * 1000 + extra_nanos(value)}"


def _fields(value: Any) -> list[Any] | None:
    """Of an enum's member, or of an object that its library compares field by field."""
    kind = type(value)
    if isinstance(value, enum.Enum):
        return [value.name or value.value]
    if hasattr(kind, "__dataclass_fields__"):
        import dataclasses

        return [getattr(value, field.name) for field in dataclasses.fields(value) if field.compare]
    if hasattr(kind, "__attrs_attrs__"):
        return [getattr(value, field.name) for field in kind.__attrs_attrs__ if field.eq]
    if any(base.__module__.startswith("pydantic.") for base in kind.__mro__) and hasattr(kind, "__fields_set__"):
        return [dict(value)]
    return None
