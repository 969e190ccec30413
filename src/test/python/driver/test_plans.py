"""What Java is sent, and what a user can see of how items travel."""

import sys

import pytest
from driving import PATIENCE, run, until

import jetsnake
from jetsnake._driver import planning

PLANNING = """
import pickle, tempfile
from jetsnake._driver.graph import *
from jetsnake._driver.planning import Plan, frozen
end = Node(Source("read_map", {"map": "m"})).then(Step("map", "map(f)", frozen({}), b"%s")).then(Rebalance(None))
end = end.then(Step("map", "map(f)", frozen({}), b"")).then(End("batches"))
with tempfile.TemporaryDirectory() as scratch:
    print([(node["id"], node["inputs"]) for node in pickle.loads(Plan(end, {}).document(scratch))["nodes"]])
"""


def test_ids_are_the_same_in_another_run_and_for_changed_code():
    first, second = (run(sys.executable, "-c", PLANNING % code).stdout for code in ("old", "new"))
    ids, inputs = zip(*eval(first), strict=True)
    assert first == second
    assert len(set(ids)) == 5
    assert inputs == ([], *([each] for each in ids[:-1]))


def test_a_document_of_another_format_is_refused(jet, monkeypatch):
    monkeypatch.setattr(planning, "FORMAT", 1)
    with pytest.raises(ValueError, match="different releases"):
        jet.items(1).collect()


def test_every_keyword_is_taken(jet, tmp_path):
    mappings = {"parameters": {}, "env": {}, "files": {}, "lookup_maps": {}, "python_path": [], "project": tmp_path}
    words = {"installer": "uv", "cache": "use", "handler": ":f", "fork_after_import": True, "prebuilt": "/srv/venv"}
    values = {**mappings, **words, "python": "python3", "wheel_dir": "wheels", "updatable": True, "version": "v1"}
    (tmp_path / "handler.py").touch()
    names = jetsnake.Settings.__annotations__.keys() - {"requirements"}  # A project has its own.
    stage = jet.items(1).map(tmp_path, **{name: values.get(name, 7) for name in names})
    assert repr(stage) == "<Stage items > map(handler.f)>"
    with pytest.raises(ValueError, match="installer must be one of pip, uv"):
        jet.items(1).map(str, installer="conda")
    with pytest.raises(ValueError, match="max_consecutive_failures must be at most"):
        jet.items(1).map(str, max_consecutive_failures=2**32)


@pytest.mark.slow
def test_a_streams_metrics_count_the_users_items(jet):
    outputs = jet.read_journal("counted").flat_map(lambda entry: [(n, n) for n in range(entry[1])])
    job = outputs.rebalance().map(tuple, parallelism=2).start("counted", to_map="counted-out")
    jet.items([("a", 500)]).write_map("counted")
    try:
        until(lambda: job.metrics().get("map(tuple)", {}).get("emittedCount") == 500)
        metrics = job.metrics()
        assert metrics["flat_map(<lambda>)"]["pythonItems"] == 1
        assert metrics["map(tuple)"]["receivedCount"] == metrics["map(tuple)"]["pythonItems"] == 500
    finally:
        job.cancel()


def test_an_actions_metrics_do_not_count_its_batches(jet, tmp_path):
    class Lingering:
        def __call__(self, item):
            return item

        def close(self):
            until((tmp_path / "go").exists)

    future = jet.items(range(30_000)).map(Lingering).count_async()
    try:
        [job] = until(lambda: [job for job in jet.jobs() if job.status == "RUNNING"])
        until(lambda: job.metrics().get("map(Lingering)", {}).get("pythonItems") == 30_000)
        assert "receivedCount" not in job.metrics()["map(Lingering)"]
    finally:
        (tmp_path / "go").touch()
    assert future.result(PATIENCE) == 30_000


def test_a_call_timeout_is_for_items_also_after_a_flat_map(jet):
    sizes = jet.items([1000]).flat_map(range).map_batches(lambda ns: [len(ns)] * len(ns), call_timeout=600).collect()
    assert sizes[0] <= 8  # A first batch is small, since nothing is known of its cost,
    assert 1 in sizes  # and the second has one item.
    assert len(sizes) == 1000
