from __future__ import annotations


def transform_list(records: list[dict[str, float]]) -> list[float]:
    return [sum(record.values()) for record in records]
