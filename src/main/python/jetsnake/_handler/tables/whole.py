"""Tables that a driving program holds whole: those that it gives as items, and those that it asks for."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any

from jetsnake._codec.columns import Columns, from_polars, from_table, is_polars
from jetsnake._handler.tables import kinds
from jetsnake._handler.tables.layout import SOLE_COLUMN, Column, Declared, Run


def rows_of(table: Any) -> Any:
    """None unless it is a table, or a Series of Polars. An index that is more than row numbers becomes columns."""
    if is_polars(table, "Series"):
        return from_polars(table)
    if hasattr(table, "iloc") and table.ndim == 2:
        index = table.index
        for level, name in reversed(list(enumerate(index.names))):
            labels = index.get_level_values(level)
            is_column = name in table.columns and table[name].tolist() == labels.tolist()
            if not is_column and (name is not None or index.nlevels > 1 or labels.dtype.kind not in "iu"):
                table = table.copy(deep=False)
                unnamed = "index" if index.nlevels == 1 else f"level_{level}"
                table.insert(0, unnamed if name is None else name, labels, allow_duplicates=True)
    return from_table(table)


def single_precision(table: Any) -> dict[str, Declared]:
    """The columns of a table that are float32, which Python's floats in its rows would not show."""
    if hasattr(table, "column_names"):
        types = zip(table.column_names, table.schema.types)
    elif (hasattr(table, "iloc") and table.ndim == 2) or is_polars(table, "DataFrame"):
        types = zip(table.columns, table.dtypes)
    else:
        return {}
    return {
        str(name): Declared("float32", True, str(kind) != "float32")
        for name, kind in types
        if str(kind) in ("float", "float32", "Float32")
    }


def to_pandas(items: Any) -> Any:
    """A column for each field of dicts, dataclasses and tuples, or else the one column ``value``."""
    from jetsnake._handler.tables.for_pandas import make, simplify

    rows = items if isinstance(items, Columns) else list(map(_as_record, items))
    if any(row is None for row in rows):
        data = {SOLE_COLUMN: list(items)}
    else:
        names = dict.fromkeys(name for row in rows for name in row)
        data = {name: [row.get(name) for row in rows] for name in names}
    return make(Run(len(items), {name: _column(values, simplify) for name, values in data.items()}, {}))


def _as_record(item: Any) -> Any:
    if isinstance(item, tuple):
        return dict(zip(getattr(item, "_fields", range(len(item))), item))
    if dataclasses.is_dataclass(item) and not isinstance(item, type):
        return dataclasses.asdict(item)
    return item if isinstance(item, Mapping) else None


def _column(values: list[Any], simplify: Any) -> Column:
    kind = kinds.common((simplify(kinds.kind_of(value)) for value in values if value is not None), values)
    if type(kind) is tuple and kind[1] == "ns":  # Some may be out of that unit's range.
        fits = all(value is None or kinds.finer(kinds.kind_of(value), kind, value) == kind for value in values)
        kind = kind if fits else kinds.ANY
    return Column(values, kind, any(value is None for value in values))
