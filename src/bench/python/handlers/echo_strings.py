from __future__ import annotations


def transform_list(items: list[str]) -> list[str]:
    return ["echo-%s" % item for item in items]
