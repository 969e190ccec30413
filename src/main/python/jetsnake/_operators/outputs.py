"""Makes what Java is to get of a batch that has been through a stage's steps."""

from __future__ import annotations

import pickle
import sys
from itertools import chain
from operator import countOf

from jetsnake._codec import map_entries
from jetsnake._codec.errors import UsageError
from jetsnake._operators import join_keys, parcels, shuffle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Mapping

    from jetsnake._operators.batch import Batch
    from jetsnake._operators.parcels import Position

_PARCEL_BYTES = 1 << 20


class Outputs:
    def __init__(self, plan: Mapping[str, Any], combiner: Any = None) -> None:
        """The combiner makes the parts of windows and aggregates."""
        self._plan = plan
        self._gives = plan["gives"]
        self._combiner = combiner
        self.indivisible = False
        """A program of release 0.1.0 gives a parcel one number for its position."""

    def __call__(self, batch: Batch, weight: int) -> list[list[Any]]:
        """For each input. The weight is that of one item."""
        per_parcel = sys.maxsize if self.indivisible else 1 if self._plan["alone"] else max(1, _PARCEL_BYTES // weight)
        if self._gives not in ("nothing", "count"):
            batch.unfold()
        try:
            outputs = self._of_inputs(batch, per_parcel)
            for index, side, item in batch.asides:
                outputs[index].append(aside(side, item))
        except (TypeError, pickle.PicklingError) as error:
            raise UsageError(f"a step returned something that cannot leave its worker: {error}") from None
        outputs[-1] += [[partition or "", time, None] for partition, time in batch.latest.items()]
        for index, tick in batch.ticks.items():
            outputs[-1 if batch.latest else index].append(tick)
        if batch.is_merged:  # Inputs without outputs are answered together with the one before, so none is run twice.
            return [list(chain.from_iterable(outputs)), *[[]] * (len(outputs) - 1)]
        return outputs

    def _of_inputs(self, batch: Batch, per_parcel: int) -> list[list[Any]]:
        ends, size, may_merge = batch.ends, self._plan["parcel_size"], self._plan["may_merge"]
        if self._combiner is not None and self._combiner.merges and may_merge:
            ends, batch.is_merged = [ends[-1]] * len(ends), True
        elif countOf(batch.positions, None) == len(ends) and self._has_an_output_each(batch, per_parcel):
            each = self._of_input(batch, None, 0, ends[-1], 1)
            return [each[start:end] for start, end in zip([0, *ends], ends)]
        elif batch.positions[0] is None and size > 1 and may_merge and not batch.ticks:
            # Without an order to keep, neighbours can share a parcel.
            ends = [ends[min(index - index % size + size, len(ends)) - 1] for index in range(len(ends))]
            batch.is_merged |= bool(batch.asides)
        return [
            self._of_input(batch, position, start, end, per_parcel) if end > start or position is not None else []
            for position, start, end in zip(batch.positions, [0, *ends], ends)
        ]

    def _has_an_output_each(self, batch: Batch, per_parcel: int) -> bool:
        """Then all items can be done together, whichever input they are from."""
        if self._gives == "parcels":
            is_single = self._plan["parcel_size"] == 1 and batch.ends == list(range(1, len(batch.ends) + 1))
            return per_parcel == 1 or is_single
        return self._combiner is None and self._gives not in ("nothing", "count")

    def _of_input(self, batch: Batch, position: Position, start: int, end: int, per_parcel: int) -> list[Any]:
        gives = self._gives
        if gives == "nothing":
            return []
        if gives == "count":
            return [parcels.pack(position, [end - start])]
        items = batch.items[start:end]
        tags = batch.tags[start:end] if batch.tags and self._plan.get("keeps_tags") else None
        if gives == "parcels":
            if position is None and per_parcel == 1:
                return parcels.pack_each(items, tags)
            max_bytes = sys.maxsize if self.indivisible else self._plan["max_parcel_bytes"]
            outputs: list[Any] = []
            for own, first in self._pieces(position, len(items), per_parcel):
                last = first + per_parcel
                outputs += parcels.pack_within(own, items[first:last], tags and tags[first:last], max_bytes)
            return outputs
        if gives == "timed":
            return [[tag[0] or "", tag[2], parcel] for tag, parcel in zip(tags or (), parcels.pack_each(items, tags))]
        if gives == "keyed":
            paired = zip((batch.keys or [])[start:end], parcels.pack_each(items, tags))
            return [[shuffle.spread_key(key), parcel] for key, parcel in paired]
        if gives in ("state", "left", "right"):
            items = self._with_keys(batch, position, start, end)
            position = position if self._plan["restores_order"] else None
        elif gives == "entries":
            items = [map_entries.to_java(item, self._plan["map"]) for item in items]
        elif gives == "lines":
            items = list(map(_line, items))
        if position is None or not self._plan.get("restores_order", True):
            return items
        return [
            [own, items[first : first + per_parcel]] for own, first in self._pieces(position, len(items), per_parcel)
        ]

    def _pieces(self, position: Position, count: int, size: int) -> list[tuple[Position, int]]:
        starts = range(0, count or 1, size)
        return list(zip(parcels.divide_into(position, len(starts)), starts))

    def _with_keys(self, batch: Batch, position: Position, start: int, end: int) -> list[Any]:
        """For Java's ``Keyed``. Where the order is to outlast the shuffle, each item takes a position along."""
        encoded = shuffle.exact_keys(batch, start, end, self._combiner is not None)
        if self._combiner is not None:
            keys, encoded, parts, tags = self._combiner(batch, start, encoded)
            packed = parcels.pack_each(parts, None)
        else:
            own = parcels.divide_into(position if self._plan["passes_positions"] else None, end - start or 1)
            if start == end:
                return [] if own[0] is None else [[shuffle.canonical(""), parcels.pack(own[0], []), b""]]
            keys, items, tags = (
                (batch.keys or [])[start:end],
                batch.items[start:end],
                batch.tags and batch.tags[start:end],
            )
            if self._gives == "left":
                items = [(item, self._plan["is_left_join"], key) for item, key in zip(items, keys)]
            elif self._gives == "right" and "right_of" in self._plan:
                join_keys.note_right(self._plan["right_of"], keys)
            packed = parcels.pack_each(items, tags, own)
        keyed = list(map(list, zip(encoded, packed, shuffle.key_pickles(keys))))
        if self._plan.get("timed_after") is None:
            return keyed
        return [[tag[0] or "", tag[2], each, False] for tag, each in zip(tags, keyed)]  # For Java's ``Watermarks``.


def aside(side: int, item: Any) -> dict[str, Any]:
    """For Java's ``Sides``."""
    return {"side": side, "item": parcels.pack(None, [item])}


def _line(item: Any) -> str:
    if not isinstance(item, str) or "\n" in item or "\r" in item:
        raise UsageError(f"a file takes strings without line breaks, but got {item!r:.200}. Try map(json.dumps) first")
    if not item.isascii() and item.encode(errors="replace").decode() != item:
        raise UsageError(f"{item!a:.200} has an unpaired surrogate, which UTF-8 cannot hold. Try map(json.dumps) first")
    return item
