"""What ``aggregate`` can work out for each key or window.

Each takes the name of a field, or a function of the item. As in pandas, ``None`` and NaN are left out.
"""

from __future__ import annotations

from typing import Any, Callable, Union

from jetsnake._driver.gathering import Aggregate

__all__ = ["count", "max", "mean", "min", "sum"]

_Of = Union[str, Callable[[Any], Any]]


def count(of: _Of | None = None) -> Aggregate:
    """The number of items, or of those that have a value.

    >>> orders = jet.items({"shop": "a", "units": 2}, {"shop": "a", "units": 5}, {"shop": "a", "units": None})
    >>> orders.key_by("shop").aggregate(orders=jetsnake.agg.count(), known=jetsnake.agg.count("units")).collect()
    [{'key': 'a', 'orders': 3, 'known': 2}]
    """
    return Aggregate("count", of)


def sum(of: _Of) -> Aggregate:
    """It is 0 without any value.

    >>> orders = jet.items({"shop": "a", "units": 2}, {"shop": "a", "units": 5}, {"shop": "a", "units": None})
    >>> orders.key_by("shop").aggregate(total=jetsnake.agg.sum("units")).collect()
    [{'key': 'a', 'total': 7}]
    """
    return Aggregate("sum", of)


def mean(of: _Of) -> Aggregate:
    """It is ``None`` without any value.

    >>> orders = jet.items({"shop": "a", "units": 2}, {"shop": "a", "units": 5}, {"shop": "a", "units": None})
    >>> orders.key_by("shop").aggregate(usual=jetsnake.agg.mean("units")).collect()
    [{'key': 'a', 'usual': 3.5}]
    """
    return Aggregate("mean", of)


def min(of: _Of) -> Aggregate:
    """Of any values that can be compared, or ``None`` without any.

    >>> orders = jet.items({"shop": "a", "units": 2}, {"shop": "a", "units": 5}, {"shop": "a", "units": None})
    >>> orders.key_by("shop").aggregate(least=jetsnake.agg.min("units")).collect()
    [{'key': 'a', 'least': 2}]
    """
    return Aggregate("min", of)


def max(of: _Of) -> Aggregate:
    """Of any values that can be compared, or ``None`` without any.

    >>> orders = jet.items({"shop": "a", "units": 2}, {"shop": "a", "units": 5}, {"shop": "a", "units": None})
    >>> orders.key_by("shop").aggregate(most=jetsnake.agg.max(lambda order: order["units"])).collect()
    [{'key': 'a', 'most': 5}]
    """
    return Aggregate("max", of)
