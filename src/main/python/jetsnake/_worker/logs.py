"""Sends ``logging`` records to the member with their level.

They travel on standard error as marked lines. That keeps them in order with what is printed, works from forked
children, and loses nothing in a crash. Java's ``LogLine`` is the other half.
"""

from __future__ import annotations

import functools
import logging
import os
import sys
from typing import Any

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
    """``basicConfig`` does nothing once the root logger has a handler, so ours steps aside for the first call."""
    ours, root, original = _MarkedLines(), logging.getLogger(), logging.basicConfig
    original(level=logging.INFO, format="%(name)s: %(message)s", handlers=[ours])
    configured = False

    @functools.wraps(original)
    def basic_config(**options: Any) -> None:
        nonlocal configured
        if not options.get("force") and (configured or any(each is not ours for each in root.handlers)):
            return
        root.removeHandler(ours)
        try:
            original(**options)
            configured = True
            for console in [each for each in root.handlers if _prints(each)]:  # The member would get each record twice.
                root.removeHandler(console)
                ours.setFormatter(console.formatter)
                ours.setLevel(console.level)
                ours.filters = console.filters
        finally:
            root.addHandler(ours)

    logging.basicConfig = basic_config


def _prints(handler: logging.Handler) -> bool:
    return type(handler) is logging.StreamHandler and handler.stream in (sys.stdout, sys.stderr)


def report(problem: str) -> None:
    logging.getLogger("jetsnake").warning("%s", problem)
