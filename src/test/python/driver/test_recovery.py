"""A stream with default settings recovers by itself, or is suspended with its state kept and the cause shown."""

import gc
import json
import os
import signal
import sys
import uuid

import pytest
from driving import PATIENCE, count, jvm_of, lines_in, logged, until, workers

import jetsnake
from jetsnake._driver.pickling import main_definitions


class Counting:
    """A stream that numbers the words which are put into a map. Its output goes to files, exactly once."""

    def __init__(self, jet, folder, build):
        self.name = uuid.uuid4().hex
        self._map, self._folder = jet.hazelcast.getMap(self.name), folder
        stage = build(jet.read_journal(self.name).map(lambda entry: entry[1]).key_by(lambda _: "all"))
        self.job = stage.start(self.name, to=jetsnake.sinks.json(folder), snapshot_interval=0.1)

    def send(self, *words):
        for word in words:
            self._map.set("key", word)

    def expect(self, *values):
        until(lambda: len(lines_in(self._folder)) >= len(values))
        assert [json.loads(line) for line in lines_in(self._folder)] == list(values)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.job.cancel()


def fragile(word, state):
    return count(word, state) if word != "bad" else 1 / 0


@pytest.mark.slow
def test_idle_workers_that_are_killed_are_replaced(jet, tmp_path):
    with Counting(jet, tmp_path, lambda keyed: keyed.map_stateful(count)) as stream:
        stream.send("a", "b", "c")
        stream.expect(1, 2, 3)
        for pid in workers(jvm_of(jet)):
            os.kill(pid, signal.SIGKILL)
        stream.send("d", "e")
        stream.expect(1, 2, 3, 4, 5)
        assert not any("restarts" in line for line in stream.job.logs())


@pytest.mark.parametrize("settings", [{}, {"workers": (1, 2)}, {"updatable": True}], ids=str)
@pytest.mark.slow
def test_a_worker_that_holds_items_back_restarts_the_job_from_its_snapshot(jet, tmp_path, settings):
    class Buffering:
        def __call__(self, number):
            if number == 3 and not (tmp_path / "crashed").exists():
                (tmp_path / "crashed").touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return number

        def close(self):
            pass

    with Counting(jet, tmp_path / "out", lambda keyed: keyed.map_stateful(count).map(Buffering, **settings)) as stream:
        stream.send("a", "b", "c", "d")
        stream.expect(1, 2, 3, 4)
        assert "SIGKILL" in logged(stream.job, "The job restarts from its last snapshot")


def test_an_exception_suspends_the_job_and_an_update_gets_it_past_the_record(jet, tmp_path):
    with Counting(jet, tmp_path, lambda keyed: keyed.map_stateful(fragile, updatable=True, version="v1")) as stream:
        job = stream.job
        stream.send("a", "b")
        stream.expect(1, 2)
        stream.send("bad", "c")
        with pytest.raises(jetsnake.JobError, match=r"(?s)is suspended.*on the item 'bad'.*ZeroDivisionError"):
            job.wait(PATIENCE)
        assert job.status == "SUSPENDED"
        assert any("ZeroDivisionError" in line for line in job.logs(follow=True))
        with pytest.raises(ValueError, match=r"is suspended. Resume it"):
            jet.read_journal("other").start(stream.name, to_map="copies")

        # The samples are run at the resumption, and a fix that fails them changes nothing.
        assert job.update(lambda word, state: int(word), samples=["sample"]) not in ("", "v1")
        with pytest.raises(jetsnake.JobError, match="a sample has failed"):
            job.resume()
        assert job.rollback() == "v1"
        assert job.update(count, version="v2") == "v2"
        assert job.status == "SUSPENDED"
        job.resume()
        stream.expect(1, 2, 3, 4)
        assert job.versions()[0]["name"] == "v2"


@pytest.mark.slow
def test_an_update_that_is_under_way_when_the_job_fails_is_taken_all_the_same(jet, tmp_path):
    def failing_late(word, state):
        if word == "bad":
            until((tmp_path / "importing").exists)
        return fragile(word, state)

    class Slow:
        def __init__(self):
            (tmp_path / "importing").touch()
            until((tmp_path / "resumed").exists)

        def __call__(self, word, state):
            return count(word, state)

    with Counting(jet, tmp_path / "out", lambda keyed: keyed.map_stateful(failing_late, updatable=True)) as stream:
        stream.send("a", "bad")
        assert stream.job.update(Slow, version="v2") == "v2"
        assert stream.job.status == "SUSPENDED"
        (tmp_path / "resumed").touch()
        stream.job.resume()
        stream.expect(1, 2)


def test_a_job_that_cannot_start_leaves_its_name_free(jet):
    class Broken:
        def __init__(self):
            raise ValueError("no model")

        def __call__(self, item, state):
            return item

    for _ in range(2):
        with pytest.raises(jetsnake.JobError, match="no model") as failure:
            jet.read_journal("unread").key_by(str).map_stateful(Broken).start("unstarted", to_map="copies")
        assert "suspended" not in str(failure.value)


def test_a_job_without_a_guarantee_is_not_suspended(jet):
    job = jet.read_journal("divisors").map(lambda entry: (0, 1 // entry[1])).start("x", to_map="y", guarantee="none")
    with pytest.raises(ValueError, match="would lose its state"):
        job.suspend()
    jet.hazelcast.getMap("divisors").set("key", 0)
    with pytest.raises(jetsnake.JobError, match="ZeroDivisionError"):
        job.wait(PATIENCE)
    assert job.status == "FAILED"


@pytest.mark.slow
def test_the_commands_suspend_resume_and_restart_a_job_and_say_why_it_has_stopped(members, remote, tmp_path):
    def needing_a_service(word, state):
        if (tmp_path / "down").exists():
            raise ConnectionError("the database is away")
        return count(word, state)

    def succeed(*arguments):
        done = members.command(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    with Counting(remote, tmp_path / "out", lambda keyed: keyed.map_stateful(needing_a_service)) as stream:
        stream.send("a")
        stream.expect(1)
        succeed("suspend", stream.name)
        assert stream.job.status == "SUSPENDED"
        stream.send("b")
        (tmp_path / "down").touch()
        failed = members.command("resume", stream.name)
        assert (failed.returncode, "the database is away" in failed.stderr) == (1, True)
        assert "the database is away" in succeed("jobs")
        assert "the database is away" in succeed("logs", "--follow", stream.name)
        (tmp_path / "down").unlink()
        succeed("restart", stream.name)
        stream.expect(1, 2)


def test_a_program_may_define_names_while_its_definitions_are_pickled():
    names = vars(sys.modules["__main__"])
    added = [f"_defined_{n}" for n in range(5000)]
    names.update(dict.fromkeys(added))
    exec("def _wanted(): pass", names)

    def define(phase, details):  # A collection is where another thread can get its turn.
        added.append(f"_defined_{len(added)}")
        names[added[-1]] = None

    gc.callbacks.append(define)
    try:
        assert isinstance(main_definitions()["_wanted"], bytes)
    finally:
        gc.callbacks.remove(define)
        for name in [*added, "_wanted"]:
            del names[name]
