"""Writes Parquet files in a worker, a row group at a time."""

from __future__ import annotations

import array
import contextlib
from datetime import datetime
from typing import Any, Callable

from jetsnake._codec.columns import Columns
from jetsnake._codec.errors import UsageError
from jetsnake._codec.texts import Texts
from jetsnake._handler.weights import weight_of_each
from jetsnake._operators import parquet_parts, parquet_types
from jetsnake._operators.parquet_files import is_number, pyarrow
from jetsnake._operators.text_formats import record_of
from jetsnake._operators.writers import new_part

_GROUP_BYTES = 64 << 20


class ParquetWriter:
    """Without a schema, a column keeps the type that it was read with, for as long as its values fit that. Any other
    has that of the first values that any worker sees.
    """

    takes_columns = True

    def __init__(self, schema: Any, directory: str, prefix: str) -> None:
        self._place = directory, prefix, ".parquet" + parquet_parts.UNFINISHED
        self._given = schema
        self._types: dict[str, Any] = {} if schema is None else dict(zip(schema.names, schema.types))
        self._rows: Any = []
        self._room = 64
        self._writer: Any = None
        self._parts: list[str] = []
        self._as_read: dict[str, Any] = {}

    def __call__(self, items: Any) -> None:
        if isinstance(items, Columns) and not self._rows:
            self._rows = items
        elif not (isinstance(self._rows, Columns) and self._rows.extend(items)):
            self._rows = self._rows if type(self._rows) is list else list(self._rows)
            self._rows += map(record_of, items)
        if len(self._rows) >= self._room:
            self._room = _GROUP_BYTES // weight_of_each(self._rows)
            if len(self._rows) >= self._room:
                self._flush()

    def close(self) -> None:
        try:
            self._flush()
        finally:
            if self._writer is not None:
                self._writer.close()
        if self._parts:
            parquet_parts.finish(self._parts)

    def _flush(self) -> None:
        rows, self._rows = self._rows, []
        if not rows:
            return
        if isinstance(rows, Columns):
            data = rows.held
        else:
            names = {name: None for keys in dict.fromkeys(map(tuple, rows)) for name in keys}
            data = {name: [row.get(name) for row in rows] for name in names}
        for name in data:
            if name not in self._types and (self._given is not None or not isinstance(name, str)):
                raise UsageError(f"a row has the field {name!r}, which is no column of the Parquet schema")
            self._types.setdefault(name, pyarrow.null())
        columns = {name: self._column(name, data.get(name) or [None] * len(rows)) for name in self._types}
        table = pyarrow.table(columns, schema=self._given)
        if self._writer is not None and self._writer.schema != table.schema:
            self._writer.close()
            self._writer = None
        if self._writer is None:
            self._parts.append(new_part(*self._place))
            self._writer = pyarrow.parquet.ParquetWriter(self._parts[-1], table.schema)
        self._writer.write_table(table, len(rows))

    def _column(self, name: str, values: Any) -> Any:
        if type(values) is list and {str, float} <= set(map(type, values)):  # pandas has NaN for missing text.
            values = [None if type(value) is float and value != value else value for value in values]
        if self._given is None and name not in self._as_read:
            self._as_read[name] = parquet_types.as_read(name)
        if self._as_read.get(name) is not None:
            column = parquet_types.column_of(values, self._as_read[name])
            if column is None and pyarrow.types.is_map(self._as_read[name]):
                self._as_read[name] = parquet_types.widened(self._as_read[name])
                column = parquet_types.column_of(values, self._as_read[name])
            with contextlib.suppress(TypeError):
                if column is not None:
                    _check_nothing_is_lost(values if type(values) is list else [], column.type)
                    return column
            self._as_read[name] = None  # A step has changed it.
        if isinstance(values, (array.array, Texts)):
            column = parquet_types.plain_column(values)
            if self._settled(name, column.type) == column.type:
                return column
            values = values.tolist()
        try:
            column = self._converted(name, values)
            _check_nothing_is_lost(values, column.type)
            return column
        except (pyarrow.ArrowException, TypeError, ValueError, OverflowError) as error:
            raise parquet_parts.misfit(name, error) from None

    def _settled(self, name: str, own: Any) -> Any:
        if self._given is None and self._types[name] == pyarrow.null():
            self._types[name] = parquet_types.settled(name, own)
        return self._types[name]

    def _converted(self, name: str, values: list[Any]) -> Any:
        if self._given is not None and not is_number(self._types[name]):
            return parquet_types.array_of(values, self._types[name])
        if self._types[name] == pyarrow.uint64() and set(map(type, values)) <= {int, type(None)}:
            return pyarrow.array(values, pyarrow.uint64())  # By itself it would try int64.
        column = pyarrow.array(values)
        kind = self._settled(name, column.type)
        if column.type == kind or (is_number(kind) and is_number(column.type)):
            return column.cast(kind)
        both = [pyarrow.schema({name: each}) for each in (kind, column.type)]
        if pyarrow.unify_schemas(both, promote_options="permissive") != both[0]:
            raise TypeError(f"earlier rows have made it {kind}, and these need {column.type}")
        return parquet_types.array_of(values, kind)


def _check_nothing_is_lost(values: list[Any], kind: Any) -> None:
    """Within one list, and for a given type, pyarrow rounds and drops parts in silence."""
    types = pyarrow.types
    present = [] if types.is_string(kind) else [value for value in values if value is not None]
    if types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        if not types.is_floating(kind.value_type):
            _check_nothing_is_lost([each for value in present for each in value], kind.value_type)
    elif types.is_struct(kind):
        records = [value for value in present if isinstance(value, dict)]
        for name in set().union(*records) - {field.name for field in kind}:
            raise TypeError(f"{kind} has no field {name!r}")
        for field in kind:
            _check_nothing_is_lost([record.get(field.name) for record in records], field.type)
    else:
        is_misfit = _misfit_test(kind, set(map(type, present)))
        for value in filter(is_misfit, present) if is_misfit else ():
            raise TypeError(f"{value!r:.100} would change as {kind}")


def _misfit_test(kind: Any, classes: set[type]) -> Callable[[Any], bool] | None:
    types = pyarrow.types
    if types.is_timestamp(kind):
        unit = {"s": 10**6, "ms": 1000}.get(kind.unit, 1)
        return lambda value: (
            not hasattr(value, "dtype")
            and (
                not isinstance(value, datetime)
                or (value.tzinfo is None) != (kind.tz is None)
                or value.microsecond % unit > 0
                or (kind.unit != "ns" and getattr(value, "nanosecond", 0) > 0)
            )
        )
    if types.is_time(kind) and kind.unit != "ns":
        return lambda value: getattr(value, "nanosecond", 0) > 0
    if is_number(kind) and bool in classes:
        return lambda value: type(value) is bool
    if types.is_date(kind):
        return lambda value: isinstance(value, datetime)
    if types.is_binary(kind) or types.is_large_binary(kind):
        return (lambda value: isinstance(value, str)) if classes != {bytes} else None
    return (lambda value: value != int(value)) if types.is_integer(kind) and classes != {int} else None
