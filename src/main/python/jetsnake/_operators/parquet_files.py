"""One Parquet file, with all that it records about its columns and all the checks that it offers."""

from __future__ import annotations

import re
from typing import Any, Iterator, Sequence

from jetsnake._codec.columns import Columns, from_arrow, from_table
from jetsnake._codec.errors import UsageError

try:
    import pyarrow as pyarrow
    import pyarrow.compute
    import pyarrow.parquet
except ImportError:
    raise UsageError(
        "Parquet needs pyarrow in the workers. Install jetsnake[parquet], or in a cluster give requirements=['pyarrow']"
    ) from None

_READ_BYTES = 2 << 20  # Of one run, as stored. As Python objects it takes several times that.
_EXPANDED_BYTES = 16 << 20  # Of one run in which each row has its dictionary's longest value.
_MAX_RUN = 8192
_MAX_RUN_OF_NUMBERS = 65536
_BUFFER = 1 << 20
_UNNAMED_INDEX = re.compile(r"__index_level_(\d+)__")


def is_number(kind: Any) -> bool:
    return bool(pyarrow.types.is_integer(kind) or pyarrow.types.is_floating(kind))


class ParquetFile:
    def __init__(self, path: str) -> None:
        self.path = path
        self._metadata = pyarrow.parquet.read_metadata(path)
        with self._open() as file:
            self.schema = file.schema_arrow
        leaves = [self._metadata.schema.column(index) for index in range(self._metadata.num_columns)]
        old = [leaf.path + "." for leaf in leaves if leaf.physical_type == "INT96"]
        self._old_times = [name for name in self.schema.names if any(each.startswith(name + ".") for each in old)]

    def names(self, asked: Sequence[str]) -> dict[str, str]:
        """For each field of a row, its column. A pandas index without a name gets the one that ``items`` gives it."""
        names = {}
        # One whose name is that of a column is stored as if it had none.
        named = {
            each.get("field_name") for each in (self.schema.pandas_metadata or {}).get("columns", ()) if each["name"]
        }
        for field in self.schema:
            name, level = field.name, _UNNAMED_INDEX.fullmatch(field.name)
            if level and name not in asked and name not in named:
                own = f"level_{level[1]}" if len(self._index_levels()) > 1 else "index"
                is_asked = own in set(asked) - set(self.schema.names)
                if own == "index" and pyarrow.types.is_integer(field.type) and not is_asked:
                    continue  # It only numbers the rows.
                name = name if own in self.schema.names else own
            names[name] = field.name
        return names

    def ranges(self, asked: Sequence[str]) -> dict[str, range]:
        """pandas keeps an index of evenly spaced numbers in the file's footer, and not as a column."""
        found = {}
        for level in self._index_levels():
            if isinstance(level, dict) and level.get("kind") == "range":
                name, values = level["name"], range(level["start"], level["stop"], level["step"])
                name = str(name) if name is not None else "index" if "index" in asked else None
                # A tool that has filtered or split the rows may have copied the footer as it was.
                if name is not None and name not in self.schema.names and len(values) == self._metadata.num_rows:
                    found[name] = values
        return found

    def rows_before(self, group: int) -> int:
        return sum(self._metadata.row_group(each).num_rows for each in range(group))

    def runs(self, group: int, columns: list[str]) -> Iterator[tuple[Columns, dict[str, Any]]]:
        """A few rows at a time, with the type of any column for which the schema's does not hold."""
        size, count = self._run_size(group, columns), 0
        old = [name for name in self._old_times if name in columns]
        with self._open() as file, self._open(coerce_int96_timestamp_unit="us") as coarse:
            exact = coarse.iter_batches(size, [group], old, use_threads=False) if old else None
            for table in file.iter_batches(size, [group], columns, use_threads=False):
                read, count = from_table(table), count + len(table)
                assert read is not None
                yield read, {} if exact is None else _mend_old_times(read, table, next(exact))
        if count != self._metadata.row_group(group).num_rows:
            raise OSError(
                f"a row group has {count} rows, and its footer says {self._metadata.row_group(group).num_rows}"
            )

    def _run_size(self, group: int, columns: list[str]) -> int:
        facts = self._metadata.row_group(group)
        most = _MAX_RUN_OF_NUMBERS if all(map(is_number, self.schema.types)) else _MAX_RUN
        size = min(most, facts.num_rows * _READ_BYTES // max(1, facts.total_byte_size))
        chunks = [facts.column(index) for index in range(facts.num_columns)]
        prefixes = tuple(name + "." for name in columns)
        row_bytes = sum(
            self._longest_value(group, chunk, size) * chunk.num_values // max(1, facts.num_rows)
            for chunk in chunks
            if (chunk.path_in_schema + ".").startswith(prefixes)
        )
        return int(max(1, min(size, _EXPANDED_BYTES // max(1, row_bytes))))

    def _longest_value(self, group: int, chunk: Any, size: int) -> int:
        """About, in bytes. A value that is stored once in a dictionary may stand in every row."""
        if chunk.physical_type == "FIXED_LEN_BYTE_ARRAY":
            schema = self._metadata.schema
            return int(
                max(leaf.length for leaf in map(schema.column, range(len(schema))) if leaf.path == chunk.path_in_schema)
            )
        if chunk.physical_type != "BYTE_ARRAY" or chunk.total_uncompressed_size * size < _EXPANDED_BYTES:
            return 8
        if not any("DICTIONARY" in encoding for encoding in chunk.encodings):
            return 8
        with self._open(read_dictionary=[chunk.path_in_schema]) as file:
            # The dictionary comes whole with the first value, which may follow rows that have none.
            for rows in file.iter_batches(_MAX_RUN, [group], [chunk.path_in_schema], use_threads=False):
                lengths = [pyarrow.compute.binary_length(each) for each in _dictionaries(rows.column(0)) if len(each)]
                if lengths:
                    return int(max(pyarrow.compute.max(each).as_py() for each in lengths))
        return 8

    def _index_levels(self) -> list[Any]:
        return list((self.schema.pandas_metadata or {}).get("index_columns", ()))

    def _open(self, **options: Any) -> Any:
        return pyarrow.parquet.ParquetFile(
            self.path,
            metadata=self._metadata,
            buffer_size=_BUFFER,
            pre_buffer=False,
            page_checksum_verification=True,
            **options,
        )


def _dictionaries(column: Any) -> list[Any]:
    if pyarrow.types.is_dictionary(column.type):
        return [column.dictionary]
    parts = (
        column.flatten()
        if pyarrow.types.is_struct(column.type)
        else [column.values]
        if hasattr(column, "values")
        else []
    )
    return [each for part in parts for each in _dictionaries(part)]


def _mend_old_times(read: Columns, fine: Any, coarse: Any) -> dict[str, Any]:
    """An INT96 time outside the years 1677 to 2262 wraps around in nanoseconds, and loses those in microseconds."""
    mended = {}
    for name, column in zip(coarse.schema.names, coarse.columns):
        if not fine.column(name).cast(column.type, safe=False).equals(column):
            read.held[name] = _merged(list(read.held[name]), list(from_arrow(column)))
            mended[name] = column.type
    return mended


def _merged(fine: Any, coarse: Any) -> Any:
    """The finer value only where it has nanoseconds, and has not wrapped around."""
    if isinstance(coarse, list):
        return list(map(_merged, fine, coarse))
    if isinstance(coarse, dict):
        return {name: _merged(own, coarse[name]) for name, own in zip(coarse, fine.values())}
    has_nanos = getattr(fine, "nanosecond", 0) and fine.to_pydatetime(warn=False) == coarse
    return fine if has_nanos else coarse
