"""Items and results between the program and its job, in a JVM whose heap holds only a small part of them."""

import itertools
import os
import signal
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import driving
import pytest
from driving import PATIENCE, until, until_steady

import jetsnake

COUNT = 4000  # of 100 KB each


@pytest.fixture(scope="module")
def jet():
    with mock.patch.dict(os.environ, JAVA_OPTS=os.environ["JAVA_OPTS"] + " -Xmx192m"), jetsnake.connect() as connection:
        yield connection


def size_of(file):
    return lambda: file.stat().st_size


@pytest.mark.parametrize(
    "rest",
    [
        lambda stage: stage,
        pytest.param(lambda stage: stage.rebalance().map(lambda text: text, parallelism=2), marks=pytest.mark.slow),
        pytest.param(lambda stage: stage.map(lambda text: text, max_batch_size=5), marks=pytest.mark.slow),
    ],
)
@pytest.mark.slow
def test_a_loop_that_pauses_over_large_results_holds_the_job_back(jet, tmp_path, rest):
    def inflate(n):
        with open(tmp_path / "made", "a") as made:
            made.write(".")
        return str(n).ljust(100_000)

    results = iter(rest(jet.items(range(COUNT)).map(inflate)))
    assert int(next(results)) == 0
    assert until_steady(size_of(tmp_path / "made")) < COUNT / 2
    assert [int(text.strip()) for text in results] == list(range(1, COUNT))


def overtaken(directory):
    """A function whose first item waits until the other worker has made 200 MB of results."""

    def inflate(n):
        made = directory / "made"
        with open(made, "a") as file:
            file.write(".")
        if n == 0:
            until(lambda: made.stat().st_size > 2000)
        return str(n).ljust(100_000)

    return inflate


@pytest.mark.slow
def test_results_that_overtake_a_slow_worker_wait_outside_the_programs_memory(jet, tmp_path):
    stage = jet.items(range(50_000)).map(overtaken(tmp_path), parallelism=2)
    tracemalloc.start()
    try:
        assert [int(text.strip()) for text in itertools.islice(stage, COUNT)] == list(range(COUNT))
        assert tracemalloc.get_traced_memory()[1] < 100_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.slow
def test_results_that_overtake_a_slow_worker_wait_outside_the_heap(jet, tmp_path):
    jet.items(range(6000)).map(overtaken(tmp_path), parallelism=2).write_files(tmp_path / "out")
    (part,) = (tmp_path / "out").iterdir()
    with part.open() as lines:
        assert [int(line.strip()) for line in lines] == list(range(6000))


@pytest.mark.slow
def test_large_items_wait_in_the_program_for_a_step_that_is_slow(jet, tmp_path):
    class Large:
        def __init__(self, n):
            self.n = n

        def __reduce__(self):
            packed.add(self.n)
            return str.strip, (str(self.n).ljust(100_000),)

    def gated(text):
        (tmp_path / "started").touch()
        until((tmp_path / "go").exists)
        return int(text)

    packed = set()
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(jet.items(map(Large, range(COUNT))).map(gated).collect)
        try:
            until((tmp_path / "started").exists)
            assert 0 < until_steady(lambda: len(packed)) < COUNT / 4
        finally:
            (tmp_path / "go").touch()
        assert future.result(PATIENCE) == list(range(COUNT))


def test_a_cancel_is_heard_while_items_are_waiting(jet, tmp_path):
    future = jet.items([bytes(100_000)] * 1000).map(driving.stuck(tmp_path / "pid"), max_batch_size=1).count_async()
    pid = driving.pid_in(tmp_path / "pid")
    assert future.cancel()
    until(lambda: not driving.is_running(pid))


@pytest.mark.slow
def test_items_count_as_they_were_when_the_action_began(jet):
    items = [bytearray(100_000) for _ in range(400)]
    future = jet.items(items).map(sum).collect_async()
    for result in jet.items(items).map(sum):
        items[-1][0] = 1
        assert result == 0
    assert future.result(PATIENCE) == [0] * 400


def test_an_item_over_the_limit_is_refused_by_name(jet):
    with pytest.raises(jetsnake.JobError, match=r"item at index 2 has 3000000\d\d bytes.*268435456.*max_item_size="):
        jet.items("a", "b", bytes(300_000_000)).map(len).collect()
    future = jet.items(["a"] * 5000 + ["a" * 2000]).map(len, max_item_size=1000).collect_async()
    assert "item at index 5000" in str(future.exception(PATIENCE))


def test_an_item_that_the_heap_cannot_hold_says_so_and_the_connection_goes_on(jet):
    with pytest.raises(jetsnake.JobError, match=r"ran out of memory.*-Xmx"):
        jet.items([bytes(200_000_000)]).map(len).collect()
    assert jet.items("a").collect() == ["a"]


def test_the_limit_is_for_an_item_whatever_it_travels_with(jet):
    texts = [str(n).ljust(900 if n % 50 > 20 else 1) for n in range(20_000)]
    assert jet.items(texts).map(str.upper).map(str.lower, max_item_size=1000).collect() == texts


@pytest.mark.slow
def test_a_connection_survives_a_restart_of_the_cluster(tmp_path):
    with (
        driving.Members(tmp_path, [driving.COMMAND]) as members,
        jetsnake.connect(members.address, cluster_name=members.name) as jet,
    ):
        job = jet.read_journal("in").start("forgotten", to_map="out")
        unfinished = jet.items(1).map(driving.stuck(tmp_path / "pid")).collect_async()
        driving.pid_in(tmp_path / "pid")
        members.processes[0].send_signal(signal.SIGKILL)
        assert isinstance(unfinished.exception(PATIENCE), jetsnake.JetError)
        with pytest.raises(jetsnake.JetError, match="works again once one is back"):
            jet.items(1).collect()

        members.stop()
        members.start(0)
        assert jet.items(range(1000)).map(str).collect() == list(map(str, range(1000)))
        with pytest.raises(jetsnake.JetError, match="no longer knows the job"):
            job.wait()
        until(
            lambda: not any(each.getName().endswith((".in", ".out")) for each in jet.hazelcast.getDistributedObjects())
        )
