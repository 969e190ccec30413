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

def count(number, state):
    state.value = (state.value or 0) + int(number + 1.0)  # A Decimal would raise.
    return state.value

address, name, servers, source, target = sys.argv[1:]
with jetsnake.connect(address, cluster_name=name) as jet:
    counts = jet.read_kafka(source, servers).key_by(int).map_stateful(count)
    counts.start(source, to=jetsnake.sinks.kafka(target, servers), snapshot_interval=0.2)
"""

BOUNDED_PROGRAM = """
import jetsnake, sys

with jetsnake.connect(sys.argv[1], cluster_name=sys.argv[2]) as jet:
    counts = jet.items(0, 1, 0).key_by(int).aggregate(n=jetsnake.agg.count()).collect()
    print(sorted(counts, key=lambda row: row["key"]), jet.items(0, 1, 2).map(str, parallelism=2).collect())
    jet.items(1).write_csv(sys.argv[3])
"""

WINDOWS_PROGRAM = """
import jetsnake, sys
from jetsnake import agg, sinks

address, name, servers, source, target, rejected = sys.argv[1:]
with jetsnake.connect(address, cluster_name=name) as jet:
    events = jet.read_kafka(source, servers, on_error=sinks.kafka(rejected, servers))
    timed = events.with_timestamps("time", idle_timeout=0.2).map(dict, updatable=True, version="first")
    windows = timed.key_by("key").window(jetsnake.tumbling(10)).aggregate(total=agg.sum("n"))
    job = windows.start("windows", to=sinks.kafka(target, servers), snapshot_interval=0.2)
    job.update(lambda event: {**event, "n": 2 * event["n"]}, version="doubling")

    timed = jet.read_journal("times").with_timestamps(lambda entry: entry[1], idle_timeout=0.2)
    counts = timed.key_by(lambda entry: "all").window(jetsnake.session(10)).aggregate(n=agg.count())
    counts.map(lambda row: (row["start"], row["n"])).start("sessions", to_map="sessions", snapshot_interval=0.2)
"""

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return built(FIRST, tmp_path_factory)


@pytest.fixture(scope="module")
def last(tmp_path_factory):
    return built(LAST, tmp_path_factory)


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


def upgrade(jet, members, count, resume=lambda job: job.java.resume()):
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
        resume(job)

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


def test_a_stream_from_kafka_to_kafka_resumes_and_the_earlier_client_keeps_working(last, broker, tmp_path):
    def start():
        topics = broker.topic(), broker.topic()
        succeed(sys.executable, "-c", KAFKA_PROGRAM, members.address, members.name, broker.address, *topics, env=old)
        broker.send(topics[0], [0, 0])
        assert broker.values(topics[1], 2) == [1, 2]
        return topics

    old = environment(PYTHONPATH=str(last / "src/main/python"))
    with driving.Members(tmp_path, [last / "bin/jetsnake", None]) as members, members.connect() as jet:
        source, target = start()
        check_refuses_a_later_client(jet, tmp_path)
        jet.job(source).suspend()
        members.start(1)
        members.remove(0, signal.SIGTERM, jet)
        broker.send(source, [0, b"0.12345678901234567890123"])
        jet.job(source).resume()
        assert broker.values(target, 4) == [1, 2, 3, 4]
        start()
        bounded = run(sys.executable, "-c", BOUNDED_PROGRAM, members.address, members.name, tmp_path / "table", env=old)
        assert bounded.stdout == "[{'key': 0, 'n': 2}, {'key': 1, 'n': 1}] ['0', '1', '2']\n"
        assert "Upgrade the program's" in bounded.stderr


def test_open_windows_quiet_partitions_dead_letters_and_an_update_go_on(last, broker, tmp_path):
    def send(*events):  # The other partition stays quiet, so only its heartbeats let a window close.
        broker.send(source, [{"key": "a", "time": time, "n": n} for time, n in events] + [b"{"], partition=0)

    def put(*times):
        for time in times:
            jet.hazelcast.getMap("times").set("one key", time)

    def totals(count):
        return [(row["start"], row["total"]) for row in broker.values(target, count)]

    def sessions():
        return dict(jet.read_map("sessions").collect())

    topics = source, target, rejected = broker.topic(2), broker.topic(), broker.topic()
    old = environment(PYTHONPATH=str(last / "src/main/python"))
    with driving.Members(tmp_path, [last / "bin/jetsnake", None]) as members, members.connect() as jet:
        succeed(sys.executable, "-c", WINDOWS_PROGRAM, members.address, members.name, broker.address, *topics, env=old)
        send((1, 1), (2, 2), (11, 10))
        put(1, 2, 30)
        assert totals(1) == [(0, 6)]
        until(lambda: jet.hazelcast.getMap("sessions").size() == 1)
        jobs = jet.job("windows"), jet.job("sessions")
        for job in jobs:
            job.suspend()
        members.start(1)
        members.remove(0, signal.SIGTERM, jet)
        send((12, 100), (25, 1))
        put(31, 60)
        with pytest.raises(jetsnake.JetError, match=r"last ran on Jetsnake 0\.1\.0.*resume it on this one first"):
            jobs[0].rollback()
        for job in jobs:
            job.resume()

        assert totals(2) == [(0, 6), (10, 220)]
        until(lambda: sessions() == {1: 2, 30: 2})
        origins = [letter["origin"] for letter in broker.values(rejected, 2)]
        assert origins == [f"topic {source}, partition 0, offset {offset}" for offset in (3, 6)]
        assert [version["name"] for version in jobs[0].versions()] == ["doubling", "first"]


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


def test_a_job_between_maps_that_brought_no_classes_is_carried_over_by_running_it_again(release, tmp_path):
    def run_again(job):
        job.cancel()
        start_inverting(ROOT, members, tmp_path / "again", "local:")

    flags = ["--no-uploads", f"--property=jetsnake.project.roots={tmp_path}"]
    with driving.Members(tmp_path, [release / "bin/jetsnake", None], flags) as members:
        start_inverting(release, members, tmp_path / "project", "local:")
        with jetsnake.connect(members.address, cluster_name=members.name) as jet:
            upgrade(jet, members, 1, run_again)
