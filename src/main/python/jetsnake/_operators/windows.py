"""Gathers items into windows: first within each worker's batch, and then for each key.

A window's description has its ``kind``, its ``size`` and ``step`` in milliseconds, whether the input ``is_stream``,
and what becomes of ``late`` items. Of the kind "all", a key has one window that never closes before the input does.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from typing import Any, Iterator, List, Mapping, NamedTuple

from jetsnake._operators import clock
from jetsnake._operators.batch import Batch


class Part(NamedTuple):
    """Some items of one key. It travels and is stored as a plain tuple."""

    start: int
    end: int
    form: int
    gathered: Any
    size: int = 0
    first: Any = None
    """The first item and its tag, if a late one has to be shown."""


Windows = List[Any]
"""A key's open windows in their order, as tuples of a part's first four fields."""


def bounds_of(window: Mapping[str, Any], part: Part) -> Iterator[tuple[int, int]]:
    """Of the windows that the part lies in."""
    if window["kind"] != "sliding":
        yield part.start, part.end
        return
    size, step = window["size"], window["step"]
    for start in range((part.start - size) // step * step + step, part.start + 1, step):
        yield start, start + size


class Combiner:
    """Makes as few parts of a batch as it can, each with the key that it is to go to."""

    def __init__(self, window: Mapping[str, Any], accumulator: Any) -> None:
        self._window, self._accumulator = window, accumulator
        self._kind = window["kind"]
        # On a stream, each item has a row of its own without a window, and is late or not by itself in a session.
        self._one_by_one = window["is_stream"] and (self._kind in ("all", "session") or window["late"] != "drop")
        self._pane = math.gcd(window["size"], window["step"])
        self.merges = accumulator.merges and not self._one_by_one

    def __call__(self, batch: Batch, first: int, encoded: list[bytes]) -> Iterator[tuple[Any, tuple[Any, ...]]]:
        groups: dict[Any, list[int]] = {}
        is_fixed = self._kind in ("tumbling", "sliding")
        for index, key in enumerate(encoded, first):
            pane = index if self._one_by_one else batch.tag(index)[2] // self._pane if is_fixed else 0
            groups.setdefault((key, pane), []).append(index)
        for indexes in groups.values():
            key = (batch.keys or [])[indexes[0]]
            for run in self._sessions(batch, indexes) if self._kind == "session" else [indexes]:
                part = self._part(batch, run)
                if is_fixed and not self._window["is_stream"]:  # All windows stay open, so each is a key of its own.
                    for start, end in bounds_of(self._window, part):
                        yield (key, start), (start, end, *part[2:])
                else:
                    yield key, tuple(part)

    def _sessions(self, batch: Batch, indexes: list[int]) -> list[list[int]]:
        runs: list[list[int]] = []
        for index in sorted(indexes, key=lambda each: batch.tag(each)[2]):
            if not runs or batch.tag(index)[2] - batch.tag(runs[-1][-1])[2] >= self._window["size"]:
                runs.append([])
            runs[-1].append(index)
        return runs

    def _part(self, batch: Batch, indexes: list[int]) -> Part:
        tags = list(map(batch.tag, indexes))
        gathered = self._accumulator.start([batch.items[index] for index in indexes], tags)
        first = (batch.items[indexes[0]][0] if self._window["late"] != "drop" else None), tags[0]
        time, form = tags[0][2:]
        if self._kind == "all":
            return Part(0, 0, form, gathered, len(indexes), first)
        if self._kind == "session":
            return Part(time, tags[-1][2] + self._window["size"], form, gathered, len(indexes), first)
        start = time // self._pane * self._pane
        return Part(start, start + self._pane, form, gathered, len(indexes), first)


def is_late(window: Mapping[str, Any], part: Part, watermark: float) -> bool:
    """Whether a window that it belongs to may have closed. Then it goes into none."""
    if window["kind"] == "session":
        return part.start < watermark
    return window["kind"] != "all" and next(bounds_of(window, part))[1] <= watermark


def add(window: Mapping[str, Any], windows: Windows, part: Part, accumulator: Any) -> None:
    is_session = window["kind"] == "session"
    for start, end in bounds_of(window, part) if window["is_stream"] else [(part.start, part.end)]:
        low = high = bisect_left(windows, (start,))
        if is_session:
            low -= low > 0 and windows[low - 1][1] > start
            high = bisect_left(windows, (end,))
        else:
            high += high < len(windows) and windows[high][0] == start
        gathered = part.gathered
        for other in reversed(windows[low:high]):
            start, end, gathered = min(start, other[0]), max(end, other[1]), accumulator.merge(other[3], gathered)
        windows[low:high] = [(start, end, part.form, gathered)]


def row_of(window: Mapping[str, Any], key: Any, closed: tuple[Any, ...], values: dict[str, Any]) -> tuple[Any, Any]:
    """With its tag. A row's time is the last within its window."""
    start, end, form, _ = closed
    if window["kind"] == "all":
        return {"key": key, **values}, (None, None, None, None)
    key = key if window["is_stream"] or window["kind"] == "session" else key[0]
    row = {"key": key, "start": clock.time_of(start, form), "end": clock.time_of(end, form), **values}
    return row, (None, None, end - 1, form)
