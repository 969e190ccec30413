"""Directory locks, held here on the member's behalf.

A JVM's file locks belong to the whole process, so its jobs could neither exclude each other with them nor close
a file without dropping another job's lock. These belong to one stage, and end with it.
"""

from __future__ import annotations

import fcntl
import os


class Locks:
    def __init__(self) -> None:
        self._held: dict[int, int] = {}

    def acquire(self, lock: int, path: str, shared: bool) -> bool:
        """Never waits. Returns false if somebody else holds the directory, or if it is gone."""
        try:
            fd = os.open(path, os.O_RDONLY)
        except OSError:
            return False
        try:
            fcntl.flock(fd, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
            # The previous holder may have removed the directory between our two calls.
            if os.path.samestat(os.fstat(fd), os.stat(path)):
                self._held[lock] = fd
                return True
        except OSError:
            pass
        os.close(fd)
        return False

    def release(self, lock: int) -> None:
        os.close(self._held.pop(lock))
