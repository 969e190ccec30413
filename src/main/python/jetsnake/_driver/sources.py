"""Makes the sources that read files, Kafka and checkpoints."""

from __future__ import annotations

import codecs
import numbers
import operator
import re
from datetime import datetime
from typing import Any, Callable, Literal, Mapping, Sequence, Union

from jetsnake._driver import arguments
from jetsnake._driver.graph import End, Source, Step
from jetsnake._driver.keywords import PathLike
from jetsnake._driver.pickling import pickled

KafkaStart = Union[Literal["oldest", "current", "group"], datetime, Mapping[Any, int]]


def files(
    step: Step,
    file_format: str,
    path: PathLike,
    every_member: bool,
    glob: str = "*",
    encoding: str = "utf-8",
    delimiter: str | None = None,
    quotes: bool = True,
    skip_lines: int = 0,
) -> Source:
    if "/" in arguments.text(glob, "glob"):
        raise ValueError(f"glob is for the names of files, so {glob!r} would match nothing. Put folders into the path")
    if operator.index(skip_lines) < 0:
        raise ValueError(f"skip_lines cannot be {skip_lines}")
    fields = {
        "path": arguments.absolute(path),
        "glob": arguments.text(glob, "glob"),
        "file_format": file_format,
        # In Java's spelling. A byte order mark is dropped in any case.
        "encoding": re.sub("-sig$|-(?=[bl]e$)", "", codecs.lookup(encoding).name),
        "delimiter": "" if delimiter is None else arguments.delimiter(delimiter),
        "quotes": bool(quotes),
        "skip_lines": operator.index(skip_lines),
        "every_member": bool(every_member),
    }
    return Source("read_files", fields, step)


def rows(name: str, on_error: str | End, types: Mapping[str, Callable[[str], Any]] | None = None) -> Step:
    """The step that meets the rows which cannot be read, and converts cells."""
    return Step("map", name, function=_converters(types), builtin="rows", on_error=on_error)


def _converters(types: Mapping[str, Callable[[str], Any]] | None) -> bytes | None:
    if types is not None and not (isinstance(types, Mapping) and all(map(callable, types.values()))):
        raise TypeError(
            f"types= maps columns to functions of a cell's text, as in {{'amount': float}}, but is {types!r:.100}"
        )
    return pickled(dict(types), "types=") if types else None


def parquet(columns: Sequence[str] | None, types: Mapping[str, Callable[[str], Any]] | None) -> Step:
    names = None if columns is None else arguments.texts(columns, "a column's name")
    return Step(
        "source", "read_parquet", function=_converters(types), builtin="read_parquet", options={"columns": names}
    )


def kafka(
    topics: str | Sequence[str],
    properties: Mapping[str, str],
    start: KafkaStart,
    formats: Mapping[str, str],
    records: bool,
    on_error: str | End,
    given_id: str,
) -> Source:
    options: dict[str, Any] = {
        name: arguments.choice(name, form, *arguments.KAFKA_FORMATS) for name, form in formats.items()
    }
    step = Step(
        "map", "read_kafka", builtin="from_kafka", options={**options, "records": bool(records)}, on_error=on_error
    )
    names = arguments.texts(topics, "a topic")
    fields = {"topics": names, "properties": properties, **_start(start, names, properties)}
    return Source("read_kafka", fields, step, id=given_id)


def _start(start: KafkaStart, topics: list[str], properties: Mapping[str, str]) -> dict[str, Any]:
    if isinstance(start, datetime):
        if start.utcoffset() is None or start.timestamp() < 0:
            raise ValueError(f"start= needs a time after 1970 with a zone, such as tzinfo=timezone.utc, but is {start}")
        return {"from_oldest": False, "start": round(start.timestamp() * 1000)}
    if isinstance(start, Mapping):
        return {"from_oldest": False, "start": _offsets(start, topics)}
    if start not in ("oldest", "current", "group"):
        raise ValueError(f"start must be 'oldest', 'current', 'group', a datetime or offsets, but is {start!r:.100}")
    if start == "group" and "group.id" not in properties:
        raise ValueError("start='group' needs the group, as in properties={'group.id': 'billing'}")
    return {"from_oldest": start == "oldest", **({"start": "group"} if start == "group" else {})}


def _offsets(given: Mapping[Any, int], topics: list[str]) -> list[list[Any]]:
    offsets = []
    for place, offset in given.items():
        if not isinstance(place, tuple) and len(topics) > 1:
            raise ValueError("with several topics, the keys of start= are pairs such as ('orders', 0)")
        topic, partition = place if isinstance(place, tuple) else (topics[0], place)
        if not all(isinstance(each, numbers.Integral) and int(each) >= 0 for each in (partition, offset)):
            raise ValueError(f"start= maps partitions to offsets, as in {{0: 120}}, but has {place!r}: {offset!r}")
        offsets.append([arguments.text(topic, "a topic"), int(partition), int(offset)])
    if {topic for topic, _, _ in offsets} != set(topics):
        raise ValueError(f"start= needs offsets for the topics {topics}, and for no others")
    return sorted(offsets)


def saved_state(root: str, checkpoint: Mapping[str, Any], step: str | None) -> Source:
    name = "" if step is None else arguments.text(step, "the step's name")
    return Source(
        "read_state", {"root": root, **checkpoint, "step": name}, Step("map", "read_state", builtin="from_state")
    )
