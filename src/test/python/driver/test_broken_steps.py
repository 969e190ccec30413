"""A record that leaves a step broken, as one that loses a GPU's context does, costs only itself."""

import os

import pyarrow
import pyarrow.parquet
import pytest

import jetsnake

ITEMS = [-1 if n in (0, 300, 301, 599) else -2 if n % 97 == 5 else n for n in range(600)]
GOOD = [n for n in ITEMS if n >= 0]


def score(n):
    """After -1, it fails on everything. -2 does it no harm."""
    if n == -1:
        os.environ["BROKEN_IN"] = str(os.getpid())
    if os.environ.get("BROKEN_IN") == str(os.getpid()):
        raise RuntimeError("the device is lost")
    if n == -2:
        raise ValueError(n)
    jetsnake.context().counter("scored").increment()
    return n


def count(n, state):
    state.value = (state.value or 0) + 1
    return score(n), state.value


STEPS = {
    "map": lambda stage, errors: stage.map(score, on_error=errors),
    "map_batches": lambda stage, errors: stage.map_batches(lambda batch: list(map(score, batch)), on_error=errors),
    "flat_map_batches": lambda stage, errors: stage.flat_map_batches(lambda ns: map(score, ns), on_error=errors),
}


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.slow
def test_between_a_reader_and_a_writer_in_the_same_worker(jet, tmp_path, step):
    pyarrow.parquet.write_table(pyarrow.table({"n": ITEMS}), tmp_path / "in.parquet")
    numbers = jet.read_parquet(tmp_path / "in.parquet").map(lambda row: row["n"])
    STEPS[step](numbers, jetsnake.sinks.json(tmp_path / "errors")).write_json(tmp_path / "out")
    assert jet.last_job.counters()["scored"] >= len(GOOD)
    assert jet.read_json(tmp_path / "out").collect() == GOOD
    letters = jet.read_json(tmp_path / "errors").collect()
    errors = {-1: "RuntimeError: the device is lost", -2: "ValueError: -2"}
    assert [(letter["item"], letter["error"]) for letter in letters] == [(n, errors[n]) for n in ITEMS if n < 0]
    assert all("in score" in letter["details"] for letter in letters)


@pytest.mark.slow
def test_with_state(jet):
    counted = jet.items(ITEMS).key_by(lambda n: n % 2).map_stateful(count, on_error="skip").collect()
    assert counted == [(n, sum(m % 2 == n % 2 for m in GOOD[: index + 1])) for index, n in enumerate(GOOD)]
    assert jet.last_job.counters()["pythonFailures"] == len(ITEMS) - len(GOOD)


@pytest.mark.parametrize("keys", [1, 7])
@pytest.mark.slow
def test_in_a_windows_fold(jet, keys, tmp_path):
    windows = jet.items(ITEMS).with_timestamps(lambda n: 5).key_by(lambda n: n % keys).window(jetsnake.tumbling(10))
    rows = windows.fold([], lambda seen, n: [*seen, score(n)], on_error=jetsnake.sinks.json(tmp_path)).collect()
    assert {row["key"]: row["value"] for row in rows} == {k: [n for n in GOOD if n % keys == k] for k in range(keys)}
    errors = {-1: "RuntimeError: the device is lost", -2: "ValueError: -2"}
    letters = sorted((letter["item"], letter["error"]) for letter in jet.read_json(tmp_path))
    assert letters == sorted((n, errors[n]) for n in ITEMS if n < 0)


def folded(jet, items, function):
    windows = jet.items(items).with_timestamps(lambda item: item[0]).key_by(len).window(jetsnake.tumbling(10))
    rows = windows.fold(0, lambda total, item: function(total, item[1]), on_error="skip").collect()
    return sorted(row["value"] for row in rows)


def test_an_item_that_does_not_need_what_is_broken_does_not_hide_it_in_a_fold(jet):
    items = [(5, 1), *((5, n) for n in (-1, 0, 3, 4, 5, 6, 7, 8))]
    assert folded(jet, items, lambda total, n: total + (n and score(n))) == [34]


def test_a_folds_bad_item_does_not_take_an_equal_one_along(jet):
    def book(balance, amount):
        if balance + amount < 0:
            raise ValueError("overdrawn")
        return balance + amount

    assert folded(jet, [(5, -5), (5, -7), (5, 100), (5, -5)], book) == [95]


@pytest.mark.slow
def test_in_an_aggregates_function(jet):
    totals = jet.items(ITEMS).key_by(lambda n: 0).aggregate(total=jetsnake.agg.sum(score), on_error="skip")
    assert totals.collect() == [{"key": 0, "total": sum(GOOD)}]


def test_a_step_stays_in_its_worker_when_its_first_records_are_merely_bad(jet):
    pids = jet.items([-2] * 200 + [1]).map(lambda n: (score(n), os.getpid()), on_error="skip")
    assert pids.map(lambda pair: pair[1] == os.getpid()).collect() == [True]


def test_bad_records_in_a_row_start_no_process(jet, tmp_path):
    class Model:
        def __init__(self):
            (tmp_path / str(os.getpid())).touch()

        def __call__(self, n):
            return score(n)

    assert jet.items([1] + [-2] * 100).map(Model, on_error="skip").collect() == [1]
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("lost", ["CUDA error: device-side assert triggered", "the session is closed"])
def test_neither_a_shortcut_nor_another_error_from_the_same_line_hides_a_broken_step(jet, lost):
    def embed(text):
        if text == "poison":
            os.environ["BROKEN_IN"] = str(os.getpid())
        is_broken = os.environ.get("BROKEN_IN") == str(os.getpid())
        if text == "bad" or (text and is_broken):
            raise RuntimeError(lost if is_broken else "the shape is wrong")
        return text

    texts = ["a", "bad", "a"] * 10 + ["poison"] + ["a", "a", "a", ""] * 50
    good = [text for text in texts if text in ("a", "")]
    assert jet.items(texts).map(embed, on_error="skip").collect() == good
