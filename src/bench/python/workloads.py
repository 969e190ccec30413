"""The work of the throughput benchmark: which handler, on which items. The items repeat."""

from __future__ import annotations

import json
import random
from array import array
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Workload:
    module: str
    inputs: list[Any]
    batch: int = 0
    """For the engines that need to be told, where their default is far too large."""
    function: str = "transform_list"
    """The form that takes and returns lists of strings or bytes, and blocks."""


def _echo(size: int, text: str, batch: int = 0) -> Workload:
    padding = (text * size).encode()[: size - 4].decode(errors="ignore")
    return Workload("echo_strings", [f"{1000 + n}{padding}" for n in range(8 if batch else 64)], batch)


def _order(n: int) -> str:
    order = {"id": n, "customer": {"name": f"customer {n}", "tags": ["new", "web"]}, "units": n % 7, "cents": 99 * n}
    return json.dumps({**order, "note": "leave it at the door if nobody answers"}, separators=(",", ":"))


_chance = random.Random(0)
_WORDS = "the parcel arrived late but support answered quickly and a refund for my order was sent today".split()  # noqa: SIM905
_MIXED = "Größe 世界 да "

WORKLOADS = {
    "echo 16 B": _echo(16, "x"),
    "echo 1 KiB": _echo(1 << 10, "x"),
    "echo 100 KiB": _echo(100 << 10, "x", 16),
    "echo 16 B, non-ASCII": _echo(16, _MIXED),
    "echo 1 KiB, non-ASCII": _echo(1 << 10, _MIXED),
    "echo 100 KiB, non-ASCII": _echo(100 << 10, _MIXED, 16),
    "JSON": Workload("rewrite_json", [_order(n) for n in range(64)]),
    "forest": Workload("forest", [",".join(f"{_chance.uniform(0, 7):.1f}" for _ in range(4)) for _ in range(64)]),
    "embeddings": Workload(
        "embeddings", [" ".join(_chance.choices(_WORDS, k=_chance.randint(8, 20))) for _ in range(64)], 16, "as_bytes"
    ),
    "vectors": Workload(
        "vectors", [array("f", (_chance.random() for _ in range(384))).tobytes() for _ in range(64)], 0, "as_bytes"
    ),
    "async calls": Workload("calls", [f"item {n}" for n in range(64)], 1024, "blocking"),
    "CPU-bound": Workload("spinning", ["x"]),
}
