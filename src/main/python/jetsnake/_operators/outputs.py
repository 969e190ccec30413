"""Makes what Java is to get of a batch that has been through a stage's steps. Each form of output is a class."""

from __future__ import annotations

import pickle
from itertools import chain
from operator import countOf

from jetsnake._codec import map_entries
from jetsnake._codec.errors import UsageError
from jetsnake._operators import join_keys, parcels, shuffle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from jetsnake._operators.batch import Batch
    from jetsnake._operators.parcels import Position
    from jetsnake._operators.specs import StageSpec
    from jetsnake._operators.windows import Combiner

_PARCEL_BYTES = 1 << 20


def output_of(stage: StageSpec) -> Output:
    return _OUTPUTS[stage.gives](stage)


def aside(side: int, item: Any) -> dict[str, Any]:
    """For Java's ``Sides``."""
    return {"side": side, "item": parcels.pack(None, [item])}


class Output:
    """Shares a batch's items out among the inputs that they came from. A subclass encodes each input's share."""

    needs_items = True
    """If not, items that are still columns stay so."""
    merges_inputs = False
    """Whether all inputs are to be encoded as one, where their outputs may be mixed."""

    def __init__(self, stage: StageSpec) -> None:
        self._stage = stage

    def __call__(self, batch: Batch, weight: int) -> list[list[Any]]:
        """The outputs of each input. The weight is that of one item."""
        if self.needs_items:
            batch.unfold()
        try:
            outputs = self._of_inputs(batch, 1 if self._stage.alone else max(1, _PARCEL_BYTES // weight))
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

    def encode(self, batch: Batch, position: Position, start: int, end: int, per_parcel: int) -> list[Any]:
        """The outputs for these items, which stand at that position."""
        raise NotImplementedError

    def has_an_output_each(self, batch: Batch, per_parcel: int) -> bool:
        """Whether each item makes one output, so that all can be encoded together, whichever input they are from."""
        return self.needs_items

    def _of_inputs(self, batch: Batch, per_parcel: int) -> list[list[Any]]:
        ends, size, may_merge = batch.ends, self._stage.parcel_size, self._stage.may_merge
        if self.merges_inputs and may_merge:
            ends, batch.is_merged = [ends[-1]] * len(ends), True
        elif countOf(batch.positions, None) == len(ends) and self.has_an_output_each(batch, per_parcel):
            each = self.encode(batch, None, 0, ends[-1], 1)
            return [each[start:end] for start, end in zip([0, *ends], ends)]
        elif batch.positions[0] is None and size > 1 and may_merge and not batch.ticks:
            # Without an order to keep, neighbours can share a parcel.
            ends = [ends[min(index - index % size + size, len(ends)) - 1] for index in range(len(ends))]
            batch.is_merged |= bool(batch.asides)
        return [
            self.encode(batch, position, start, end, per_parcel) if end > start or position is not None else []
            for position, start, end in zip(batch.positions, [0, *ends], ends)
        ]

    def _tags(self, batch: Batch, start: int, end: int) -> list[Any] | None:
        return batch.tags[start:end] if batch.tags and self._stage.keeps_tags else None


class _Nothing(Output):
    needs_items = False

    def encode(self, batch: Batch, position: Position, start: int, end: int, per_parcel: int) -> list[Any]:
        return []


class _Count(Output):
    needs_items = False

    def encode(self, batch: Batch, position: Position, start: int, end: int, per_parcel: int) -> list[Any]:
        return [parcels.pack(position, [end - start])]


class _Parcels(Output):
    def encode(self, batch: Batch, position: Position, start: int, end: int, per_parcel: int) -> list[Any]:
        items, tags = batch.items[start:end], self._tags(batch, start, end)
        if position is None and per_parcel == 1:
            return parcels.pack_each(items, tags)
        outputs: list[Any] = []
        for own, part in _pieces(position, len(items), per_parcel):
            outputs += parcels.pack_within(own, items[part], tags and tags[part], self._stage.max_parcel_bytes)
        return outputs

    def has_an_output_each(self, batch: Batch, per_parcel: int) -> bool:
        return per_parcel == 1 or (self._stage.parcel_size == 1 and batch.ends == list(range(1, len(batch.ends) + 1)))


class _Timed(Output):
    """For Java's ``Watermarks``: each item's partition, time and parcel."""

    def encode(self, batch: Batch, position: Position, start: int, end: int, per_parcel: int) -> list[Any]:
        tags = self._tags(batch, start, end)
        packed = parcels.pack_each(batch.items[start:end], tags)
        return [[tag[0] or "", tag[2], parcel] for tag, parcel in zip(tags or (), packed)]


class _Rebalanced(Output):
    """Each item's parcel, after the bytes that Java partitions by."""

    def encode(self, batch: Batch, position: Position, start: int, end: int, per_parcel: int) -> list[Any]:
        packed = parcels.pack_each(batch.items[start:end], self._tags(batch, start, end))
        return [[shuffle.spread_key(key), parcel] for key, parcel in zip((batch.keys or [])[start:end], packed)]


class _Values(Output):
    """Values that Java reads. Where it is to restore their order, they come in runs, each after its position."""

    def encode(self, batch: Batch, position: Position, start: int, end: int, per_parcel: int) -> list[Any]:
        values = self.values(batch, position, start, end)
        if position is None or not self._stage.restores_order:
            return values
        return [[own, values[part]] for own, part in _pieces(position, len(values), per_parcel)]

    def values(self, batch: Batch, position: Position, start: int, end: int) -> list[Any]:
        return batch.items[start:end]


class _Entries(_Values):
    def values(self, batch: Batch, position: Position, start: int, end: int) -> list[Any]:
        return [map_entries.to_java(item, self._stage.map) for item in batch.items[start:end]]


class _Lines(_Values):
    def values(self, batch: Batch, position: Position, start: int, end: int) -> list[Any]:
        return list(map(_line, batch.items[start:end]))


class _Keyed(_Values):
    """For Java's ``Keyed``. Where the order is to outlast the shuffle, each item takes a position along."""

    def values(self, batch: Batch, position: Position, start: int, end: int) -> list[Any]:
        encoded = shuffle.exact_keys(batch, start, end, False)
        own = parcels.divide_into(position if self._stage.passes_positions else None, end - start or 1)
        if start == end:
            return [] if own[0] is None else [[shuffle.canonical(""), parcels.pack(own[0], []), b""]]
        keys, tags = (batch.keys or [])[start:end], batch.tags and batch.tags[start:end]
        packed = parcels.pack_each(self.to_send(batch.items[start:end], keys), tags, own)
        return self._with_keys(keys, encoded, packed, tags)

    def to_send(self, items: list[Any], keys: list[Any]) -> list[Any]:
        return items

    def _with_keys(self, keys: list[Any], encoded: list[bytes], packed: list[bytes], tags: Any) -> list[Any]:
        keyed = list(map(list, zip(encoded, packed, shuffle.key_pickles(keys))))
        if self._stage.timed_after is None:
            return keyed
        return [[tag[0] or "", tag[2], each, False] for tag, each in zip(tags, keyed)]  # For Java's ``Watermarks``.


class _LeftOfJoin(_Keyed):
    def to_send(self, items: list[Any], keys: list[Any]) -> list[Any]:
        return [(item, self._stage.is_left_join, key) for item, key in zip(items, keys)]


class _RightOfJoin(_Keyed):
    def to_send(self, items: list[Any], keys: list[Any]) -> list[Any]:
        if self._stage.right_of is not None:
            join_keys.note_right(self._stage.right_of, keys)
        return items


class Combined(_Keyed):
    """The parts of windows and aggregates, in the place of their items."""

    def __init__(self, stage: StageSpec, combiner: Combiner) -> None:
        super().__init__(stage)
        self._combiner = combiner
        self.merges_inputs = combiner.merges

    def values(self, batch: Batch, position: Position, start: int, end: int) -> list[Any]:
        keys, encoded, parts, tags = self._combiner(batch, start, shuffle.exact_keys(batch, start, end, True))
        return self._with_keys(keys, encoded, parcels.pack_each(parts, None), tags)

    def has_an_output_each(self, batch: Batch, per_parcel: int) -> bool:
        return False


_OUTPUTS: dict[str, type[Output]] = {
    "nothing": _Nothing,
    "count": _Count,
    "parcels": _Parcels,
    "timed": _Timed,
    "keyed": _Rebalanced,
    "records": _Values,
    "entries": _Entries,
    "lines": _Lines,
    "state": _Keyed,
    "left": _LeftOfJoin,
    "right": _RightOfJoin,
}


def _pieces(position: Position, count: int, size: int) -> list[tuple[Position, slice]]:
    starts = range(0, count or 1, size)
    return list(zip(parcels.divide_into(position, len(starts)), [slice(start, start + size) for start in starts]))


def _line(item: Any) -> str:
    if not isinstance(item, str) or "\n" in item or "\r" in item:
        raise UsageError(f"a file takes strings without line breaks, but got {item!r:.200}. Try map(json.dumps) first")
    if not item.isascii() and item.encode(errors="replace").decode() != item:
        raise UsageError(f"{item!a:.200} has an unpaired surrogate, which UTF-8 cannot hold. Try map(json.dumps) first")
    return item
