"""The stream workloads in Bytewax, with one worker and recovery on. The form is the size of the source's batches."""

from __future__ import annotations

import collections
import json
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

import bytewax.operators as op
import bytewax.operators.windowing as win
import stream_work as work
from bytewax.connectors.kafka import KafkaSink, KafkaSinkMessage, KafkaSource
from bytewax.dataflow import Dataflow
from bytewax.recovery import RecoveryConfig, init_db_dir
from bytewax.testing import run_main

EPOCH = datetime.fromtimestamp(0, timezone.utc)
MILLISECOND = timedelta(milliseconds=1)
RECOVERY_PARTITIONS = 256
"""The time to load a partition grows with the square of its keys, so a restart with many keys needs many."""


def query(workload: str, records: Any) -> Any:
    if workload == "totals":
        payments = op.map("parse", records, lambda record: (record.key.decode(), json.loads(record.value)))
        return op.key_rm("row", op.stateful_map("total", payments, work.add_amount))
    bids = op.flat_map_batch(
        "parse", records, lambda batch: filter(work.is_bid, (json.loads(each.value) for each in batch))
    )
    if workload == "q1":
        return op.map("convert", bids, work.in_euros)
    if workload == "q2":
        return op.map("project", op.filter("select", bids, work.is_watched), work.auction_and_price)
    # Each key has a watermark of its own, which by default also moves with the wall clock. That does not suit a replay.
    clock = win.EventClock(
        lambda bid: datetime.fromtimestamp(bid["time"] / 1000, timezone.utc),
        timedelta(0),
        lambda: EPOCH,
        lambda _: None,
    )
    if workload == "q11":
        windower = win.SessionWindower((work.GAP - 1) * MILLISECOND)  # It joins items that are just the gap apart.
        keyed = op.key_on("bidder", bids, lambda bid: str(bid["bidder"]))
        sessions = win.fold_window("count", keyed, clock, windower, list, count_session, merge_sessions, ordered=False)
        return op.map("row", sessions.down, lambda pair: [int(pair[0]), *pair[1][1]])
    # So a count for each auction would never close, and query 5 counts all of them under one key.
    keyed = op.key_on("all", bids, lambda bid: "all")
    if workload == "q5":
        windower = win.SlidingWindower(work.SIZE * MILLISECOND, work.STEP * MILLISECOND, EPOCH)
        counts = win.fold_window(
            "count", keyed, clock, windower, collections.Counter, count_auction, sum, ordered=False
        )
        return op.map("hottest", counts.down, lambda pair: hottest(*pair[1]))
    windower = win.TumblingWindower(work.SIZE * MILLISECOND, EPOCH)
    highest = win.fold_window(
        "max", keyed, clock, windower, tuple, lambda top, bid: max(top, work.offer_of(bid)), max, ordered=False
    )
    return op.map("row", highest.down, lambda pair: [(pair[1][0] + 1) * work.SIZE, *pair[1][1]])


def count_auction(counts: dict[int, int], bid: dict[str, Any]) -> dict[int, int]:
    counts[bid["auction"]] += 1
    return counts


def hottest(window: int, counts: dict[int, int]) -> list[int]:
    return [window * work.STEP + work.SIZE, *max((count, auction) for auction, count in counts.items())]


def count_session(session: list[int], bid: dict[str, Any]) -> list[int]:
    return [session[0], session[1] + 1] if session else [bid["time"], 1]


def merge_sessions(one: list[int], other: list[int]) -> list[int]:
    return [min(one[0], other[0]), one[1] + other[1]]


if __name__ == "__main__":
    given, flow = work.arguments(), Dataflow("nexmark")
    records = op.input(
        "read", flow, KafkaSource([given.servers], [given.source], tail=False, batch_size=int(given.form))
    )
    encode = json.JSONEncoder(separators=(",", ":")).encode
    messages = op.map("encode", query(given.workload, records), lambda row: KafkaSinkMessage(None, encode(row)))
    op.output("write", messages, KafkaSink([given.servers], given.target))
    if not any(Path(given.directory).glob("*.sqlite3")):
        init_db_dir(Path(given.directory), RECOVERY_PARTITIONS if given.workload == "totals" else 1)
    run_main(flow, epoch_interval=timedelta(seconds=1), recovery_config=RecoveryConfig(Path(given.directory)))
