"""Names checkpoints, and tells Java how a stream is to start."""

from __future__ import annotations

import operator
import os
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from typing import Any, Sequence, TypedDict, Union

from jetsnake._driver import arguments, planning


@dataclass(frozen=True)
class Checkpoint:
    """One of a stream's checkpoints. ``location`` is the stream's folder, as the members see it.

    >>> last = jet.read_journal("visits").start("saving", to_map="copies").stop()
    >>> last.location.endswith("/saving"), last.number > 0, last.time.tzinfo
    (True, True, datetime.timezone.utc)
    """

    __module__ = "jetsnake"

    location: str
    number: int
    time: datetime


Reference = Union[str, "os.PathLike[str]", Checkpoint]


class ResumeOptions(TypedDict, total=False):
    """What a stream does with the checkpoints of earlier jobs of its name."""

    fresh: bool
    """Starts with no state, and with the sources at their starts."""
    replace: bool
    """Stops a job of that name with a last checkpoint first."""
    drop: str | Sequence[str]
    """The steps whose state may go if it has no owner, or another shape."""
    from_checkpoint: int | Reference
    """The number of an earlier one, or the name or the path of a copy."""


def from_java(checkpoint: Any) -> Checkpoint | None:
    if checkpoint is None:
        return None
    time = datetime.fromtimestamp(checkpoint.time().toEpochMilli() / 1000, timezone.utc)
    return Checkpoint(checkpoint.location(), checkpoint.number(), time)


def located(given: Reference, number: int | None = None) -> dict[str, Any]:
    """The fields of a document that name a checkpoint. Text is a stream's name, unless it starts as a path does."""
    if isinstance(given, Checkpoint):
        return located(given.location, number or given.number)
    if number is not None and operator.index(number) < 1:
        raise ValueError(f"a checkpoint's number is at least 1, but is {number}")
    is_path = isinstance(given, os.PathLike) or arguments.text(given, "a checkpoint").startswith(("./", "../", "~/"))
    return {"from": arguments.absolute(given) if is_path else str(given), "number": operator.index(number or 0)}


def launch(name: str, guarantee: str, interval: float | timedelta, root: str, options: ResumeOptions) -> bytes:
    """The document for Java's ``Launch``."""
    chosen, dropped = options.get("from_checkpoint"), options.get("drop")
    if chosen is None:
        origin = {"from": "", "number": 0}
    elif isinstance(chosen, bool):
        raise TypeError("from_checkpoint= takes a checkpoint's number, or the name or the path of a copy")
    else:
        origin = {**located(name, chosen), "from": ""} if isinstance(chosen, int) else located(chosen)
    for flag in ("fresh", "replace"):
        arguments.choice(flag, options.get(flag, False), True, False)
    return planning.document_of(
        name=arguments.text(name, "the job's name"),
        guarantee=arguments.choice("guarantee", guarantee, "none", "at_least_once", "exactly_once").upper(),
        interval=arguments.milliseconds("snapshot_interval", interval),
        root=arguments.MEMORY if guarantee == "none" else root,
        is_fresh=bool(options.get("fresh")),
        replaces=bool(options.get("replace")),
        dropped=arguments.texts(dropped, "a step's name in drop=") if dropped else [],
        **origin,
    )
