"""Reading a key of a running stream, reading a checkpoint's state, and giving a step its first state."""

import dataclasses
import datetime
import decimal

import pytest
from driving import Feed, until

import jetsnake
from jetsnake import agg

slow = pytest.mark.slow


@dataclasses.dataclass
class History:
    amounts: list


def total(pair, state):
    state.value = (state.value or 0) + pair[1]
    return [state.key, state.value]


def by_first(feed, jet):
    return feed.read(jet).key_by(lambda pair: pair[0])


def test_any_key_and_value_is_the_same_in_the_job_and_in_its_checkpoint(feed, jet):
    state = {
        "text": History([1, 2]),
        7: 2**80,
        ("a", 1): 0.5,
        datetime.date(2024, 1, 1): decimal.Decimal("1.10"),
        "": False,
        "ü\0": {"seen": {1, 2}},
    }
    seeded = by_first(feed, jet).with_initial_state(jet.items(state.items()))
    job = feed.start(seeded.map_stateful(total, parallelism=2))

    assert {key: job.state(key) for key in state} == state
    assert (job.state(7.0), job.state(""), job.state("unknown")) == (2**80, False, None)
    with pytest.raises(jetsnake.JobError, match=r"no stateful stage 'other'. Name one of \[map_stateful\(total\)\]"):
        job.state(7, "other")
    with pytest.raises(ValueError, match="is no key"):
        job.state(object())

    last = job.stop()
    assert dict(jet.read_state("stream")) == dict(jet.read_state(last, "map_stateful(total)")) == state
    with pytest.raises(jetsnake.JobError, match="has ended"):
        job.state(7)
    with pytest.raises(jetsnake.JobError, match=r"stateful Python stages, which are \[map_stateful\(total\)\]"):
        jet.read_state("stream", "other").collect()
    with pytest.raises(jetsnake.JobError, match="there is no checkpoint 999 in"):
        jet.read_state("stream", number=999).collect()


@slow
def test_an_initial_state_counts_once_and_a_version_of_it_repairs_and_deletes_keys(feed, jet, tmp_path):
    def run(initial, *pairs, version=None):
        before = len(feed.output())
        feed.send(*pairs)
        job = feed.start(by_first(feed, jet).with_initial_state(initial, version=version).map_stateful(total))
        feed.output(before + len(pairs))
        job.suspend()
        job.resume()
        return dict(jet.read_state(job.stop()))

    file = tmp_path / "totals.csv"
    file.write_text("card,total\na,100\nb,200\nc,300\n")
    history = jet.read_csv(file, types={"total": int}).map(lambda row: (row["card"], row["total"]))
    assert run(history, ["a", 1]) == {"a": 101, "b": 200, "c": 300}
    file.unlink()
    assert run(history, ["a", 1]) == {"a": 102, "b": 200, "c": 300}

    fixes = jet.read_state("stream").filter(lambda pair: pair[0] != "c")
    fixes = fixes.map(lambda pair: (pair[0], -pair[1] if pair[0] == "a" else None))
    assert run(fixes, ["a", 1], version="sign") == {"a": -101, "c": 300}
    assert run(fixes, ["b", 1], version="sign") == {"a": -101, "b": 1, "c": 300}


@slow
@pytest.mark.parametrize("directory", ["memory", None])
def test_an_initial_state_is_not_taken_again_at_a_restart(tmp_path, directory):
    feed = Feed(tmp_path)
    with jetsnake.connect(checkpoint_dir=directory) as jet:
        seeded = by_first(feed, jet).with_initial_state(jet.items([("a", 10)]), version="1")
        job = feed.start(seeded.map_stateful(total, updatable=True))
        for count in (1, 2):
            feed.send(["a", 1])
            feed.output(count)
            job.suspend()
            job.resume()
    assert feed.output() == [["a", 11], ["a", 12]]


@slow
def test_aggregates_and_folds_show_their_figures_and_take_them_back(feed, jet):
    second = lambda pair: pair[1]  # noqa: E731
    figures = {"n": 2, "sum": 0.5, "low": -1, "mean": (3, 2)}
    rows = (
        by_first(feed, jet)
        .with_initial_state(jet.items([("a", figures)]))
        .aggregate(n=agg.count(), sum=agg.sum(second), low=agg.min(second), mean=agg.mean(second), id="figures")
    )
    lists = rows.key_by("key").with_initial_state(jet.items([("a", [0])]))
    feed.send(["a", 3])
    job = feed.start(lists.fold(list, lambda seen, row: [*seen, row["n"]], id="lists"))

    assert feed.output(1) == [{"key": "a", "value": [0, 3]}]
    expected = {"figures": {"n": 3, "sum": 3.5, "low": -1, "mean": 2}, "lists": [0, 3]}
    assert {step: job.state("a", step) for step in expected} == expected
    with pytest.raises(jetsnake.JobError, match="several stateful stages"):
        job.state("a")
    job.stop()
    assert {step: dict(jet.read_state("stream", step))["a"] for step in expected} == expected


@slow
def test_a_seeded_key_lives_for_its_time_from_the_first_watermark(feed, jet):
    timed = feed.read(jet).with_timestamps(lambda pair: pair[2]).key_by(lambda pair: pair[0])
    job = feed.start(timed.with_initial_state(jet.items(("a", 10), ("b", 20))).map_stateful(total, time_to_live=60))
    job.suspend()
    job.resume()

    feed.send(["c", 0, 1_000_000])
    feed.output(1)
    feed.send(["a", 1, 1_000_050])
    assert feed.output(2)[1] == ["a", 11]
    assert job.state("b") == 20
    feed.send(["c", 0, 1_000_100])
    until(lambda: job.state("b") is None)
    assert job.state("a") == 11


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([("a", 1), ("a", 2)], "has a key twice.*: a"),
        pytest.param(["a"], "pairs of a key and its value", marks=slow),
        pytest.param([(object, 1)], "no valid key", marks=slow),
    ],
)
def test_a_bad_initial_state_is_named(jet, pairs, message):
    with pytest.raises(jetsnake.JobError, match=message):
        jet.items([("a", 1)]).key_by(str).with_initial_state(jet.items(pairs)).map_stateful(total).collect()


def test_an_initial_state_is_refused_where_it_could_not_count(jet):
    with pytest.raises(TypeError, match="has to be bounded"):
        jet.items(1).key_by(str).with_initial_state(jet.read_journal("visits")).map_stateful(total)
    with pytest.raises(TypeError, match="only map_stateful"):
        jet.items(1).key_by(str).with_initial_state(jet.items(1)).aggregate(n=agg.count())
