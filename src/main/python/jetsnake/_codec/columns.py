"""Records held as columns, which is how they cross to and from a handler that works on tables."""

from __future__ import annotations

import array
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Callable, Iterable, Iterator, List

from jetsnake._codec.texts import Texts, extended
from jetsnake._codec.times import with_nanos

if TYPE_CHECKING:
    _Base = Sequence[Any]
    _List = List[Any]
else:
    _Base = Sequence
    _List = list

WANTS_COLUMNS = "_jetsnake_wants_columns"
TAKES_BATCHES = "_jetsnake_takes_batches"


class AbsentType:
    """Of a cell whose row never had that key."""

    def __reduce__(self) -> str:
        return "Absent"


Absent = AbsentType()


class Rows(_List):
    """A batch for a handler that works on tables, with what its stage has fixed about their columns."""

    layout: Any = None


class Maps(Rows):
    """Java's maps, whose keys have no order that means anything."""

    def __getitem__(self, index: Any) -> Any:
        picked = super().__getitem__(index)
        return Maps(picked) if isinstance(index, slice) else picked


class Columns(_Base):
    """A sequence of dicts, for whoever does not care."""

    layout: Any = None

    def __init__(self, length: int, data: dict[str, Any], types: dict[str, Any] | None = None) -> None:
        self._length = length
        self.held = data
        """As ``data``, but a column may also be :class:`Texts`."""
        self.types = types or {}  # As Java's ColumnTypes has declared them.
        self.stored: dict[str, Any] | None = None
        """For rows as a file has them: the kind of each column there."""

    @property
    def data(self) -> dict[str, Any]:
        """Each column is a list or an ``array.array``."""
        self.held.update({name: column.tolist() for name, column in self.held.items() if type(column) is Texts})
        return self.held

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        rows = range(self._length)[index]
        picked = {name: column[index] for name, column in self.held.items()}
        if not isinstance(index, slice):
            return picked
        part = Columns(len(rows), picked, self.types)
        part.stored = self.stored
        return part

    def __iter__(self) -> Iterator[dict[str, Any]]:
        data = self.data
        rows = zip(*data.values()) if data else [()] * self._length
        return (dict(zip(data, row)) for row in rows)

    def widened(self, copy: Callable[[list[Any]], list[Any]]) -> Columns:
        """With the types that the numbers have in a row. The function is for each column that is a list."""

        def wide(column: Any) -> Any:
            if isinstance(column, array.array):
                return array.array("d" if column.typecode in "fd" else "q", column)
            return column[:] if type(column) is Texts else copy(column)

        return Columns(self._length, {name: wide(column) for name, column in self.held.items()})

    def extend(self, other: Any) -> bool:
        """Returns False, having done nothing, unless the other has the same columns."""
        if not isinstance(other, Columns) or _forms(other) != _forms(self):
            return False
        for name, column in other.held.items():
            self.held[name] = extended(self.held[name], column)
        self._length += len(other)
        return True


def _forms(table: Columns) -> list[Any]:
    return [(name, getattr(column, "typecode", None)) for name, column in table.held.items()]


class Stack(_Base):
    """Arrays of one type and length from Java, one after the other. Whoever does not care gets an ``array.array``."""

    layout: Any = None

    def __init__(self, typecode: str, width: int, data: bytearray) -> None:
        self.typecode, self.width, self.data = typecode, width, data
        self._starts = range(0, len(data), width * array.array(typecode).itemsize)

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        start = self._starts[index]
        return array.array(self.typecode, self.data[start : start + self._starts.step])


class Matrix(_Base):
    """The rows of a two-dimensional NumPy array of numbers, which cross to Java in one buffer."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, index: Any) -> Any:
        return Matrix(self.array[index]) if isinstance(index, slice) else self.array[index]


def as_sequence(result: Any) -> Any:
    """Takes tables and arrays apart by position, keeping what ``tolist`` would lose."""
    if type(result) is list:
        return result
    table = from_table(result)
    if table is not None:
        return table
    if hasattr(result, "to_pylist"):
        return from_arrow(result) if hasattr(result, "null_count") else result.to_pylist()
    if is_polars(result, "Series"):
        return from_polars(result)
    if hasattr(result, "iloc"):
        return from_series(result)
    if type(result).__module__.startswith("numpy") and result.ndim > 0:
        if result.ndim == 2 and type(result).__name__ == "ndarray" and typecode_of(result):
            return Matrix(result)
        return from_vector(result) if result.ndim == 1 else list(result)
    return result


def from_table(table: Any) -> Columns | None:
    """The columns of a pandas or Polars DataFrame, or of an Arrow table or record batch. None for anything else."""
    columns: Iterable[Any]
    if hasattr(table, "column_names"):
        names, columns = table.column_names, (Texts.of(column) or from_arrow(column) for column in table.columns)
    elif hasattr(table, "iloc") and getattr(table, "ndim", 0) == 2:
        names, columns = [str(name) for name in table.columns], (from_series(column) for _, column in table.items())
    elif is_polars(table, "DataFrame"):
        names, columns = table.columns, map(from_polars, table.get_columns())
    elif is_polars(table, "LazyFrame"):
        raise TypeError("a LazyFrame has no rows yet. Call its collect()")
    else:
        return None
    if len(set(names)) < len(names):
        raise ValueError(f"the table has two columns of one name: {names}")
    return Columns(len(table), dict(zip(names, columns)))


def is_polars(value: Any, name: str) -> bool:
    return any(kind.__name__ == name and kind.__module__.startswith("polars") for kind in type(value).__mro__)


def from_polars(series: Any) -> Any:
    if series.dtype.is_nested() and any(name in str(series.dtype) for name in ("Datetime", "Duration", "Time")):
        if not hasattr(series.dtype, "fields"):
            return [None if part is None else from_polars(part) for part in series]
        rows = from_table(series.struct.unnest()) or ()
        return [None if missing else row for row, missing in zip(rows, series.is_null())]
    zone = getattr(series.dtype, "time_zone", None)
    if zone is None:
        values = series.to_list()
    else:  # Its rules for a zone may differ from Python's, and it calls an offset of zero UTC.
        from zoneinfo import ZoneInfo

        target = timezone.utc if zone == "UTC" else ZoneInfo(zone)
        values = [moment and moment.astimezone(target) for moment in series.dt.convert_time_zone("UTC")]
    if getattr(series.dtype, "time_unit", None) == "ns" or str(series.dtype) == "Time":
        counts = series.to_physical()
        if str(series.dtype).startswith("Duration"):
            return [None if count is None else with_nanos(timedelta(0), count) for count in counts]
        return [None if count is None else with_nanos(value, count % 1000) for value, count in zip(values, counts)]
    return values


def from_series(series: Any) -> Any:
    """NaN stays NaN in a column of floats. In any other, pandas means a missing value by it."""
    if type(series.dtype).__module__.startswith("numpy") and series.dtype.kind in "iufb":
        return from_vector(series.to_numpy())
    cells = zip(series.tolist(), series.isna().tolist())
    return [None if missing and type(value) is not Decimal else value for value, missing in cells]


def from_vector(vector: Any) -> Any:
    """A one-dimensional NumPy array as an ``array.array`` of a type that Java has, or else as a list."""
    code = typecode_of(vector)
    if hasattr(vector, "mask"):
        return vector.tolist()
    if code is not None:
        numbers = array.array(code)
        numbers.frombytes(vector.astype(code, "C", copy=False).view("B"))
        return numbers
    return list(vector) if vector.dtype.kind in "Mm" else vector.tolist()  # tolist turns nanoseconds into an int.


def typecode_of(numbers: Any) -> str | None:
    """That of the ``array.array`` which holds a NumPy array's values exactly, and which Java has too."""
    return None if hasattr(numbers, "mask") else _TYPECODES.get(numbers.dtype.kind + str(numbers.dtype.itemsize))


def from_arrow(column: Any) -> Iterable[Any]:
    if column.null_count == 0 and str(column.type) in ("double", "float", "int64", "int32"):
        return from_vector(column.to_numpy())  # type: ignore[no-any-return]
    if column.null_count == 0 and str(column.type) in ("string", "large_string"):
        return column.to_numpy(zero_copy_only=False).tolist()  # type: ignore[no-any-return]
    values = list(map(_with_fine_times, column)) if "time64[ns]" in str(column.type) else column.to_pylist()
    return [_with_dicts(value, column.type) for value in values] if "map<" in str(column.type) else values


def _with_fine_times(scalar: Any) -> Any:
    """Arrow's own conversion ends a time of day at its microseconds."""
    kind = scalar.type
    if not scalar.is_valid or "time64[ns]" not in str(kind):
        return scalar.as_py()
    if str(kind) == "time64[ns]":
        micros, nanos = divmod(scalar.value, 1000)
        return with_nanos((datetime.min + timedelta(microseconds=micros)).time(), nanos)
    if hasattr(kind, "index_type"):
        return _with_fine_times(scalar.value)
    if hasattr(kind, "item_type"):
        return [tuple(_with_fine_times(pair).values()) for pair in scalar.values]
    if hasattr(kind, "value_type"):
        return list(map(_with_fine_times, scalar.values))
    return {name: _with_fine_times(part) for name, part in scalar.items()}


def _with_dicts(value: Any, kind: Any) -> Any:
    """Arrow gives a map as a list of pairs."""
    if value is None or "map<" not in str(kind):
        return value
    if hasattr(kind, "item_type"):
        mapping = {key: _with_dicts(item, kind.item_type) for key, item in value}
        if len(mapping) < len(value):
            raise ValueError(f"a map has a key twice, and a dict would lose one: {value!r:.200}")
        return mapping
    if isinstance(value, dict):
        return {field.name: _with_dicts(value[field.name], field.type) for field in kind}
    return [_with_dicts(element, kind.value_type) for element in value]


_TYPECODES = {
    **dict.fromkeys(["i1", "u1", "i2"], "h"),
    **dict.fromkeys(["u2", "i4"], "i"),
    **dict.fromkeys(["u4", "i8"], "q"),
    **dict.fromkeys(["f2", "f4"], "f"),
    "f8": "d",
}
