"""Writes a worker's items into a file of its own, in the hidden folder that Java's ``OutputFolder`` looks after."""

from __future__ import annotations

import csv
import gzip
import itertools
import json
import os
import re
from typing import IO, Any, Sequence

from jetsnake._codec.errors import UsageError
from jetsnake._handler.current import context
from jetsnake._operators.negotiation import agreed
from jetsnake._operators.text_formats import JsonEncoder, record_of

GUARDED_CELLS = "pythonGuardedCells"

_FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")
_DELIMITER = re.compile(r"[,;|\t]")
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")


def new_part(directory: str, prefix: str, extension: str) -> str:
    """A worker may have had a predecessor with its index."""
    hidden = os.path.join(directory, "." + prefix)
    os.makedirs(hidden, exist_ok=True)
    taken = {name.partition(".")[0] for name in os.listdir(hidden)}
    stems = (f"{prefix}{context().worker_index:05}-{n:05}" for n in itertools.count())
    return os.path.join(hidden, next(stem for stem in stems if stem not in taken) + extension)


class _TextWriter:
    def __init__(self, directory: str, prefix: str, extension: str) -> None:
        self._place = directory, prefix, extension + ".gz" * directory.lower().endswith(".gz")
        self._file: IO[str] | None = None

    def write(self, text: str) -> None:
        if self._file is None:
            path = new_part(*self._place)
            opener: Any = gzip.open if path.endswith(".gz") else open
            self._file = opener(path, "xt", encoding="utf-8", newline="")
        try:
            self._file.write(text)
        except UnicodeEncodeError:
            raise UsageError("it has an unpaired surrogate, which UTF-8 cannot hold") from None

    def close(self) -> None:
        if self._file is not None:
            self._file.close()


class JsonWriter(_TextWriter):
    def __init__(self, _: None, directory: str, prefix: str, lenient: bool = False) -> None:
        super().__init__(directory, prefix, ".jsonl")
        self._encode = JsonEncoder(lenient=lenient)

    def __call__(self, item: Any) -> None:
        if item is None:
            raise UsageError("None is no record, and could not be read back")
        self.write(self._encode(item) + "\n")


class CsvWriter(_TextWriter):
    """All of a job's files have the same columns."""

    def __init__(
        self, _: None, directory: str, prefix: str, columns: Sequence[str] | None, delimiter: str, formula_guard: bool
    ) -> None:
        super().__init__(directory, prefix, ".tsv" if delimiter == "\t" else ".csv")
        self._columns = columns
        self._known: set[str] = set()
        self._guards = formula_guard
        self._encode = JsonEncoder()
        self._rows = csv.writer(self, delimiter=delimiter)
        self._quoted_rows = csv.writer(self, delimiter=delimiter, quoting=csv.QUOTE_ALL)

    def __call__(self, item: Any) -> None:
        row = {str(name): value for name, value in record_of(item).items()}
        if self._file is None:
            self._columns = self._columns or json.loads(agreed("csv columns", json.dumps(list(row))) or "")
            self._known = set(self._columns)
            # A reader tells the delimiter from the header.
            is_misleading = any(map(_DELIMITER.search, self._columns))
            (self._quoted_rows if is_misleading else self._rows).writerow(map(self._cell, self._columns))
        if not self._known.issuperset(row):
            raise UsageError(
                f"it has the field {next(name for name in row if name not in self._known)!r}, but the columns are "
                f"{self._columns}. List all with columns=, or use write_json"
            )
        self._rows.writerow([self._cell(row.get(name)) for name in self._columns or ()])

    def _cell(self, value: Any) -> Any:
        if value is None or type(value) in (int, float):
            return value
        if not isinstance(value, str):
            text = self._encode(value)
            if not text.startswith('"'):
                return None if text == "null" else text
            value = json.loads(text)
        if self._guards and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
            context()._metrics.add_own(GUARDED_CELLS, 1)
            return "'" + value
        return str.__str__(value)
