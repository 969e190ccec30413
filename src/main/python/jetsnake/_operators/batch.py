"""Items on their way through a stage's steps, with what is known about each."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate, chain, compress, repeat
from typing import Any, Iterable, Iterator, Tuple

from jetsnake._operators.envelopes import partition_of
from jetsnake._operators.serialized import Position

Metadata = Tuple[Any, Any, Any, Any]
"""An item's file or partition, its line or offset there, its time in milliseconds, and the form of that time."""

NO_METADATA = (None, None, None, None)


def origin_of(meta: Metadata) -> str | None:
    place, number = meta[:2]
    if number is not None and place.startswith("kafka:"):  # As Java's ``SourceSupplier`` names a partition.
        _, topic, partition = place.split(":")
        return f"topic {topic}, partition {partition}, offset {number}"
    return None if number is None else f"{place} {number}"


class Lines:
    """The metadata of consecutive lines or rows, which are made only as they are needed."""

    def __init__(self, label: str, numbers: range) -> None:
        self._label, self._numbers = label, numbers

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, index: Any) -> Any:
        picked = self._numbers[index]
        return Lines(self._label, picked) if isinstance(picked, range) else (self._label, picked, None, None)

    def __iter__(self) -> Iterator[Metadata]:
        return zip(repeat(self._label), self._numbers, repeat(None), repeat(None))


class Batch:
    """The items of several of Java's inputs. ``ends`` says where those of each input end."""

    def __init__(
        self, items: list[Any], metadata: list[Metadata] | None, positions: list[Position], ends: list[int]
    ) -> None:
        self.items = items
        self.metadata = metadata
        self.positions = positions
        self.ends = ends
        self.keys: list[Any] | None = None
        self.heartbeats: dict[int, bytes] = {}
        """By their index, the inputs that only pass through."""
        self.side_outputs: list[tuple[int, int, Any]] = []
        """Bad and late items: the index of the input, the number of the sink, and what goes there."""
        self.latest: dict[Any, int] = {}
        """For each partition, the time that it has reached. Only for a stage whose outputs will not tell."""
        self.is_merged = False
        """Whether some input's outputs have been given to another."""

    @staticmethod
    def of(position: Position, items: list[Any], metadata: list[Metadata] | None) -> Batch:
        return Batch(items, metadata, [position], [len(items)])

    @staticmethod
    def of_single(items: list[Any], metadata: list[Metadata] | None) -> Batch:
        """Each item is an input, without a position."""
        return Batch(items, metadata, [None] * len(items), list(range(1, len(items) + 1)))

    @staticmethod
    def of_runs(runs: list[list[Any]], metadata: list[Metadata] | None, positions: list[Position]) -> Batch:
        return Batch(list(chain.from_iterable(runs)), metadata, positions, list(accumulate(map(len, runs))))

    def add_heartbeat(self, index: int, heartbeat: bytes) -> None:
        """After those with a lower index."""
        self.heartbeats[index] = heartbeat
        self.positions.insert(index, None)
        self.ends.insert(index, self.ends[index - 1] if index else 0)

    def note_times(self) -> None:
        """The items have their times. Those that later steps drop move their partition's watermark all the same."""
        metadata = self.metadata or []
        for partition, _, time, _ in metadata:
            if time > self.latest.get(partition, time - 1):
                self.latest[partition] = time
        if self.heartbeats:  # One that says that a partition had nothing more is outdated by a later item.
            last = {meta[0] or "": index for index, meta in enumerate(metadata)}
            self.heartbeats = {
                at: each for at, each in self.heartbeats.items() if last.get(partition_of(each), -1) < self.ends[at]
            }

    def unfold(self) -> None:
        """Makes lists of items that are still columns, and of their metadata."""
        if type(self.items) is not list:
            self.items = list(self.items)
        if self.metadata is not None and type(self.metadata) is not list:
            self.metadata = list(self.metadata)

    def inputs(self, first: int, last: int) -> Batch:
        if (first, last) == (0, len(self.ends)):
            return self
        start, end = self.ends[first - 1] if first else 0, self.ends[last - 1]
        ends = [each - start for each in self.ends[first:last]]
        part = Batch(
            self.items[start:end], self.metadata and self.metadata[start:end], self.positions[first:last], ends
        )
        part.heartbeats = {
            index - first: heartbeat for index, heartbeat in self.heartbeats.items() if first <= index < last
        }
        return part

    def metadata_of(self, index: int) -> Metadata:
        return self.metadata[index] if self.metadata else NO_METADATA

    def set_aside(self, index: int, side: int, item: Any) -> None:
        self.side_outputs.append((bisect_right(self.ends, index), side, item))

    def replace(self, items: list[Any], sizes: Iterable[int] | None) -> None:
        """With outputs: so many for each item, or one."""
        self.items = items
        if sizes is not None:
            sizes = list(sizes)
            totals = [0, *accumulate(sizes)]
            self.ends = [totals[end] for end in self.ends]
            self.metadata = self.metadata and _repeated(self.metadata, sizes)
            self.keys = self.keys and _repeated(self.keys, sizes)

    def runs(self, may_merge: bool) -> list[range]:
        """The stretches of items whose outputs may be mixed: they are neighbours in the order, and from one place."""
        cuts = {0, len(self.items)}
        for index, end in enumerate(self.ends[:-1]):
            before, after = self.positions[index], self.positions[index + 1]
            if (
                not may_merge
                or index in self.heartbeats
                or (before is not None and after is not None and before[1] != after[0])
                or (0 < end < len(self.items) and self.metadata_of(end - 1)[0] != self.metadata_of(end)[0])
            ):
                cuts.add(end)
        ordered = sorted(cuts)
        return list(map(range, ordered, ordered[1:]))


def _repeated(values: list[Any], counts: list[int]) -> list[Any]:
    return list(compress(values, counts) if max(counts) <= 1 else chain.from_iterable(map(repeat, values, counts)))
