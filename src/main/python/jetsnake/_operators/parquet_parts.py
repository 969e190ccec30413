"""Gives all of a job's Parquet files one schema, since readers take a folder's from its first file.

A worker cannot know of a field that only another has, or that comes after it has ended. So each one that ends goes
through the finished files, and the last leaves them all alike.
"""

from __future__ import annotations

import fcntl
import os
from typing import Any

from jetsnake._codec.errors import UsageError
from jetsnake._operators.parquet_files import pyarrow
from jetsnake._operators.parquet_types import is_same

UNFINISHED = ".unfinished"


def finish(paths: list[str]) -> None:
    """These are the worker's own files, whose names have yet to lose their ending."""
    folder = os.path.dirname(paths[0])
    with open(os.path.join(folder, ".lock"), "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)  # The clean-up timeout bounds this wait.
        for path in paths:
            os.rename(path, path[: -len(UNFINISHED)])
        parts = [os.path.join(folder, name) for name in sorted(os.listdir(folder)) if name.endswith(".parquet")]
        schemas = {part: pyarrow.parquet.read_schema(part) for part in parts}
        if all(schema == schemas[parts[0]] for schema in schemas.values()):
            return
        names = dict.fromkeys(name for schema in schemas.values() for name in schema.names)
        common = pyarrow.schema({name: _common_type(name, schemas) for name in names})
        for part in parts:
            if schemas[part] != common:
                _rewrite(part, common)


def _common_type(name: str, schemas: dict[str, Any]) -> Any:
    types = {part: schema.field(name).type for part, schema in schemas.items() if name in schema.names}
    kinds = [kind for kind in dict.fromkeys(types.values()) if kind != pyarrow.null()]
    if len(kinds) > 1:  # A part with only gaps has the type that the column was read with, which says nothing.
        kinds = list(dict.fromkeys(kind for part, kind in types.items() if _has_values(part, name))) or kinds
    if len(kinds) < 2:
        return kinds[0] if kinds else pyarrow.null()
    plain = [pyarrow.schema({name: kind.value_type if pyarrow.types.is_dictionary(kind) else kind}) for kind in kinds]
    try:
        widest = pyarrow.unify_schemas(plain, promote_options="permissive").types[0]
    except pyarrow.ArrowException as error:
        raise misfit(name, error) from None
    # The finest unit of time has the smallest range.
    for common in [widest, *kinds] if pyarrow.types.is_timestamp(widest) else [widest]:
        if all(kind == common or _fits(part, name, common) for part, kind in types.items()):
            return common
    raise misfit(name, f"some are {kinds[0]} and some {kinds[1]}, and no type holds them all exactly")


def _fits(part: str, name: str, kind: Any) -> bool:
    with pyarrow.parquet.ParquetFile(part) as file:
        columns = (rows.column(0) for rows in file.iter_batches(columns=[name]))
        plain = (each.dictionary_decode() if pyarrow.types.is_dictionary(each.type) else each for each in columns)
        try:
            return all(each.null_count == len(each) or is_same(each.cast(kind).cast(each.type), each) for each in plain)
        except pyarrow.ArrowException:
            return False


def _has_values(part: str, name: str) -> bool:
    with pyarrow.parquet.ParquetFile(part) as file:
        return any(rows.column(0).null_count < len(rows) for rows in file.iter_batches(columns=[name]))


def _rewrite(part: str, schema: Any) -> None:
    with pyarrow.parquet.ParquetFile(part) as file, pyarrow.parquet.ParquetWriter(part + UNFINISHED, schema) as writer:
        for group in range(file.num_row_groups):
            table = file.read_row_group(group)
            writer.write_table(pyarrow.table([_as(table, field) for field in schema], schema=schema), len(table))
    os.replace(part + UNFINISHED, part)


def _as(table: Any, field: Any) -> Any:
    if field.name not in table.column_names or table[field.name].null_count == len(table):
        return pyarrow.nulls(len(table), field.type)
    return table[field.name].cast(field.type)


def misfit(name: str, error: object) -> UsageError:
    return UsageError(f"the values of {name!r} do not fit one Parquet column: {error}. Convert them, or give schema=")
