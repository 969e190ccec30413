"""The worker's resident memory, and the limit past which it asks to be replaced."""

from __future__ import annotations

import resource
import sys

from jetsnake._codec.errors import UsageError

_SAMPLE_NANOS = 100_000_000  # Measuring costs about as much as a small batch does.
_BLOCK_BYTES = 8 << 20


class ResidentMemory:
    def __init__(self, limit: int) -> None:
        self._limit = limit  # 0 for none
        self._bytes = 0
        self._next_sample = 0

    def sample(self, now: int) -> int:
        if self._limit or now >= self._next_sample:
            self._bytes = _measure()
            self._next_sample = now + _SAMPLE_NANOS
        return self._bytes

    def over_limit(self) -> bool:
        return 0 < self._limit < self._bytes and self._limit < _measure()

    def check_room_to_work(self) -> None:
        used = _measure()
        if 0 < self._limit < used:
            raise UsageError(
                f"the worker uses {used} bytes as soon as the handler is imported, over its memory limit of "
                f"{self._limit}, so it would be replaced after every batch. Raise the limit with setWorkerMemoryLimit"
            )


def keep_freed_memory() -> None:
    """After a large batch, glibc would give the heap back, and fault it in again for the next, which halves the rate.

    Once it has freed a block of some size, it keeps up to twice that. The block itself is never touched.
    """
    bytes(_BLOCK_BYTES)


def _measure() -> int:
    if sys.platform == "linux":
        with open("/proc/self/statm", "rb", buffering=0) as statm:
            return int(statm.read().split()[1]) * resource.getpagesize()
    else:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # macOS tells only the peak.
