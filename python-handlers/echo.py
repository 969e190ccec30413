"""The smallest handler: a list of strings in, as many strings out."""

from __future__ import annotations


def transform_list(items: list[str]) -> list[str]:
    return ["echo-" + item for item in items]
