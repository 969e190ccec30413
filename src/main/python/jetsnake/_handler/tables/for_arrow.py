"""Tables of Arrow."""

from __future__ import annotations

import array
from typing import Any

import numpy
import pyarrow

from jetsnake._codec.texts import Texts
from jetsnake._handler.tables import kinds
from jetsnake._handler.tables.kinds import Kind
from jetsnake._handler.tables.layout import Column, Library, Run

_FACTORIES = {"bool": "bool_", "str": "string", "bytes": "binary", "date": "date32"}


def make(run: Run) -> Any:
    return pyarrow.table({name: _array(name, column) for name, column in run.columns.items()})


LIBRARY = Library(make, lambda kind: kind, has_gap_types=False, takes_texts=True)


def _array(name: str, column: Column) -> Any:
    values, kind = column.values, column.kind
    if isinstance(values, array.array):
        return pyarrow.array(numpy.asarray(values, kind))
    if type(values) is Texts:  # A declared type has been checked. The copy's buffers start at its first row.
        return pyarrow.concat_arrays(values.arrow().chunks)
    try:
        if kind == kinds.ANY:
            return _inferred(values)
        return pyarrow.array(
            [_prepared(value, kind) for value in values] if type(kind) is tuple else values, _type(kind)
        )
    except (TypeError, ValueError, OverflowError, NotImplementedError) as error:
        example = next((value for value in values if value is not None), None)
        raise TypeError(
            f"Arrow cannot hold the field {name!r} whole ({error}), as in {example!r:.200}. "
            "Use pandas_batch or a plain handler, or send the field as text"
        ) from None


def _inferred(values: Any) -> Any:
    """For such things as sets, named tuples and enums of strings."""
    plain = [list(value) if isinstance(value, (set, tuple)) else value for value in values]
    inferred = pyarrow.array(plain)
    if inferred.to_pylist() != plain:
        raise TypeError("its parts differ in type or in keys")
    return inferred


def _type(kind: Kind) -> Any:
    if kind is None:
        return pyarrow.null()
    if isinstance(kind, str):
        return pyarrow.time64("us") if kind == "time" else getattr(pyarrow, _FACTORIES.get(kind, kind))()
    if kind[0] == "datetime":
        return pyarrow.timestamp(kind[1], _zone(kind[2]))
    if kind[0] == "duration":
        return pyarrow.duration(kind[1])
    if kind[0] == "decimal":
        return pyarrow.decimal128(38, kind[1])
    if kind[0] == "struct":
        return pyarrow.struct([(name, _type(part)) for name, part in kind[1]])
    return (pyarrow.list_ if kind[0] == "list" else pyarrow.map_)(*map(_type, kind[1:]))


def _zone(zone: str | int | None) -> str | None:
    """An offset of zero is not called UTC, which would come back as a named zone."""
    if not isinstance(zone, int):
        return zone
    return "{}{:02}:{:02}".format("-" if zone < 0 else "+", *divmod(abs(zone) // 60, 60))


def _prepared(value: Any, kind: Kind) -> Any:
    """Arrow's own conversion would drop nanoseconds."""
    if value is None or type(kind) is not tuple:
        return value.bytes if kind == "uuid" and value is not None else value
    if kind[0] in ("datetime", "duration"):
        return kinds.count_of_nanos(value) // (1 if kind[1] == "ns" else 1000)
    if kind[0] == "struct":
        return {name: _prepared(value[name], part) for name, part in kind[1]}
    if kind[0] == "map":
        return [(_prepared(key, kind[1]), _prepared(item, kind[2])) for key, item in value.items()]
    if kind[0] != "list" or (type(kind[1]) is not tuple and kind[1] != "uuid"):
        return numpy.asarray(value) if isinstance(value, array.array) else value
    return [_prepared(element, kind[1]) for element in value]
