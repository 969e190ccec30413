"""The two ways in which our own code says that something is wrong with a handler or its results."""

from __future__ import annotations


class UsageError(Exception):
    """A mistake that its message explains in full; a traceback would show only our own frames."""


class Failed:
    """Takes the place of one item's result. The kind is the name of an exception, or None for a wrong result."""

    def __init__(self, kind: str | None, message: str, details: str) -> None:
        self.kind = kind
        self.message = message
        self.details = details
