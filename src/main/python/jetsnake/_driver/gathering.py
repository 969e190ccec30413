"""The descriptions of windows and aggregates."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Callable

from jetsnake._driver.arguments import milliseconds

_MAX_OVERLAP = 10_000


@dataclass(frozen=True)
class Aggregate:
    kind: str
    of: str | Callable[[Any], Any] | None

    def __post_init__(self) -> None:
        if not (
            callable(self.of) or (isinstance(self.of, str) and self.of) or (self.of is None and self.kind == "count")
        ):
            raise TypeError(f"{self.kind}() takes the name of a field or a function, but got {self.of!r:.100}")


@dataclass(frozen=True)
class Window:
    """The numbers are milliseconds."""

    kind: str
    size: int = 0
    step: int = 0


def tumbling(size: float | timedelta) -> Window:
    """Windows of so many seconds, end to end from 1970 on. Each has its start, and not its end.

    >>> times = jet.items(5, 59, 60).with_timestamps(float).key_by(lambda time: "all")
    >>> rows = times.window(jetsnake.tumbling(60)).aggregate(n=jetsnake.agg.count())
    >>> sorted((row["start"], row["end"], row["n"]) for row in rows)
    [(0, 60, 2), (60, 120, 1)]
    """
    return Window("tumbling", milliseconds("size", size), milliseconds("size", size))


def sliding(size: float | timedelta, step: float | timedelta) -> Window:
    """Windows of ``size`` seconds, of which one starts every ``step`` seconds.

    >>> times = jet.items(5, 40).with_timestamps(float).key_by(lambda time: "all")
    >>> rows = times.window(jetsnake.sliding(60, 30)).aggregate(n=jetsnake.agg.count())
    >>> sorted((row["start"], row["end"], row["n"]) for row in rows)
    [(-30, 30, 1), (0, 60, 2), (30, 90, 1)]
    """
    window = Window("sliding", milliseconds("size", size), milliseconds("step", step))
    if not window.step <= window.size <= _MAX_OVERLAP * window.step:
        raise ValueError(
            f"a sliding window's size must be from 1 to {_MAX_OVERLAP} times its step, but got {size} and {step}"
        )
    return window


def session(gap: float | timedelta) -> Window:
    """A key's items that follow each other by less than ``gap`` seconds. It ends that long after the last.

    >>> times = jet.items(0, 8, 30).with_timestamps(float).key_by(lambda time: "all")
    >>> rows = times.window(jetsnake.session(10)).aggregate(n=jetsnake.agg.count())
    >>> sorted((row["start"], row["end"], row["n"]) for row in rows)
    [(0, 18, 2), (30, 40, 1)]
    """
    return Window("session", milliseconds("gap", gap))
