"""Has 500 MB of weights, and reads all of them for each item."""

from __future__ import annotations

import numpy

weights = numpy.random.default_rng(0).random(500_000_000 // 8)


def transform_list(items: list[str]) -> list[str]:
    return [str(round(weights.mean(), 2)) for _ in items]
