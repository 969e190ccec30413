"""Gathers items into windows: first within each worker's batch, and then for each key.

A window's description has its ``kind``, its ``size`` and ``step`` in milliseconds, whether the input ``is_stream``,
and what becomes of ``late`` items. Of the kind "all", a key has one window that never closes before the input does.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import defaultdict
from itertools import count, repeat
from typing import Any, Iterator, List, Mapping, NamedTuple

from jetsnake._operators import clock, shuffle
from jetsnake._operators.batch import NO_METADATA, Batch


class Partial(NamedTuple):
    """Some items of one key. It travels and is stored as a plain tuple."""

    start: int
    end: int
    form: int
    gathered: Any
    size: int = 0
    first: Any = None
    """The first item and its metadata, if a late one has to be shown."""
    pieces: Any = None
    """The times and values of its items, in a stream's session. There each is late or not by itself."""


Windows = List[Any]
"""A key's open windows in their order, as tuples of a part's first four fields."""


def bounds_of(window: Mapping[str, Any], part: Partial) -> Iterator[tuple[int, int]]:
    """Of the windows that the part lies in."""
    if window["kind"] != "sliding":
        yield part.start, part.end
        return
    size, step = window["size"], window["step"]
    for start in range((part.start - size) // step * step + step, part.start + 1, step):
        yield start, start + size


class Combiner:
    """Makes as few parts of a batch as it can, each with the key that it is to go to."""

    def __init__(self, window: Mapping[str, Any], accumulator: Any, by_partition: bool = False) -> None:
        """A part that is yet to pass the watermark of its partition must have no items of another."""
        self._window, self._accumulator = window, accumulator
        self._kind = window["kind"]
        # On a stream, each item has a row of its own without a window, and a late one may have to go to a sink.
        self._keeps_late = window["late"] not in ("drop", "fail")
        self._one_by_one = window["is_stream"] and (self._kind == "all" or self._keeps_late)
        self._may_split = window["is_stream"] and self._kind == "session"
        self._one_by_one |= self._may_split and not accumulator.merges
        self._pane = math.gcd(window["size"], window["step"])
        self._by_partition = by_partition
        self.merges = accumulator.merges and not self._one_by_one

    def __call__(self, batch: Batch, first: int, encoded: list[bytes]) -> tuple[list[Any], ...]:
        """The keys, their canonical bytes, their parts, and the metadata of each part's first item."""
        end, is_fixed = first + len(encoded), self._kind in ("tumbling", "sliding")
        metadata: list[Any] = batch.metadata[first:end] if batch.metadata else [NO_METADATA] * len(encoded)
        items, own_keys = batch.items[first:end], (batch.keys or [])[first:end]
        panes = count() if self._one_by_one else [meta[2] // self._pane for meta in metadata] if is_fixed else repeat(0)
        partitions = [meta[0] for meta in metadata] if self._by_partition else repeat(None)
        groups: dict[Any, list[int]] = defaultdict(list)
        for index, group in enumerate(zip(encoded, panes, partitions)):
            groups[group].append(index)
        keys, exact, parts, firsts = [], [], [], []
        for (own_bytes, _, _), indexes in groups.items():
            key = own_keys[indexes[0]]
            for run in self._sessions(metadata, indexes) if self._kind == "session" else [indexes]:
                part = self._part([items[index] for index in run], [metadata[index] for index in run])
                if is_fixed and not self._window["is_stream"]:  # All windows stay open, so each is a key of its own.
                    for bounds in bounds_of(self._window, Partial(*part)):
                        keys.append((key, bounds[0]))
                        exact.append(shuffle.canonical(keys[-1]))
                        parts.append((*bounds, *part[2:]))
                else:
                    keys.append(key)
                    exact.append(own_bytes)
                    parts.append(part)
                    firsts.append(metadata[run[0]])
        return keys, exact, parts, firsts

    def _sessions(self, metadata: list[Any], indexes: list[int]) -> list[list[int]]:
        runs: list[list[int]] = []
        before, gap = -math.inf, self._window["size"]
        for time, index in sorted([(metadata[index][2], index) for index in indexes]):
            if time - before >= gap:
                runs.append([])
            runs[-1].append(index)
            before = time
        return runs

    def _part(self, lifted: list[Any], metadata: list[Any]) -> tuple[Any, ...]:
        _, _, time, form = metadata[0]
        is_shown = self._keeps_late or (self._window["late"] == "fail" and metadata[0][1] is None)  # It has no origin.
        first = (lifted[0][0] if is_shown else None), metadata[0]
        rest = form, self._accumulator.start(lifted, metadata), len(lifted), first
        if self._kind == "all":
            return (0, 0, *rest)
        if self._kind != "session":
            start = time // self._pane * self._pane
            return (start, start + self._pane, *rest)
        splits = self._may_split and len(lifted) > 1
        pieces = ([meta[2] for meta in metadata], [values for _, values in lifted]) if splits else None
        return (time, metadata[-1][2] + self._window["size"], *rest, pieces)


def singles(window: Mapping[str, Any], part: Partial, accumulator: Any) -> Iterator[Partial]:
    """A part for each of its pieces."""
    for time, values in zip(*part.pieces):
        meta = (None, None, time, part.form)
        yield Partial(
            time, time + window["size"], part.form, accumulator.start([(None, values)], [meta]), 1, (None, meta)
        )


def is_late(window: Mapping[str, Any], part: Partial, watermark: float) -> bool:
    """Whether a window that it belongs to may have closed. Then it goes into none."""
    if window["kind"] == "session":
        return part.start < watermark
    return window["kind"] != "all" and next(bounds_of(window, part))[1] <= watermark


def add(window: Mapping[str, Any], windows: Windows, part: Partial, accumulator: Any) -> None:
    is_session = window["kind"] == "session"
    for start, end in bounds_of(window, part) if window["is_stream"] else [(part.start, part.end)]:
        low = high = bisect_left(windows, (start,))
        if is_session:
            low -= low > 0 and windows[low - 1][1] > start
            high = bisect_left(windows, (end,))
        else:
            high += high < len(windows) and windows[high][0] == start
        gathered = part.gathered if low < high else list(part.gathered)  # A merge may change a window's own.
        for other in reversed(windows[low:high]):
            start, end, gathered = min(start, other[0]), max(end, other[1]), accumulator.merge(other[3], gathered)
        windows[low:high] = [(start, end, part.form, gathered)]


def row_of(window: Mapping[str, Any], key: Any, closed: tuple[Any, ...], values: dict[str, Any]) -> tuple[Any, Any]:
    """With its metadata. A row's time is the last within its window."""
    start, end, form, _ = closed
    if window["kind"] == "all":
        return {"key": key, **values}, (None, None, None, None)
    key = key if window["is_stream"] or window["kind"] == "session" else key[0]
    row = {"key": key, "start": clock.time_of(start, form), "end": clock.time_of(end, form), **values}
    return row, (None, None, end - 1, form)
