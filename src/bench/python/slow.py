"""Far slower than its source, and answers with its own peak memory in KiB."""

from __future__ import annotations

import resource
import time


def transform_list(items: list[str]) -> list[str]:
    time.sleep(0.002)
    return [str(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)] * len(items)
