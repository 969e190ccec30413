"""Sums that lose nothing, so that they are the same in whatever order and batches their values come.

Snapshots hold them. One with floats is a list: floats whose exact total is that of all the floats, and last, if there
were any, the total of the integers and decimals. Any other is its plain value. So is one of release 0.1.0.
"""

from __future__ import annotations

import decimal
import math
import operator
from decimal import Decimal
from functools import reduce
from typing import Any

_EXACT = decimal.Context(decimal.MAX_PREC, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX, traps=[])
_MAX_DIGITS = 10_000  # 1e999999999 + 1 would fill the memory.
_MEAN_DIGITS = 28


def add(values: list[Any]) -> Any:
    """Of values and of other sums. There is at least one."""
    kinds = set(map(type, values))
    if kinds == {int}:
        return sum(values)
    if list in kinds:
        values = [part for value in values for part in (value if type(value) is list else (value,))]
        kinds = set(map(type, values))
    if kinds == {float}:
        return _parts(values)
    if not kinds <= {int, float, Decimal}:
        return reduce(operator.add, values)
    floats, others = (
        [each for each in values if type(each) is float],
        [each for each in values if type(each) is not float],
    )
    rest = _decimal_sum(others) if Decimal in kinds else sum(others)
    return [*_parts(floats), rest] if floats else rest


def total(summed: Any) -> Any:
    """With a decimal among them, the floats' total counts to the 15 digits that any float has right."""
    if type(summed) is not list:
        return summed
    if type(summed[-1]) is Decimal:
        return _decimal_sum([Decimal(f"{summed[0]:.15g}"), summed[-1]])
    if type(summed[-1]) is int:
        nearest = float(summed[-1])
        return _parts([*summed[:-1], nearest, float(summed[-1] - int(nearest))])[0]
    return summed[0]


def mean(summed: Any, count: int) -> Any:
    value = total(summed)
    if type(value) is not Decimal:
        return value / count
    digits = max(_MEAN_DIGITS, len(value.as_tuple().digits) + len(str(count)))
    return decimal.Context(digits, traps=[]).divide(value, count)


def _parts(floats: list[float]) -> list[float]:
    """The nearest float to their total, and then to what each part before has left over."""
    try:
        parts = [math.fsum(floats)]
        while parts[-1] and math.isfinite(parts[-1]):
            floats = [*floats, -parts[-1]]
            parts.append(math.fsum(floats))
    except (OverflowError, ValueError):  # The total is infinite, or no number.
        return [sum(floats)]
    return parts[:-1] if len(parts) > 1 else parts


def _decimal_sum(values: list[Any]) -> Decimal:
    for value in values:
        if type(value) is Decimal and value and abs(value.adjusted()) > _MAX_DIGITS:
            raise TypeError(f"{value} is too large or too small to be added exactly")
    with decimal.localcontext(_EXACT):
        return sum(values, Decimal(0))
