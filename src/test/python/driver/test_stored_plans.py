"""What a job has stored about its keys and windows still works."""

import pickle
import sys
from unittest import mock

import pytest
from driving import ROOT

import jetsnake
from jetsnake import agg
from jetsnake._driver.planning import Plan
from jetsnake._operators import accumulators, description, windows

STORED = ROOT / "src/test/resources/stored"


def windows_of_a_join(jet, directory, size):
    (directory / "in.csv").write_text("card,at\na,1\na,never\na,61\nb,2\n")
    rows = jet.read_csv(directory / "in.csv", types={"at": int}, on_error="skip").with_timestamps("at")
    pairs = rows.join(jet.items([{"card": "a"}]), "card")
    return pairs.key_by(len).window(jetsnake.tumbling(size)).aggregate(n=agg.count())


def test_stages_that_were_described_in_format_4_still_run(jet, tmp_path):
    stored = pickle.loads((STORED / "steps-4.bin").read_bytes())
    here = {"interpreter": description.interpreter()}
    with mock.patch.object(Plan, "_description", side_effect=[{**each, **here} for each in stored]):
        rows = windows_of_a_join(jet, tmp_path, 3600).collect()
    assert sorted((row["start"], row["end"], row["n"]) for row in rows) == [(0, 60, 1), (60, 120, 1)]


def sessions_of_a_stream(jet, gap):
    timed = jet.source(lambda position: [(1, 1), (2, 2), (50, 3), (100, 4)]).with_timestamps(float)
    return timed.key_by(bool).window(jetsnake.session(gap)).aggregate(n=agg.count())


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="the fixture holds bytecode")
@pytest.mark.parametrize("fixture", ["steps-5.bin", "steps-6.bin"])
def test_stages_of_a_stream_that_were_described_in_formats_5_and_6_still_run(jet, fixture):
    with mock.patch.object(Plan, "_description", side_effect=pickle.loads((STORED / fixture).read_bytes())):
        rows = sessions_of_a_stream(jet, 1).take(2)
    assert [(row["start"], row["end"], row["n"]) for row in rows] == [(1, 12, 2), (50, 60, 1)]


def test_open_windows_that_a_snapshot_holds_in_format_1_still_close():
    stored = pickle.loads((STORED / "windows-1.bin").read_bytes())
    window = {"kind": "session", "size": 10_000, "step": 0, "is_stream": True}
    means = accumulators.Aggregates(None, [["n", "count", None], ["usual", "mean", "x"]])
    fold = accumulators.Fold((0, lambda total, row: 10 * total + row["x"]))
    for name, accumulator, values in ("aggregates", means, {"n": 3, "usual": 3}), ("fold", fold, {"value": 216}):
        gathered = accumulator.start([accumulator({"x": 6})], [(None, None, 9000, 0)])
        windows.add(window, stored[name], windows.Part(9000, 19_000, 0, gathered), accumulator)
        [closed] = stored[name]
        row, _ = windows.row_of(window, "a", closed, accumulator.finish(closed[3], None))
        assert row == {"key": "a", "start": 1, "end": 19, **values}


def test_a_sum_of_floats_that_a_snapshot_holds_in_format_1_or_2_goes_on():
    sums = accumulators.Aggregates(None, [["total", "sum", "x"]])
    [(_, _, _, exact)] = pickle.loads((STORED / "windows-2.bin").read_bytes())
    for stored, total in ([(2, 1e20)], 0.0), (exact, 1.5):
        assert sums.finish(sums.merge(stored, sums.start([sums({"x": -1e20})], [])), None) == {"total": total}


def test_a_dead_letter_has_the_fields_of_format_1(jet, tmp_path):
    [stored] = jet.read_json(STORED / "dead-letter-1.jsonl")
    jet.items("one").map(int, on_error=jetsnake.sinks.json(tmp_path)).count()
    assert jet.read_json(tmp_path).collect() == [stored]
