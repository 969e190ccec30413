"""Writes a worker's items into a file of its own, in the hidden folder that Java's ``OutputFolder`` looks after."""

from __future__ import annotations

import gzip
import itertools
import os
from typing import IO, Any

from jetsnake._codec.errors import UsageError
from jetsnake._handler.current import context
from jetsnake._operators.text_formats import JsonEncoder


def new_part(directory: str, prefix: str, extension: str) -> str:
    """A worker may have had a predecessor with its index."""
    hidden = os.path.join(directory, "." + prefix)
    os.makedirs(hidden, exist_ok=True)
    taken = {name.partition(".")[0] for name in os.listdir(hidden)}
    stems = (f"{prefix}{context().worker_index:05}-{n:05}" for n in itertools.count())
    return os.path.join(hidden, next(stem for stem in stems if stem not in taken) + extension)


class JsonWriter:
    def __init__(self, _: None, directory: str, prefix: str, lenient: bool = False) -> None:
        self._place = directory, prefix, ".jsonl" + ".gz" * directory.lower().endswith(".gz")
        self._file: IO[str] | None = None
        self._encode = JsonEncoder(lenient=lenient)

    def __call__(self, item: Any) -> None:
        if item is None:
            raise UsageError("None is no record, and could not be read back")
        if self._file is None:
            path = new_part(*self._place)
            opener: Any = gzip.open if path.endswith(".gz") else open
            self._file = opener(path, "xt", encoding="utf-8", newline="")
        self._file.write(self._encode(item) + "\n")

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
