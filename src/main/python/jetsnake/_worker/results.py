"""Checks what a handler returned, and encodes it."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import islice
from operator import countOf

from jetsnake._columns import Columns, Matrix
from jetsnake._frames import encode
from jetsnake._worker.errors import Refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

PART_SIZE = 4 << 20  # Java buffers a whole frame, so a larger answer goes in several.
ITEM_OVERHEAD = 32  # What pickle puts around a single item.

_LONG_TEXT = 256


def as_list(result: Any, expected: int, handler: str) -> Any:
    """The results in order, exactly one for each input."""
    if type(result) in (list, Columns, Matrix):
        values = result
    elif isinstance(result, (str, bytes, bytearray, Mapping, set, frozenset)) or not _is_flat_iterable(result):
        advice = " Is a return statement missing?" if result is None else ""
        raise Refusal(
            f"{handler} returned {type_name(result)}. It must return a list, or another ordered iterable, "
            f"with one result for each input.{advice}"
        )
    elif hasattr(result, "tolist"):
        values = result.tolist()
    elif hasattr(result, "__len__"):
        values = list(result)
    else:
        values = list(islice(result, expected + 1))  # A generator may never end.
        if len(values) > expected:
            raise Refusal(f"{handler} returned more than {expected} results for {expected} inputs")
    if len(values) != expected:
        raise Refusal(f"{handler} returned {len(values)} results for {expected} inputs")
    return values


def as_strings(values: list[Any], handler: str) -> list[str]:
    if countOf(map(type, values), str) == len(values):
        return values
    return [_as_string(value, index, handler) for index, value in enumerate(values)]


def widened(strings: list[str], max_item_size: int) -> list[Any]:
    """Long text that is not ASCII goes as bytes in UTF-16. Java's ``LongText`` says why."""
    if len(strings[0]) < _LONG_TEXT or all(map(str.isascii, strings)):  # The first stands for the batch.
        return strings
    longest = max_item_size // 4  # The limit is on the size in UTF-8, so a text that may be near it stays as it is.
    return [
        text.encode("utf-16", "surrogatepass") if _LONG_TEXT <= len(text) < longest and not text.isascii() else text
        for text in strings
    ]


def encode_in_parts(
    values: Any,
    max_item_size: int,
    handler: str,
    reducers: Mapping[type, Callable[[Any], Any]] | None = None,
    first: int = 0,
) -> list[list[bytes]]:
    """One pickled list for each frame. Nothing is returned unless every item is within the limit."""
    try:
        chunks = encode(values, reducers)
    except Exception as error:
        if len(values) == 1:
            raise Refusal(f"{handler} returned a value at index {first} that cannot cross to Java: {error}") from None
        return _encode_in_steps(values, 1, max_item_size, handler, reducers, first)
    size = sum(map(len, chunks))
    if size <= PART_SIZE and size <= max_item_size:
        return [chunks]
    if len(values) == 1:
        item_size = len(values[0].encode(errors="surrogatepass")) if type(values[0]) is str else size - ITEM_OVERHEAD
        if item_size > max_item_size:
            raise Refusal(
                f"{handler} returned {item_size} bytes at index {first}, over the limit of {max_item_size} bytes "
                "for one item. Return less, or raise the limit with setMaxItemSize"
            )
        return [chunks]
    del chunks
    step = max(1, len(values) * min(PART_SIZE, max_item_size) // (2 * size))
    return _encode_in_steps(values, step, max_item_size, handler, reducers, first)


def _encode_in_steps(values: Any, step: int, limit: int, handler: str, reducers: Any, first: int) -> list[list[bytes]]:
    return [
        part
        for start in range(0, len(values), step)
        for part in encode_in_parts(values[start : start + step], limit, handler, reducers, first + start)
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
            raise Refusal(f"{handler} returned bytes at index {index} that are not UTF-8: {error}") from None
    if isinstance(value, BaseException):
        raise value
    raise Refusal(f"{handler} returned {type_name(value)} at index {index}. Each result must be str or UTF-8 bytes")
