"""Makes what Java is to get of a batch that has been through a stage's steps."""

from __future__ import annotations

import pickle
import sys
from itertools import chain, repeat

from jetsnake._codec import keys, map_entries
from jetsnake._codec.errors import UsageError
from jetsnake._handler import results
from jetsnake._operators import parcels
from jetsnake._operators.failures import located
from jetsnake._worker import logs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Mapping

    from jetsnake._operators.batch import Batch
    from jetsnake._operators.parcels import Position

_PARCEL_BYTES = 1 << 20
_MAX_KEY = 64 << 10
_MAX_KNOWN_KEYS = 50_000

_unbalanced: set[type] = set()
_known_keys: dict[Any, bytes] = {}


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
        ends, size = batch.ends, self._plan["parcel_size"]
        if self._combiner is not None and self._combiner.merges and self._plan["may_merge"]:
            ends, batch.is_merged = [ends[-1]] * len(ends), True
        elif batch.positions[0] is None and size > 1 and self._plan["may_merge"] and not batch.ticks:
            # Without an order to keep, neighbours can share a parcel.
            ends = [ends[min(index - index % size + size, len(ends)) - 1] for index in range(len(ends))]
            batch.is_merged |= bool(batch.asides)
        per_parcel = sys.maxsize if self.indivisible else 1 if self._plan["alone"] else max(1, _PARCEL_BYTES // weight)
        try:
            outputs = [
                self._of_input(batch, position, start, end, per_parcel) if end > start or position is not None else []
                for position, start, end in zip(batch.positions, [0, *ends], ends)
            ]
            for index, side, item in batch.asides:
                outputs[index].append(aside(side, item))
        except (TypeError, pickle.PicklingError) as error:
            raise UsageError(f"a step returned something that cannot leave its worker: {error}") from None
        for index, tick in batch.ticks.items():
            outputs[index].append(tick)
        if batch.is_merged:  # Inputs without outputs are answered together with the one before, so none is run twice.
            return [list(chain.from_iterable(outputs)), *([] for _ in outputs[1:])]
        return outputs

    def _of_input(self, batch: Batch, position: Position, start: int, end: int, per_parcel: int) -> list[Any]:
        gives, items = self._gives, batch.items[start:end]
        tags = batch.tags[start:end] if batch.tags and self._plan.get("keeps_tags") else None
        if gives == "nothing":
            return []
        if gives == "count":
            return [parcels.pack(position, [len(items)])]
        if gives == "parcels":
            max_bytes = sys.maxsize if self.indivisible else self._plan["max_parcel_bytes"]
            outputs: list[Any] = []
            for own, first in self._pieces(position, len(items), per_parcel):
                last = first + per_parcel
                outputs += parcels.pack_within(own, items[first:last], tags and tags[first:last], max_bytes)
            return outputs
        if gives == "timed":
            return [[tag[0] or "", tag[2], parcels.pack(None, [item], [tag])] for item, tag in zip(items, tags or ())]
        if gives == "keyed":
            paired = zip((batch.keys or [])[start:end], items, tags or repeat(None))
            return [[_spread_key(key), parcels.pack(None, [item], tag and [tag])] for key, item, tag in paired]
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
        encoded = [_exact_key(batch, index, self._combiner is not None) for index in range(start, end)]
        if self._combiner is not None:
            return [
                [_canonical(key), parcels.pack(None, [part]), _key_pickle(key)]
                for key, part in self._combiner(batch, start, encoded)
            ]
        own = parcels.divide_into(position if self._plan["passes_positions"] else None, end - start or 1)
        if start == end:
            return [] if own[0] is None else [[_canonical(""), parcels.pack(own[0], []), b""]]
        items = batch.items[start:end]
        items = [(item, self._plan["is_left_join"]) for item in items] if self._gives == "left" else items
        return [
            [key, parcels.pack(at, [item], batch.tags and [batch.tags[index]]), _key_pickle((batch.keys or [])[index])]
            for key, at, item, index in zip(encoded, own, items, range(start, end))
        ]


def aside(side: int, item: Any) -> dict[str, Any]:
    """For Java's ``Sides``."""
    return {"side": side, "item": parcels.pack(None, [item])}


def valid_key(key: Any) -> Any:
    try:
        _canonical(key)
    except ValueError as error:
        raise UsageError(f"it has no valid key: {error}") from None
    return key


def _exact_key(batch: Batch, index: int, is_lifted: bool) -> bytes:
    try:
        return _canonical((batch.keys or [])[index])
    except ValueError as error:
        item = batch.items[index][0] if is_lifted else batch.items[index]
        raise UsageError(f"the item {located(item, batch.tag(index))} has no valid key: {error}") from None


def _canonical(key: Any) -> bytes:
    is_simple = type(key) in (str, int)
    encoded = _known_keys.get(key) if is_simple else None
    if encoded is None:
        encoded = keys.canonical(key, _refuse)
        if len(encoded) > _MAX_KEY:
            raise ValueError(f"it is over the limit of {_MAX_KEY} bytes. Use a hash of it")
        if len(_known_keys) >= _MAX_KNOWN_KEYS:
            _known_keys.clear()
        if is_simple and len(encoded) < 100:
            _known_keys[key] = encoded
    return encoded


def _key_pickle(key: Any) -> bytes:
    return b"" if type(key) in (str, int) else parcels.dumps(key)


def _refuse(part: Any) -> bytes:
    raise ValueError(f"it holds {results.type_name(part)}. Use strings, numbers and times, or tuples of them")


def _spread_key(key: Any) -> bytes:
    return keys.canonical(key, _by_class)


def _by_class(part: Any) -> bytes:
    """Nothing tells which objects of a class with an ``__eq__`` of its own are equal, so they all share one worker."""
    kind: Any = type(part)
    if kind.__hash__ in (None, object.__hash__):
        raise UsageError(f"the key of rebalance() is {results.type_name(part)}, which has no hash by value")
    if kind not in _unbalanced:
        _unbalanced.add(kind)
        logs.report(f"rebalance() does not tell keys of type {kind.__name__} apart. Use a string, a number or a tuple")
    return type(part).__qualname__.encode()


def _line(item: Any) -> str:
    if not isinstance(item, str) or "\n" in item or "\r" in item:
        raise UsageError(f"a file takes strings without line breaks, but got {item!r:.200}. Try map(json.dumps) first")
    if not item.isascii() and item.encode(errors="replace").decode() != item:
        raise UsageError(f"{item!a:.200} has an unpaired surrogate, which UTF-8 cannot hold. Try map(json.dumps) first")
    return item
