"""Sends ``logging`` records to the member with their level.

They travel on standard error as marked lines. That keeps them in order with what is printed, works from forked
children, and loses nothing in a crash. Java's ``LogLine`` is the other half.
"""

from __future__ import annotations

import logging
import os

_PIECE = 1000  # characters; at four bytes each, a piece is still one atomic write to a pipe


class _MarkedLines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        try:
            text = self.format(record).replace("\r", "").replace("\n", "\x1f")
            for start in range(0, len(text), _PIECE):
                line = f"\n\x1e{min(record.levelno, 99):02d}{text[start : start + _PIECE]}\n"
                os.write(2, line.encode(errors="backslashreplace"))
        except Exception:
            self.handleError(record)


def configure() -> None:
    logging.basicConfig(level=logging.INFO, format="%(name)s: %(message)s", handlers=[_MarkedLines()])


def report(problem: str) -> None:
    logging.getLogger("jetsnake").warning("%s", problem)
