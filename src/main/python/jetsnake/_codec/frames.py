"""Frames on a blocking file descriptor. The layout is drawn in the Java class ``FrameType``."""

from __future__ import annotations

import _socket
import os
import pickle
import struct
import sys
from types import SimpleNamespace

TYPE_CHECKING = False  # The supervisor starts sooner without typing.
if TYPE_CHECKING:
    from typing import Any, Callable, Mapping, Sequence

MESSAGE, READY, BATCH, RESULTS, ERROR, RETIRING, STOP, METRICS, SHARED, OUTPUTS, PAUSE, FAILURES = range(1, 13)

HEADER = struct.Struct("<IB")

_MAX_CHUNKS = 512  # writev takes at most 1,024 buffers.
_SOCKET_BUFFER = 1 << 20


class Disconnected(BaseException):
    """The other end is gone. Not an ``Exception``, so that no handler takes it for a fault of its own."""


class TooLarge(Exception):
    """A pickle has passed the size that it was allowed."""


def encode(
    value: object, reducers: Mapping[type, Callable[[Any], Any]] | None = None, limit: int = sys.maxsize
) -> list[bytes]:
    """Pickles a value in the subset that Java reads: protocol 4, without a memo."""
    chunks: list[bytes] = []

    def write(chunk: bytes) -> None:
        nonlocal limit
        limit -= len(chunk)
        if limit < 0:
            raise TooLarge
        chunks.append(chunk)

    pickler = pickle.Pickler(SimpleNamespace(write=write), 4)
    pickler.fast = True
    if reducers is not None:
        pickler.dispatch_table = reducers
    pickler.dump(value)
    return chunks


class Channel:
    """Sends and receives frames. Not thread-safe."""

    def __init__(self, read_fd: int, write_fd: int, buffer_size: int = 8192) -> None:
        self._reader = open(read_fd, "rb", buffering=buffer_size, closefd=False)  # noqa: SIM115
        self._write_fd = write_fd

    def receive(self) -> tuple[int, bytes]:
        size, kind = HEADER.unpack(self._read(HEADER.size))
        return kind, self._read(size)

    def receive_value(self) -> Any:
        return pickle.loads(self.receive()[1])

    def send(self, kind: int, chunks: Sequence[bytes]) -> None:
        size = sum(map(len, chunks))
        parts = [HEADER.pack(size, kind), *chunks]
        try:
            written = os.writev(self._write_fd, parts[:_MAX_CHUNKS])
            if written < HEADER.size + size:
                rest = memoryview(b"".join(parts))[written:]
                while rest:
                    rest = rest[os.write(self._write_fd, rest) :]
        except OSError as error:
            raise Disconnected from error

    def send_value(self, kind: int, value: object) -> None:
        self.send(kind, encode(value))

    def _read(self, size: int) -> bytes:
        try:
            data = self._reader.read(size)
            while len(data) < size:  # Without a buffer, one read returns only what has arrived.
                more = self._reader.read(size - len(data))
                if not more:
                    raise Disconnected
                data += more
        except OSError as error:
            raise Disconnected from error
        return data


def connect(path: str) -> Channel:
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    connection.settimeout(None)  # The handler may have set a default.
    connection.setsockopt(_socket.SOL_SOCKET, _socket.SO_SNDBUF, _SOCKET_BUFFER)
    connection.connect(path)
    fd = connection.detach()

    def disown() -> None:
        nowhere = os.open(os.devnull, os.O_RDONLY)
        os.dup2(nowhere, fd, inheritable=False)
        os.close(nowhere)

    # A process that the handler forks must not be able to take frames or answer them.
    os.register_at_fork(after_in_child=disown)
    return Channel(fd, fd)
