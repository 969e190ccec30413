"""DataFrames of pandas, and the order of the rows that come back."""

from __future__ import annotations

import array
from typing import Any

import numpy
import pandas

from jetsnake._handler.tables import kinds
from jetsnake._handler.tables.kinds import Kind
from jetsnake._handler.tables.layout import Column, Library, Run

_NULLABLE = {"bool": "boolean", "int64": "Int64", "float32": "Float32", "float64": "Float64"}


def simplify(kind: Kind) -> Kind:
    is_time = type(kind) is tuple and kind[0] in ("datetime", "duration")
    return kind if kind in (*kinds.NUMBERS, "str") or is_time else kinds.ANY


def make(run: Run) -> Any:
    columns = {name: series(column) for name, column in run.columns.items()}
    return pandas.DataFrame(columns, index=pandas.RangeIndex(run.length))


def _labelled(run: Run) -> Any:
    """The index has a name, by which it is known again in a result."""
    frame = make(run)
    frame.index.name = index_name(run)
    return frame


LIBRARY = Library(_labelled, simplify, has_gap_types=True)


def series(column: Column) -> Any:
    values, kind = column.values, simplify(column.kind)
    if kind in kinds.NUMBERS:
        if not column.nullable:
            return numpy.asarray(values, kind)
        has_gaps = not isinstance(values, array.array)
        gaps = numpy.array([value is None for value in values], bool) if has_gaps else numpy.zeros(len(values), bool)
        numbers = numpy.asarray([0 if value is None else value for value in values] if has_gaps else values, kind)
        # Built from its parts, since pandas would take a NaN for a gap.
        masked = pandas.api.types.pandas_dtype(_NULLABLE[kind]).construct_array_type()
        return masked(numbers, gaps)
    if kind == "str":
        return pandas.Series(values, dtype=pandas.Series([""]).dtype)
    if kind == kinds.ANY:
        cells = numpy.empty(len(values), object)
        for row, value in enumerate(values):
            cells[row] = numpy.asarray(value) if isinstance(value, array.array) else value
        return pandas.Series(cells, dtype=object)
    return _times(values, kind)


def _times(values: Any, kind: Kind) -> Any:
    scale, gap = 1 if kind[1] == "ns" else 1000, numpy.iinfo("int64").min
    counts = numpy.array([gap if value is None else kinds.count_of_nanos(value) // scale for value in values], "int64")
    times = pandas.Series(counts.view(f"{'M' if kind[0] == 'datetime' else 'm'}8[{kind[1]}]"))
    zone = kinds.zone_of(kind) if kind[0] == "datetime" else None
    return times if zone is None else times.dt.tz_localize("UTC").dt.tz_convert(zone)


def in_input_order(result: Any, run: Run) -> Any:
    """Puts the rows of a Series or a DataFrame back where their index shows that they were."""
    if not hasattr(result, "iloc") or len(result) != run.length:
        return result
    index = result.index
    if type(index).__name__ == "RangeIndex" and (index.start, index.step, index.name) == (0, 1, index_name(run)):
        return result
    rows = list(range(run.length))
    if index_name(run) in index.names:
        return _ordered(result, index.get_level_values(index_name(run)).tolist(), rows)
    if index.names == [None]:
        if type(index).__name__ == "RangeIndex" and index.step == 1:
            return result
        labels = index.tolist()
        # Those may number rows that were sorted, or be the keys by which they were looked up in the right order.
        if index.dtype.kind in "iu" and labels != rows and sorted(labels) == rows:
            raise _disordered("its rows may have been sorted")
    elif all(name in run.columns for name in index.names):  # It was grouped or indexed by these columns.
        keys = list(zip(*(_labels(series(run.columns[name])) for name in index.names)))
        labels = list(zip(*(_labels(index.get_level_values(name)) for name in index.names)))
        if set(labels) <= set(keys):  # Otherwise they were computed, and show nothing.
            return _ordered(result, labels, keys)
    return result


def with_index_as_columns(result: Any, run: Run) -> Any:
    """For a DataFrame whose index has names of the handler's, as after ``set_index`` or ``groupby``."""
    if not hasattr(result, "iloc") or result.ndim != 2:
        return result
    levels = [name for name in result.index.names if name not in (None, index_name(run)) and name not in result.columns]
    return result.reset_index(level=levels) if levels else result


def _labels(values: Any) -> list[Any]:
    return [None if missing else value for value, missing in zip(values.tolist(), pandas.isna(values))]


def _ordered(result: Any, labels: list[Any], wanted: list[Any]) -> Any:
    if labels == wanted:
        return result
    places = {label: place for place, label in enumerate(labels)}
    if len(places) < len(labels) or places.keys() != set(wanted):
        raise _disordered("its rows are not those of the input, one for each")
    return result.iloc[[places[label] for label in wanted]]


def _disordered(finding: str) -> ValueError:
    return ValueError(
        f"the result's index shows that {finding}, so they could get each other's results. "
        "Keep the input's index, or if the order is right, return it with reset_index(drop=True)"
    )


def index_name(run: Run) -> str:
    """``reset_index()`` calls the column this anyway."""
    return "level_0" if "index" in run.columns else "index"
