"""The handler alone in a loop, at its best batch size. With ``describe``, prints the workloads and their results."""

from __future__ import annotations

import base64
import json
import sys
from itertools import cycle, islice

from contender import Meter, handler_of, serve
from workloads import WORKLOADS, Workload


def batch_sizes(workload: Workload) -> list[int]:
    largest = 4 * workload.batch or (256 if workload.module == "spinning" else 65536)
    return [size for size in (4**n for n in range(9)) if largest // 1024 <= size <= largest]


def run(meter: Meter, size: int) -> None:
    inputs = WORKLOADS[meter.workload].inputs
    items = cycle(inputs)
    batches = cycle([list(islice(items, size)) for _ in range(max(1, len(inputs) // size))])
    while not meter.done:
        meter(next(batches))


def describe() -> None:
    described = {
        name: {**vars(workload), "expected": handler_of(workload)(workload.inputs)}
        for name, workload in WORKLOADS.items()
    }
    print(json.dumps(described, default=lambda data: base64.b64encode(data).decode()))


if __name__ == "__main__":
    describe() if sys.argv[1:] == ["describe"] else serve(batch_sizes, run)
