"""Streams on members that stand still, or run short of memory."""

import json
import signal
import sys

import pytest
from driving import COMMAND, PATIENCE, ROOT, Members, count, environment, lines_in, run, until

import jetsnake

pytestmark = pytest.mark.slow

QUICK_TO_SUSPECT = [
    "--property=hazelcast.max.no.heartbeat.seconds=12",
    "--property=hazelcast.heartbeat.interval.seconds=1",
]


def test_a_member_that_wakes_up_outside_its_cluster_does_not_run_the_job_again(broker, tmp_path):
    """One of two has the whole of an old snapshot. ``test_soak.py`` pauses one of three."""
    source, folder, sent = broker.topic(), tmp_path / "out", []

    def send_and_expect():
        sent.extend(range(len(sent) + 1, len(sent) + 101))
        broker.send(source, sent[-100:])
        until(lambda: len(lines_in(folder)) >= len(sent))
        assert sorted(map(json.loads, lines_in(folder))) == sent

    with Members(tmp_path, flags=QUICK_TO_SUSPECT) as members:
        with members.connect() as jet:
            counts = jet.read_kafka(source, broker.address).key_by(lambda _: "all").map_stateful(count)
            counts.start("counting", to=jetsnake.sinks.json(folder), snapshot_interval=0.5)
        send_and_expect()
        members.processes[0].send_signal(signal.SIGSTOP)
        send_and_expect()
        members.processes[0].send_signal(signal.SIGCONT)
        with members.connect(0) as stray:
            until(lambda: stray.hazelcast.getCluster().getMembers().size() == 1)
            with pytest.raises(jetsnake.JobError, match=r"suspended.*cannot go on exactly: this member stood still"):
                stray.job("counting").wait(PATIENCE)
        send_and_expect()


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    with Members(tmp_path_factory.mktemp("small"), [COMMAND], heap="200m") as members, members.connect() as jet:
        yield members, jet


def test_state_that_outgrows_the_heap_suspends_its_job(small):
    def hoard(entry, state):
        state.value = bytes(50_000)
        return entry

    _, jet = small
    job = jet.read_journal("keys").key_by(lambda entry: entry[0]).map_stateful(hoard).start("hoard", to_map="seen")
    jet.items((n, n) for n in range(10_000)).write_map("keys")
    with pytest.raises(jetsnake.JobError, match=r"suspended.*the state has outgrown the member's heap.*-Xmx"):
        job.wait(PATIENCE)
    job.cancel()
    assert jet.items(1).count() == 1


def test_a_join_whose_right_side_outgrows_the_heap_fails(small):
    _, jet = small
    right = jet.source(lambda _: (({"id": n, "name": f"name {n}"}, n) for n in range(10**7)), bounded=True)
    with pytest.raises(jetsnake.JobError, match=r"right side of the join.*outgrown.*smaller side on the right"):
        jet.items([{"id": 1}]).join(right, "id").count()
    assert jet.items(1).count() == 1


def test_a_member_that_runs_out_of_memory_exits(tmp_path):
    with Members(tmp_path, [COMMAND], heap="128m") as members, members.connect() as jet:
        with pytest.raises(jetsnake.JetError):
            jet.items(range(1000)).map(lambda n: (n, bytes(1 << 20))).write_map("large")
        assert members.processes[0].wait(PATIENCE) == 3


def test_a_program_with_the_jar_of_hazelcast_5_6_starts_a_stream():
    program = """
import jetsnake
with jetsnake.connect() as jet:
    job = jet.read_journal("in").start("copy", to_map="out")
    job.suspend()
    print(jet.hazelcast.getCluster().getLocalMember().getVersion().getMinor(), job.status)
"""
    older = environment(JETSNAKE_HAZELCAST_JAR=str(ROOT / "target/test-tools/hazelcast-5.6.jar"))
    done = run(sys.executable, "-c", program, env=older)
    assert done.stdout == "6 SUSPENDED\n", done.stderr
