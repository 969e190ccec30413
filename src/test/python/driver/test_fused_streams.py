"""Steps that share a stage with the timestamps, the shuffle or the sink behave as if each had its own."""

import itertools
import json

import numpy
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
    sessions = timed.with_timestamps(float, lag=10).key_by(bool).window(jetsnake.session(10), late="drop")
    rows = iter(sessions.aggregate(total=agg.sum(int)))
    assert next(rows)["total"] == 1
    (tmp_path / "closed").touch()
    assert next(rows) == {"key": True, "start": 93, "end": 110, "total": 93 + 98 + 100}
    rows.close()


@pytest.mark.slow
def test_a_stateful_steps_results_and_timers_reach_kafka_with_their_keys(jet, broker, capsys):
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
    assert "assigned" not in capsys.readouterr().err
    for card in range(5):
        own = [json.loads(each.value()) for each in broker.committed(target) if each.key() == b"c%d" % card]
        assert [row["total"] for row in own] == [*itertools.accumulate(range(card, 3000, 5)), None]


def test_a_fold_that_reuses_its_buffer_gives_each_window_its_own_value(jet):
    buffer = numpy.zeros(1)
    keyed = jet.items(range(8)).with_timestamps(lambda n: n // 4 * 10).key_by(lambda n: n % 4)
    rows = keyed.window(jetsnake.tumbling(10)).fold(numpy.zeros(1), lambda total, n: numpy.add(total, n, out=buffer))
    assert sorted(row["value"][0] for row in rows) == list(range(8))


@pytest.mark.slow
def test_a_kafka_key_is_taken_before_its_value_is_written(jet, broker):
    topic = broker.topic()
    jet.items([{"id": f"k{n}", "n": n} for n in range(50)]).write_kafka(
        topic, broker.address, key=lambda row: row.pop("id"), properties={"delivery.timeout.ms": 30_000}
    )
    found = [(each.key().decode(), json.loads(each.value())) for each in broker.committed(topic)]
    assert found == [(f"k{n}", {"n": n}) for n in range(50)]


@pytest.mark.slow
def test_a_topic_that_takes_only_small_batches_gets_every_record(jet, broker):
    topic = broker.topic(config={"max.message.bytes": "20000"})
    values = [f"{n:0500}" for n in range(5000)]
    jet.items(values).write_kafka(topic, broker.address)
    assert broker.values(topic) == values
