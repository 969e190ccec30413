from __future__ import annotations

import time


def transform_list(items: list[str]) -> list[str]:
    """Waits for each item in turn, as a blocking client of a remote service does."""
    for _ in items:
        time.sleep(0.01)
    return items
