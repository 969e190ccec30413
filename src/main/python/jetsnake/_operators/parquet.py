"""Reads and writes Parquet files in a worker, a few rows at a time."""

from __future__ import annotations

import array
import base64
import contextlib
import itertools
import math
import os
from datetime import datetime
from typing import Any, Callable, Iterator, Sequence
from urllib.parse import unquote

from jetsnake._codec.columns import Columns, from_table
from jetsnake._codec.errors import UsageError
from jetsnake._codec.texts import Texts
from jetsnake._handler.weights import weight_of_each
from jetsnake._operators.batch import Lines
from jetsnake._operators.text_formats import record_of
from jetsnake._operators.writers import agreed, new_part

try:
    import pyarrow
    import pyarrow.parquet
except ImportError:
    raise UsageError(
        "Parquet needs pyarrow in the workers. Install jetsnake[parquet], or in a cluster give requirements=['pyarrow']"
    ) from None

_READ_BYTES = 2 << 20  # Of one run, as stored. As Python objects it takes several times that.
_MAX_RUN = 8192  # A value that is stored once may stand in every row.
_MAX_RUN_OF_NUMBERS = 65536
_BUFFER = 1 << 20
_GROUP_BYTES = 64 << 20
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def splitter(_: None) -> Callable[[list[str]], list[Any]]:
    """A file's row groups can go to different workers."""

    def row_groups(file: list[str]) -> list[Any]:
        with _reading(file[0]):
            count = pyarrow.parquet.read_metadata(file[0]).num_row_groups
        # Jet deals them out in turn. With a long and a short one in each file, one of two workers would get all the
        # long ones. Blanks make the number one that no usual number of workers shares a factor with.
        padded = next(each for each in itertools.count(count) if each == 0 or math.gcd(each, 2 * 3 * 5) == 1)
        return [(*file, group) if group < count else None for group in range(padded)]

    return row_groups


def reader(_: None, columns: Sequence[str] | None) -> Callable[[Any], Iterator[tuple[Any, Any]]]:
    latest: dict[str, Any] = {}  # A file with many row groups has a long footer.

    def runs(split: tuple[str, str, int] | None) -> Iterator[tuple[Any, Any]]:
        if split is None:
            return
        path, relative, group = split
        with _reading(path):
            if path not in latest:
                latest.clear()
                latest[path] = pyarrow.parquet.read_metadata(path)
            file = pyarrow.parquet.ParquetFile(path, metadata=latest[path], buffer_size=_BUFFER, pre_buffer=False)
        with file, _reading(path):
            names = file.schema_arrow.names
            extra = {name: value for name, value in _partitions(relative).items() if name not in names}
            for name in set(columns or ()) - {*names, *extra}:
                raise UsageError(f"{path} has no column {name!r}. It has {[*names, *extra]}")
            wanted = [name for name in columns or names if name in names and not name.startswith("__index_level_")]
            extra = {name: value for name, value in extra.items() if columns is None or name in columns}
            facts, label = file.metadata.row_group(group), f"{path}, row"
            is_fixed = all(map(_is_number, file.schema_arrow.types))
            size = max(
                1,
                min(
                    _MAX_RUN_OF_NUMBERS if is_fixed else _MAX_RUN,
                    facts.num_rows * _READ_BYTES // max(1, facts.total_byte_size),
                ),
            )
            number = 1 + sum(file.metadata.row_group(each).num_rows for each in range(group))
            for table in file.iter_batches(size, [group], wanted, use_threads=False):
                rows = from_table(table)
                if rows:
                    rows.held.update({name: [value] * len(rows) for name, value in extra.items()})
                    yield rows.widened(list), Lines(label, range(number, number + len(rows)))
                number += len(table)

    return runs


class ParquetWriter:
    """Without a schema, a column's type is that of the first values that any worker sees."""

    takes_columns = True

    def __init__(self, schema: Any, directory: str, prefix: str) -> None:
        self._place = directory, prefix, ".parquet"
        self._given = schema
        self._types: dict[str, Any] = {} if schema is None else dict(zip(schema.names, schema.types))
        self._rows: Any = []
        self._room = 64
        self._writer: Any = None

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
        if self._writer is not None and self._writer.schema != table.schema:  # A column has had only gaps so far.
            self._writer.close()
            self._writer = None
        if self._writer is None:
            self._writer = pyarrow.parquet.ParquetWriter(new_part(*self._place), table.schema)
        self._writer.write_table(table, len(rows))

    def _column(self, name: str, values: Any) -> Any:
        if isinstance(values, array.array):
            kind = pyarrow.float64() if values.typecode == "d" else pyarrow.int64()
            if self._settled(name, kind) == kind:
                return pyarrow.Array.from_buffers(kind, len(values), [None, pyarrow.py_buffer(values)])
            values = values.tolist()
        elif type(values) is Texts:
            if self._settled(name, pyarrow.string()) == pyarrow.string():
                return values.arrow()
            values = values.tolist()
        if {str, float} <= set(map(type, values)):  # pandas has NaN for missing text.
            values = [None if type(value) is float and value != value else value for value in values]
        try:
            column = self._converted(name, values)
            _check_nothing_is_lost(values, column.type)
            return column
        except (pyarrow.ArrowException, TypeError, ValueError, OverflowError) as error:
            raise UsageError(
                f"the values of {name!r} do not fit one Parquet column: {error}. Convert them, or give schema="
            ) from None

    def _settled(self, name: str, own: Any) -> Any:
        if self._given is None and self._types[name] == pyarrow.null():
            self._types[name] = _agreed_type(name, own)
        return self._types[name]

    def _converted(self, name: str, values: list[Any]) -> Any:
        if self._given is not None and not _is_number(self._types[name]):
            return pyarrow.array(values, self._types[name])
        if self._types[name] == pyarrow.uint64() and set(map(type, values)) <= {int, type(None)}:
            return pyarrow.array(values, pyarrow.uint64())  # By itself it would try int64.
        column = pyarrow.array(values)
        kind = self._settled(name, column.type)
        if column.type == kind or (_is_number(kind) and _is_number(column.type)):
            return column.cast(kind)
        both = [pyarrow.schema({name: each}) for each in (kind, column.type)]
        if pyarrow.unify_schemas(both, promote_options="permissive") != both[0]:
            raise TypeError(f"earlier rows have made it {kind}, and these need {column.type}")
        return pyarrow.array(values, kind)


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
    if _is_number(kind) and bool in classes:
        return lambda value: type(value) is bool
    if types.is_date(kind):
        return lambda value: isinstance(value, datetime)
    if types.is_binary(kind) or types.is_large_binary(kind):
        return (lambda value: isinstance(value, str)) if classes != {bytes} else None
    return (lambda value: value != int(value)) if types.is_integer(kind) and classes != {int} else None


def _agreed_type(name: str, own: Any) -> Any:
    if pyarrow.types.is_decimal128(own):  # Later values may have more digits.
        own = pyarrow.decimal128(38, own.scale)
    proposal = None if own == pyarrow.null() else base64.b64encode(pyarrow.schema({"": own}).serialize()).decode()
    answer = agreed(f"parquet {name}", proposal)
    return own if answer is None else pyarrow.ipc.read_schema(pyarrow.py_buffer(base64.b64decode(answer))).types[0]


def _is_number(kind: Any) -> bool:
    return bool(pyarrow.types.is_integer(kind) or pyarrow.types.is_floating(kind))


def _partitions(relative: str) -> dict[str, str | None]:
    """A folder such as ``day=3`` stands for a column."""
    pairs = (part.split("=", 1) for part in os.path.dirname(relative).split(os.sep) if "=" in part)
    return {unquote(name): None if value == _HIVE_NULL else unquote(value) for name, value in pairs}


@contextlib.contextmanager
def _reading(path: str) -> Iterator[None]:
    try:
        yield
    except (pyarrow.ArrowException, OSError) as error:
        raise UsageError(f"cannot read {path} as Parquet on the member {os.uname().nodename}: {error}") from None
