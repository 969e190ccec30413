from __future__ import annotations


def transform_list(items: list[str]) -> list[str]:
    return [str(sum(n * n for n in range(2000))) for _ in items]
