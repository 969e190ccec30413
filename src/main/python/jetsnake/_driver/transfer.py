"""One action's own socket to the JVM, which carries its items and results past Py4J.

The Java class ``DataSocket`` is the other half. Closing our side cancels the job.
"""

from __future__ import annotations

import collections
import contextlib
import itertools
import selectors
import socket
import struct
from typing import Any, Iterator

from jetsnake._driver.errors import GONE, JetError, JobError, from_java
from jetsnake._driver.java import LOOPBACK
from jetsnake._operators import serialized

_HEADER = struct.Struct(">IB")
_BATCH, _DONE, _FAILED, _TAKEN = 1, 2, 3, 4
_WINDOW = 2 << 20  # Bytes that the JVM may hold for the job. It reads them at once, so no write of ours waits long.
_READ_SIZE = 1 << 20


class Transfer:
    def __init__(self, port: int, secret: str) -> None:
        try:
            self._socket = socket.create_connection((LOOPBACK, port), timeout=60)
            self._socket.settimeout(None)  # A job may be silent for any time, and can be cancelled.
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._socket.sendall(secret.encode())
        except OSError:
            raise JetError(GONE) from None
        self._buffer = bytearray()
        self._outgoing: Iterator[tuple[int, bytes]] | None = None
        self._untaken = 0
        self._starts: collections.deque[tuple[int, int]] = collections.deque()
        """Of the batches that the job has not taken: the index of the first item, and the size."""
        self.items_taken = 0
        """Give or take a batch."""
        self._failure: Exception | None = None
        self.outcome: str | None = None
        """What the action ended with, once it has."""

    def fileno(self) -> int:
        return self._socket.fileno()

    def send(self, outgoing: Iterator[tuple[int, bytes]]) -> None:
        """Sends the first batches. :meth:`receive` sends the others, as the job takes them."""
        self._outgoing = outgoing
        self._send_more()

    def has_news_within(self, seconds: float) -> bool:
        with selectors.DefaultSelector() as selector:
            selector.register(self._socket, selectors.EVENT_READ)
            return bool(selector.select(seconds))

    def receive(self) -> Iterator[Any]:
        """Waits for bytes, and yields the items that have come, which may be none. Read them all."""
        return itertools.chain.from_iterable(self._receive_runs())

    def _receive_runs(self) -> Iterator[list[Any]]:
        data = self._read()
        if not data:
            raise self._failure or JetError(GONE)
        self._buffer += data
        start = 0
        while len(self._buffer) - start >= _HEADER.size:
            size, kind = _HEADER.unpack_from(self._buffer, start)
            end = start + _HEADER.size + size
            if end > len(self._buffer):
                break
            payload, start = bytes(self._buffer[end - size : end]), end
            if kind == _BATCH:
                yield _items_of(payload)
            elif kind == _TAKEN:
                self._note_taken(int.from_bytes(payload, "big"))
            elif kind == _FAILED:  # Raised by the next call, so that the items before it are seen.
                self._failure = from_java(payload.decode(), JobError)
            else:
                self.outcome = payload.decode()
        del self._buffer[:start]
        if self._failure is None and self.outcome is None:
            self._send_more()

    def cancel(self) -> None:
        """Does nothing to a job that has ended. The JVM closes its side once the job has cleaned up."""
        self._outgoing = None
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def discard(self) -> bool:
        """Waits for bytes, and returns whether more may come."""
        return bool(self._read())

    def end(self) -> None:
        """Returns once the job has ended and cleaned up."""
        with contextlib.closing(self):
            self.cancel()
            while self.discard():
                pass

    def close(self) -> None:
        self._socket.close()

    def _note_taken(self, size: int) -> None:
        self._untaken -= size
        while size > 0:
            self.items_taken, own = self._starts.popleft()
            size -= own

    def _send_more(self) -> None:
        pending = bytearray()
        while self._outgoing is not None and self._untaken < _WINDOW:
            index, batch = next(self._outgoing, (0, None))
            if batch is None:
                pending += _HEADER.pack(0, _DONE)
                self._outgoing = None
            else:
                pending += _HEADER.pack(len(batch), _BATCH)
                pending += batch
                self._starts.append((index, len(batch)))
                self._untaken += len(batch)
        if pending:
            self._write(pending)

    def _read(self) -> bytes:
        try:
            return self._socket.recv(_READ_SIZE)
        except ConnectionError:
            return b""

    def _write(self, data: bytearray) -> None:
        try:
            self._socket.sendall(data)
        except ConnectionError:
            raise JetError(GONE) from None


def _items_of(batch: bytes) -> list[Any]:
    try:
        return serialized.unpack(batch)[1]
    except Exception as error:
        raise JobError(f"this program cannot unpickle a result: {error!r}. Return plain values") from None
