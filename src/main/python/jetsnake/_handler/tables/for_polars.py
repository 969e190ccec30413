"""DataFrames of Polars. What it has no type for is a column of objects."""

from __future__ import annotations

import array
from typing import Any

import polars

from jetsnake._handler.tables import kinds
from jetsnake._handler.tables.kinds import Kind
from jetsnake._handler.tables.layout import Column, Library, Run

_PLAIN: dict[Kind, str] = {
    None: "Null",
    "bool": "Boolean",
    "str": "String",
    "bytes": "Binary",
    "date": "Date",
    "time": "Time",
    **{f"int{bits}": f"Int{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"UInt{bits}" for bits in (8, 16)},
    "float32": "Float32",
    "float64": "Float64",
}


def simplify(kind: Kind) -> Kind:
    is_time = type(kind) is tuple and kind[0] in ("datetime", "duration")
    if is_time:  # Of the offsets, Polars has only UTC.
        return kinds.ANY if kind[2:] == ("UTC",) or (kind[2:] and isinstance(kind[2], int) and kind[2]) else kind
    return kind if _is_plain(kind) or kind[0] == "decimal" else kinds.ANY


def make(run: Run) -> Any:
    return polars.DataFrame([_series(name, column) for name, column in run.columns.items()])


LIBRARY = Library(make, simplify, has_gap_types=False)


def _is_plain(kind: Kind) -> bool:
    if type(kind) is not tuple:
        return kind in _PLAIN
    if kind[0] == "struct":
        return bool(kind[1]) and all(_is_plain(part) for _, part in kind[1])
    return kind[0] == "list" and _is_plain(kind[1])


def _series(name: str, column: Column) -> Any:
    values, kind = column.values, simplify(column.kind)
    if kind == kinds.ANY:
        return polars.Series(name, list(values), polars.Object)
    if type(kind) is tuple and kind[0] in ("datetime", "duration"):
        scale = 1 if kind[1] == "ns" else 1000
        counts = [None if value is None else kinds.count_of_nanos(value) // scale for value in values]
        return polars.Series(name, counts, polars.Int64).cast(_type(kind))
    return polars.Series(name, _prepared(values, ("list", kind)), _type(kind))


def _type(kind: Kind) -> Any:
    if type(kind) is not tuple:
        return getattr(polars, _PLAIN[kind])
    if kind[0] == "datetime":
        return polars.Datetime(kind[1], "UTC" if kind[2] == 0 else kind[2])
    if kind[0] == "duration":
        return polars.Duration(kind[1])
    if kind[0] == "decimal":
        return polars.Decimal(38, kind[1])
    if kind[0] == "struct":
        return polars.Struct({name: _type(part) for name, part in kind[1]})
    return polars.List(_type(kind[1]))


def _prepared(value: Any, kind: Kind) -> Any:
    """In Python's own types, with nothing left for Polars to guess."""
    if value is None or type(kind) is not tuple:
        return float(value) if kind in ("float32", "float64") and value is not None else value
    if kind[0] == "struct":
        return {name: _prepared(value[name], part) for name, part in kind[1]}
    if kind[0] != "list":
        return value
    return (
        value.tolist()
        if isinstance(value, array.array) or hasattr(value, "ndim")
        else [_prepared(each, kind[1]) for each in value]
    )
