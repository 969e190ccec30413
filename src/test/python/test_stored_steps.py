"""What a job has stored about its steps still works."""

import json
import pickle
import sys
from pathlib import Path

import pytest

import jetsnake
from jetsnake._codec.columns import Rows
from jetsnake._handler.tables.layout import Layout

STORED = Path(__file__).parents[1] / "resources/stored"


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="the fixture holds bytecode")
@pytest.mark.parametrize("decorator", ["pandas", "arrow", "numpy", "per_item"])
def test_a_decorated_step_of_release_0_1_0_runs(decorator):
    doubling = pickle.loads((STORED / "0.1.0/decorated-steps-3.11.bin").read_bytes())[decorator]
    assert list(doubling([{"x": 1}, {"x": 2}])) == [{"x": 2}, {"x": 4}]


def test_columns_that_were_agreed_in_format_1_still_hold():
    agreed = json.loads((STORED / "columns-1.json").read_text())
    batch = Rows([{"seen": None, "income": None}])
    batch.layout = Layout(lambda proposals: {topic: agreed[topic] for topic in proposals})
    types = jetsnake.arrow_batch(lambda table: [list(map(str, table.schema.types))])
    assert types(batch) == [["double", "timestamp[us, tz=Asia/Tokyo]"]]
