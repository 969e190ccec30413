"""Refuses a join whose two sides have keys of different kinds, as a CSV file's "3" and a Parquet file's 3 are."""

from __future__ import annotations

import datetime
import math
import numbers
from decimal import Decimal
from typing import Any

from jetsnake._codec.errors import UsageError
from jetsnake._operators.failures import shown
from jetsnake._operators.negotiation import agreed_on_all

_BINARY, _DECIMAL = "binary fraction", "decimal fraction"

_known: set[tuple[str | None, ...]] = set()


def note_right(join: str, keys: list[Any]) -> None:
    """Tells the other workers which kinds of key the right side has."""
    examples: dict[Any, Any] = dict(zip(map(type, keys), keys))
    if float in examples:
        examples.update({(key == key, key % 1 > 0): key for key in keys if type(key) is float})
    for key in examples.values() if set(map(type, keys)) <= {str, int, float} else keys:
        for kind in _kind_of(key, False), _fraction_in(key):
            if kind is not None and (join, kind) not in _known:
                _known.add((join, kind))
                agreed_on_all({f"job join {join}": shown(key), f"job join {join} {kind}": ""})


def check_unmatched(join: str, key: Any) -> None:
    """For a left key, once the right side has been read."""
    kind, fraction = _kind_of(key, True), _fraction_in(key)
    if kind is not None:
        _require(join, key, kind)
    elif isinstance(key, str) and key:
        _require(join, key, "text", "bytes")
    if fraction is not None:
        _require(join, key, fraction, _DECIMAL if fraction == _BINARY else _BINARY)


def _require(join: str, key: Any, kind: str, rival: str | None = None) -> None:
    """The right side must have keys of that kind, if it has any, or any of the rival kind."""
    if (join, kind, rival) in _known:
        return
    _known.add((join, kind, rival))
    topics = f"job join {join}", f"job join {join} {kind}", f"job join {join} {rival or kind}"
    example, is_there, has_rival = map(agreed_on_all(dict.fromkeys(topics)).get, topics)
    if example is not None and is_there is None and (rival is None or has_rival is not None):
        _known.remove((join, kind, rival))
        raise UsageError(
            f"join() cannot match the key {shown(key)}, since the right side has only keys of other types, such as "
            f"{example}. Convert one side: with types= if it is from a table, or with a function as on= or right_on="
        )


def _kind_of(key: Any, may_be_a_gap: bool) -> str | None:
    """None for a missing value. Text without a digit, such as "n/a", may stand for one among numbers or times."""
    if isinstance(key, str):
        is_word = not any(map(str.isdigit, key)) and key.lower() not in ("true", "false")
        return None if may_be_a_gap and is_word else "text"
    if isinstance(key, (tuple, list)):
        parts = [_kind_of(part, False) for part in key]
        is_gap = None in parts or (may_be_a_gap and "" in key)
        return None if is_gap else f"({', '.join(map(str, parts))})"
    if isinstance(key, datetime.datetime) and key == key:
        return "time" if key.utcoffset() is None else "time with a zone"
    if isinstance(key, numbers.Number):
        return "number" if key == key else None
    if isinstance(key, (bytes, bytearray, memoryview)):
        return "bytes"
    return type(key).__name__ if type(key).__name__ in ("date", "UUID") else None if _is_missing(key) else "other"


def _fraction_in(key: Any) -> str | None:
    """1.1 does not equal Decimal("1.1")."""
    if isinstance(key, (tuple, list)):
        return next(filter(None, map(_fraction_in, key)), None)
    if isinstance(key, float):
        return _BINARY if math.isfinite(key) and not key.is_integer() else None
    return _DECIMAL if isinstance(key, Decimal) and key.is_finite() and key != key.to_integral_value() else None


def _is_missing(key: Any) -> bool:
    """NumPy's times and truth values equal Python's of several kinds, so they say nothing either."""
    return key is None or type(key).__name__ in ("NAType", "NaTType") or type(key).__module__ == "numpy"
