"""The one message between a job's vertices: a serialized batch, and after it a header by which Java routes that.

Java's ``Envelope`` draws the layout, and says what each kind means. A bare batch is an envelope too.
"""

from __future__ import annotations

import struct
from typing import Any, Iterable

BATCH, KEYED, TIMED, UNORDERED, WATERMARK_REPORT, HEARTBEAT, SIDE_OUTPUT, SAMPLE, COMPARISON = b".KTUWHSEC"
_NO_TIME = -(2**63)
_FIXED = struct.Struct("<iiiqB")


def wrap(kind: int, batch: bytes = b"", partition: str | None = None, time: int = _NO_TIME) -> bytes:
    name = (partition or "").encode()
    return b"".join((batch, name, _FIXED.pack(0, 0, len(name), time, kind)))


def keyed(batches: Iterable[bytes], keys: Iterable[bytes], key_pickles: Iterable[bytes]) -> list[bytes]:
    """Each batch with its key's canonical bytes, and with that key's pickle if it needs one."""
    join, pack = b"".join, _FIXED.pack
    return [
        join((batch, pickled, key, pack(len(pickled), len(key), 0, _NO_TIME, KEYED)))
        for batch, key, pickled in zip(batches, keys, key_pickles)
    ]


def unordered(
    batches: Iterable[bytes], keys: Iterable[bytes], key_pickles: Iterable[bytes], metadata: Iterable[Any]
) -> list[bytes]:
    """The same, with the partition and the time in each one's metadata."""
    join, pack = b"".join, _FIXED.pack
    return [
        join((batch, pickled, key, name, pack(len(pickled), len(key), len(name), meta[2], UNORDERED)))
        for batch, key, pickled, meta in zip(batches, keys, key_pickles, metadata)
        for name in [(meta[0] or "").encode()]
    ]


def kind_of(given: Any) -> int | None:
    """None for an input that is no envelope, such as a source's record."""
    return given[-1] if type(given) is bytes else None


def partition_of(envelope: bytes) -> str:
    return _fields(envelope)[1].decode()


def key_of(envelope: bytes) -> bytes:
    return _fields(envelope)[0]


def _fields(envelope: bytes) -> tuple[bytes, bytes]:
    end = len(envelope) - _FIXED.size
    _, key, partition, _, _ = _FIXED.unpack_from(envelope, end)
    return envelope[end - partition - key : end - partition], envelope[end - partition : end]
