"""Aggregates, joins, state and windows, against pandas and plain Python on seeded data."""

import os
import random
import time
from datetime import datetime, timedelta, timezone
from decimal import Decimal

import numpy
import pandas
import pytest
from driving import until

import jetsnake
from jetsnake import agg

FIGURES = {"n": agg.count(), "known": agg.count("amount"), "total": agg.sum("amount"), "mean": agg.mean("amount")}
FIGURES |= {"low": agg.min("amount"), "high": agg.max(lambda row: row["amount"])}
WINDOWS = {"tumbling": jetsnake.tumbling(60), "sliding": jetsnake.sliding(90, 20), "session": jetsnake.session(15)}
LAYOUTS = [("jet", 1), ("jet", 3), pytest.param("remote", 2, marks=pytest.mark.slow)]


def payments(seed, count=3000, disorder=5):
    dice = random.Random(seed)
    return [
        {
            "id": n,
            "card": f"card {int(dice.paretovariate(1)) % 23}",
            "amount": dice.choice([None, dice.randint(-50, 500), dice.randint(1, 9) / 4]),
            "at": n // 3 + dice.randint(0, disorder * 4) / 4 - 100,
        }
        for n in range(count)
    ]


def with_windows(rows, kind):
    frame = pandas.DataFrame(rows).sort_values(["at", "id"])
    if kind == "tumbling":
        return frame.assign(start=frame["at"] // 60 * 60, end=frame["at"] // 60 * 60 + 60)
    if kind == "sliding":
        frame = frame.merge(pandas.DataFrame({"start": range(-400, 2000, 20)}), how="cross")
        return frame.assign(end=frame.start + 90).query("start <= at < end")
    run = frame.groupby("card")["at"].transform(lambda times: (times.diff() >= 15).cumsum())
    times = frame.groupby(["card", run.rename("run")])["at"]
    return frame.assign(start=times.transform("min"), end=times.transform("max") + 15)


def by_pandas(frame, *keys):
    figures = {"n": "size", "known": "count", "total": "sum", "mean": "mean", "low": "min", "high": "max"}
    return frame.groupby(["card", *keys]).amount.agg(**figures).reset_index().rename(columns={"card": "key"})


def assert_same(rows, expected):
    order = [name for name in ("key", "start") if name in expected]
    found = pandas.DataFrame(rows).sort_values(order, ignore_index=True)
    pandas.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-12)


def stream_of(jet, rows):
    return jet.source(lambda position: ((row, n + 1) for n, row in enumerate(rows) if n >= (position or 0)))


@pytest.mark.parametrize(("connection", "parallelism"), LAYOUTS)
def test_aggregates_are_those_of_pandas(connection, parallelism, request):
    rows = payments(parallelism)
    keyed = request.getfixturevalue(connection).items(rows).map(dict, parallelism=parallelism).key_by("card")
    assert_same(keyed.aggregate(**FIGURES).collect(), by_pandas(pandas.DataFrame(rows)))


@pytest.mark.parametrize(("connection", "parallelism"), LAYOUTS)
@pytest.mark.parametrize("kind", WINDOWS)
def test_windows_are_those_of_pandas(kind, connection, parallelism, request):
    rows = payments(parallelism, disorder=500)
    timed = request.getfixturevalue(connection).items(rows).map(dict, parallelism=parallelism).with_timestamps("at")
    found = timed.key_by("card").window(WINDOWS[kind]).aggregate(**FIGURES).collect()
    assert_same(found, by_pandas(with_windows(rows, kind), "start", "end"))


@pytest.mark.parametrize(("connection", "parallelism"), LAYOUTS[1:])
@pytest.mark.parametrize("kind", WINDOWS)
def test_a_stream_has_the_same_windows(kind, connection, parallelism, request):
    rows = payments(7, 1500)
    expected = by_pandas(with_windows(rows, kind), "start", "end")
    closing = {"card": "closing", "amount": 0, "at": 10_000}
    stream = stream_of(request.getfixturevalue(connection), [*rows, closing]).with_timestamps("at", lag=5)
    windows = stream.key_by("card").window(WINDOWS[kind], late="fail").aggregate(**FIGURES, parallelism=parallelism)
    assert_same(windows.take(len(expected)), expected)


@pytest.mark.parametrize("is_stream", [False, True])
@pytest.mark.parametrize("kind", WINDOWS)
def test_a_windows_fold_has_its_items_in_the_order_of_their_times(jet, kind, is_stream):
    rows = payments(3, 900, disorder=50)
    expected = with_windows(rows, kind).groupby(["card", "start", "end"]).id.agg(list).to_dict()
    if is_stream:
        timed = stream_of(jet, [*rows, {"id": -1, "card": "closing", "at": 10_000}]).with_timestamps("at", lag=50)
    else:
        timed = jet.items(rows).map(dict, parallelism=2).with_timestamps("at")
    folded = timed.key_by("card").window(WINDOWS[kind]).fold([], lambda ids, row: ids.append(row["id"]) or ids)
    found = folded.take(len(expected)) if is_stream else folded.collect()
    assert {(row["key"], row["start"], row["end"]): row["value"] for row in found} == expected


@pytest.mark.parametrize(("connection", "parallelism"), LAYOUTS)
@pytest.mark.parametrize("how", ["inner", "left"])
def test_joins_are_those_of_pandas(how, connection, parallelism, request):
    jet, rows = request.getfixturevalue(connection), payments(5, 1000)
    owners = [{"of": f"card {n % 12}", "owner": n} for n in range(2, 20)]
    left, right = (jet.items(each).map(dict, parallelism=parallelism) for each in (rows, owners))
    pairs = [(row["id"], owner["owner"] if owner else -1) for row, owner in left.join(right, "card", "of", how=how)]
    merged = (
        pandas.DataFrame(rows).merge(pandas.DataFrame(owners), how, left_on="card", right_on="of").fillna({"owner": -1})
    )
    assert sorted(pairs) == sorted(zip(merged.id, merged.owner, strict=True))
    assert [number for number, _ in pairs] == sorted(merged.id)


@pytest.mark.parametrize(("connection", "parallelism"), LAYOUTS)
@pytest.mark.slow
def test_state_sees_items_in_order_and_keeps_it(connection, parallelism, request):
    def previous(row, state):
        before, state.value = state.value, row["id"]
        return row["id"], -1 if before is None else before

    rows = payments(11)
    kept = (
        request.getfixturevalue(connection)
        .items(rows)
        .filter(lambda row: row["id"] % 500 > 99, parallelism=parallelism)
    )
    frame = pandas.DataFrame(rows).query("id % 500 > 99")
    found = kept.key_by("card").map_stateful(previous, parallelism=parallelism).collect()
    assert found == list(zip(frame.id, frame.groupby("card").id.shift(fill_value=-1), strict=True))
    folded = kept.key_by("card").fold(list, lambda ids, row: [*ids, row["id"]], parallelism=parallelism)
    assert {row["key"]: row["value"] for row in folded} == frame.groupby("card").id.agg(list).to_dict()


@pytest.mark.slow
def test_a_stage_can_be_joined_and_united_with_itself(jet):
    numbers = jet.items(range(3000)).map(int)
    totals = numbers.key_by(lambda n: n % 3).aggregate(n=agg.count())
    assert numbers.join(totals, lambda n: n % 3, "key").map(lambda pair: pair[1]["n"]).collect() == [1000] * 3000
    assert sorted(numbers.union(numbers, numbers.map(lambda n: -n))) == sorted(
        [*range(3000)] * 2 + [*range(0, -3000, -1)]
    )
    assert jet.items([]).union(jet.items([])).key_by(str).aggregate(n=agg.count()).collect() == []
    assert numbers.join(jet.items([]), int, how="left").count() == 3000


@pytest.mark.slow
def test_a_stream_is_joined_and_has_running_figures(jet):
    names = jet.items({"n": 0, "name": "even"}, {"n": 1, "name": "odd"})
    named = stream_of(jet, range(6)).join(names, lambda n: n % 2, "n").key_by(lambda pair: pair[1]["name"])
    sums = [(row["key"], row["sum"]) for row in named.aggregate(sum=agg.sum(lambda pair: pair[0])).take(6)]
    assert sorted(sums) == [("even", 0), ("even", 2), ("even", 6), ("odd", 1), ("odd", 4), ("odd", 9)]
    both = stream_of(jet, "ab").union(stream_of(jet, "c")).key_by(len).fold(0, lambda count, _: count + 1)
    assert [row["value"] for row in both.take(3)] == [1, 2, 3]


@pytest.mark.slow
def test_windows_can_feed_windows(jet):
    def busiest(stage):
        keyed = stage.with_timestamps(float).key_by(lambda time: time % 2)
        minutes = keyed.window(jetsnake.tumbling(60)).aggregate(n=agg.count())
        return minutes.key_by(lambda row: "all").window(jetsnake.tumbling(600), late="fail").aggregate(n=agg.sum("n"))

    expected = [{"key": "all", "start": start, "end": start + 600, "n": 600} for start in (0, 600)]
    assert sorted(busiest(jet.items(range(1200))), key=str) == expected
    assert busiest(stream_of(jet, range(1300))).take(2) == expected


@pytest.mark.parametrize("zone", [None, timezone(timedelta(hours=2))])
def test_a_windows_bounds_have_the_form_of_its_times(jet, zone):
    noon = datetime(2024, 5, 1, 12, tzinfo=zone)
    times = jet.items(noon + timedelta(seconds=59.9995), pandas.Timestamp(noon)).with_timestamps(lambda time: time)
    rows = times.key_by(bool).window(jetsnake.tumbling(timedelta(minutes=1))).aggregate(n=agg.count()).collect()
    assert rows == [{"key": True, "start": noon, "end": noon + timedelta(minutes=1), "n": 2}]


def test_late_items_go_to_their_sink_and_into_no_window(jet, tmp_path):
    def times(position):
        yield from [(1, 1), (75, 2)]
        until((tmp_path / "closed").exists)
        yield from [(2, 3), (70, 4), (200, 5)]

    late = jetsnake.sinks.foreach(lambda moment: (tmp_path / "late").write_text(str(moment)))
    windows = jet.source(times).with_timestamps(float, lag=10).key_by(bool).window(jetsnake.tumbling(60), late=late)
    rows = iter(windows.aggregate(total=agg.sum(int)))
    assert next(rows)["total"] == 1
    (tmp_path / "closed").touch()
    assert next(rows)["total"] == 145
    until(lambda: (tmp_path / "late").exists() and (tmp_path / "late").read_text() == "2")
    rows.close()


def test_quiet_partitions_of_a_journal_do_not_hold_a_window_open(jet):
    for moment in (1, 2, 61):
        jet.items([("key", moment)]).write_map("quiet")
    timed = jet.read_journal("quiet").with_timestamps(lambda entry: entry[1], idle_timeout=0.5)
    windows = timed.key_by(lambda entry: entry[0]).window(jetsnake.tumbling(60))
    assert windows.aggregate(n=agg.count()).take(1) == [{"key": "key", "start": 0, "end": 60, "n": 2}]


@pytest.mark.parametrize("connection", ["jet", pytest.param("remote", marks=pytest.mark.slow)])
def test_a_journals_backlog_is_not_taken_for_a_quiet_partition(connection, request):
    jet = request.getfixturevalue(connection)
    entries = jet.hazelcast.getMap("backlog")
    for key in "abc":
        for moment in range(41):
            entries.set(key, moment)
    slow = jet.read_journal("backlog").map(lambda entry: time.sleep(0.03) or entry, parallelism=2, max_batch_size=5)
    keyed = slow.with_timestamps(lambda entry: entry[1], idle_timeout=0.5).key_by(lambda entry: entry[0])
    rows = keyed.window(jetsnake.tumbling(10), late="fail").aggregate(n=agg.count()).take(12)
    assert sorted((row["key"], row["n"]) for row in rows) == sorted((key, 10) for key in "abc" * 4)


@pytest.mark.slow
def test_a_quiet_generator_does_not_hold_a_union_back_and_a_slow_one_does(jet):
    def timed(times, pause):
        return (
            stream_of(jet, times)
            .map(lambda moment: time.sleep(pause) or moment)
            .with_timestamps(float, idle_timeout=0.3)
        )

    both = timed([], 0).union(timed([1, 100], 0), timed([2, 3, 100], 0.8))
    rows = both.key_by(bool).window(jetsnake.tumbling(10), late="fail").aggregate(n=agg.count())
    assert rows.take(1) == [{"key": True, "start": 0, "end": 10, "n": 3}]


def test_a_timers_outputs_have_the_form_of_the_items_times(jet):
    keyed = jet.items(5).with_timestamps(float).key_by(bool)
    both = keyed.map_stateful(lambda moment, state: state.set_timer(65_000).time, on_timer=lambda timer, state: [0])
    rows = both.key_by(lambda _: 0).window(jetsnake.tumbling(60)).aggregate(n=agg.count())
    assert sorted(row["start"] for row in rows) == [0, 60]


@pytest.mark.slow
def test_each_reader_of_a_rebalanced_stage_has_one_worker_for_a_key(jet):
    spread = jet.items(range(2000)).rebalance(lambda n: n % 8)
    places = spread.map(lambda n: (n % 8, os.getpid()), parallelism=2).union(spread.filter(lambda n: False))
    assert len(set(places)) == 8


def test_numpys_values_are_summed_as_pythons_are(jet):
    values = jet.items(numpy.True_, numpy.int8(127), numpy.int8(127), numpy.float32("nan")).key_by(lambda _: 0)
    assert values.aggregate(total=agg.sum(lambda value: value)).collect() == [{"key": 0, "total": 255}]


def test_an_item_without_a_valid_key_can_be_skipped(jet):
    keyed = jet.items("a", "b" * 70_000, object).key_by(lambda item: item, on_error="skip")
    assert keyed.aggregate(n=agg.count()).collect() == [{"key": "a", "n": 1}]


def test_a_bad_items_change_of_state_is_undone(jet, tmp_path):
    def gather(number, state):
        state.value = [*(state.value or []), number]
        return len(state.value) + 0 // (number % 10)

    letters = jetsnake.sinks.json(tmp_path)
    found = jet.items(range(200)).key_by(lambda n: n // 100).map_stateful(gather, on_error=letters).collect()
    assert found == [*range(1, 91)] * 2
    assert sorted(letter["item"] for letter in jet.read_json(tmp_path)) == [*range(0, 200, 10)]


def test_a_stateful_class_gets_tables_and_timers(jet):
    class Totals:
        def __init__(self, factor):
            self.factor = factor

        @jetsnake.pandas_batch
        def __call__(self, frame, states):
            for amount, state in zip(frame.amount, states, strict=True):
                state.value = (state.value or 0) + amount * self.factor
                state.set_timer(0)
            return [[]] * len(frame)

        def on_timer(self, timer, state):
            return [(state.key, state.value)]

    keyed = jet.items([{"card": n % 2, "amount": n} for n in range(100)]).key_by("card")
    assert sorted(keyed.flat_map_stateful_batches(Totals, args=[2])) == [(0, 4900), (1, 5000)]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda items: items.key_by("card").aggregate(total=agg.sum("text")), "needs numbers.*types="),
        (lambda items: items.key_by("absent").aggregate(n=agg.count()), "(?s)key\\(absent\\), on the item.*KeyError"),
        (lambda items: items.key_by(lambda row: object()).aggregate(n=agg.count()), "has no valid key"),
        (lambda items: items.with_timestamps("text"), "must be a datetime or seconds"),
        (lambda items: items.with_timestamps(lambda row: 1.7e12), "Divide milliseconds"),
    ],
)
def test_bad_values_fail_by_name(jet, build, message):
    with pytest.raises(jetsnake.JobError, match=message):
        build(jet.items([{"card": 1, "text": "5"}])).collect()


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda items, stream: items.key_by(str).window(jetsnake.tumbling(1)), "with_timestamps"),
        (lambda items, stream: items.key_by(str).aggregate(total=sum), "jetsnake.agg.sum"),
        (lambda items, stream: items.key_by(str).aggregate(key=agg.count()), "other names"),
        (lambda items, stream: items.key_by(str).map_stateful(max, workers=2), "parallelism="),
        (lambda items, stream: items.with_timestamps(), "Only Kafka"),
        (lambda items, stream: items.with_timestamps(float).flat_map_batches(list), "no times"),
        (lambda items, stream: items.union(stream), "either streams or bounded"),
        (lambda items, stream: items.join(stream, str), "has to be bounded"),
        (lambda items, stream: stream.rebalance().key_by(str).map_stateful(max), "gives up a stream's order"),
        (lambda items, stream: stream.rebalance(str).with_timestamps(float), "before any rebalance"),
        (lambda items, stream: stream.with_timestamps(float).union(stream), "or none"),
    ],
)
def test_what_could_give_wrong_data_is_refused_where_it_is_written(jet, build, message):
    with pytest.raises(TypeError, match=message):
        build(jet.items(1), jet.read_journal("unused"))


@pytest.mark.parametrize(
    ("left", "right"), [("true", True), ("abc", b"abc"), (1.1, Decimal("1.10")), (Decimal("1.1"), 1.1)]
)
def test_keys_that_only_look_alike_fail_a_join(jet, left, right):
    with pytest.raises(jetsnake.JobError, match="cannot match the key"):
        jet.items([{"k": left}]).join(jet.items([{"k": right}]), "k").collect()


@pytest.mark.parametrize("right", [[1.0, 2.0, float("nan")], [Decimal(1), Decimal(2)]])
def test_a_number_that_merely_has_no_match_does_not_fail_a_join(jet, right):
    pairs = jet.items(1, 1.5, 3).join(jet.items(right), lambda n: n).collect()
    assert pairs == [(1, 1)]
