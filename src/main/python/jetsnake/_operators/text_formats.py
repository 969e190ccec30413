"""Cells of tables and JSON, as steps read and write them."""

from __future__ import annotations

import base64
import dataclasses
import enum
import json
import os
import re
from collections.abc import Mapping, Set
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import chain
from pathlib import PurePath
from typing import Any, Callable
from uuid import UUID

from jetsnake._codec.errors import UsageError
from jetsnake._handler.outages import Fatal
from jetsnake._operators.failures import BadRecord

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_MARK = os.urandom(12).hex()  # Around a Decimal's digits, which json can write only as a string.
_MARKED = re.compile(f'"{_MARK}([^"]*)"')
_BORDER = os.urandom(12).hex()
_PLAIN_CELLS = {str, int, float, bool, type(None)}
_SPECIAL_CELLS = "null", "NaN", "Infinity", "-Infinity"


def row_checker(types: Mapping[str, Callable[[str], Any]] | None) -> Callable[[Any], Any]:
    """Raises for a row that could not be read, and converts cells. An empty one becomes None."""
    parsers = {name: (kind, parser_of(kind)) for name, kind in (types or {}).items()}

    def check(row: Any) -> Any:
        if type(row) is BadRecord:
            raise row
        converted = dict(row) if parsers else row
        for name, (kind, parse) in parsers.items():
            if name not in row:
                raise Fatal(f"types= names the column {name!r}, but the columns are {list(row)}")
            try:
                text = row[name] if kind is str else row[name].strip()
                converted[name] = parse(text) if text else None
            except Exception as error:
                problem = f"{row[name]!r:.100} in the column {name!r} is no {getattr(kind, '__name__', 'valid value')}"
                raise BadRecord(problem + ("" if kind in (*_PARSERS, int, float) else f" ({error})"), row) from None
        return converted

    return check


def parser_of(kind: Callable[[str], Any]) -> Callable[[str], Any]:
    """For an entry of ``types=``."""
    return _PARSERS.get(kind, kind)


class CsvCells:
    """Makes a row of an item, with only such cells as Java's ``TableWriter`` takes: text, numbers and gaps."""

    def __init__(self, _: None) -> None:
        self._encode = JsonEncoder()

    def __call__(self, item: Any) -> dict[str, Any]:
        return {str(name): self._cell(value) for name, value in record_of(item).items()}

    def of_all(self, items: list[Any]) -> list[Any] | None:
        are_plain = (
            {dict}.issuperset(map(type, items))
            and {str}.issuperset(map(type, chain.from_iterable(items)))
            and _PLAIN_CELLS.issuperset(map(type, chain.from_iterable(map(dict.values, items))))
        )
        return items if are_plain else None

    def _cell(self, value: Any) -> Any:
        if isinstance(value, str) or type(value) in _PLAIN_CELLS:
            return str.__str__(value) if isinstance(value, str) else value
        text = self._encode(value)
        return json.loads(text) if text.startswith('"') or text in _SPECIAL_CELLS else text


class JsonEncoder:
    """A lenient one is for bad items, which have to be written whatever they hold."""

    def __init__(self, _: None = None, lenient: bool = False) -> None:
        self._lenient = lenient
        self._encode = json.JSONEncoder(ensure_ascii=lenient, separators=(",", ":"), default=self._plain).encode

    def __call__(self, value: Any) -> str:
        if type(value) is dict and self._lenient and "item" in value:
            value = {**value, "item": _with_names(value["item"])}
        value = _with_names(value)
        try:
            text = self._encode(value)
        except (TypeError, ValueError, RecursionError) as error:
            if not self._lenient:
                raise UsageError(f"it cannot be written as JSON: {error}") from None
            is_letter = type(value) is dict and "item" in value
            text = self._encode({**value, "item": repr(value["item"])} if is_letter else repr(value))
        return _finished(text)

    def of_all(self, values: list[Any]) -> list[str] | None:
        """Setting json's encoder up takes longer than a small value does, so they go as one list."""
        if self._lenient or not values or not {dict, list}.issuperset(map(type, values)):
            return None
        spaced = [_BORDER] * (2 * len(values) - 1)
        spaced[::2] = values
        return _finished(self._encode(spaced))[1:-1].split(f',"{_BORDER}",')

    def _plain(self, value: Any) -> Any:
        try:
            return _plain(value)
        except TypeError:
            if not self._lenient:
                raise
            return repr(value)


def _finished(text: str) -> str:
    """UTF-8 cannot hold an unpaired surrogate, and Python's escape for one is JSON's too."""
    text = text if text.isascii() else text.encode(errors="backslashreplace").decode()
    return _MARKED.sub(r"\1", text) if _MARK in text else text


def record_of(item: Any) -> Mapping[Any, Any]:
    """An item as a table's row. One without fields stands in the column ``value``."""
    if type(item) is dict or isinstance(item, Mapping):
        return item
    if isinstance(item, tuple) and hasattr(item, "_fields"):
        return dict(zip(item._fields, item))
    if type(item).__name__ == "Series" and hasattr(item, "iloc") and type(item.index).__name__ != "RangeIndex":
        return item.to_dict()  # type: ignore[no-any-return]
    if dataclasses.is_dataclass(item) and not isinstance(item, type):
        return dataclasses.asdict(item)
    return item.model_dump() if hasattr(item, "model_dump") else {"value": item}


def _with_names(value: Any) -> Any:
    """To json, a named tuple is a list."""
    return record_of(value) if isinstance(value, tuple) and hasattr(value, "_fields") else value


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return _MARK + str(value) if value.is_finite() else float(value)
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, (date, time)):
        return value.isoformat()
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, (bytes, bytearray)):
        return base64.b64encode(value).decode()
    if isinstance(value, (UUID, PurePath)):
        return str(value)
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, Set):
        return sorted(value, key=repr)
    if type(value).__name__ == "datetime64":
        return str(value)
    if str(getattr(value, "dtype", "")).startswith("timedelta64") and not hasattr(value, "iloc"):
        return value.astype("timedelta64[us]").tolist()  # In a finer unit, it would become a bare count.
    record = record_of(value)
    if not any(each is value for each in record.values()):
        return dict(record)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it holds a value of type {type(value).__name__}")


def _datetime(text: str) -> datetime:
    return datetime.fromisoformat(re.sub("Z$", "+00:00", text))  # Python reads the Z itself from 3.11 on.


_PARSERS: dict[Any, Callable[[str], Any]] = {
    bool: lambda text: _TRUTHS[text.lower()],
    date: date.fromisoformat,
    datetime: _datetime,
    Decimal: Decimal,
}
