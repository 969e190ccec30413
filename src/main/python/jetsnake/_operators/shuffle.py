"""Encodes keys, by which Java routes items that it never opens."""

from __future__ import annotations

from typing import Any

from jetsnake._codec import keys
from jetsnake._codec.errors import UsageError
from jetsnake._handler import results
from jetsnake._operators import serialized
from jetsnake._operators.batch import Batch
from jetsnake._operators.failures import located
from jetsnake._worker import logs

_MAX_KEY = 64 << 10
_MAX_KNOWN_KEYS = 50_000
_SIMPLE = {str, int}

_unbalanced: set[type] = set()
_known_keys: dict[Any, bytes] = {}


def valid_key(key: Any) -> Any:
    try:
        canonical(key)
    except ValueError as error:
        raise UsageError(f"it has no valid key: {error}") from None
    return key


def exact_keys(batch: Batch, start: int, end: int, is_lifted: bool) -> list[bytes]:
    """The canonical bytes of these items' keys."""
    known = [_known_keys.get(key) if type(key) in _SIMPLE else None for key in (batch.keys or [])[start:end]]
    return [each or _exact_key(batch, index, is_lifted) for index, each in enumerate(known, start)]


def _exact_key(batch: Batch, index: int, is_lifted: bool) -> bytes:
    try:
        return canonical((batch.keys or [])[index])
    except ValueError as error:
        item = batch.items[index][0] if is_lifted else batch.items[index]
        raise UsageError(f"the item {located(item, batch.metadata_of(index))} has no valid key: {error}") from None


def canonical(key: Any) -> bytes:
    is_simple = type(key) in _SIMPLE
    encoded = _known_keys.get(key) if is_simple else None
    if encoded is None:
        encoded = keys.canonical(key, _refuse)
        if len(encoded) > _MAX_KEY:
            raise ValueError(f"it is over the limit of {_MAX_KEY} bytes. Use a hash of it")
        if len(_known_keys) >= _MAX_KNOWN_KEYS:
            _known_keys.clear()
        if is_simple and len(encoded) < 100:
            _known_keys[key] = encoded
    return encoded


def key_pickles(given: list[Any]) -> list[bytes]:
    """A simple key needs none, since its canonical bytes can be read back."""
    return [b"" if type(key) in _SIMPLE else serialized.dumps(key) for key in given]


def _refuse(part: Any) -> bytes:
    raise ValueError(f"it holds {results.type_name(part)}. Use strings, numbers and times, or tuples of them")


def spread_key(key: Any) -> bytes:
    return keys.canonical(key, _by_class)


def _by_class(part: Any) -> bytes:
    """Nothing tells which objects of a class with an ``__eq__`` of its own are equal, so they all share one worker."""
    kind: Any = type(part)
    if kind.__hash__ in (None, object.__hash__):
        raise UsageError(f"the key of rebalance() is {results.type_name(part)}, which has no hash by value")
    if kind not in _unbalanced:
        _unbalanced.add(kind)
        logs.report(f"rebalance() does not tell keys of type {kind.__name__} apart. Use a string, a number or a tuple")
    return type(part).__qualname__.encode()
