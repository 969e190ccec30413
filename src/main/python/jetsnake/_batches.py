"""Handlers that take their batch as a DataFrame, a NumPy array or an Arrow table."""

from __future__ import annotations

import array
import functools
import inspect
from collections.abc import Mapping
from typing import Any, Callable, Sequence, overload

from jetsnake._columns import WANTS_COLUMNS, Columns, from_rows, from_table

Handler = Callable[..., Any]

_SOLE_COLUMN = "value"
_LARGEST_EXACT_FLOAT = 2**53


def pandas_batch(function: Handler) -> Handler:
    """Hands the batch over as a DataFrame: a column for each field, or the one column ``value`` for plain items.

    Return a DataFrame for records, or a Series, an array or a list for plain values. Rows count by position.
    """
    return _converting(function, to_pandas)


def arrow_batch(function: Handler) -> Handler:
    """Like :func:`pandas_batch`, with a ``pyarrow.Table``."""
    return _converting(function, _to_arrow)


@overload
def numpy_batch(function: Handler) -> Handler: ...
@overload
def numpy_batch(*, fields: Sequence[str] | None = None, dtype: Any = None) -> Callable[[Handler], Handler]: ...
def numpy_batch(function: Handler | None = None, *, fields: Sequence[str] | None = None, dtype: Any = None) -> Any:
    """Hands the batch over as an array with one row for each item.

    Numbers give a vector. Arrays of numbers give a matrix, and so do records: a column for each of ``fields``, which
    by default is all of them in order; for Java maps, name them. Return an array with one row for each item, or a list.
    """
    if function is None:
        return functools.partial(numpy_batch, fields=fields, dtype=dtype)
    return _converting(function, lambda batch: _to_numpy(batch, fields, dtype))


def _converting(function: Handler, convert: Callable[[Any], Any]) -> Handler:
    def call(arguments: Sequence[Any]) -> Any:
        return function(*arguments[:-1], convert(arguments[-1]))  # A method has self before the batch.

    @functools.wraps(function)
    def handler(*arguments: Any) -> Any:
        return _returned(call(arguments), arguments[-1])

    @functools.wraps(function)
    async def async_handler(*arguments: Any) -> Any:
        return _returned(await call(arguments), arguments[-1])

    chosen = async_handler if inspect.iscoroutinefunction(function) else handler
    setattr(chosen, WANTS_COLUMNS, True)
    return chosen


def _returned(result: Any, batch: Any) -> Any:
    """A table goes back in the form in which the batch came, so a test that passes dicts gets dicts."""
    table = from_table(result)
    if table is None:
        return result
    return table if isinstance(batch, Columns) else list(table)


def _records(batch: Any) -> Columns | None:
    if isinstance(batch, Columns):
        return batch
    return from_rows(batch) if all(isinstance(item, Mapping) for item in batch) else None


def _columns(batch: Any) -> dict[str, Any]:
    records = _records(batch)
    return {_SOLE_COLUMN: list(batch)} if records is None else records.data


def _unwrapped(column: Any) -> Any:
    import numpy

    if isinstance(column, array.array):
        return numpy.frombuffer(column, column.typecode)
    return [_unwrapped(cell) if isinstance(cell, array.array) else cell for cell in column]


def _has_huge_integer(column: Any, limit: int) -> bool:
    if isinstance(column, array.array):
        return column.typecode == "q" and max(max(column), -min(column)) > limit
    return any(type(cell) is int and abs(cell) > limit for cell in column)


def _refuse_rounding(matrix: Any, columns: dict[str, Any]) -> None:
    for name, column in columns.items() if matrix.dtype.kind == "f" else ():
        if _has_huge_integer(column, _LARGEST_EXACT_FLOAT):
            raise ValueError(f"the field {name!r} is too large for an array of floats. To round it, pass a dtype")


def to_pandas(batch: Any) -> Any:
    import numpy
    import pandas

    def prepared(column: Any) -> Any:
        # Left to itself, pandas would make floats of such columns, with NaN for None and large integers rounded.
        kinds = set(map(type, column)) if isinstance(column, list) else set()
        if (
            kinds
            and kinds <= {int, float, type(None)}
            and _has_huge_integer(column, _LARGEST_EXACT_FLOAT if float in kinds else 2**63 - 1)
        ):
            return pandas.Series(column, dtype=object)
        if kinds == {int, type(None)}:
            return pandas.array(column, dtype="Int64")
        if type(None) in kinds and kinds - {int} == {float, type(None)}:
            values = numpy.array([0.0 if cell is None else cell for cell in column], float)
            return pandas.arrays.FloatingArray(values, numpy.array([cell is None for cell in column]))
        return _unwrapped(column)

    columns = {name: prepared(column) for name, column in _columns(batch).items()}
    return pandas.DataFrame(columns, index=pandas.RangeIndex(len(batch)))


def _to_arrow(batch: Any) -> Any:
    import pyarrow

    return pyarrow.table({name: _unwrapped(column) for name, column in _columns(batch).items()})


def _to_numpy(batch: Any, fields: Sequence[str] | None, dtype: Any) -> Any:
    import numpy

    records = _records(batch)
    if records is None:
        plain = numpy.array(_unwrapped(batch), dtype=dtype)
        _refuse_rounding(plain, {} if dtype is not None else {_SOLE_COLUMN: batch})
        return plain
    if fields is None and not records.ordered:
        raise TypeError("the keys of maps have no fixed order. Name the columns with numpy_batch(fields=[...])")
    columns = {}
    for name in records.data if fields is None else fields:
        if name not in records.data:
            raise KeyError(f"the records have no field {name!r}, only {list(records.data)}")
        columns[name] = numpy.asarray(_unwrapped(records.data[name]))
        if columns[name].dtype.kind not in "iufb":
            raise TypeError(f"the field {name!r} is not a number in every record. Choose others with fields=[...]")
    matrix = numpy.column_stack(list(columns.values()))
    _refuse_rounding(matrix, {} if dtype is not None else {name: records.data[name] for name in columns})
    return matrix if dtype is None else matrix.astype(dtype, copy=False)
