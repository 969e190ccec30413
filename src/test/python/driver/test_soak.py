"""Kafka to state to Kafka with no setting but the names, through faults that a seed chooses."""

import collections
import contextlib
import json
import os
import random
import signal
import threading

import pytest
from broker import Broker
from driving import COMMAND, PATIENCE, Members, until, workers

import jetsnake

CARDS = [f"card {n}" for n in range(50)]


def total(payment, state):
    state.value = (state.value or 0) + payment["amount"]
    return {"card": payment["card"], "id": payment["id"], "total": state.value}


class Soak:
    def __init__(self, broker, members, dice, longest_outage):
        self._broker, self._members, self._dice, self._longest_outage = broker, members, dice, longest_outage
        self._source, self._target = broker.topic(4), broker.topic(4)
        self._sent, self._done = [], threading.Event()
        self._jet = members.connect()
        totals = self._jet.read_kafka(self._source, broker.address).key_by("card").map_stateful(total)
        totals.start("soak", to=jetsnake.sinks.kafka(self._target, broker.address, key="card"))
        self._feeder = threading.Thread(target=self._feed, args=[random.Random(dice.random())])
        self._feeder.start()

    def kill_workers(self):
        running = until(lambda: [pid for member in self._members.processes for pid in workers(member.pid)])
        for pid in self._dice.sample(running, min(3, len(running))):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def kill_a_member(self):
        victim = self._dice.randrange(3)
        self._members.processes[victim].kill()
        self._replace(victim)

    def pause_a_member(self):
        victim = self._dice.randrange(3)
        self._members.processes[victim].send_signal(signal.SIGSTOP)
        self.await_output()
        before = len(self._members.log(victim))
        self._members.processes[victim].send_signal(signal.SIGCONT)
        until(lambda: "Members {size:1" in self._members.log(victim)[before:])
        self.await_output()  # Meanwhile, it tries to restart the job.
        self._members.processes[victim].kill()
        self._replace(victim)

    def stop_the_broker(self):
        with self._broker.outage():
            self._done.wait(self._dice.uniform(1, self._longest_outage))

    def suspend(self):
        job = self._jet.job("soak")
        job.suspend()
        job.resume()

    def await_output(self):
        """Of input that is sent from now on."""
        first = len(self._sent)
        until(lambda: any(row["id"] >= first for row in self._broker.values(self._target)), pause=1, patience=2)

    def check(self):
        self._done.set()
        self._feeder.join()
        until(lambda: len({row["id"] for row in self._broker.values(self._target)}) == len(self._sent), pause=1)
        self._jet.job("soak").suspend()
        found, expected, totals = collections.defaultdict(list), collections.defaultdict(list), collections.Counter()
        for row in self._broker.values(self._target):
            found[row["card"]].append(row)
        for payment in self._sent:
            totals[payment["card"]] += payment["amount"]
            expected[payment["card"]].append(
                {"card": payment["card"], "id": payment["id"], "total": totals[payment["card"]]}
            )
        assert found == expected

    def close(self):
        self._done.set()
        self._feeder.join()
        self._jet.close()

    def _replace(self, index):
        self._jet.close()
        self._members.processes[index].wait(PATIENCE)
        self._members.processes[index].stdout.close()
        self._members.start(index)
        self._jet = self._members.connect()
        # The job is on the new member only after Hazelcast has restored its backups.
        until(lambda: workers(self._members.processes[index].pid), pause=0.2, patience=2)

    def _feed(self, dice):
        producer = self._broker.producer(**{"message.timeout.ms": 0})
        while not self._done.wait(0.02):
            self._sent.append({"id": len(self._sent), "card": dice.choice(CARDS), "amount": dice.randint(1, 99)})
            producer.produce(self._source, json.dumps(self._sent[-1]), self._sent[-1]["card"])
        producer.flush(PATIENCE)


FAULTS = [Soak.kill_workers, Soak.kill_a_member, Soak.pause_a_member, Soak.stop_the_broker, Soak.suspend]


@pytest.mark.parametrize(
    ("rounds", "longest_outage", "heartbeat_timeout"),
    [pytest.param(1, 3, 12, marks=pytest.mark.slow), pytest.param(4, 150, 60, marks=pytest.mark.soak)],
)
def test_the_committed_output_is_exact(tmp_path, rounds, longest_outage, heartbeat_timeout):
    dice = random.Random(int(os.environ.get("SEED", rounds)))
    flags = [
        f"--property=hazelcast.max.no.heartbeat.seconds={heartbeat_timeout}",
        f"--property=hazelcast.heartbeat.interval.seconds={heartbeat_timeout // 12}",
        "--property=hazelcast.io.output.thread.count=1",  # So a connection to a paused member shares it with the rest.
    ]
    with (
        contextlib.closing(Broker(tmp_path)) as broker,
        Members(tmp_path, [COMMAND] * 3, flags) as members,
        contextlib.closing(Soak(broker, members, dice, longest_outage)) as soak,
    ):
        for _ in range(rounds):
            for fault in dice.sample(FAULTS, len(FAULTS)):
                print(fault.__name__)
                fault(soak)
                soak.await_output()
        soak.check()
