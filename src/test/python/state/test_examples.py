import runpy
from pathlib import Path

from jetsnake.testing import StatefulStage

EXAMPLES = runpy.run_path(str(Path(__file__).parents[4] / "python-handlers/stateful.py"))
running_total, Sessions, Averages, GAP = map(EXAMPLES.get, ["running_total", "Sessions", "Averages", "GAP"])


def test_sessions():
    stage = StatefulStage(Sessions, key=str.lower, flat=True)
    stage.send(["a", "A", "a"], timestamps=[1000, 0, 5 * GAP])
    stage.restart()
    assert stage.advance_watermark(2 * GAP) == [{"key": "a", "start": 0, "items": 2}]
    assert stage.finish() == [{"key": "a", "start": 5 * GAP, "items": 1}]
    assert stage.keys == []


def test_totals_become_averages():
    stage = StatefulStage(running_total, key=lambda payment: payment["card"])
    assert stage.send([{"card": "a", "amount": 4}, {"card": "b", "amount": 1}]) == [4, 1]
    stage.restart(Averages)
    assert stage.send([{"card": "a", "amount": 2}]) == [3]
