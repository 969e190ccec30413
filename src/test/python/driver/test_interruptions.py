"""An action's input cannot be read twice, so whatever would restart its job has to fail it."""

import concurrent.futures
import subprocess
from signal import SIGKILL, SIGTERM

import driving
import pytest
from driving import COMMAND, PATIENCE, environment, until

import jetsnake

GATED = """
import os, time
def transform_list(items):
    for item in items:
        if item == {gate!r} and not os.path.exists({directory!r} + "/go"):
            open({directory!r} + "/" + {name!r}, "w").close()
            while not os.path.exists({directory!r} + "/go"):
                time.sleep(0.01)
    return items
"""


def gated(directory, name, gate):
    """A handler that waits at one item, until there is a file ``go``."""
    file = directory / f"{name}_handler.py"
    file.write_text(GATED.format(directory=str(directory), name=name, gate=gate))
    return file


def interrupt_all(jet, tmp_path, flags, interrupt):
    """Starts one action of each kind and ``run``, and returns their complaints."""
    (tmp_path / "lines").write_text("".join(f"{n}\n" for n in range(3000)))
    items, lines = jet.items(range(40_000)), jet.read_files(tmp_path / "lines")
    actions = {
        "write": items.map(gated(tmp_path, "write", 20_000)).map(lambda n: (n, n)).write_map_async("out"),
        "count": items.map(gated(tmp_path, "count", 20_000)).count_async(),
        "read": lines.map(gated(tmp_path, "read", "1500")).collect_async(),
    }
    command = [COMMAND, "run", gated(tmp_path, "run", "1500"), "--input", tmp_path / "lines", *flags]
    with subprocess.Popen(
        [*command, "--output", tmp_path / "output"], stderr=subprocess.PIPE, env=environment()
    ) as run:
        try:
            until(lambda: all((tmp_path / name).exists() for name in [*actions, "run"]))
            interrupt()
            (tmp_path / "go").touch()
            errors = [action.exception(PATIENCE) for action in actions.values()]
            complaint = run.communicate(timeout=PATIENCE)[1].decode()
        finally:
            run.kill()
    assert [type(error) for error in errors] == [jetsnake.JobError] * 3
    assert run.returncode == 1 and not (tmp_path / "output").exists()
    return [*map(str, errors), complaint]


@pytest.mark.slow
@pytest.mark.parametrize(("leaving", "how"), [(0, SIGTERM), (1, SIGTERM), (0, SIGKILL)])
def test_a_member_that_leaves_fails_every_action(leaving, how, tmp_path):
    members = driving.Members(tmp_path)

    def shut_down():
        members.processes[leaving].send_signal(how)
        members.processes[leaving].wait(PATIENCE)

    try:
        with jetsnake.connect(members.address, cluster_name=members.name) as jet:
            for complaint in interrupt_all(jet, tmp_path, members.flags, shut_down):
                assert "a member shut down" in complaint and "run it again" in complaint
            assert jet.items(range(1000)).map(lambda n: n).collect() == list(range(1000))
    finally:
        members.stop()


@pytest.mark.slow
@pytest.mark.parametrize("operation", ["restart", "suspend"])
def test_an_operators_restart_or_suspension_fails_every_action(operation, members, tmp_path):
    with jetsnake.connect(members.address, cluster_name=members.name) as jet:

        def operate():
            for job in jet.jobs():
                if job.status == "RUNNING":
                    getattr(job.java, operation)()

        for complaint in interrupt_all(jet, tmp_path, members.flags, operate):
            assert "suspend or restart" in complaint


def queue_of(jet, suffix, size):
    def queue():
        found = [each for each in jet.hazelcast.getDistributedObjects() if each.getName().endswith(suffix)]
        return found and found[0].size() >= size and [found[0]]

    return until(queue)[0]


@pytest.mark.parametrize("keyed", [False, True])
def test_items_that_a_queue_loses_fail_the_action(jet, tmp_path, keyed):
    (tmp_path / "init.sh").write_text(f"until [ -e '{tmp_path}/go' ]; do sleep 0.05; done")
    pairs = jet.items((n, "x" * 1000 + str(n)) for n in range(2000)).map(lambda pair: pair, project=tmp_path)
    future = (pairs.rebalance(lambda pair: pair[0]) if keyed else pairs).write_map_async("lossy")

    assert queue_of(jet, ".in", 3).poll() is not None
    (tmp_path / "go").touch()

    with pytest.raises(jetsnake.JobError, match="Was a queue in the cluster cleared"):
        future.result(PATIENCE)


def test_a_queue_that_loses_the_end_of_the_items_too_fails_the_action(jet, tmp_path):
    (tmp_path / "init.sh").write_text(f"until [ -e '{tmp_path}/go' ]; do sleep 0.05; done")
    future = jet.items(1).map(str, project=tmp_path).collect_async()
    queue_of(jet, ".in", 2).clear()
    (tmp_path / "go").touch()
    with pytest.raises(jetsnake.JobError, match="Was a queue in the cluster cleared"):
        future.result(PATIENCE)


def test_results_that_a_queue_loses_fail_the_action(jet, tmp_path):
    (tmp_path / "lines").write_text("line\n" * 400)
    results = iter(jet.read_files(tmp_path / "lines").map(lambda line: line * 50_000, max_batch_size=1))
    next(results)

    assert queue_of(jet, ".out", 3).poll() is not None

    with pytest.raises(jetsnake.JobError, match="Was a queue in the cluster cleared"):
        list(results)


def test_a_stream_takes_a_snapshot_before_its_first_item(jet):
    job = jet.read_journal("early", start="current").map(lambda entry: entry).start("early", to_map="early-out")
    assert job.java.getConfig().isRequireSnapshotBeforeProcessing()

    job.java.suspend()
    until(lambda: job.status == "SUSPENDED")
    jet.items([(1, "while suspended")]).write_map("early")
    job.java.resume()

    assert jet.read_journal("early-out").take_async(1).result(PATIENCE) == [(1, "while suspended")]
    job.cancel()


def test_start_returns_only_once_the_job_runs(jet, tmp_path):
    """The first set-up is the trial's."""
    script = f"cd '{tmp_path}'; [ -e tried ] && touch waiting && until [ -e go ]; do sleep 0.05; done; touch tried"
    (tmp_path / "init.sh").write_text(script)
    future = jet.read_journal("slow").map(lambda entry: entry, project=tmp_path).start_async("slow", to_map="slow-out")
    until((tmp_path / "waiting").exists)

    with pytest.raises(concurrent.futures.TimeoutError):
        future.result(3)
    (tmp_path / "go").touch()
    job = future.result(PATIENCE)
    assert job.status == "RUNNING"
    job.cancel()


def test_a_job_without_queues_ends_with_its_lease(jet, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "lines").write_text("a\n")
    future = jet.read_files(tmp_path / "in").map(driving.stuck(tmp_path / "pid")).write_map_async("abandoned")
    pid = driving.pid_in(tmp_path / "pid")
    (leases,) = [each for each in jet.hazelcast.getDistributedObjects() if each.getName().endswith("leases")]

    until(lambda: leases.clear() or future.done())  # The program renews its lease, which a killed one would not.

    assert "has not been heard from" in str(future.exception())
    until(lambda: not driving.is_running(pid))
