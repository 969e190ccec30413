"""How items travel between a driving program and its steps: as pickled runs that Java passes on unopened.

So a tuple stays a tuple, ``None`` is an item, and Java's cost is per parcel. A parcel of ``jet.items`` has a position:
a mark for its start and one for its end, which is the next one's start. What a stage makes of a parcel spans the same
position, in one parcel or in several, and so the order can be restored.
"""

from __future__ import annotations

import os

from jetsnake._codec import classes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator, Optional, Tuple

    Position = Optional[Tuple[object, object]]

MAX_BYTES = 4 << 20  # Of one with several items, whose size was misjudged.
MAX_ITEMS = 256  # Enough to hide a parcel's own cost.

_AIM_BYTES = 256 << 10
_SHARE = 64  # A parcel is at most this fraction of what came before it, so that a short input reaches all workers.


def pack(position: Position, items: list[Any]) -> bytes:
    import cloudpickle

    parcel: bytes = cloudpickle.dumps((position, items), 4)
    return parcel


def unpack(parcel: bytes) -> tuple[Position, list[Any]]:
    return classes.loads(parcel)  # type: ignore[no-any-return]


def divide(position: Position) -> tuple[Position, Position]:
    """The positions of two parcels that take the place of one."""
    if position is None:
        return None, None
    middle = os.urandom(12).hex()
    return (position[0], middle), (middle, position[1])


def pack_within(position: Position, items: list[Any], max_bytes: int) -> list[bytes]:
    """One parcel, or as many as it takes for each to be within the size or to have a single item."""
    parcel = pack(position, items)
    if len(parcel) <= max_bytes or len(items) < 2:
        return [parcel]
    del parcel
    (first, second), half = divide(position), len(items) // 2
    return pack_within(first, items[:half], max_bytes) + pack_within(second, items[half:], max_bytes)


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
