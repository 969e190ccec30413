"""Makes values of JSON, whether it comes from a file, from Kafka or from a ``HazelcastJsonValue``."""

from __future__ import annotations

import json
import math
import os
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from typing import Any

MAX_DEPTH = 90  # json reads what is too deep to be copied or pickled, which would fail a job whatever it says.
_SAFE_LENGTH = 15  # Any number of so few digits survives a float, unless it is out of range.
_FINER_THAN_MONEY = 10
_EXACT = Context(MAX_PREC, Emin=MIN_EMIN, Emax=MAX_EMAX)
_BORDER = os.urandom(12).hex()


def _number(text: str) -> float | Decimal:
    """A float if these are the digits of one, and otherwise a decimal, which keeps them all."""
    nearest = float(text)
    if (len(text) <= _SAFE_LENGTH and 1e-300 < abs(nearest) < 1e300) or repr(nearest) == text:
        return nearest
    try:
        written = Decimal(text)
    except ArithmeticError:
        raise ValueError(f"the exponent of {text:.50} is out of range") from None
    # The shortest that tells it from others, or what C's %.17g gives, unless that could be an amount of money.
    is_print = math.isfinite(nearest) and (
        written == Decimal(repr(nearest))
        or (
            written == Decimal(f"{nearest:.17g}")
            and -int(written.normalize(_EXACT).as_tuple().exponent) >= _FINER_THAN_MONEY
        )
    )
    return nearest if is_print else written


_DECODER = json.JSONDecoder(parse_float=_number)
for_messages = _DECODER
"""For what Kafka or Java sends. A job of release 0.1.0 has json's own, since its state was made with floats."""


def of_record(document: bytes, decoder: json.JSONDecoder = _DECODER) -> Any:
    """It raises a ``ValueError`` or a ``RecursionError`` for a bad one."""
    value = json.loads(document, parse_float=decoder.parse_float)
    level = [value] if _may_be_deep(document) else []
    for _ in range(MAX_DEPTH if level else 0):
        containers = [each.values() if type(each) is dict else each for each in level if type(each) in (dict, list)]
        level = [part for each in containers for part in each]
    if any(type(each) in (dict, list) for each in level):
        raise ValueError(f"it is nested more than {MAX_DEPTH} levels deep")
    return value


def of_records(documents: list[bytes], decoder: json.JSONDecoder = _DECODER) -> list[Any] | None:
    """The same for many in one call, or None if one is unusual. One that is not a whole value would shift a border."""
    if max(map(len, documents), default=0) > 2 * MAX_DEPTH and any(map(_may_be_deep, documents)):
        return None
    try:
        spaced = decoder.decode((b"[%s]" % f',"{_BORDER}",'.encode().join(documents)).decode())
    except ValueError:
        return None
    is_whole = len(spaced) == 2 * len(documents) - 1 and spaced[1::2].count(_BORDER) == len(documents) - 1
    return spaced[::2] if is_whole else None


def _may_be_deep(document: bytes) -> bool:
    return document.count(b"[") + document.count(b"{") > MAX_DEPTH
