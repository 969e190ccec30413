"""The workloads with state, as the other engines run them. Java's ``StateRates`` has the same."""

from __future__ import annotations

from typing import Any

KEYS = {"sum": 10_000, "large": 1000}


def add(total: int | None, amount: int) -> tuple[Any, int]:
    """The new state and the output."""
    total = (total or 0) + amount
    return total, total


def add_to_large(value: Any, amount: int) -> tuple[Any, int]:
    value = value or [0, bytearray(100_000)]
    value[0] += amount
    value[1][0] = value[0] % 256
    return value, value[0]
