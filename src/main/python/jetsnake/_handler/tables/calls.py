"""The calls of a table handler for one batch: a table for each run of rows, and their results put together again."""

from __future__ import annotations

import datetime
import importlib
from typing import Any, Iterator, Mapping, Sequence

from jetsnake._codec.columns import Absent, Columns, as_sequence, from_table
from jetsnake._codec.copies import copies
from jetsnake._handler.outages import outage_in
from jetsnake._handler.results import as_list
from jetsnake._handler.state import States
from jetsnake._handler.tables import kinds, whole
from jetsnake._handler.tables.layout import Column, Declared, Layout, Run, passing_layout

_DECLARABLE = {
    bool: "bool",
    int: "int64",
    float: "float64",
    str: "str",
    bytes: "bytes",
    datetime.date: "date",
    object: kinds.ANY,
}


def check_types(types: Mapping[str, type]) -> None:
    for name, kind in types.items():
        if kind not in _DECLARABLE:
            raise TypeError(f"the type of {name!r} must be bool, int, float, str, bytes, datetime.date or object")


class Tables:
    """Iterate over it for the tables, and give it the result of each within ``with``."""

    def __init__(self, library: str, options: Mapping[str, Any], batch: Sequence[Any]) -> None:
        self._library, self._options = library, options
        self._adapter: Any = importlib.import_module(f"{__package__}.for_{library}")  # It imports that library.
        self._layout: Layout = getattr(batch, "layout", None) or passing_layout(options.get("name", ""))
        is_misfit = isinstance(batch, Columns) and not self._layout.suits(batch, options.get("types", {}))
        self._batch = list(batch) if is_misfit else batch
        self._run = Run(0, {}, {})
        self._results: list[Any] = []
        self._whole: Any = None

    def __iter__(self) -> Iterator[Any]:
        if self._library == "numpy":
            for table in self._adapter.arrays(
                self._batch, self._layout, self._options["fields"], self._options["dtype"]
            ):
                self._run = Run(len(table), {}, {})
                yield table
            return
        library, types = self._adapter.LIBRARY, self._options["types"]
        declared = {name: Declared(_DECLARABLE[kind], True, True) for name, kind in types.items()}
        runs = self._layout.split(self._batch, library, declared)
        self._layout.count_calls(len(runs), len(self._batch))
        for self._run in runs:
            for name in types.keys() & self._run.columns.keys():
                self._run.columns[name] = _checked(name, self._run.columns[name], types[name])
            try:
                table = library.make(self._run)
            except UnicodeEncodeError:
                name = next(name for name, column in self._run.columns.items() if _has_surrogate(column.values))
                raise ValueError(
                    f"the field {name!r} has half a surrogate pair, which {self._library} cannot hold. Replace it, or "
                    "declare the field as object with types="
                ) from None
            yield table

    def states_of_run(self, states: States | None) -> list[States]:
        """The arguments that follow the table: in a stateful stage, the states of its rows."""
        start = len(self._results)
        return [] if states is None else [States(states._call, range(start, start + self._run.length))]

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        """A column that has had only gaps so far has no type: a likely cause, which the error would not show."""
        unknown = [
            name
            for name, column in self._run.columns.items()
            if column.kind in (None, kinds.ANY) and all(value is None for value in column.values)
        ]
        if isinstance(error, (KeyError, AttributeError)) and not isinstance(self._batch, Columns):
            note = f"These rows have the columns {list(self._run.columns)}. If some lack one, declare it with types="
            error.__dict__.setdefault("__notes__", []).append(note)
        if isinstance(error, Exception) and unknown and outage_in(error) is None:
            note = f"The column {unknown[0]!r} has only None here. If it needs a type, give the decorator types="
            error.__dict__.setdefault("__notes__", []).append(note)

    def add(self, result: Any) -> None:
        run = self._run
        if self._layout.any_length:
            self._results += copies(list(self._free_rows(result)))
            self._whole = []
            return
        if self._library == "pandas":
            result = self._adapter.with_index_as_columns(self._adapter.in_input_order(result, run), run)
        table = from_table(result)
        if table is not None:
            result = table if isinstance(self._batch, Columns) else _rows(table, run, self._layout.for_java)
        if run.length == len(self._batch):
            self._whole = result
        else:
            self._results += copies(as_list(as_sequence(result), run.length, "the handler"))

    def result(self) -> Any:
        """A table goes back in the form in which the batch came, so a test that passes dicts gets dicts."""
        return self._results or self._whole

    def _free_rows(self, result: Any) -> Any:
        """An index that is not the input's, as after ``groupby``, becomes columns."""
        if isinstance(result, (str, bytes, Mapping)):
            raise TypeError(f"the function must return a table or a list of rows, but returned {result!r:.100}")
        if (
            self._library == "pandas"
            and hasattr(result, "iloc")
            and result.index.names == [self._adapter.index_name(self._run)]
        ):
            result = result.reset_index(drop=True)
        rows = () if result is None else whole.rows_of(result)
        return as_sequence(result) if rows is None else rows


def _rows(table: Columns, run: Run, for_java: bool) -> list[dict[Any, Any]]:
    """A key that a row lacked, and that the handler has given no value, is lacking again."""
    names = {str(name): name for name in run.columns}
    rows = list(Columns(len(table), {names.get(name, name): column for name, column in table.data.items()}))
    for name, lacking in run.absent.items() if len(rows) == run.length else ():
        for row in (rows[index] for index in lacking):
            if name in row and row[name] is None:
                if for_java:  # There, a record may need the key as null.
                    row[name] = Absent
                else:
                    del row[name]
    return rows


def _has_surrogate(value: Any) -> bool:
    if isinstance(value, (list, tuple, dict)):
        return any(map(_has_surrogate, value.items() if isinstance(value, dict) else value))
    return isinstance(value, str) and any("\ud800" <= letter <= "\udfff" for letter in value)


def _checked(name: str, column: Column, declared: type) -> Column:
    """Numbers may be given as the other kind of number, if that holds them exactly."""
    if declared is object or set(map(type, column.values)) <= {declared, type(None)}:
        return column
    return column._replace(values=[None if value is None else _as(declared, name, value) for value in column.values])


def _as(declared: Any, name: str, value: Any) -> Any:
    kind = kinds.kind_of(value)
    if kind == _DECLARABLE[declared]:
        return value
    if declared in (int, float) and kind in ("int64", "float32", "float64"):
        if abs(value) < 2**63 and declared(value) == value:
            return declared(value)
        if declared is float and kind == "float32":
            return float(value)
    raise TypeError(f"the field {name!r} is declared as {declared.__name__} in types=, but is {value!r:.200}")
