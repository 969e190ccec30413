"""Makes the sources that read files and Kafka."""

from __future__ import annotations

import codecs
import operator
import re
from typing import Any, Callable, Mapping, Sequence

from jetsnake._driver import arguments
from jetsnake._driver.graph import End, Source, Step
from jetsnake._driver.keywords import PathLike
from jetsnake._driver.pickling import pickled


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
    from_oldest: bool,
    formats: Mapping[str, str],
    records: bool,
    on_error: str | End,
) -> Source:
    options: dict[str, Any] = {
        name: arguments.choice(name, form, *arguments.KAFKA_FORMATS) for name, form in formats.items()
    }
    step = Step(
        "map", "read_kafka", builtin="from_kafka", options={**options, "records": bool(records)}, on_error=on_error
    )
    fields = {"topics": arguments.texts(topics, "a topic"), "properties": properties, "from_oldest": from_oldest}
    return Source("read_kafka", fields, step)
