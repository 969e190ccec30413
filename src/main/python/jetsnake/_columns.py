"""Records held as columns, which is how they cross to and from a handler that works on tables."""

from __future__ import annotations

import array
from collections.abc import Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable, Mapping

    _Base = Sequence[Any]
else:
    _Base = Sequence

WANTS_COLUMNS = "_jetsnake_wants_columns"


class Columns(_Base):
    """A sequence of dicts, for whoever does not care. Each column is a list or an ``array.array``."""

    def __init__(self, length: int, data: dict[str, Any], ordered: bool = True) -> None:
        self._length = length
        self.data = data
        self.ordered = ordered  # Whether every batch has its columns in this order.

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        rows = range(self._length)[index]
        picked = {name: column[index] for name, column in self.data.items()}
        return Columns(len(rows), picked, self.ordered) if isinstance(index, slice) else picked


class Matrix(_Base):
    """The rows of a two-dimensional NumPy array of numbers, which cross to Java in one buffer."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, index: Any) -> Any:
        return Matrix(self.array[index]) if isinstance(index, slice) else self.array[index]


def from_rows(rows: Sequence[Mapping[str, Any]]) -> Columns:
    names = {name: None for row in rows for name in row}
    return Columns(len(rows), {name: [row.get(name) for row in rows] for name in names})


def from_table(table: Any) -> Columns | None:
    """The columns of a pandas DataFrame, or of an Arrow table or record batch. None for anything else."""
    if hasattr(table, "column_names"):
        names, columns = table.column_names, (_from_arrow(column) for column in table.columns)
    elif hasattr(table, "iloc") and getattr(table, "ndim", 0) == 2:
        names, columns = [str(name) for name in table.columns], (from_series(column) for _, column in table.items())
    else:
        return None
    if len(set(names)) < len(names):
        raise ValueError(f"the table has two columns of one name: {names}")
    return Columns(len(table), dict(zip(names, columns)))


def from_series(series: Any) -> Any:
    """NaN stays NaN in a column of floats. In any other, pandas means a missing value by it."""
    if type(series.dtype).__module__.startswith("numpy") and series.dtype.kind in "iufb":
        return from_vector(series.to_numpy())
    return [None if missing else value for value, missing in zip(series.tolist(), series.isna().tolist())]


def from_vector(vector: Any) -> Any:
    """A one-dimensional NumPy array as an ``array.array`` of a type that Java has, or else as a list."""
    code = typecode_of(vector)
    if hasattr(vector, "mask"):
        return vector.tolist()
    if code is not None:
        return array.array(code, vector.astype(code, copy=False).tobytes())
    return list(vector) if vector.dtype.kind in "Mm" else vector.tolist()  # tolist turns nanoseconds into an int.


def typecode_of(numbers: Any) -> str | None:
    """That of the ``array.array`` which holds a NumPy array's values exactly, and which Java has too."""
    return None if hasattr(numbers, "mask") else _TYPECODES.get(numbers.dtype.kind + str(numbers.dtype.itemsize))


def _from_arrow(column: Any) -> Iterable[Any]:
    if column.null_count == 0 and str(column.type) in ("double", "float", "int64", "int32"):
        return from_vector(column.to_numpy())  # type: ignore[no-any-return]
    return column.to_pylist()  # type: ignore[no-any-return]


_TYPECODES = {
    **dict.fromkeys(["i1", "u1", "i2"], "h"),
    **dict.fromkeys(["u2", "i4"], "i"),
    **dict.fromkeys(["u4", "i8"], "q"),
    **dict.fromkeys(["f2", "f4"], "f"),
    "f8": "d",
}
