"""Notices files that steps write to a relative path. The working directory is a copy that ends with the job."""

from __future__ import annotations

import os
import time

from jetsnake._handler.current import context
from jetsnake._worker import logs

COUNTER = "pythonStrayFiles"

_INTERVAL = 5.0


class Strays:
    """What a class has fetched as it was made is there on purpose."""

    def __init__(self) -> None:
        self._directory = os.getcwd()
        self._known = set(os.listdir(self._directory)) | {"__pycache__"}
        self._due = time.monotonic() + _INTERVAL

    def check(self, at_end: bool = False) -> None:
        if not at_end and time.monotonic() < self._due:
            return
        self._due = time.monotonic() + _INTERVAL
        names = sorted(name for name in set(os.listdir(self._directory)) - self._known if not name.startswith("."))
        if names:
            self._known.update(names)
            context()._metrics.add_own(COUNTER, len(names))
            logs.report(
                f"a step has written {names[0]!r} to its working directory, which is deleted when the job ends. To "
                "keep a file, give it an absolute path"
            )
