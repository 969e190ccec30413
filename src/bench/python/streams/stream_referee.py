"""Runs an engine's program on a topic that is already full, and compares all that it commits with what is right.

Its arguments are the broker's address and a directory to work in. The rate is that of the last two thirds of the input,
without the payments that open the accounts.
"""

from __future__ import annotations

import collections
import contextlib
import functools
import json
import os
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path
from typing import Any, ContextManager, Iterable

import confluent_kafka
import confluent_kafka.admin
import stream_events
from contender import Figures, answer_each, running
from stream_events import ACCOUNTS
from stream_work import TICK

PROGRAMS = {
    "Jetsnake": ("python", "jetsnake_streams.py", ["defaults"]),
    "Bytewax": ("bytewax", "bytewax_streams.py", ["1000", "10000"]),
    "PyFlink": ("flink", "flink_streams.py", ["process", "thread"]),
    "Quix Streams": ("quix", "quix_streams.py", ["defaults"]),
}
SIZES = 100_000, 300_000, 1_000_000, 3_000_000
SECONDS = 35
"""An engine gets the largest input that it should finish in this time. A JVM spends the first ten seconds compiling."""
PATIENCE = 180
PILOT_PATIENCE = 60
"""A form of a peer that needs longer for the smallest input, or fails on it, gets no rate."""

servers, scratch = sys.argv[1:]
client: dict[str, Any] = {"bootstrap.servers": servers, "log_level": 0}
admin = confluent_kafka.admin.AdminClient(client)
expected = functools.lru_cache(maxsize=4)(lambda *which: collections.Counter(stream_events.expected(*which)))


def topic(partitions: int) -> str:
    name = uuid.uuid4().hex
    new = confluent_kafka.admin.NewTopic(name, partitions, 1, config={"retention.ms": "-1"})  # type: ignore[attr-defined]
    admin.create_topics([new], request_timeout=PATIENCE)[name].result()
    return name


@functools.lru_cache(maxsize=None)
def filled(has_payments: bool, count: int, accounts: int) -> str:
    name = topic(4 if has_payments else 1)
    send(name, stream_events.payments(count, accounts) if has_payments else stream_events.nexmark(count))
    return name


def send(name: str, events: Iterable[stream_events.Event]) -> None:
    producer = confluent_kafka.Producer({**client, "enable.idempotence": True, "queue.buffering.max.messages": 0})
    encode = json.JSONEncoder(separators=(",", ":")).encode
    for event in events:
        producer.produce(name, encode(event), event.get("account"), timestamp=event.get("time", 0))
    if producer.flush(PATIENCE):
        raise TimeoutError("the broker has not taken the input")


def started(
    engine: str, workload: str, form: str, source: str, target: str, directory: str
) -> ContextManager[subprocess.Popen[str]]:
    installation, script, _ = PROGRAMS[engine]
    os.environ["BENCHMARK_PROGRESS"] = f"{directory}/progress"
    return running(installation, Path(__file__).with_name(script), workload, form, servers, source, target, directory)


def trial(
    workload: str, engine: str, form: str, count: int, patience: int = PATIENCE, accounts: int = ACCOUNTS
) -> Figures:
    source, target = filled(workload == "totals", count, accounts), topic(1)
    wanted = expected(workload, count, accounts)
    with tempfile.TemporaryDirectory(dir=scratch) as directory:
        progress = Path(directory, "progress")
        progress.touch()
        deadline = time.monotonic() + patience
        with started(engine, workload, form, source, target, directory) as program:
            while progress.read_text().count("\n") <= (count - 1) // TICK:
                if program.poll():
                    raise ChildProcessError(f"{engine} has failed on {workload}")
                if time.monotonic() > deadline:
                    raise TimeoutError("the input is not yet read")
                time.sleep(0.5)
            end = check(target, wanted, deadline)
        notes = [list(map(float, line.split())) for line in progress.read_text().splitlines()]
    admin.delete_topics([target])[target].result()
    notes = notes[max(len(notes) // 3, accounts // TICK) :]
    items, (began, busy_before), (ended, busy) = TICK * (len(notes) - 1), notes[0], notes[-1]
    return {
        "itemsPerSecond": items / (ended - began),
        "cpuSecondsPerMillion": (busy - busy_before) / items * 1e6,
        "form": form,
        "commits": end - sum(wanted.values()) + 1,  # Each takes an offset, and the last comes after the end.
    }


def check(target: str, wanted: collections.Counter[Any], deadline: float, offset: int = 0) -> int:
    """Reads from the offset until it has all that is wanted, and returns the offset to go on from.

    An engine that stops at the end of its input also closes the windows of the last event, which are let pass.
    """
    missing, strays, left = wanted.copy(), [], sum(wanted.values())
    with contextlib.closing(
        confluent_kafka.Consumer({**client, "group.id": "unused", "enable.auto.commit": False})
    ) as consumer:
        consumer.assign([confluent_kafka.TopicPartition(target, 0, offset)])
        while left and time.monotonic() < deadline:
            if records := consumer.consume(min(left, 10_000), 0.2):
                offset = (records[-1].offset() or 0) + 1
            for row in json.loads(b"[%s]" % b",".join(record.value() or b"" for record in records)):
                output = tuple(row.values() if isinstance(row, dict) else row)
                if missing[output]:
                    missing[output] -= 1
                    left -= 1
                elif not stream_events.is_of_last_event(output):
                    strays.append(output)
            if strays:
                raise AssertionError(f"these outputs are wrong or doubled: {strays[:5]}")
    if left:
        raise TimeoutError(f"{left} outputs are missing, such as {next(missing.elements())}")
    return offset


def pilot(workload: str, engine: str, form: str) -> Figures:
    try:
        return trial(workload, engine, form, SIZES[0], PILOT_PATIENCE)
    except (TimeoutError, ChildProcessError) as error:
        if engine == "Jetsnake":
            raise
        print(f"{workload} in {engine} as {form}: {error!r}", file=sys.stderr)
        return {"itemsPerSecond": 0, "form": "has not finished in any form; see the referee's log"}


def best_trial(workload: str, engine: str) -> Figures:
    """The first also finds the engine's fastest form, and the size of input that suits it."""
    if (workload, engine) in chosen:
        return trial(workload, engine, *chosen[workload, engine])
    size = SIZES[0]
    pilots = [pilot(workload, engine, form) for form in PROGRAMS[engine][2]]
    figures = max(pilots, key=lambda each: each["itemsPerSecond"])
    if not figures["itemsPerSecond"]:
        return figures
    while larger := [each for each in SIZES if size < each <= figures["itemsPerSecond"] * SECONDS]:
        size = larger[-1]
        figures = trial(workload, engine, figures["form"], size)
    chosen[workload, engine] = figures["form"], size
    return figures


if __name__ == "__main__":
    chosen: dict[tuple[str, str], tuple[str, int]] = {}
    answer_each(best_trial)
