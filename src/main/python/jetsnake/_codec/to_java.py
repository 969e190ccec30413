"""Says how each value that pickle has no opcode for crosses to Java: as a tag and plain values.

Java's ``TaggedValues`` is the other half. NumPy and pandas are recognised by name, so they are never imported here.
"""

from __future__ import annotations

import array
import datetime
import decimal
import enum
import uuid
from collections import abc
from typing import TYPE_CHECKING, Any, Callable, Dict

from jetsnake._codec.columns import AbsentType, Columns, Matrix, from_polars, from_series, from_vector, typecode_of
from jetsnake._codec.errors import Failed

if TYPE_CHECKING:
    _Table = Dict[type, Callable[[Any], Any]]
else:
    _Table = dict


def tagged(tag: str, *parts: object) -> None:
    """The one name that appears in our pickles. Only Java ever reads them."""
    raise NotImplementedError


class _Reducers(_Table):
    def __missing__(self, kind: type) -> Callable[[Any], Any]:
        convert = _choose(kind)
        reducer = self[kind] = lambda value: (tagged, convert(value))
        return reducer


REDUCERS = _Reducers()


def _choose(kind: type) -> Callable[[Any], tuple[Any, ...]]:
    library = {base.__module__.partition(".")[0] + "." + base.__name__ for base in kind.__mro__}
    for name, convert in _BY_NAME.items():
        if name in library:
            return convert
    if hasattr(kind, "__dataclass_fields__"):
        import dataclasses

        names = [field.name for field in dataclasses.fields(kind)]
        return lambda value: ("plain", {name: getattr(value, name) for name in names})
    if issubclass(kind, tuple) and hasattr(kind, "_asdict"):
        return lambda value: ("plain", dict(value._asdict()))
    return next((convert for base, convert in _BY_BASE if issubclass(kind, base)), _unsupported)


def _unsupported(value: Any) -> tuple[Any, ...]:
    return "unsupported", type(value).__name__


def _clock(value: Any) -> tuple[Any, ...]:
    shift = value.utcoffset()
    nanos = value.microsecond * 1000 + getattr(value, "nanosecond", 0)
    return value.hour, value.minute, value.second, nanos, None if shift is None else shift.total_seconds()


def _datetime(value: Any) -> tuple[Any, ...]:
    return ("datetime", value.year, value.month, value.day, *_clock(value), _zone_name(value.tzinfo))


def _zone_name(zone: Any) -> str | None:
    """That of ``zoneinfo``, or of pytz, which also calls a plain offset of zero UTC."""
    named_by_pytz = getattr(zone, "zone", None)
    return getattr(zone, "key", None) or (None if named_by_pytz == "UTC" else named_by_pytz)


def _timedelta(value: Any) -> tuple[Any, ...]:
    return "timedelta", value.days * 86400 + value.seconds, value.microseconds * 1000 + getattr(value, "nanoseconds", 0)


def _enum(value: Any) -> tuple[Any, ...]:
    name, plain = value.name, value.value
    if name is None:  # A combination of flags, or none of them.
        return "plain", plain
    return "enum", name, plain if isinstance(value, (str, int)) else name


def _array(value: array.array[Any]) -> tuple[Any, ...]:
    if value.typecode in "hiqfd":
        return "array", value.typecode, value.tobytes()
    return "plain", value.tolist()


def _ndarray(value: Any) -> tuple[Any, ...]:
    return "plain", value[()] if value.ndim == 0 else from_vector(value) if value.ndim == 1 else list(value)


def _matrix(value: Matrix) -> tuple[Any, ...]:
    code = typecode_of(value.array)
    return "matrix", code, value.array.astype(code, copy=False).tobytes(), len(value)


def _numpy_scalar(value: Any) -> tuple[Any, ...]:
    if value.dtype.kind in "Mm" and type(value.item()) is int:  # A unit that Python's own types lack.
        nanos = value.astype(value.dtype.kind + "8[ns]")
        if nanos != value:
            return _unsupported(value)
        return "nanoseconds", value.dtype.kind == "M", nanos.item()
    plain = value.item()
    return _unsupported(value) if type(plain) is type(value) else ("plain", plain)


_BY_NAME: dict[str, Callable[[Any], tuple[Any, ...]]] = {
    "numpy.ndarray": _ndarray,
    "numpy.generic": _numpy_scalar,
    "pandas.NAType": lambda value: ("plain", None),
    "pandas.NaTType": lambda value: ("plain", None),
    "pandas.Series": lambda value: ("plain", from_series(value)),
    "pydantic.BaseModel": lambda value: ("plain", value.model_dump() if hasattr(value, "model_dump") else value.dict()),
    "polars.Series": lambda value: ("plain", from_polars(value)),
    "hazelcast.HazelcastJsonValue": lambda value: ("json", value.to_string()),
    "jetsnake.KeyedWindowResult": lambda value: ("window", {"key": value[0], "result": value[1], **vars(value)}),
    "jetsnake.Stored": lambda value: ("stored", value.form, value.value, value.name),
}

_BY_BASE: list[tuple[Any, Callable[[Any], tuple[Any, ...]]]] = [
    (Columns, lambda value: ("columns", len(value), value.data)),
    (Matrix, _matrix),
    (AbsentType, lambda value: ("absent",)),
    (Failed, lambda value: ("failed", value.kind, value.message, value.details)),
    (enum.Enum, _enum),
    (decimal.Decimal, lambda value: ("decimal", str(value))),
    (datetime.datetime, _datetime),
    (datetime.date, lambda value: ("date", value.year, value.month, value.day)),
    (datetime.time, lambda value: ("time", *_clock(value))),
    (datetime.timedelta, _timedelta),
    (uuid.UUID, lambda value: ("uuid", str(value))),
    (array.array, _array),
    (str, lambda value: ("plain", str.__str__(value))),
    (int, lambda value: ("plain", int(value))),
    (float, lambda value: ("plain", float(value))),
    ((bytes, bytearray, memoryview), lambda value: ("plain", bytes(value))),
    (abc.Mapping, lambda value: ("plain", dict(value))),
    ((abc.Sequence, abc.Set, abc.ValuesView), lambda value: ("plain", list(value))),
]
