"""Sums ten numeric fields in a DataFrame, from typed records and from JSON strings."""

from __future__ import annotations

import json
from typing import Any

import pandas


def score(frame: Any) -> Any:
    return frame.to_numpy().sum(axis=1)


def from_json(items: list[str]) -> list[str]:
    # One call of the parser for the whole batch, which is the fastest form for the official module.
    return list(map(str, score(pandas.DataFrame(json.loads("[" + ",".join(items) + "]"))).tolist()))


def __getattr__(name: str) -> Any:
    """``from_records`` is made on demand, since the official module's workers have no ``jetsnake``."""
    if name != "from_records":
        raise AttributeError(name)
    import jetsnake

    return jetsnake.pandas_batch(score)
