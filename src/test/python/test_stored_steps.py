"""What a job has stored about its steps still works."""

import asyncio
import functools
import inspect
import json
import pickle
import re
import sys
import types
from pathlib import Path

import pytest

import jetsnake
import jetsnake.testing
from jetsnake import _legacy
from jetsnake._codec.columns import Rows
from jetsnake._driver.pickling import pickled
from jetsnake._handler.calling import Handler
from jetsnake._handler.tables.layout import Layout
from jetsnake._operators import description
from jetsnake._operators.specs import StageSpec, StepSpec

STORED = Path(__file__).parents[1] / "resources/stored"
ROWS, DOUBLED = [{"x": 1}, {"x": 2}], [{"x": 2}, {"x": 4}]
DRIVERS_PART = {"agg", "sinks"}.union(*(names for home, names in jetsnake._HOMES.items() if "_driver" in home))
needs_3_11 = pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="the fixture holds bytecode")


def old(name):
    return _legacy.loads((STORED / "0.1.0" / name).read_bytes())


def settled(result):
    return list(asyncio.run(result) if inspect.iscoroutine(result) else result)


@needs_3_11
@pytest.mark.parametrize("decorator", ["pandas", "arrow", "numpy", "per_item"])
def test_a_decorated_step_of_release_0_1_0_runs(decorator):
    doubling = old("decorated-steps-3.11.bin")[decorator]
    assert list(doubling([{"x": 1}, {"x": 2}])) == [{"x": 2}, {"x": 4}]
    assert Handler(doubling).takes_batches == (decorator != "per_item")


@needs_3_11
def test_async_steps_and_classes_of_release_0_1_0_run():
    steps = old("async-steps-3.11.bin")
    assert [settled(step(ROWS)) for step in (steps["per_item"], steps["pandas"], steps["class"]())] == [DOUBLED] * 3


def test_public_names_that_release_0_1_0_pickled_are_todays():
    names = old("public-names.bin")
    assert len(names) == 10
    assert names == {name: getattr(jetsnake, name) for name in names}


def test_every_released_name_and_argument_is_still_there():
    released = json.loads((STORED / "0.1.0/python-api.json").read_text())
    assert set(released.pop("Settings")) <= jetsnake.Settings.__annotations__.keys()
    assert len(released) > 50
    for path, arguments in released.items():
        found = functools.reduce(getattr, path.split("."), jetsnake)
        arguments = [name for name in arguments or () if name not in ("settings", "options")]  # These have two stars.
        assert not arguments or list(inspect.signature(found).parameters)[: len(arguments)] == arguments, path


def test_a_step_is_pickled_with_no_private_name_of_ours():
    def double(row):
        return {"x": 2 * row["x"]}

    async def later(row):
        return double(row)

    class Doubling:
        @jetsnake.polars_batch(types={"x": int})
        def __call__(self, table):
            return table * 2

    def counting(inner):
        @functools.wraps(inner)
        def outer(rows):
            outer.calls += 1
            return inner(rows)

        outer.calls = 0
        return outer

    steps = [
        jetsnake.per_item(double),
        jetsnake.per_item(concurrency=2)(later),
        jetsnake.pandas_batch(lambda frame: frame * 2),
        jetsnake.arrow_batch(lambda table: list(map(double, table.to_pylist()))),
        jetsnake.numpy_batch(fields=["x"])(lambda matrix: [{"x": 2 * x} for x in matrix[:, 0]]),
        Doubling(),
        counting(jetsnake.per_item(double)),
    ]
    steps[0].label = "kept"
    handlers_part = [getattr(jetsnake, name) for name in jetsnake.__all__ if name not in DRIVERS_PART]
    stored = pickled([steps, handlers_part], "the steps")

    assert re.findall(rb"jetsnake[./]_\w+", stored) == []
    steps, names = pickle.loads(stored)
    assert names == handlers_part
    assert [settled(step(ROWS)) for step in steps] == [DOUBLED] * 7
    assert (steps[0].label, steps[-1].calls) == ("kept", 1)


def test_columns_that_were_agreed_in_format_1_still_hold():
    agreed = json.loads((STORED / "columns-1.json").read_text())
    batch = Rows([{"seen": None, "income": None}])
    batch.layout = Layout(lambda proposals: {topic: agreed[topic] for topic in proposals})
    types = jetsnake.arrow_batch(lambda table: [list(map(str, table.schema.types))])
    assert types(batch) == [["double", "timestamp[us, tz=Asia/Tokyo]"]]


def test_a_function_that_an_update_stored_in_format_1_replaces_the_steps_own():
    stage = StageSpec("batches", steps=[StepSpec("map", "old", handler=("old", "one"))])
    here = types.SimpleNamespace(_step_handler="", files={description.UPDATE_FILE: STORED / "update-1.bin"})

    description.apply_update(stage, here)

    assert stage.steps[0].name == "map(sqrt)"
    assert description.load(stage.steps[0], stage)(9) == 3


def test_one_of_format_2_brings_its_module(monkeypatch):
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    stage = StageSpec("batches", steps=[StepSpec("map", "old")])
    here = types.SimpleNamespace(_step_handler="", files={description.UPDATE_FILE: STORED / "update-2.bin"})
    description.apply_update(stage, here)
    assert description.load(stage.steps[0], stage)(9) == 27
