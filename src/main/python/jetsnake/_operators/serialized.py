"""Batches as they travel between a program and its steps: pickled, for Java to pass on unopened.

So a tuple stays a tuple, ``None`` is an item, and Java's cost is per batch. A batch of a bounded source has a position:
a mark for its start and one for its end, which is the next one's start. What a stage makes of a batch spans the same
position, in one batch or in several, and so the order can be restored.
"""

from __future__ import annotations

import contextlib
import io
import os
import pickle
import threading
from itertools import repeat
from typing import Any, Iterator, List, Optional, Tuple

from jetsnake._codec import classes

Position = Optional[Tuple[object, object]]
Opened = Tuple[Position, List[Any], Optional[List[Any]]]
"""A batch's position, its items, and their metadata if they have any."""

MAX_BYTES = 4 << 20  # Of one with several items, whose size was misjudged.
MAX_ITEMS = 256  # Enough to hide a batch's own cost.

_GLOBAL = pickle.STACK_GLOBAL[0]
_KEPT_BYTES = 2048
_AIM_BYTES = 256 << 10
_SHARE = 64  # A batch is at most this fraction of what came before it, so that a short input reaches all workers.


LAST = ("last", "last")
"""The position of what has no place among the items, and follows them all."""

_local = threading.local()


def dumps(value: Any) -> bytes:
    """Making a pickler takes far longer than pickling one small item, so each thread keeps its own."""
    kept = vars(_local).pop("pickler", None)
    if kept is None:
        import cloudpickle

        output = io.BytesIO()
        kept = output, cloudpickle.Pickler(output, 4)
    output, pickler = kept
    try:
        pickler.dump(value)
    except RecursionError as error:
        raise pickle.PicklingError("it is nested too deeply") from error
    pickled: bytes = output.getvalue()
    if len(pickled) < _KEPT_BYTES:  # A memo that has once been large is slow to clear.
        output.seek(0)
        output.truncate()
        pickler.clear_memo()
        _local.pickler = kept
    return pickled


def pack(position: Position, items: list[Any], metadata: list[Any] | None = None) -> bytes:
    return dumps((position, items) if metadata is None else (position, items, metadata))


def pack_each(items: list[Any], metadata: list[Any] | None, positions: list[Position] | None = None) -> list[bytes]:
    """A batch for each item. Where a value names no class or function, pickle makes the same of it as cloudpickle."""
    contents = list(zip(positions or repeat(None), zip(items), zip(metadata) if metadata else repeat(None)))
    packed = list(map(dumps, contents[:1]))
    if packed and _GLOBAL not in packed[0]:
        with contextlib.suppress(Exception):
            quick = map(pickle.dumps, contents, repeat(4))
            return [dumps(content) if _GLOBAL in each else each for content, each in zip(contents, quick)]
    return packed + list(map(dumps, contents[1:]))


def unpack(batch: bytes) -> tuple[Position, list[Any]]:
    position, items, *_ = classes.loads(batch)
    return position, list(items)


def unpack_each(batches: list[bytes]) -> list[Opened]:
    """The items and the metadata may be tuples."""
    opened: list[Any] = [each if len(each) == 3 else (*each, None) for each in classes.loads_each(batches)]
    return opened


def divide(position: Position) -> tuple[Position, Position]:
    """The positions of two batches that take the place of one."""
    if position is None or position == LAST:
        return position, position
    middle = os.urandom(12).hex()
    return (position[0], middle), (middle, position[1])


def divide_into(position: Position, count: int) -> list[Position]:
    """The same for any number above 0."""
    if position is None or position == LAST or count == 1:
        return [position] * count
    stem = os.urandom(10).hex()
    marks = [position[0], *(f"{stem}{index}" for index in range(count - 1)), position[1]]
    return list(zip(marks, marks[1:]))


def pack_within(position: Position, items: list[Any], metadata: list[Any] | None, max_bytes: int) -> list[bytes]:
    """One batch, or as many as it takes for each to be within the size or to have a single item."""
    batch = pack(position, items, metadata)
    if len(batch) <= max_bytes or len(items) < 2:
        return [batch]
    del batch
    (first, second), half = divide(position), len(items) // 2
    return [
        *pack_within(first, items[:half], metadata and metadata[:half], max_bytes),
        *pack_within(second, items[half:], metadata and metadata[half:], max_bytes),
    ]


def split(items: list[Any], max_items: int, max_bytes: int) -> Iterator[tuple[int, bytes]]:
    """Each batch, after the index of its first item."""
    start, position, size, aim = 0, 0, 1, min(_AIM_BYTES, max_bytes)
    while start < len(items):
        batch = pack((position, position + 1), items[start : start + size])
        if len(batch) > aim and size > 1:
            size //= 2
            continue
        yield start, batch
        start += size
        position += 1
        size = max(1, min(max_items, start // _SHARE, size * aim // (2 * len(batch))))
