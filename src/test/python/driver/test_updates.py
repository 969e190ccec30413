import itertools
import shutil
import sys
from datetime import date

import pytest
from driving import logged, run, until

import jetsnake


def scoring(jet, name):
    """Returns a function that puts a value into the job's source, and waits for what comes of it."""
    keys = itertools.count()
    source, target = jet.hazelcast.getMap(name), jet.hazelcast.getMap(name + "-out")

    def score(value):
        key = str(next(keys))
        source.put(key, value)
        return until(lambda: target.get(key))

    return score


@pytest.mark.slow
def test_a_function_is_replaced_by_a_function_and_by_a_project_and_the_steps_around_it_stay(jet, tmp_path):
    def label(pair):
        return pair[0], f"{pair[1]} {jetsnake.context().parameters['unit']}"

    def dated(pair):
        here = jetsnake.context()
        return pair[0], f"{pair[1] * 2} {here.parameters['unit']} {here.parameters['day']} {here.version}"

    stream = jet.read_journal("updated").map(label, updatable=True, version="v1", parameters={"unit": "kg"})
    job = stream.map(lambda pair: (pair[0], pair[1] + "!")).start("updated", to_map="updated-out")
    score = scoring(jet, "updated")
    assert score(2) == "2 kg!"

    with pytest.raises(jetsnake.JobError, match=r"(?s)a sample has failed.*KeyError: 'day'"):
        job.update(dated, samples=[("a", 1)])
    assert job.update(dated, samples=[("a", 1)], version="v2", parameters={"day": date(2024, 2, 3)}) == "v2"
    assert score(2) == "4 kg 2024-02-03 v2!"
    job.update(parameters={"unit": "g"}, version="v3")
    assert score(2) == "4 g 2024-02-03 v3!"

    (tmp_path / "score.py").write_text("def transform_list(pairs):\n    return [(key, 'file') for key, _ in pairs]")
    job.update(tmp_path / "score.py", version="v4")
    assert score(2) == "file!"
    assert job.rollback() == "v3"
    job.update(label)
    assert score(2) == "2 g!"
    job.cancel()


@pytest.mark.slow
def test_a_shadow_and_a_canary_report_and_mistakes_are_named(remote):
    stream = remote.read_journal("tried").map(lambda pair: (pair[0], pair[1] + 1), updatable=True, version="v1")
    job = stream.start("tried", to_map="tried-out")
    score = scoring(remote, "tried")

    job.update(lambda pair: (pair[0], pair[1] * 2), shadow=True, version="v2")
    assert [score(1), score(5)] == [2, 6]
    until(lambda: job.versions()[1]["comparison"]["compared"] == 2)
    assert job.versions()[1]["comparison"]["differing"] == 1

    job.update(lambda pair: (pair[0], -1), canary=0.5, version="v3")
    assert {score(1) for _ in range(30)} == {2, -1}
    assert [(each["name"], each["role"], each["share"]) for each in job.versions()] == [
        ("v1", "current", 0.5),
        ("v3", "canary", 0.5),
    ]
    assert job.promote() == "v3"
    job.set_workers(2, 2)
    until(lambda: job.versions()[0]["metrics"]["pythonWorkers"] == 4)
    assert score(1) == -1

    with pytest.raises(ValueError, match="share must be"):
        job.update(abs, canary=10)
    with pytest.raises(ValueError, match=r"stage=: map\(<lambda>\)"):
        job.promote("other")
    with pytest.raises(TypeError, match="set_workers"):
        job.update(abs, parallelism=2)
    job.cancel()


@pytest.mark.slow
def test_a_step_with_dead_letters_refuses_a_version_that_fails_on_everything(jet):
    stage = jet.read_journal("lenient").map(tuple, updatable=True, version="v1", on_error="skip")
    job, score = stage.start("lenient", to_map="lenient-out"), scoring(jet, "lenient")
    with pytest.raises(jetsnake.JobError, match=r"(?s)a sample has failed.*ZeroDivisionError"):
        job.update(lambda pair: 1 / 0, samples=[("a", 1)])
    assert job.update(lambda pair: 1 / 0, version="v2") == "v2"
    assert score(5) == 5
    until(lambda: job.versions()[0]["name"] == "v1")
    assert "ZeroDivisionError" in logged(job, "The version v2 has failed")
    job.cancel()


def test_a_file_that_is_shipped_again_keeps_its_function(jet, tmp_path):
    model = tmp_path / "model.py"
    model.write_text("score = lambda pairs: [(key, 'old') for key, _ in pairs]")
    job = jet.read_journal("again").map(model, handler=":score", updatable=True).start("again", to_map="again-out")
    model.write_text("score = lambda pairs: [(key, 'new') for key, _ in pairs]")
    job.update(model)
    assert scoring(jet, "again")(1) == "new"
    job.cancel()


@pytest.mark.slow
def test_a_canary_takes_whole_keys_of_a_stateful_step_and_a_shadow_shows_its_differences(jet, tmp_path):
    numbers = jet.read_journal("cards").key_by(lambda pair: pair[1] % 20)
    numbers = numbers.map_stateful(lambda pair, state: pair, on_error=jetsnake.sinks.json(tmp_path))
    job = numbers.map(lambda pair: (pair[0], "old"), updatable=True).start("cards", to_map="cards-out")
    job.update(lambda pair: (pair[0], "new"), canary=0.5)
    jet.items((n, n) for n in range(400)).write_map("cards")
    answers = until(lambda: len(found := jet.read_map("cards-out").collect()) == 400 and found)
    assert {version for _, version in answers} == {"old", "new"}
    assert len({(n % 20, version) for n, version in answers}) == 20

    job.update(lambda pair: (pair[0], date(2024, 5, 1)), shadow=True)
    jet.items([(400, 7)]).write_map("cards")
    [sample] = until(lambda: job.versions()[1]["comparison"]["samples"])
    assert [text for text in ("(400, 7)", "old", "2024") if text not in str(sample)] == [], sample
    job.cancel()


STEPS = """
from jetsnake import Job, Stage, agg, connect, sinks
def score(pair):
    import helper
    return pair[0], f"{} {{helper.NAME}} {{open(__file__[:-8] + 'beside.txt').read()}}"
"""
PROGRAM = """
import sys, jetsnake, steps
with jetsnake.connect(sys.argv[1], cluster_name=sys.argv[2]) as jet:
    if sys.argv[3] == "start":
        scored = jet.read_journal("shipped").map(steps.score, python_path=["."], updatable=True)
        scored.start("shipped", to_map="shipped-out")
    else:
        jet.job("shipped").update(steps.score, version="v2")
"""


@pytest.mark.slow
def test_an_update_from_another_process_runs_the_modules_as_that_has_them(members, remote, tmp_path):
    score = scoring(remote, "shipped")
    for action, name in ("start", "old"), ("update", "new"):
        folder = tmp_path / name
        folder.mkdir()
        files = {"steps.py": STEPS.format(name), "helper.py": f"NAME = {name!r}", "main.py": PROGRAM}
        for file, text in {**files, "beside.txt": "kept" * (name == "old")}.items():
            (folder / file).write_text(text)
        done = run(sys.executable, "main.py", members.address, members.name, action, cwd=folder)
        assert done.returncode == 0, done.stderr
        assert score(1) == f"{name} {name} kept", logged(remote.job("shipped"), "has failed")
    job = remote.job("shipped")
    (tmp_path / "later").mkdir()
    (tmp_path / "later/helper.py").write_text("NAME = 'later'")
    job.update(
        python_path=[tmp_path / "later/helper.py", shutil.make_archive(tmp_path / "more", "zip", tmp_path / "later")]
    )
    assert score(1) == "new later kept"
    job.cancel()
