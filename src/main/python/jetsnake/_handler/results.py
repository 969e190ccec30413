"""Checks what a handler returned."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import islice
from operator import countOf
from typing import Any

from jetsnake._codec.columns import Columns, Matrix
from jetsnake._codec.copies import copies
from jetsnake._codec.errors import UsageError
from jetsnake._handler.outages import Fatal, Retry, outage_in
from jetsnake._handler.weights import read_out

_LONG_TEXT = 256


def as_list(result: Any, expected: int, handler: str) -> Any:
    """The results in order, exactly one for each input."""
    if type(result) in (list, Columns, Matrix):
        values = result
    elif isinstance(result, (str, bytes, bytearray, Mapping, set, frozenset)) or not _is_flat_iterable(result):
        advice = " Is a return statement missing?" if result is None else ""
        raise UsageError(
            f"{handler} returned {type_name(result)}. It must return a list, or another ordered iterable, "
            f"with one result for each input.{advice}"
        )
    elif hasattr(result, "tolist"):
        values = result.tolist()
    elif hasattr(result, "__len__"):
        values = list(result)
    else:
        values = copies(read_out(value, handler) for value in islice(result, expected + 1))  # It may never end.
        if len(values) > expected:
            raise UsageError(f"{handler} returned more than {expected} results for {expected} inputs")
    if len(values) != expected:
        raise UsageError(f"{handler} returned {len(values)} results for {expected} inputs")
    return values


def check_outputs(result: Any, index: int, handler: str) -> None:
    """For one item's result in a flat-map stage."""
    if isinstance(result, (str, bytes, Mapping)) or not hasattr(result, "__iter__"):
        raise UsageError(
            f"{handler} returned {type_name(result)} at index {index}. In a flatMap stage, each result is an iterable "
            "of outputs, such as [] to drop the item or [output] to keep one"
        )


def has_exceptions(values: Any) -> bool:
    return not isinstance(values, (Columns, Matrix)) and any(
        issubclass(kind, BaseException) for kind in set(map(type, values))
    )


def raise_outage_among(values: list[Any]) -> None:
    """A ``Fatal`` or a ``Retry`` in an item's place, as ``asyncio.gather`` can leave it, counts as raised."""
    outages = [outage_in(value) for value in values if isinstance(value, BaseException)]
    for kind in (Fatal, Retry):
        for outage in outages:
            if isinstance(outage, kind):
                raise outage


def as_strings(values: list[Any], handler: str) -> list[str]:
    if countOf(map(type, values), str) == len(values):
        return values
    raise_outage_among(values)
    return [_as_string(value, index, handler) for index, value in enumerate(values)]


def with_long_text_as_utf16(strings: list[str], max_item_size: int) -> list[Any]:
    """Long text that is not ASCII goes as bytes in UTF-16. Java's ``LongText`` says why."""
    if len(strings[0]) < _LONG_TEXT or all(map(str.isascii, strings)):  # The first stands for the batch.
        return strings
    longest = max_item_size // 4  # The limit is on the size in UTF-8, so a text that may be near it stays as it is.
    return [
        text.encode("utf-16", "surrogatepass") if _LONG_TEXT <= len(text) < longest and not text.isascii() else text
        for text in strings
    ]


def type_name(value: object) -> str:
    return "None" if value is None else f"a value of type {type(value).__name__}"


def _is_flat_iterable(result: object) -> bool:
    # A DataFrame would yield its column names, and a NumPy scalar claims to be iterable.
    if hasattr(result, "columns") or getattr(result, "ndim", 1) == 0:
        return False
    return hasattr(result, "__iter__") or hasattr(result, "__getitem__")


def _as_string(value: object, index: int, handler: str) -> str:
    if isinstance(value, str):
        return str.__str__(value)  # The characters, whatever a subclass's own __str__ says.
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError as error:
            raise UsageError(f"{handler} returned bytes at index {index} that are not UTF-8: {error}") from None
    if isinstance(value, BaseException):
        raise value
    raise UsageError(f"{handler} returned {type_name(value)} at index {index}. Each result must be str or UTF-8 bytes")
