"""What a job has stored about its keys and windows still works."""

import pickle
import sys
from unittest import mock

import pytest
from driving import ROOT

import jetsnake
from jetsnake import agg
from jetsnake._codec.errors import UsageError
from jetsnake._operators import accumulators, description, old_vertices, windows
from jetsnake._operators.specs import StageSpec

STORED = ROOT / "src/test/resources/stored"


def stored(fixture):
    return pickle.loads((STORED / fixture).read_bytes())


def test_steps_that_were_described_in_format_1_still_run(jet):
    def stored_form(stage, today=description.stored_form):
        return stored("0.1.0/steps.bin") if any(step.handler for step in stage.steps) else today(stage)

    stream = jet.source(lambda position: [("a", 1)]).map(ROOT / "python-handlers/echo.py", handler=":replaced")
    with mock.patch.object(description, "stored_form", stored_form):
        assert stream.take(1) == ["echo-a"]


def test_a_program_whose_items_are_numbered_as_in_format_1_is_refused():
    stage = StageSpec("batches")
    stage.stored_format = 1
    with pytest.raises(UsageError, match="Upgrade the program's"):
        old_vertices.chain_for(stage)(stage, []).process([pickle.dumps((0, ["a"]))])


def sessions_of_a_stream(jet, gap):
    timed = jet.source(lambda position: [(1, 1), (2, 2), (50, 3), (100, 4)]).with_timestamps(float)
    return timed.key_by(bool).window(jetsnake.session(gap)).aggregate(n=agg.count())


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="the fixture holds bytecode")
@pytest.mark.parametrize("fixture", ["steps-5.bin", "steps-6.bin"])
def test_stages_of_a_stream_that_were_described_in_formats_5_and_6_still_run(jet, fixture):
    with mock.patch.object(description, "stored_form", side_effect=stored(fixture)):
        rows = sessions_of_a_stream(jet, 1).take(2)
    assert [(row["start"], row["end"], row["n"]) for row in rows] == [(1, 12, 2), (50, 60, 1)]


def test_open_windows_that_a_snapshot_holds_in_format_1_still_close():
    opened = stored("windows-1.bin")
    window = {"kind": "session", "size": 10_000, "step": 0, "is_stream": True}
    means = accumulators.Aggregates(None, [["n", "count", None], ["usual", "mean", "x"]])
    fold = accumulators.Fold((0, lambda total, row: 10 * total + row["x"]))
    for name, accumulator, values in ("aggregates", means, {"n": 3, "usual": 3}), ("fold", fold, {"value": 216}):
        gathered = accumulator.start([accumulator({"x": 6})], [(None, None, 9000, 0)])
        windows.add(window, opened[name], windows.Partial(9000, 19_000, 0, gathered), accumulator)
        [closed] = opened[name]
        row, _ = windows.row_of(window, "a", closed, accumulator.finish(closed[3], None))
        assert row == {"key": "a", "start": 1, "end": 19, **values}


def test_a_sum_of_floats_that_a_snapshot_holds_in_format_1_or_2_goes_on():
    sums = accumulators.Aggregates(None, [["total", "sum", "x"]])
    [(_, _, _, exact)] = stored("windows-2.bin")
    for earlier, total in ([(2, 1e20)], 0.0), (exact, 1.5):
        assert sums.finish(sums.merge(earlier, sums.start([sums({"x": -1e20})], [])), None) == {"total": total}


def test_a_dead_letter_has_the_fields_of_format_1(jet, tmp_path):
    [letter] = jet.read_json(STORED / "dead-letter-1.jsonl")
    jet.items("one").map(int, on_error=jetsnake.sinks.json(tmp_path)).count()
    assert jet.read_json(tmp_path).collect() == [letter]
