"""The stream workloads in Jetsnake, exactly once, with its defaults. The form "memory" takes no checkpoints."""

from __future__ import annotations

import collections
import sys
from typing import Any

import stream_work as work

import jetsnake
from jetsnake import agg


def total(payment: dict[str, Any], state: jetsnake.State) -> dict[str, Any]:
    state.value, output = work.add_amount(state.value, payment)
    return output


def query(workload: str, events: Any) -> Any:
    if workload == "totals":
        return events.key_by("account").map_stateful(total)
    bids = events.filter(work.is_bid)
    if workload == "q1":
        return bids.map(work.in_euros)
    if workload == "q2":
        return bids.filter(work.is_watched).map(work.auction_and_price)
    bids = bids.with_timestamps(lambda bid: bid["time"] / 1000)
    if workload == "q5":
        panes = bids.key_by("auction").window(jetsnake.tumbling(work.STEP / 1000)).aggregate(n=agg.count())
        windows = panes.key_by(lambda row: "all").window(jetsnake.sliding(work.SIZE / 1000, work.STEP / 1000))
        return windows.fold(collections.Counter, add_pane).map(hottest)
    if workload == "q7":
        return (
            bids.key_by("kind")
            .window(jetsnake.tumbling(work.SIZE / 1000))
            .aggregate(top=agg.max(work.offer_of))
            .map(with_end)
        )
    sessions = bids.key_by("bidder").window(jetsnake.session(work.GAP / 1000)).aggregate(n=agg.count())
    return sessions.map(lambda row: [row["key"], round(row["start"] * 1000), row["n"]])


def add_pane(counts: dict[int, int], row: dict[str, Any]) -> dict[int, int]:
    counts[row["key"]] += row["n"]
    return counts


def hottest(row: dict[str, Any]) -> list[int]:
    return [row["end"] * 1000, *max((count, auction) for auction, count in row["value"].items())]


def with_end(row: dict[str, Any]) -> list[int]:
    return [row["end"] * 1000, *row["top"]]


if __name__ == "__main__":
    given = work.arguments()
    with jetsnake.connect(checkpoint_dir="memory" if given.form == "memory" else given.directory) as jet:
        keyed: dict[str, Any] = {"key": "account"} if given.workload == "totals" else {}
        sink = jetsnake.sinks.kafka(given.target, given.servers, **keyed)
        query(given.workload, jet.read_kafka(given.source, given.servers)).start("job", to=sink, snapshot_interval=1)
        sys.stdin.read()
