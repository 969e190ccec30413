"""The functions of the steps that Jetsnake adds itself. A job stores their names and options."""

from __future__ import annotations

import importlib
from collections.abc import Mapping
from typing import Any, Callable

from jetsnake._codec.errors import UsageError
from jetsnake._worker.imports import Imports

_HOMES = {
    "rows": ("text_formats", "row_checker"),
    "json_lines": ("text_formats", "JsonEncoder"),
    "csv_cells": ("text_formats", "CsvCells"),
    "write_json": ("writers", "JsonWriter"),
    "write_parquet": ("parquet_writer", "ParquetWriter"),
    "row_groups": ("parquet", "splitter"),
    "read_parquet": ("parquet", "reader"),
    "from_kafka": ("kafka", "Decoder"),
    "to_kafka": ("kafka", "Encoder"),
    "from_state": ("state_forms", "reader"),
    "to_state": ("state_forms", "writer"),
    "read_items": ("generators", "items_reader"),
    "generate": ("generators", "generator_reader"),
    "aggregates": ("accumulators", "Aggregates"),
    "fold": ("accumulators", "Fold"),
}


def make(name: str, given: Any, options: Mapping[str, Any]) -> Any:
    """``given`` is the user's code for the step, if it has any.

    A function of one item may have a method ``of_all``, which gives the same for a list, or None.
    """
    if name == "field":
        return selector(options["field"])
    if name == "record_times":  # They are in the items' metadata already.
        return selector(id)
    module, maker = _HOMES[name]
    with Imports.current.standard_library_first():
        home = importlib.import_module(f"jetsnake._operators.{module}")
    return getattr(home, maker)(given, **options)


def selector(field: Any) -> Callable[[Any], Any]:
    """For a function, or the name of a dict's key or of an attribute."""
    return field if callable(field) else _Field(field)


def selected(select: Callable[[Any], Any], items: list[Any]) -> list[Any]:
    return select.of_all(items) if isinstance(select, _Field) else list(map(select, items))


class _Field:
    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, item: Any) -> Any:
        if item is None:
            raise UsageError(f"it has no field {self._name!r}, since it is None, as a Kafka record without a value is")
        return item[self._name] if type(item) is dict or isinstance(item, Mapping) else getattr(item, self._name)

    def of_all(self, items: list[Any]) -> list[Any]:
        name = self._name
        return [item[name] if type(item) is dict else self(item) for item in items]
