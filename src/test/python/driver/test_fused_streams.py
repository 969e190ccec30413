"""Steps that share a stage with the timestamps, the shuffle or the sink behave as if each had its own."""

import itertools
import json

import pytest
from driving import until

import jetsnake
from jetsnake import agg


def stream_of(jet, *runs, gate=None):
    """The later runs wait until the gate's file exists."""

    def items(position):
        for number, run in enumerate(runs):
            if number:
                until(gate.exists)
            yield from zip(run, itertools.count())

    return jet.source(items)


def test_items_that_a_later_step_drops_still_close_windows(jet):
    timed = stream_of(jet, [1, 2, 100]).with_timestamps(float).filter(lambda moment: moment < 60)
    rows = timed.key_by(bool).window(jetsnake.tumbling(60)).aggregate(n=agg.count()).take(1)
    assert rows == [{"key": True, "start": 0, "end": 60, "n": 2}]


def test_gathering_a_batch_by_key_makes_no_item_late(jet):
    keyed = stream_of(jet, range(30_001)).with_timestamps(float).key_by(lambda moment: moment % 7)
    rows = keyed.window(jetsnake.tumbling(70)).aggregate(total=agg.sum(int), parallelism=2).take(7 * (30_000 // 70))
    expected = {(n % 7, n // 70 * 70): sum(range(n, n + 70, 7)) for n in range(30_000 // 70 * 70) if n % 70 < 7}
    assert {(row["key"], row["start"]): row["total"] for row in rows} == expected


def test_only_the_late_items_of_a_session_are_dropped(jet, tmp_path):
    timed = stream_of(jet, [1, 100], [80, 85, 93, 98, 200], gate=tmp_path / "closed")
    rows = iter(
        timed.with_timestamps(float, lag=10).key_by(bool).window(jetsnake.session(10)).aggregate(total=agg.sum(int))
    )
    assert next(rows)["total"] == 1
    (tmp_path / "closed").touch()
    assert next(rows) == {"key": True, "start": 93, "end": 110, "total": 93 + 98 + 100}
    rows.close()


@pytest.mark.slow
def test_a_stateful_steps_results_and_timers_reach_kafka_with_their_keys(jet, broker):
    def total(row, state):
        state.value = (state.value or 0) + row["n"]
        state.set_timer(5000_000)
        return {"card": state.key, "total": state.value}

    source, target = broker.topic(), broker.topic(2)
    rows = [{"card": f"c{n % 5}", "n": n} for n in range(3000)]
    broker.send(source, [*rows, {"card": "last", "n": 6000}])
    keyed = jet.read_kafka(source, broker.address).with_timestamps("n").key_by("card")
    totals = keyed.map_stateful(total, on_timer=lambda timer, state: [{"card": state.key, "total": None}])
    job = totals.start("fused", to=jetsnake.sinks.kafka(target, broker.address, key="card"), snapshot_interval=0.5)
    try:
        broker.values(target, at_least=3001 + 6)
    finally:
        job.cancel()
    for card in range(5):
        own = [json.loads(each.value()) for each in broker.committed(target) if each.key() == b"c%d" % card]
        assert [row["total"] for row in own] == [*itertools.accumulate(range(card, 3000, 5)), None]
