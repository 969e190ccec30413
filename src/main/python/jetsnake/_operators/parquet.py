"""Reads Parquet files in a worker, a few rows at a time."""

from __future__ import annotations

import contextlib
import itertools
import math
import os
from array import array
from typing import Any, Callable, Iterator, Mapping, Sequence

from jetsnake._codec.columns import Columns
from jetsnake._codec.errors import UsageError
from jetsnake._handler.tables import kinds, stored
from jetsnake._operators import parquet_types
from jetsnake._operators.batch import Lines
from jetsnake._operators.parquet_files import ParquetFile, pyarrow
from jetsnake._operators.text_formats import parser_of

Converters = Mapping[str, Callable[[str], Any]]


def splitter(_: None) -> Callable[[list[Any]], list[Any]]:
    """A file's row groups can go to different workers."""

    def row_groups(file: list[Any]) -> list[Any]:
        with _reading(file[0]):
            count = pyarrow.parquet.read_metadata(file[0]).num_row_groups
        # Jet deals them out in turn. With a long and a short one in each file, one of two workers would get all the
        # long ones. Blanks make the number one that no usual number of workers shares a factor with.
        padded = next(each for each in itertools.count(count) if each == 0 or math.gcd(each, 2 * 3 * 5) == 1)
        return [(*file, group) if group < count else None for group in range(padded)]

    return row_groups


def reader(types: Converters | None, columns: Sequence[str] | None) -> Callable[[Any], Iterator[tuple[Any, Any]]]:
    latest: dict[str, ParquetFile] = {}  # A file with many row groups has a long footer.

    def runs(split: tuple[str, dict[str, Any], int] | None) -> Iterator[tuple[Any, Any]]:
        if split is not None:
            path, folders, group = split
            with _reading(path):
                if path not in latest:
                    latest.clear()
                    latest[path] = ParquetFile(path)
                yield from _runs(latest[path], group, columns, _converted(path, folders, types or {}))

    return runs


def _runs(file: ParquetFile, group: int, columns: Sequence[str] | None, folders: dict[str, Any]) -> Iterator[Any]:
    names, ranges = file.names(columns or ()), file.ranges(columns or ())
    known = dict.fromkeys([*names, *ranges, *folders])
    for name in set(columns or ()) - set(known):
        raise UsageError(f"{file.path} has no column {name!r}. It has {list(known)}")
    wanted = list(columns or known)
    types = {name: file.schema.field(names[name]).type for name in wanted if name in names}
    parquet_types.note_read(types)
    number = file.rows_before(group)
    own = {name: stored.of_arrow(types[name]) for name in types}
    own.update(
        {name: "int64" if name in ranges else kinds.kind_of(folders[name]) for name in wanted if name not in own}
    )
    for read, mended in file.runs(group, [names[name] for name in types]):
        count, data = len(read), {}
        for name in wanted:
            if name in names:
                data[name] = read.held[names[name]]
            else:
                data[name] = (
                    array("q", ranges[name][number : number + count]) if name in ranges else [folders[name]] * count
                )
        if count:
            rows = Columns(count, data).widened(list)
            rows.stored = {**own, **{name: stored.of_arrow(kind) for name, kind in mended.items()}}
            yield rows, Lines(f"{file.path}, row", range(number + 1, number + 1 + count))
        number += count


def _converted(path: str, folders: dict[str, Any], types: Converters) -> dict[str, Any]:
    """The values of the columns that the file's folders stand for."""
    converted = dict(folders)
    for name, kind in types.items():
        if name not in folders:
            raise UsageError(f"types= is for the columns that folders stand for, and {path} lies in no folder {name}=")
        try:
            converted[name] = None if folders[name] is None else parser_of(kind)(str(folders[name]))
        except Exception as error:
            raise UsageError(f"types= cannot convert the folder {name}={folders[name]} of {path}: {error!r}") from None
    return converted


@contextlib.contextmanager
def _reading(path: str) -> Iterator[None]:
    try:
        yield
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
        raise UsageError(f"cannot read {path} as Parquet on the member {os.uname().nodename}: {error}") from None
