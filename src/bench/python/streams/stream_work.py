"""The functions that all engines share. Each engine's program takes its arguments from here too."""

from __future__ import annotations

import os
import sys
import time
from typing import Any, NamedTuple

from contender import busy_seconds

SIZE, STEP, GAP = 10_000, 2_000, 10_000
"""Of the windows, in milliseconds."""
TICK = 1024


class Arguments(NamedTuple):
    workload: str
    form: str
    servers: str
    source: str
    target: str
    directory: str


def arguments() -> Arguments:
    return Arguments(*sys.argv[1:])


def note_progress() -> None:
    with open(os.environ["BENCHMARK_PROGRESS"], "a") as file:
        file.write(f"{time.monotonic()} {busy_seconds()}\n")


def is_bid(event: dict[str, Any]) -> bool:
    if event["id"] % TICK == 0:
        note_progress()
    return event["kind"] == "bid"  # type: ignore[no-any-return]


def in_euros(bid: dict[str, Any]) -> dict[str, Any]:
    return {"auction": bid["auction"], "bidder": bid["bidder"], "price": bid["price"] * 0.908, "time": bid["time"]}


def is_watched(bid: dict[str, Any]) -> bool:
    return bid["auction"] % 123 == 0  # type: ignore[no-any-return]


def auction_and_price(bid: dict[str, Any]) -> dict[str, Any]:
    return {"auction": bid["auction"], "price": bid["price"]}


def offer_of(bid: dict[str, Any]) -> tuple[int, int, int]:
    return bid["price"], bid["auction"], bid["bidder"]


def add_amount(total: int | None, payment: dict[str, Any]) -> tuple[int, dict[str, Any]]:
    if payment["id"] % TICK == 0:
        note_progress()
    total = (total or 0) + payment["amount"]
    return total, {"id": payment["id"], "account": payment["account"], "total": total}
