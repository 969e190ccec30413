"""A stream with checkpoints is exact through the loss of every process, a member that stands still, and a full disk."""

import collections
import contextlib
import json
import os
import random
import resource
import signal
import subprocess
import threading
import time

import pytest
from driving import (
    COMMAND,
    PATIENCE,
    ROOT,
    Feed,
    Members,
    descendants,
    jvm_of,
    lines_in,
    logged,
    run,
    until,
    workers,
)

import jetsnake

pytestmark = pytest.mark.slow

SEGMENT = "internal.checkpoint.PartWriter.write"
PART_IS_DURABLE = "internal.jet.CheckpointProcessor.snapshotCommitFinish"
RECORD_IS_WRITTEN = "internal.checkpoint.CommitLog.isStartOf"
KAFKA_COMMITS = "internal.kafka.TopicWriter.commit"
KAFKA_HAS_COMMITTED = "internal.kafka.Recovery.noteCommit"
FILES_ARE_COMMITTED = "client.member.StreamFile.keyOf"
PRUNING = "internal.checkpoint.CommitLog.delete"
COMPACTION = "internal.checkpoint.Compaction.write"
DIRECTORY_IS_TAKEN = "internal.checkpoint.Notes.write"
RECOVERY_HAS_SENT_AGAIN = "internal.kafka.Recovery.commitInPlaceOf"

# A step, and which of its calls. After a record whose output was not committed, the first calls are the recovery's.
EVERY_STEP = [
    (SEGMENT, 4),
    (PART_IS_DURABLE, 4),
    (RECORD_IS_WRITTEN, 4),
    (RECOVERY_HAS_SENT_AGAIN, 1),
    (DIRECTORY_IS_TAKEN, 1),
    (KAFKA_COMMITS, 1),
    (KAFKA_HAS_COMMITTED, 1),
    (KAFKA_COMMITS, 4),
    (KAFKA_HAS_COMMITTED, 4),
    (FILES_ARE_COMMITTED, 4),
    (PRUNING, 2),
    (COMPACTION, 2),
]
AT_RANDOM = (None, 0)


def total(payment, state):
    state.value = (state.value or 0) + payment["amount"]
    return {"card": payment["card"], "id": payment["id"], "total": state.value}


def checked(payment):
    if payment["amount"] < 0:
        raise ValueError("a refund")
    return payment


class Payments:
    """Keeps sending payments to a topic. Their totals are to go to another, and the refunds to files."""

    def __init__(self, broker, directory, dice):
        self._broker, self._refunds = broker, directory / "refunds"
        self._source, self._target = broker.topic(4), broker.topic(2)
        self._sent, self._done = [], threading.Event()
        self._feeder = threading.Thread(target=self._feed, args=[random.Random(dice.random())])
        self._feeder.start()

    def start(self, jet, parallelism=1, added_steps=0):
        stage = jet.read_kafka(self._source, self._broker.address)
        for _ in range(added_steps):
            stage = stage.filter(bool, parallelism=parallelism)
        stage = stage.map(checked, on_error=jetsnake.sinks.json(self._refunds))
        stage = stage.key_by("card").map_stateful(total, parallelism=parallelism)
        stage = stage.map(dict) if added_steps else stage
        sink = jetsnake.sinks.kafka(self._target, self._broker.address, key="card")
        return stage.start_async("payments", to=sink, snapshot_interval=0.2)

    def await_output(self):
        """Of input that is sent from now on."""
        first = len(self._sent)
        until(lambda: any(row["id"] >= first for row in self._broker.values(self._target)), pause=0.5, patience=2)

    def check(self, job):
        self.close()
        good = [payment for payment in self._sent if payment["amount"] >= 0]
        until(lambda: {payment["id"] for payment in good} <= {row["id"] for row in self._rows()}, pause=0.5)
        until(lambda: len(lines_in(self._refunds)) >= len(self._sent) - len(good))
        job.stop()
        found, expected, totals = collections.defaultdict(list), collections.defaultdict(list), collections.Counter()
        for row in self._rows():
            found[row["card"]].append(row)
        for payment in good:
            totals[payment["card"]] += payment["amount"]
            expected[payment["card"]].append(
                {"card": payment["card"], "id": payment["id"], "total": totals[payment["card"]]}
            )
        assert found == expected
        refunds = sorted(json.loads(line)["item"]["id"] for line in lines_in(self._refunds))
        assert refunds == [payment["id"] for payment in self._sent if payment["amount"] < 0]
        assert not self._broker.has_open_transactions(self._target)
        assert list(self._refunds.glob("*.tmp")) == []

    def close(self):
        self._done.set()
        self._feeder.join()

    def _rows(self):
        return self._broker.values(self._target)

    def _feed(self, dice):
        producer = self._broker.producer()
        while not self._done.wait(0.01):
            amount = dice.randint(1, 99) * (-1 if len(self._sent) % 5 == 0 else 1)
            self._sent.append({"id": len(self._sent), "card": f"card {dice.randrange(50)}", "amount": amount})
            producer.produce(self._source, json.dumps(self._sent[-1]), self._sent[-1]["card"])
            producer.poll(0)  # Its queue also holds the receipts that nobody has taken.
        producer.flush(PATIENCE)


@contextlib.contextmanager
def breakpoint_at(members, step, call):
    """Gives a function that waits until a member stands at that step."""
    owner, _, method = f"io.jetsnake.{step}".rpartition(".")
    command = ["java", "-XX:TieredStopAtLevel=1", "-cp", ROOT / "target/test-classes", "io.jetsnake.support.Breakpoint"]
    with subprocess.Popen(
        [*command, ",".join(map(str, members.debuggers_ports)), owner, method, str(call)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as debugger:
        timer = threading.Timer(PATIENCE, debugger.kill)
        timer.start()
        try:
            assert debugger.stdout.readline() == "set\n"
            yield lambda: debugger.stdout.readline() == "hit\n"
        finally:
            timer.cancel()
            debugger.kill()


def kill_everything(members, jet):
    roots = [member.pid for member in members.processes] + [jvm_of(jet)]
    for pid in [*roots, *(child for root in roots for child in descendants(root))]:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


@pytest.mark.parametrize(
    "steps",
    [
        EVERY_STEP[:4],
        EVERY_STEP[4:8],
        [*EVERY_STEP[8:], AT_RANDOM],
        pytest.param((EVERY_STEP + [AT_RANDOM] * 13) * 4, marks=pytest.mark.soak),
    ],
)
def test_the_output_is_exact_when_every_process_is_killed_again_and_again(broker, tmp_path, steps):
    dice = random.Random(os.environ.get("SEED", repr(steps)))
    with contextlib.closing(Payments(broker, tmp_path, dice)) as payments:
        for number, (step, call) in enumerate(steps):
            size, parallelism, added = 1 + (number % 4 == 1), dice.randint(1, 3), dice.randint(0, 2)
            print(f"kill {number} at {step} {call}: {size} member(s), parallelism {parallelism}, {added} more steps")
            with (
                Members(tmp_path, [COMMAND] * size, debugged=True) as members,
                members.connect() as jet,
                breakpoint_at(members, step, call) if step else contextlib.nullcontext() as is_hit,
            ):
                starting = payments.start(jet, parallelism, added)
                if step is None:
                    time.sleep(dice.uniform(1, 8))
                    assert not starting.done() or starting.result().status == "RUNNING"
                else:
                    assert is_hit(), starting.done() and starting.result()
                kill_everything(members, jet)
                starting.exception(PATIENCE)
        with jetsnake.connect() as jet:
            payments.check(payments.start(jet).result())


def test_two_members_are_exact_although_one_stands_still_and_then_goes_on_alone(broker, tmp_path):
    flags = ["--property=hazelcast.max.no.heartbeat.seconds=8", "--property=hazelcast.heartbeat.interval.seconds=1"]
    with (
        Members(tmp_path, flags=flags) as members,
        members.connect(1) as jet,
        contextlib.closing(Payments(broker, tmp_path, random.Random(1))) as payments,
    ):
        payments.start(jet, 2).result()
        payments.await_output()
        members.processes[0].send_signal(signal.SIGSTOP)  # It is the coordinator.
        until(lambda: members.log(1).count("goes on from its checkpoint") == 1)
        payments.await_output()
        members.processes[0].send_signal(signal.SIGCONT)
        until(lambda: "The job has stopped" in members.log(0), patience=2)
        until(lambda: not workers(members.processes[0].pid))
        payments.await_output()
        members.processes[0].kill()
        with members.connect(1) as again:
            payments.check(again.job("payments"))


def test_members_that_do_not_share_the_directory_are_refused_unless_they_keep_to_memory(tmp_path, monkeypatch):
    monkeypatch.delenv("JETSNAKE_CHECKPOINT_DIR")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    feed = Feed(tmp_path / "feed")
    feed.send("a")
    with Members(tmp_path, [COMMAND, None]) as members, members.connect(0) as jet:
        last = feed.start(feed.read(jet)).stop()
        assert last.location == f"{tmp_path}/state/jetsnake/checkpoints/{members.name}/stream"
        assert last.location in run(COMMAND, "checkpoints", "--cluster-name", members.name).stdout

        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "elsewhere"))
        members.start(1)
        with pytest.raises(jetsnake.JobError, match=f"does not share.* they are in {tmp_path}/elsewhere.*memory"):
            feed.start(feed.read(jet))
        monkeypatch.setattr(jet._session, "checkpoint_root", "memory")
        feed.out = tmp_path / "anew"
        feed.start(feed.read(jet))
        assert feed.output(1) == ["a"]


def test_a_full_disk_fails_checkpoints_visibly_and_loses_nothing(tmp_path):
    def count_with_ballast(item, state):
        state.value = ((state.value or [0])[0] + 1, bytes(6 << 20))
        return f"{item}{state.value[0]}"

    feed = Feed(tmp_path)
    feed.send("a", "b")
    with jetsnake.connect() as jet:
        job = feed.start(feed.read(jet).key_by(str).map_stateful(count_with_ballast))
        feed.output(2)
        unlimited = resource.prlimit(jvm_of(jet), resource.RLIMIT_FSIZE, (4 << 20, resource.RLIM_INFINITY))
        feed.send("a", "a")
        assert "data/" in logged(job, "A checkpoint has failed") and logged(job, "File too large")
        with pytest.raises(jetsnake.JobError, match="last checkpoint has failed, so it is only suspended"):
            job.stop()
        assert feed.output() == ["a1", "b1"]

        job.resume()
        until(lambda: job.metrics().get("jetsnake checkpoints", {}).get("pythonFailedCheckpoints"))
        resource.prlimit(jvm_of(jet), resource.RLIMIT_FSIZE, unlimited)
        logged(job, "Checkpoints succeed again")
        job.stop()
        feed.send("a", "b")
        feed.start(feed.read(jet).key_by(str).map_stateful(count_with_ballast))
        assert feed.output(6) == ["a1", "b1", "a2", "a3", "a4", "b2"]
