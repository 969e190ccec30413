"""Puts the parcels of results back into the order of their items."""

from __future__ import annotations

import io
import tempfile
from typing import IO, Any

from jetsnake._driver.errors import JobError
from jetsnake._operators import parcels

_MEMORY_BYTES = 16 << 20  # Of parcels that came early. While one worker stalls, the others may finish the whole input.


class Ordering:
    def __init__(self) -> None:
        self._next: object = 0
        self._early: dict[object, tuple[object, int, list[Any] | int]] = {}
        """By its start: a parcel's end, its size, and its items or its offset in the file."""
        self._in_memory = self._in_file = self._last = 0
        self._file: IO[bytes] | None = None

    def add(self, parcel: bytes) -> list[Any]:
        """Returns the parcel's items if they are next."""
        position, run = _unpack(parcel)
        if position is None:
            return run
        if position == parcels.LAST:
            position = ("last", self._last), ("last", self._last + 1)
            self._last += 1
        if position[0] == self._next:
            self._next = position[1]
            return run
        if self._in_memory + len(parcel) <= _MEMORY_BYTES:
            self._in_memory += len(parcel)
            self._early[position[0]] = position[1], len(parcel), run
        else:
            self._early[position[0]] = position[1], len(parcel), self._write(parcel)
        return []

    @property
    def has_due(self) -> bool:
        return self._next in self._early

    def take_due(self) -> list[Any]:
        """The items of a parcel that came early, and is next now."""
        self._next, size, kept = self._early.pop(self._next)
        if isinstance(kept, list):
            self._in_memory -= size
            return kept
        assert self._file is not None
        self._file.seek(kept)
        parcel = self._file.read(size)
        self._in_file -= 1
        if not self._in_file:
            self._file.truncate(0)
        return _unpack(parcel)[1]

    def is_complete(self, sent: int) -> bool:
        """Where the program has sent nothing, it does not know how many parcels there are."""
        return len(self._early) == self._last and (not sent or self._next in (0, sent))

    def release_last(self) -> None:
        """Makes due what was to follow all others."""
        self._next = ("last", 0)

    def close(self) -> None:
        if self._file is not None:
            self._file.close()

    def _write(self, parcel: bytes) -> int:
        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
        offset = self._file.seek(0, io.SEEK_END)
        self._file.write(parcel)
        self._in_file += 1
        return offset


def _unpack(parcel: bytes) -> tuple[parcels.Position, list[Any]]:
    try:
        return parcels.unpack(parcel)
    except Exception as error:
        raise JobError(f"this program cannot unpickle a result: {error!r}. Return plain values") from None
