"""Jobs that were suspended on a member of an earlier release go on, on one of this checkout."""

import signal
import subprocess
import sys

import driving
import pytest
from driving import PATIENCE, ROOT, environment, run, until

import jetsnake

FIRST, LAST = "ed5eaca", "546a6df"
PROGRAM = """
import jetsnake, sys
from jetsnake import context

@jetsnake.per_item
async def scale(entry):
    return {"key": entry[0], "value": entry[1] * context().parameters["rate"]}

with jetsnake.connect(sys.argv[1], cluster_name=sys.argv[2], parameters={"rate": 2}) as jet:
    rows = jet.read_journal("in").map_batches(scale).rebalance(lambda row: row["key"])
    rows = rows.map_batches(jetsnake.pandas_batch(lambda frame: frame.assign(value=frame.value + 1)), parallelism=2)
    lines = rows.map(lambda row: "{key} {value}".format(**row), parallelism=2)
    lines.start("to files", to_files=sys.argv[3])
    rows.map(lambda row: (row["key"], row["value"]), parallelism=2).start("to a map", to_map="scaled")
"""

KAFKA_PROGRAM = """
import jetsnake, sys

def count(_, state):
    state.value = (state.value or 0) + 1
    return state.value

address, name, servers, source, target = sys.argv[1:]
with jetsnake.connect(address, cluster_name=name) as jet:
    counts = jet.read_kafka(source, servers).key_by(int).map_stateful(count)
    counts.start(source, to=jetsnake.sinks.kafka(target, servers), snapshot_interval=0.2)
"""

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return built(FIRST, tmp_path_factory)


def built(commit, tmp_path_factory):
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, timeout=PATIENCE)
    if archive.returncode:
        pytest.skip(f"this checkout's history does not have the release: {archive.stderr.decode()}")
    directory = tmp_path_factory.mktemp("release")
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=directory, check=True, timeout=PATIENCE)
    succeed(directory / "bin/jetsnake", "--version")
    return directory


def succeed(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stderr


def start_inverting(release, members, project, prefix=""):
    project.mkdir()
    (project / "handler.py").write_text("def transform_list(items): return [1000 // (item % 10) for item in items]")
    maps = ["--from-map=in", "--to-map=inverted", "--error-map=errors", "--detach"]
    succeed(release / "bin/jetsnake", "run", f"{prefix}{project}", *maps, *members.flags)


def upgrade(jet, members, count):
    """Half of the input comes before the suspension, and the rest during it."""
    source, errors, inverted = map(jet.hazelcast.getMap, ("in", "errors", "inverted"))
    for n in range(100):
        source.set(n, n)
    until(lambda: errors.size() == 10)
    jobs = [job for job in jet.jobs() if job.status == "RUNNING"]
    assert len(jobs) == count
    for job in jobs:
        job.suspend()
    members.start(1)
    members.remove(0, signal.SIGTERM, jet)
    for n in range(100, 200):
        source.set(n, n)
    for job in jobs:
        job.java.resume()

    until(lambda: (inverted.size(), errors.size()) == (180, 20))
    assert all(inverted.get(n) == 1000 // (n % 10) for n in range(200) if n % 10)
    assert all("ZeroDivisionError" in errors.get(n) for n in range(0, 200, 10))


def check_refuses_a_later_client(jet, folder):
    for action in (
        lambda: jet.items(1).collect(),
        lambda: jet.items(1).write_json(folder / "refused"),
        lambda: jet.read_journal("in").start("refused", to=jetsnake.sinks.json(folder / "refused")),
    ):
        with pytest.raises(jetsnake.JobError, match=r"have an earlier Jetsnake.*Upgrade the members first"):
            action()


def test_a_stream_from_kafka_to_kafka_resumes_and_the_earlier_client_keeps_working(broker, tmp_path, tmp_path_factory):
    def start():
        topics = broker.topic(), broker.topic()
        succeed(sys.executable, "-c", KAFKA_PROGRAM, members.address, members.name, broker.address, *topics, env=old)
        broker.send(topics[0], [0, 0])
        assert broker.values(topics[1], 2) == [1, 2]
        return topics

    last = built(LAST, tmp_path_factory)
    old = environment(PYTHONPATH=str(last / "src/main/python"))
    with driving.Members(tmp_path, [last / "bin/jetsnake", None]) as members, members.connect() as jet:
        source, target = start()
        check_refuses_a_later_client(jet, tmp_path)
        jet.job(source).suspend()
        members.start(1)
        members.remove(0, signal.SIGTERM, jet)
        broker.send(source, [0, 0])
        jet.job(source).resume()
        assert broker.values(target, 4) == [1, 2, 3, 4]
        start()


def test_streams_of_a_python_program_and_of_the_command_line_resume(release, tmp_path):
    def lines():
        return driving.lines_in(tmp_path / "out")

    with driving.Members(tmp_path, [release / "bin/jetsnake", None]) as members:
        old = environment(PYTHONPATH=str(release / "src/main/python"))
        succeed(sys.executable, "-c", PROGRAM, members.address, members.name, tmp_path / "out", env=old)
        start_inverting(release, members, tmp_path / "project")
        with jetsnake.connect(members.address, cluster_name=members.name) as jet:
            check_refuses_a_later_client(jet, tmp_path)
            upgrade(jet, members, 3)
            until(lambda: jet.hazelcast.getMap("scaled").size() == 200 and len(lines()) >= 200)
            assert dict(jet.read_map("scaled").collect()) == {n: 2 * n + 1 for n in range(200)}
            assert sorted(lines()) == sorted(f"{n} {2 * n + 1}" for n in range(200))


def test_a_job_resumes_in_a_cluster_that_takes_no_uploads(release, tmp_path):
    flags = ["--no-uploads", f"--property=jetsnake.project.roots={tmp_path}"]
    with driving.Members(tmp_path, [release / "bin/jetsnake", None], flags) as members:
        start_inverting(release, members, tmp_path / "project", "local:")
        with jetsnake.connect(members.address, cluster_name=members.name) as jet:
            upgrade(jet, members, 1)
