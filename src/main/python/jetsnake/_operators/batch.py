"""Items on their way through a stage's steps, with what is known about each."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate, chain, compress, repeat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable, Iterator, Tuple

    from jetsnake._operators.parcels import Position

    Tag = Tuple[Any, Any, Any, Any]
    """An item's file or partition, its line or offset there, its time in milliseconds, and the form of that time."""

NO_TAG = (None, None, None, None)


def origin_of(tag: Tag) -> str | None:
    return None if tag[1] is None else f"{tag[0]} {tag[1]}"


class Lines:
    """The tags of consecutive lines or rows, which are made only as they are needed."""

    def __init__(self, label: str, numbers: range) -> None:
        self._label, self._numbers = label, numbers

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, index: Any) -> Any:
        picked = self._numbers[index]
        return Lines(self._label, picked) if isinstance(picked, range) else (self._label, picked, None, None)

    def __iter__(self) -> Iterator[Tag]:
        return zip(repeat(self._label), self._numbers, repeat(None), repeat(None))


class Batch:
    """The items of several of Java's inputs. ``ends`` says where those of each input end."""

    def __init__(self, items: list[Any], tags: list[Tag] | None, positions: list[Position], ends: list[int]) -> None:
        self.items = items
        self.tags = tags
        self.positions = positions
        self.ends = ends
        self.keys: list[Any] | None = None
        self.ticks: dict[int, Any] = {}
        """By their index, the inputs that only pass through."""
        self.asides: list[tuple[int, int, Any]] = []
        """Bad and late items: the index of the input, the number of the sink, and what goes there."""
        self.latest: dict[Any, int] = {}
        """For each partition, the time that it has reached. Only for a stage whose outputs will not tell."""
        self.is_merged = False
        """Whether some input's outputs have been given to another."""

    @staticmethod
    def of(position: Position, items: list[Any], tags: list[Tag] | None) -> Batch:
        return Batch(items, tags, [position], [len(items)])

    @staticmethod
    def of_single(items: list[Any], tags: list[Tag] | None) -> Batch:
        """Each item is an input, without a position."""
        return Batch(items, tags, [None] * len(items), list(range(1, len(items) + 1)))

    @staticmethod
    def of_runs(runs: list[list[Any]], tags: list[Tag] | None, positions: list[Position]) -> Batch:
        return Batch(list(chain.from_iterable(runs)), tags, positions, list(accumulate(map(len, runs))))

    def add_tick(self, index: int, tick: Any) -> None:
        """After those with a lower index."""
        self.ticks[index] = tick
        self.positions.insert(index, None)
        self.ends.insert(index, self.ends[index - 1] if index else 0)

    def note_times(self) -> None:
        """The items have their times. Those that later steps drop move their partition's watermark all the same."""
        tags = self.tags or []
        for partition, _, time, _ in tags:
            if time > self.latest.get(partition, time - 1):
                self.latest[partition] = time
        if self.ticks:  # One that says that a partition had nothing more is outdated by a later item.
            last = {tag[0] or "": index for index, tag in enumerate(tags)}
            self.ticks = {at: tick for at, tick in self.ticks.items() if last.get(tick[0], -1) < self.ends[at]}

    def unfold(self) -> None:
        """Makes lists of items that are still columns, and of their tags."""
        if type(self.items) is not list:
            self.items = list(self.items)
        if self.tags is not None and type(self.tags) is not list:
            self.tags = list(self.tags)

    def inputs(self, first: int, last: int) -> Batch:
        if (first, last) == (0, len(self.ends)):
            return self
        start, end = self.ends[first - 1] if first else 0, self.ends[last - 1]
        ends = [each - start for each in self.ends[first:last]]
        part = Batch(self.items[start:end], self.tags and self.tags[start:end], self.positions[first:last], ends)
        part.ticks = {index - first: tick for index, tick in self.ticks.items() if first <= index < last}
        return part

    def tag(self, index: int) -> Tag:
        return self.tags[index] if self.tags else NO_TAG

    def set_aside(self, index: int, side: int, item: Any) -> None:
        self.asides.append((bisect_right(self.ends, index), side, item))

    def replace(self, items: list[Any], sizes: Iterable[int] | None) -> None:
        """With outputs: so many for each item, or one."""
        self.items = items
        if sizes is not None:
            sizes = list(sizes)
            totals = [0, *accumulate(sizes)]
            self.ends = [totals[end] for end in self.ends]
            self.tags = self.tags and _repeated(self.tags, sizes)
            self.keys = self.keys and _repeated(self.keys, sizes)

    def runs(self, may_merge: bool) -> list[range]:
        """The stretches of items whose outputs may be mixed: they are neighbours in the order, and from one place."""
        cuts = {0, len(self.items)}
        for index, end in enumerate(self.ends[:-1]):
            before, after = self.positions[index], self.positions[index + 1]
            if (
                not may_merge
                or index in self.ticks
                or (before is not None and after is not None and before[1] != after[0])
                or (0 < end < len(self.items) and self.tag(end - 1)[0] != self.tag(end)[0])
            ):
                cuts.add(end)
        ordered = sorted(cuts)
        return list(map(range, ordered, ordered[1:]))


def _repeated(values: list[Any], counts: list[int]) -> list[Any]:
    return list(compress(values, counts) if max(counts) <= 1 else chain.from_iterable(map(repeat, values, counts)))
