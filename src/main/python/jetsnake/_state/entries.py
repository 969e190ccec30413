"""A batch of a stateful stage: its items, and between them what else is due for a key. Java's ``Entry`` makes them."""

from __future__ import annotations

import array
import math
import pickle
from typing import Any, Callable, Sequence

from jetsnake._codec.columns import Columns
from jetsnake._handler.state import Moment, State

ITEM, FIRE, EXPIRE, STEP, SKIP, PASS = range(6)
"""Each first fires its key's timers that are due. STEP fires only one, SKIP fails one, and PASS does no more."""

NO_TIME = -(2**63)
END = 2**63 - 1
"""The watermark once the input has ended."""


class Entries:
    def __init__(
        self,
        states: list[State],
        kinds: Sequence[int] | None,
        clocks: tuple[Sequence[int] | None, Sequence[int], Sequence[int]],
        load_items: Callable[[], Any],
    ) -> None:
        """Without kinds, all are items. The clocks are each one's timestamp, watermark and processing time."""
        self.states = states
        self.keys = list(dict.fromkeys(states))
        self.kinds = kinds
        self.timestamps, self.watermarks, self.nows = clocks
        self._load_items = load_items
        self._items = load_items()
        self._untouched: Any = None
        self._places: dict[int, int] | None = None
        if kinds is not None:
            indexes = [index for index, kind in enumerate(kinds) if kind == ITEM]
            self._places = {index: place for place, index in enumerate(indexes)}

    def moment(self, index: int) -> Moment:
        timestamp = None if self.timestamps is None else self.timestamps[index]
        watermark = self.watermarks[index]
        seen = -math.inf if watermark == NO_TIME else math.inf if watermark == END else watermark
        return Moment(timestamp, seen, watermark, self.nows[index])

    def items(self, indexes: Sequence[int], again: bool) -> Any:
        """The items of these entries. A handler that has had them before may have changed them."""
        places = indexes if self._places is None else [self._places[index] for index in indexes]
        if not again:
            return self._items if len(places) == len(self.states) else _pick(self._items, places)
        if self._untouched is None:
            self._untouched = self._load_items()
        return pickle.loads(pickle.dumps(_pick(self._untouched, places), -1))


def _pick(values: Any, places: Sequence[int]) -> Any:
    if isinstance(values, Columns):
        return Columns(len(places), {name: _pick(each, places) for name, each in values.data.items()}, values.types)
    picked = [values[place] for place in places]
    return array.array(values.typecode, picked) if isinstance(values, array.array) else type(values)(picked)
