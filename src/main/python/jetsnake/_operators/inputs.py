"""Makes a batch of what Java hands to a stage."""

from __future__ import annotations

from itertools import chain, repeat

from jetsnake._codec import map_entries
from jetsnake._codec.copies import copies
from jetsnake._codec.errors import UsageError
from jetsnake._operators import join_keys, parcels
from jetsnake._operators.batch import NO_TAG, Batch
from jetsnake._operators.clock import AWARE
from jetsnake._operators.failures import BadRecord

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, List, Optional, Tuple

    from jetsnake._operators.specs import StageSpec

    Opened = Tuple[parcels.Position, List[Any], Optional[List[Any]]]

_NO_TICKS = ("keyed", "joined", "values")  # Elsewhere, a list of two is a tick for Java's Watermarks.


def opened(inputs: list[Any], stage: StageSpec) -> Batch:
    takes = stage.takes
    if type(inputs[0]) is dict:
        return Batch.of_single([sample_of(each, takes) for each in inputs], None)
    if takes in ("values", "entries"):
        return Batch.of_single(inputs if takes == "values" else list(map(map_entries.from_java, inputs)), None)
    ticks = {}
    if takes not in _NO_TICKS:
        ticks = {index: each for index, each in enumerate(inputs) if type(each) is list and len(each) == 2}
    others = [each for index, each in enumerate(inputs) if index not in ticks] if ticks else inputs
    if takes == "kafka":
        tags: list[Any] = [(record[0], record[1], record[2], AWARE) for record in others]
        batch = Batch.of_single(others, tags)
    elif takes in ("parcels", "keyed"):
        batch = _joined(parcels.unpack_each(others if takes == "parcels" else [pair[1] for pair in others]), stage)
    elif takes == "joined":
        batch = _joined([_matches(each, stage.join) for each in others], stage)
    else:
        batch = _joined(list(map(_OPENERS[takes], others)), stage)
    for index, tick in ticks.items():
        batch.add_tick(index, tick)
    return batch


def _joined(parts: list[Opened], stage: StageSpec) -> Batch:
    # The program's items may share objects, and within one parcel they still would.
    runs = [copies(items) if stage.from_program else items for _, items, _ in parts]
    tags = None
    if any(own for _, _, own in parts):
        tags = list(chain.from_iterable([own or [NO_TAG] * len(items) for _, items, own in parts]))
    positions: list[Any] = [position for position, _, _ in parts] if stage.keeps_positions else [None] * len(parts)
    return Batch.of_runs(runs, tags, positions)


def sample_of(wrapped: dict[str, Any], takes: str) -> Any:
    """Before an update. A program's is a parcel of one item, and the command line's a plain value."""
    sample = wrapped["sample"]
    if type(sample) is bytes:
        return parcels.unpack(sample)[1][0]
    return tuple(sample) if type(sample) is list and takes in ("entries", "journal") else sample


def _chunk(chunk: list[Any]) -> Opened:
    file, number, lines, values, problems = chunk
    for index, problem in problems:
        values[index] = BadRecord(problem, values[index])
    return (number, number + 1), values, list(zip(repeat(f"{file}, line"), [n or None for n in lines], *_NO_TIME))


def _journal_entry(entry: list[Any]) -> Opened:
    return None, [map_entries.from_java(entry[:3])], [(entry[3], None, None, None)]


def _matches(joined: list[Any], join: str | None) -> Opened:
    """A pair for each match. Without one, there is a pair with None, unless the left side says that it needs one."""
    [(position, lefts, tags)] = parcels.unpack_each(joined[:1])
    if not lefts:
        return position, [], None
    left, is_optional, key = lefts[0]
    if not joined[1] and join is not None:
        join_keys.check_unmatched(join, key)
    rights = [parcels.unpack(each)[1][0] for each in joined[1]] or [None] * is_optional
    return position, list(zip(copies([left] * len(rights)), rights)), tags and tags * len(rights)


def _of_format_1(parcel: bytes) -> Opened:
    """Only the positions of a stream, which has none, are as they were."""
    position, items = parcels.unpack(parcel)
    if isinstance(position, int):
        raise UsageError("the program has an earlier Jetsnake than this member can serve. Upgrade the program's")
    return position, items, None


_NO_TIME = repeat(None), repeat(None)
_OPENERS: dict[str, Callable[[Any], Opened]] = {
    "chunks": _chunk,
    "journal": _journal_entry,
    "parcels 1": _of_format_1,
    "seed": lambda seed: ((0, 1), [None], None),
}
