"""Reads Parquet files in a worker, a few rows at a time."""

from __future__ import annotations

import contextlib
import itertools
import math
import os
import re
from typing import Any, Callable, Iterator, Sequence
from urllib.parse import unquote

from jetsnake._codec.columns import Columns, from_table
from jetsnake._codec.errors import UsageError
from jetsnake._handler.tables import stored
from jetsnake._operators.batch import Lines

try:
    import pyarrow as pyarrow
    import pyarrow.parquet
except ImportError:
    raise UsageError(
        "Parquet needs pyarrow in the workers. Install jetsnake[parquet], or in a cluster give requirements=['pyarrow']"
    ) from None

_READ_BYTES = 2 << 20  # Of one run, as stored. As Python objects it takes several times that.
_MAX_RUN = 8192  # A value that is stored once may stand in every row.
_MAX_RUN_OF_NUMBERS = 65536
_BUFFER = 1 << 20
_UNNAMED_INDEX = re.compile(r"__index_level_(\d+)__")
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
            schema = file.schema_arrow
            names = _names(schema, columns or ())
            extra = {name: value for name, value in _partitions(relative).items() if name not in names}
            for name in set(columns or ()) - {*names, *extra}:
                raise UsageError(f"{path} has no column {name!r}. It has {[*names, *extra]}")
            wanted = [name for name in columns or names if name in names]
            extra = {name: value for name, value in extra.items() if columns is None or name in columns}
            types = dict(zip(schema.names, schema.types))
            kinds = {**{name: stored.of_arrow(types[names[name]]) for name in wanted}, **dict.fromkeys(extra, "str")}
            facts, label = file.metadata.row_group(group), f"{path}, row"
            is_fixed = all(map(is_number, schema.types))
            size = max(
                1,
                min(
                    _MAX_RUN_OF_NUMBERS if is_fixed else _MAX_RUN,
                    facts.num_rows * _READ_BYTES // max(1, facts.total_byte_size),
                ),
            )
            number = 1 + sum(file.metadata.row_group(each).num_rows for each in range(group))
            for table in file.iter_batches(size, [group], [names[name] for name in wanted], use_threads=False):
                read = from_table(table)
                if read:
                    data = {name: read.held[names[name]] for name in wanted}
                    data.update({name: [value] * len(read) for name, value in extra.items()})
                    rows = Columns(len(read), data).widened(list)
                    rows.stored = kinds
                    yield rows, Lines(label, range(number, number + len(rows)))
                number += len(table)

    return runs


def is_number(kind: Any) -> bool:
    return bool(pyarrow.types.is_integer(kind) or pyarrow.types.is_floating(kind))


def _names(schema: Any, asked: Sequence[str]) -> dict[str, str]:
    """For each field of a row, its column. A pandas index without a name gets the one that ``items`` would give it."""
    names = {}
    for field in schema:
        name, level = field.name, _UNNAMED_INDEX.fullmatch(field.name)
        if level and name not in asked:
            levels = (schema.pandas_metadata or {}).get("index_columns", ())
            own = f"level_{level[1]}" if len(levels) > 1 else "index"
            if own == "index" and pyarrow.types.is_integer(field.type) and own not in set(asked) - set(schema.names):
                continue  # It only numbers the rows.
            name = name if own in schema.names else own
        names[name] = field.name
    return names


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
