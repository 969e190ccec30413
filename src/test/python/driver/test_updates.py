import itertools
from datetime import date

import pytest
from driving import until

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
