"""Makes what Java is to get of a batch that has been through a stage's steps. Each form of output is a class."""

from __future__ import annotations

import pickle
from itertools import chain, repeat
from operator import countOf
from typing import Any

from jetsnake._codec import map_entries
from jetsnake._codec.errors import UsageError
from jetsnake._operators import envelopes, join_keys, serialized, shuffle
from jetsnake._operators.batch import Batch
from jetsnake._operators.serialized import Position
from jetsnake._operators.specs import StageSpec
from jetsnake._operators.windows import Combiner

_ENVELOPE_BYTES = 1 << 20
_POSITION_BYTES = 128


def output_of(stage: StageSpec) -> Output:
    return _OUTPUTS[stage.gives](stage)


def side_output(sink: int, item: Any) -> bytes:
    return envelopes.wrap(envelopes.SIDE_OUTPUT, serialized.pack(None, [item]), time=sink)


class Output:
    """Shares a batch's items out among the inputs that they came from. A subclass encodes each input's share."""

    needs_items = True
    """If not, items that are still columns stay so."""
    merges_inputs = False
    """Whether all inputs are to be encoded as one, where their outputs may be mixed."""

    def __init__(self, stage: StageSpec) -> None:
        self._stage = stage
        self._aim = min(_ENVELOPE_BYTES, stage.max_envelope_bytes // 2)

    def __call__(self, batch: Batch, weight: int) -> list[list[Any]]:
        """The outputs of each input. The weight is that of one item."""
        if self.needs_items:
            batch.unfold()
        try:
            outputs = self._of_inputs(batch, 1 if self._stage.alone else max(1, self._aim // weight))
            for index, side, item in batch.side_outputs:
                outputs[index].append(side_output(side, item))
        except (TypeError, pickle.PicklingError) as error:
            raise UsageError(f"a step returned something that cannot leave its worker: {error}") from None
        outputs[-1] += [envelopes.wrap(envelopes.WATERMARK_REPORT, b"", *reached) for reached in batch.latest.items()]
        for index, heartbeat in batch.heartbeats.items():
            outputs[-1 if batch.latest else index].append(heartbeat)
        if batch.is_merged:  # Inputs without outputs are answered together with the one before, so none is run twice.
            return [list(chain.from_iterable(outputs)), *[[]] * (len(outputs) - 1)]
        return outputs

    def encode(self, batch: Batch, position: Position, start: int, end: int, per_envelope: int) -> list[Any]:
        """The outputs for these items, which stand at that position."""
        raise NotImplementedError

    def has_an_output_each(self, batch: Batch, per_envelope: int) -> bool:
        """Whether each item makes one output, so that all can be encoded together, whichever input they are from."""
        return self.needs_items

    def _of_inputs(self, batch: Batch, per_envelope: int) -> list[list[Any]]:
        ends, size, may_merge = batch.ends, self._stage.inputs_per_envelope, self._stage.may_merge
        if self.merges_inputs and may_merge:
            ends, batch.is_merged = [ends[-1]] * len(ends), True
        elif countOf(batch.positions, None) == len(ends) and self.has_an_output_each(batch, per_envelope):
            each = self.encode(batch, None, 0, ends[-1], 1)
            return [each[start:end] for start, end in zip([0, *ends], ends)]
        elif batch.positions[0] is None and size > 1 and may_merge and not batch.heartbeats:
            # Without an order to keep, neighbours can share an envelope.
            ends = [ends[min(index - index % size + size, len(ends)) - 1] for index in range(len(ends))]
            batch.is_merged |= bool(batch.side_outputs)
        return [
            self.encode(batch, position, start, end, per_envelope) if end > start or position is not None else []
            for position, start, end in zip(batch.positions, [0, *ends], ends)
        ]

    def _metadata(self, batch: Batch, start: int, end: int) -> list[Any] | None:
        return batch.metadata[start:end] if batch.metadata and self._stage.keeps_metadata else None


class _Nothing(Output):
    needs_items = False

    def encode(self, batch: Batch, position: Position, start: int, end: int, per_envelope: int) -> list[Any]:
        return []


class _Count(Output):
    needs_items = False

    def encode(self, batch: Batch, position: Position, start: int, end: int, per_envelope: int) -> list[Any]:
        return [serialized.pack(position, [end - start])]


class _Batches(Output):
    def encode(self, batch: Batch, position: Position, start: int, end: int, per_envelope: int) -> list[Any]:
        items, metadata = batch.items[start:end], self._metadata(batch, start, end)
        if position is None and per_envelope == 1:
            return serialized.pack_each(items, metadata)
        outputs: list[Any] = []
        limit = self._stage.max_envelope_bytes - _POSITION_BYTES
        for own, part in _pieces(position, len(items), per_envelope):
            outputs += serialized.pack_within(own, items[part], metadata and metadata[part], limit)
        if position is None or not self._stage.restores_order:
            return outputs
        return [[own, [each]] for own, each in zip(serialized.divide_into(position, len(outputs)), outputs)]

    def has_an_output_each(self, batch: Batch, per_envelope: int) -> bool:
        return per_envelope == 1 or (
            self._stage.inputs_per_envelope == 1 and batch.ends == list(range(1, len(batch.ends) + 1))
        )


class _Timed(Output):
    """For Java's ``Watermarks``."""

    def encode(self, batch: Batch, position: Position, start: int, end: int, per_envelope: int) -> list[Any]:
        metadata = self._metadata(batch, start, end)
        packed = serialized.pack_each(batch.items[start:end], metadata)
        return [envelopes.wrap(envelopes.TIMED, each, meta[0], meta[2]) for meta, each in zip(metadata or (), packed)]


class _Rebalanced(Output):
    def encode(self, batch: Batch, position: Position, start: int, end: int, per_envelope: int) -> list[Any]:
        packed = serialized.pack_each(batch.items[start:end], self._metadata(batch, start, end))
        return envelopes.keyed(packed, map(shuffle.spread_key, (batch.keys or [])[start:end]), repeat(b""))


class _Values(Output):
    """Values that Java reads. Where it is to restore their order, they come in segments for ``InOrder``."""

    def encode(self, batch: Batch, position: Position, start: int, end: int, per_envelope: int) -> list[Any]:
        values = self.values(batch, position, start, end)
        if position is None or not self._stage.restores_order:
            return values
        return [[own, values[part]] for own, part in _pieces(position, len(values), per_envelope)]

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
        own = serialized.divide_into(position if self._stage.passes_positions else None, end - start or 1)
        if start == end:
            return (
                [] if own[0] is None else envelopes.keyed([serialized.pack(own[0], [])], [shuffle.canonical("")], [b""])
            )
        keys, metadata = (batch.keys or [])[start:end], batch.metadata and batch.metadata[start:end]
        packed = serialized.pack_each(self.to_send(batch.items[start:end], keys), metadata, own)
        return self._with_keys(keys, encoded, packed, metadata)

    def to_send(self, items: list[Any], keys: list[Any]) -> list[Any]:
        return items

    def _with_keys(self, keys: list[Any], encoded: list[bytes], packed: list[bytes], metadata: Any) -> list[Any]:
        if self._stage.timed_after is None:
            return envelopes.keyed(packed, encoded, shuffle.key_pickles(keys))
        return envelopes.unordered(packed, encoded, shuffle.key_pickles(keys), metadata)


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
        keys, encoded, parts, metadata = self._combiner(batch, start, shuffle.exact_keys(batch, start, end, True))
        return self._with_keys(keys, encoded, serialized.pack_each(parts, None), metadata)

    def has_an_output_each(self, batch: Batch, per_envelope: int) -> bool:
        return False


_OUTPUTS: dict[str, type[Output]] = {
    "nothing": _Nothing,
    "count": _Count,
    "batches": _Batches,
    "timed": _Timed,
    "keyed": _Rebalanced,
    "records": _Values,
    "rows": _Values,
    "entries": _Entries,
    "lines": _Lines,
    "state": _Keyed,
    "left": _LeftOfJoin,
    "right": _RightOfJoin,
}


def _pieces(position: Position, count: int, size: int) -> list[tuple[Position, slice]]:
    starts = range(0, count or 1, size)
    return list(zip(serialized.divide_into(position, len(starts)), [slice(start, start + size) for start in starts]))


def _line(item: Any) -> str:
    if not isinstance(item, str) or "\n" in item or "\r" in item:
        raise UsageError(f"a file takes strings without line breaks, but got {item!r:.200}. Try map(json.dumps) first")
    if not item.isascii() and item.encode(errors="replace").decode() != item:
        raise UsageError(f"{item!a:.200} has an unpaired surrogate, which UTF-8 cannot hold. Try map(json.dumps) first")
    return item
