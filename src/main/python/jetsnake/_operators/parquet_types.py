"""The types of a job's Parquet columns: those that it has read, and those that its writers have settled on.

Rows are Python's values, in which an int32 and an int64, or a map and a struct, look the same.
"""

from __future__ import annotations

import array
import base64
import contextlib
import datetime
from typing import Any, Mapping

from jetsnake._codec.columns import from_arrow
from jetsnake._codec.texts import Texts
from jetsnake._operators.negotiation import agreed, agreed_on_all
from jetsnake._operators.parquet_files import pyarrow

_MISFITS = (pyarrow.ArrowException, TypeError, ValueError, OverflowError)
_FINE_TIME = "time64[ns]"
_noted: set[str] = set()


def note_read(types: Mapping[str, Any]) -> None:
    if not _noted.issuperset(types):
        _noted.update(types)
        agreed_on_all({f"job parquet {name}": _text(kind) for name, kind in types.items()})


def as_read(name: str) -> Any:
    """The type of the column of that name that the job has read, or None."""
    return _type(agreed(f"job parquet {name}"))


def settled(name: str, own: Any) -> Any:
    """The type of the first values that any writer has had for that column."""
    if pyarrow.types.is_decimal128(own):  # Later values may have more digits.
        own = pyarrow.decimal128(38, own.scale)
    answer = _type(agreed(f"parquet {name}", None if own == pyarrow.null() else _text(own)))
    return own if answer is None else answer


def column_of(values: Any, kind: Any) -> Any:
    """The values as a column of that type, or None unless reading that would give the same values."""
    with contextlib.suppress(*_MISFITS):
        if pyarrow.types.is_nested(kind) or isinstance(kind, pyarrow.BaseExtensionType) or kind == pyarrow.uint64():
            listed = list(values)
            column = array_of(listed, kind)
            return column if repr(list(from_arrow(column))) == repr(listed) else None
        column = plain_column(values)
        if column.type == kind or column.type == pyarrow.null():
            return column.cast(kind)
        plain = kind.value_type if pyarrow.types.is_dictionary(kind) else kind
        if _family(column.type) != _family(plain):
            return None
        if pyarrow.types.is_temporal(plain) and getattr(plain, "unit", None) == "ns":
            return array_of(values, plain)  # By itself, pyarrow would stop at microseconds.
        narrow = column.cast(plain)
        if is_same(narrow.cast(column.type), column) and not any(
            map(_has_nanos, values if hasattr(plain, "unit") else ())
        ):
            # The rows do not tell the order of the categories, so none is claimed.
            return (
                narrow if plain == kind else narrow.dictionary_encode().cast(pyarrow.dictionary(kind.index_type, plain))
            )
    return None


def array_of(values: Any, kind: Any) -> Any:
    """As ``pyarrow.array``, which would end a time of day at its microseconds."""
    return pyarrow.array([_counted(value, kind) for value in values] if _FINE_TIME in str(kind) else values, kind)


def _counted(value: Any, kind: Any) -> Any:
    types = pyarrow.types
    if _FINE_TIME not in str(kind):
        return value
    if isinstance(value, datetime.time) and types.is_time(kind):
        seconds = (value.hour * 60 + value.minute) * 60 + value.second
        return (seconds * 10**6 + value.microsecond) * 1000 + getattr(value, "nanosecond", 0)
    if isinstance(value, dict) and types.is_map(kind):
        return [(_counted(key, kind.key_type), _counted(item, kind.item_type)) for key, item in value.items()]
    if isinstance(value, dict) and types.is_struct(kind):
        return {field.name: _counted(value.get(field.name), field.type) for field in kind}
    is_list = isinstance(value, (list, tuple)) and hasattr(kind, "value_type")
    return [_counted(each, kind.value_type) for each in value] if is_list else value


def widened(kind: Any) -> Any:
    """For a map whose numbers have outgrown their type. Its values alone would make it a struct."""
    if pyarrow.types.is_map(kind):
        return pyarrow.map_(widened(kind.key_type), widened(kind.item_type))
    return (
        pyarrow.int64() if pyarrow.types.is_integer(kind) else pyarrow.float64() if _family(kind) == "float" else kind
    )


def plain_column(values: Any) -> Any:
    """With the type that the values have in Python."""
    if isinstance(values, array.array):
        kind = pyarrow.float64() if values.typecode == "d" else pyarrow.int64()
        return pyarrow.Array.from_buffers(kind, len(values), [None, pyarrow.py_buffer(values)])
    return values.arrow() if type(values) is Texts else pyarrow.array(values)


def _has_nanos(value: Any) -> bool:
    return bool(getattr(value, "nanosecond", 0) or getattr(value, "nanoseconds", 0))


def _family(kind: Any) -> Any:
    """Types that give the same class of value in Python."""
    name = str(kind).partition("[")[0].partition("(")[0].rstrip("0123456789")
    for family, parts in {
        "int": ("int",),
        "float": ("float", "double"),
        "string": ("string",),
        "binary": ("binary",),
    }.items():
        if any(part in name for part in parts):
            return family
    return name, getattr(kind, "tz", None)


def is_same(one: Any, other: Any) -> bool:
    if not pyarrow.types.is_floating(one.type):
        return bool(one.equals(other))
    alike = pyarrow.compute.or_(pyarrow.compute.equal(one, other), pyarrow.compute.is_nan(other))
    return bool(pyarrow.compute.all(alike, min_count=0).as_py())


def _text(kind: Any) -> str:
    return base64.b64encode(pyarrow.schema({"": kind}).serialize()).decode()


def _type(text: str | None) -> Any:
    return None if text is None else pyarrow.ipc.read_schema(pyarrow.py_buffer(base64.b64decode(text))).types[0]
