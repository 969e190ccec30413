"""Three kinds of handler that want three different settings."""

from __future__ import annotations

import time


def cpu_bound(items: list[str]) -> list[str]:
    return [str(sum(number * number for number in range(10_000))) for _ in items]


def sleeping(items: list[str]) -> list[str]:
    time.sleep(0.001 * len(items))
    return items


def costly_call(items: list[str]) -> list[str]:
    sum(number * number for number in range(200_000))
    return items
