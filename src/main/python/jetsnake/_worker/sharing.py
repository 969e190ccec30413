"""Takes batches from memory that is shared with the member, and puts their results there.

That spares the kernel four copies of each. Java's ``SharedMemory`` is the other half.
"""

from __future__ import annotations

import mmap
import os
import struct
from typing import Any, Sequence

from jetsnake._codec.frames import BATCH, RESULTS, SHARED, Channel

_SLOT_SIZE = 256 << 10
_MIN_SIZE = 8 << 10
_POINTER = struct.Struct("<qq")  # offset, size


class SharedMemory:
    def __init__(self, channel: Channel, path: str) -> None:
        self._channel = channel
        self._file = os.open(path, os.O_RDWR)  # It stays open, in case a cleaner of temporary files removes it.
        self._memory = self._mapped()
        self._slot: int | None = None

    def _mapped(self) -> memoryview:
        return memoryview(mmap.mmap(self._file, 0))

    def receive(self) -> tuple[int, Any]:
        """The payload holds until results are sent that are large enough to take its place."""
        kind, payload = self._channel.receive()
        self._slot = None
        if kind != SHARED:
            return kind, payload
        offset, size = _POINTER.unpack(payload)
        if offset + size > len(self._memory):  # The member has added its large slots.
            self._memory = self._mapped()
        self._slot = offset if size <= _SLOT_SIZE else None
        return BATCH, self._memory[offset : offset + size]

    def send_results(self, chunks: Sequence[bytes]) -> None:
        size = sum(map(len, chunks))
        if self._slot is None or not _MIN_SIZE <= size <= _SLOT_SIZE:
            self._channel.send(RESULTS, chunks)
            return
        offset = end = self._slot
        self._slot = None  # The member may not have read these when the next part is ready.
        for chunk in chunks:
            start, end = end, end + len(chunk)
            self._memory[start:end] = chunk
        self._channel.send(SHARED, [_POINTER.pack(offset, size)])
