"""How items travel between a driving program and its steps: as pickled runs that Java passes on unopened.

So a tuple stays a tuple, ``None`` is an item, and Java's cost is per parcel. A parcel of ``jet.items`` has a position:
a mark for its start and one for its end, which is the next one's start. What a stage makes of a parcel spans the same
position, in one parcel or in several, and so the order can be restored.
"""

from __future__ import annotations

import contextlib
import io
import os
import pickle
import threading
from itertools import repeat

from jetsnake._codec import classes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator, Optional, Tuple

    Position = Optional[Tuple[object, object]]

MAX_BYTES = 4 << 20  # Of one with several items, whose size was misjudged.
MAX_ITEMS = 256  # Enough to hide a parcel's own cost.

_GLOBAL = pickle.STACK_GLOBAL[0]
_KEPT_BYTES = 2048
_AIM_BYTES = 256 << 10
_SHARE = 64  # A parcel is at most this fraction of what came before it, so that a short input reaches all workers.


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


def pack(position: Position, items: list[Any], tags: list[Any] | None = None) -> bytes:
    return dumps((position, items) if tags is None else (position, items, tags))


def pack_each(items: list[Any], tags: list[Any] | None, positions: list[Position] | None = None) -> list[bytes]:
    """A parcel for each item. Where a value names no class or function, pickle makes the same of it as cloudpickle."""
    places = positions or repeat(None)
    contents: list[Any] = (
        [(at, [item], [tag]) for at, item, tag in zip(places, items, tags)]
        if tags
        else [(at, [item]) for at, item in zip(places, items)]
    )
    parcels = list(map(dumps, contents[:1]))
    if parcels and _GLOBAL not in parcels[0]:
        with contextlib.suppress(Exception):
            quick = map(pickle.dumps, contents, repeat(4))
            return [dumps(content) if _GLOBAL in parcel else parcel for content, parcel in zip(contents, quick)]
    return parcels + list(map(dumps, contents[1:]))


def unpack(parcel: bytes) -> tuple[Position, list[Any]]:
    return classes.loads(parcel)[:2]  # type: ignore[no-any-return]


def unpack_each(parcels: list[bytes]) -> list[tuple[Position, list[Any], list[Any] | None]]:
    opened: list[Any] = [each if len(each) == 3 else (*each, None) for each in classes.loads_each(parcels)]
    return opened


def divide(position: Position) -> tuple[Position, Position]:
    """The positions of two parcels that take the place of one."""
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


def pack_within(position: Position, items: list[Any], tags: list[Any] | None, max_bytes: int) -> list[bytes]:
    """One parcel, or as many as it takes for each to be within the size or to have a single item."""
    parcel = pack(position, items, tags)
    if len(parcel) <= max_bytes or len(items) < 2:
        return [parcel]
    del parcel
    (first, second), half = divide(position), len(items) // 2
    return [
        *pack_within(first, items[:half], tags and tags[:half], max_bytes),
        *pack_within(second, items[half:], tags and tags[half:], max_bytes),
    ]


def split(items: list[Any], max_items: int, max_bytes: int) -> Iterator[tuple[int, bytes]]:
    """Each parcel, after the index of its first item."""
    start, position, size, aim = 0, 0, 1, min(_AIM_BYTES, max_bytes)
    while start < len(items):
        parcel = pack((position, position + 1), items[start : start + size])
        if len(parcel) > aim and size > 1:
            size //= 2
            continue
        yield start, parcel
        start += size
        position += 1
        size = max(1, min(max_items, start // _SHARE, size * aim // (2 * len(parcel))))
