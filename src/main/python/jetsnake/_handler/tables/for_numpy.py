"""Arrays of NumPy. Rows that would make different types or shapes go into different arrays."""

from __future__ import annotations

import array
from itertools import groupby
from typing import Any, Sequence

import numpy

from jetsnake._codec.columns import Columns, Maps, Stack
from jetsnake._handler.tables.kinds import would_round
from jetsnake._handler.tables.layout import SOLE_COLUMN, Layout, by_form

_LARGEST_EXACT_FLOAT = 2**53


def arrays(batch: Sequence[Any], layout: Layout, fields: Sequence[str] | None, dtype: Any) -> list[Any]:
    if isinstance(batch, Columns):
        data = batch.data
        return _matrices(len(batch), {name: _field(data, name) for name in fields or data}, dtype)
    if isinstance(batch, Stack):
        return [numpy.asarray(numpy.frombuffer(batch.data, batch.typecode), dtype).reshape(len(batch), batch.width)]
    made = []
    for are_records, group in by_form(batch):
        if not are_records:
            made += _plain(group, dtype)
            continue
        if fields is None and isinstance(batch, Maps):
            raise TypeError("the keys of maps have no fixed order. Name the columns with numpy_batch(fields=[...])")
        names = fields or layout.names(group[0])
        extra = () if fields else set().union(*group).difference(names)
        if extra:
            raise TypeError(f"the field {min(extra, key=str)!r} is not in every record. Choose some with fields=[...]")
        made += _matrices(len(group), {name: [_field(row, name) for row in group] for name in names}, dtype)
    return made


def _field(record: Any, name: str) -> Any:
    if name not in record:
        raise KeyError(f"the records have no field {name!r}, only {list(record)}")
    return record[name]


def _matrices(length: int, data: dict[str, Any], dtype: Any) -> list[Any]:
    columns = {name: numpy.asarray(column) for name, column in data.items()}
    for name, column in columns.items():
        if column.dtype.kind not in "iufb":
            raise TypeError(f"the field {name!r} is not a number in every record. Choose others with fields=[...]")
    types = [
        {float if column.typecode == "d" else int} if isinstance(column, array.array) else set(map(type, column))
        for column in data.values()
    ]
    if dtype is None and {float} not in types and any(len(each) > 1 for each in types):
        sizes = [len(list(group)) for _, group in groupby(zip(*data.values()), _widest)]
        if len(sizes) > 1:
            starts = numpy.cumsum([0, *sizes])
            parts = [
                {name: column[start:end] for name, column in data.items()} for start, end in zip(starts, starts[1:])
            ]
            return [matrix for size, part in zip(sizes, parts) for matrix in _matrices(size, part, dtype)]
    matrix = numpy.column_stack(list(columns.values()))
    if dtype is not None:
        return [matrix.astype(dtype, copy=False)]
    _refuse_rounding(matrix, data)
    return [matrix]


def _widest(row: Sequence[Any]) -> Any:
    types = set(map(type, row))
    return float if float in types else int if types <= {int, bool} and int in types else frozenset(types)


def _plain(items: Sequence[Any], dtype: Any) -> list[Any]:
    if dtype is not None and numpy.dtype(dtype).char in "bB":  # NumPy would read bytes as the digits of a number.
        items = [numpy.frombuffer(item, dtype) if type(item) is bytes else item for item in items]
    if len(set(map(type, items))) == 1 and type(items[0]) in (bool, float, str, bytes):
        return [_whole_text(numpy.array(items, dtype), items, dtype)]
    if set(map(type, items)) == {int} and max(max(items), -min(items)) < 2**63:
        return [numpy.array(items, dtype)]
    rows = [numpy.asarray(item, dtype) for item in items]
    for item, row in zip(items, rows) if dtype is None else ():
        if type(item) in (list, tuple, str, bytes):
            _whole_text(row, item, dtype)
            _refuse_rounding(row, {SOLE_COLUMN: item if row.ndim == 1 else numpy.array(item, object).ravel()})
    return [numpy.stack(list(group)) for _, group in groupby(rows, lambda row: (row.dtype.char, row.shape))]


def _whole_text(made: Any, given: Any, dtype: Any) -> Any:
    if dtype is None and made.dtype.kind in "SU" and made.tolist() != numpy.array(given, object).tolist():
        raise ValueError(
            "an array of text would lose a NUL at the end, or make text of a number. Pass dtype=object, "
            "or dtype='uint8' for a matrix of bytes"
        )
    return made


def _refuse_rounding(matrix: Any, columns: dict[str, Any]) -> None:
    for name, column in columns.items() if matrix.dtype.kind == "f" else ():
        if isinstance(column, array.array):
            is_huge = column.typecode == "q" and max(max(column), -min(column)) > _LARGEST_EXACT_FLOAT
        else:
            is_huge = would_round(column, "float64")
        if is_huge:
            raise ValueError(f"the field {name!r} is too large for an array of floats. To round it, pass a dtype")
