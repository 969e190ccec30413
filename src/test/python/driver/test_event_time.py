"""No record that was sent in time becomes late, since only a partition that is known to be empty counts as quiet."""

import contextlib
import json
import select
import socket
import threading
import time
import uuid

import confluent_kafka.admin
import pytest
from broker import Broker
from driving import PATIENCE, free_ports, lines_in, logged, until

import jetsnake
from jetsnake import agg

IDLE = 0.5
LONGER_THAN_IDLE = 3
SECONDS = range(1000, 1040)


class DistantBroker(Broker):
    """Its address ``distant`` lies behind a network that can be cut."""

    def __init__(self, directory):
        self._server = socket.create_server(("127.0.0.1", *free_ports(1)))
        self.distant = f"127.0.0.1:{self._server.getsockname()[1]}"
        self.connected = threading.Event()
        self.connected.set()
        threading.Thread(target=self._accept, daemon=True).start()
        super().__init__(directory)

    def _configure(self):
        listeners = f"PLAINTEXT://{self.address},SECURED://{self.secured},MOVING://{self.distant}"
        self._more["advertised.listeners"] = listeners
        return super()._configure()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._relay, args=[self._server.accept()[0]], daemon=True).start()

    def _relay(self, client):
        host, port = self.moving.split(":")
        with contextlib.suppress(OSError), client, socket.create_connection((host, int(port))) as server:
            while True:
                for source in select.select([client, server], [], [])[0]:
                    self.connected.wait(PATIENCE)
                    if not (data := source.recv(1 << 16)):
                        return
                    (server if source is client else client).sendall(data)

    def close(self):
        super().close()
        self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with contextlib.closing(DistantBroker(tmp_path_factory.mktemp("broker"))) as started:
        started.topic()
        yield started


class Windows:
    """Counts the items of each ten seconds. A late one would suspend the job."""

    def __init__(self, timed, folder):
        self._folder = folder
        rows = timed.key_by(lambda _: 0).window(jetsnake.tumbling(10)).aggregate(n=agg.count())
        self.job = rows.start(uuid.uuid4().hex, to=jetsnake.sinks.json(folder), snapshot_interval=0.1)

    def counts(self, at_least):
        until(lambda: len(lines_in(self._folder)) >= at_least or self.job.status == "SUSPENDED")
        if self.job.status == "SUSPENDED":
            self.job.wait()
        return [row["n"] for row in sorted(map(json.loads, lines_in(self._folder)), key=lambda row: row["start"])]

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.job.cancel()


def timed(jet, topic, servers):
    return jet.read_kafka(topic, servers).map(int, parallelism=2).with_timestamps(float, idle_timeout=IDLE)


def send(producer, topic, partitions, seconds):
    """One partition after the other, so that each is far ahead of the next."""
    for partition in partitions:
        for second in seconds:
            producer.produce(topic, str(second), partition=partition)
    assert producer.flush(PATIENCE) == 0


@pytest.mark.slow
def test_a_partition_with_an_open_transaction_is_not_quiet_and_an_empty_one_is(jet, broker, tmp_path):
    topic, slow = broker.topic(4), broker.producer(**{"transactional.id": "slow"})
    slow.init_transactions(PATIENCE)
    with Windows(timed(jet, topic, broker.address), tmp_path) as windows:
        send(broker.producer(), topic, [0], [980, 990])
        assert windows.counts(1) == [1]  # So all the others have been quiet.
        slow.begin_transaction()
        send(slow, topic, [1, 2], SECONDS)
        send(broker.producer(), topic, [0], SECONDS)
        time.sleep(LONGER_THAN_IDLE)
        slow.commit_transaction(PATIENCE)
        assert windows.counts(5) == [1, 1, 30, 30, 30]


@pytest.mark.slow
def test_neither_a_cut_network_nor_partitions_that_are_added_meanwhile_make_records_late(jet, broker, tmp_path):
    topic = broker.topic(3)
    with Windows(timed(jet, topic, broker.distant), tmp_path) as windows:
        send(broker.producer(), topic, [0], [980, 990])
        assert windows.counts(1) == [1]
        broker.connected.clear()
        try:
            broker.admin.create_partitions([confluent_kafka.admin.NewPartitions(topic, 6)])[topic].result(PATIENCE)
            until(lambda: len(broker.admin.list_topics(topic, PATIENCE).topics[topic].partitions) == 6)
            send(broker.producer(), topic, range(6), [second for second in SECONDS for _ in range(50)])
            time.sleep(LONGER_THAN_IDLE)
        finally:
            broker.connected.set()
        assert windows.counts(5) == [1, 1, 3000, 3000, 3000]


@pytest.mark.slow
def test_a_source_whose_topic_is_gone_says_what_it_waits_for(jet, broker, tmp_path):
    topic = broker.topic()
    with Windows(timed(jet, topic, broker.address), tmp_path) as windows:
        broker.admin.delete_topics([topic])[topic].result(PATIENCE)
        logged(windows.job, f"Waiting for the brokers to list the partitions of [{topic}]")


@pytest.mark.slow
def test_a_union_waits_for_a_generator_until_that_has_ended(jet, tmp_path):
    def history(position):
        time.sleep(12)  # Longer than a partition may be empty by default.
        yield from ((second, second) for second in range(position or 979, 999) if position is None)

    live = jet.source(lambda position: [(second, 1) for second in SECONDS if position is None])
    both = jet.source(history).with_timestamps(float).union(live.with_timestamps(float, idle_timeout=IDLE))
    with Windows(both, tmp_path) as windows:
        assert windows.counts(6) == [1, 10, 9, 10, 10, 10]


@pytest.mark.slow
def test_a_time_far_ahead_of_the_members_clock_is_a_bad_record(jet):
    now = int(time.time()) // 10 * 10
    seconds = jet.source(lambda _: [(second, 0) for second in (now - 20, now + 86400, now - 19, now)])

    def first_count(timed):
        return timed.key_by(bool).window(jetsnake.tumbling(10), late="drop").aggregate(n=agg.count()).take(1)[0]["n"]

    with pytest.raises(jetsnake.JobError, match=r"s ahead of the member's clock.*max_ahead="):
        first_count(seconds.with_timestamps(float))
    assert first_count(seconds.with_timestamps(float, on_error="skip")) == 2
    assert seconds.with_timestamps(float, max_ahead=2 * 86400).take(2)[1] == now + 86400


@pytest.mark.slow
def test_so_is_a_kafka_records_own(jet, broker):
    topic = broker.topic(config={"message.timestamp.after.max.ms": str(2**62)})
    broker.send(topic, ["fast"], timestamp=int(time.time() + 86400) * 1000)
    broker.send(topic, ["right"])
    assert jet.read_kafka(topic, broker.address).with_timestamps(on_error="skip").take(1) == ["right"]


def test_a_late_item_stops_the_job_by_default(jet):
    def seconds(_):
        yield from ((1, 0), (25, 0))
        while True:
            time.sleep(0.05)
            yield 2, 0

    rows = jet.source(seconds).with_timestamps(float).key_by(bool).window(jetsnake.tumbling(10))
    with pytest.raises(jetsnake.JobError, match=r"the item 2 is late.*late='drop'"):
        rows.aggregate(n=agg.count()).take(2)


@pytest.mark.slow
def test_a_journal_that_has_overwritten_unread_events_stops_the_job_until_it_is_forced(jet, tmp_path):
    name = uuid.uuid4().hex
    jet.items([("key", 0)]).write_map(name)
    job = jet.read_journal(name).map(lambda entry: str(entry[1])).start(name, to_files=tmp_path, snapshot_interval=0.1)
    until(lambda: lines_in(tmp_path) == ["0"])
    job.suspend()
    source = jet.hazelcast.getMap(name)
    for n in range(1, 4001):  # A partition's journal holds about 3,700.
        source.set("key", n)
    with pytest.raises(jetsnake.JobError, match=r"journal has overwritten \d+ events.*resume --force"):
        job.resume()
        job.wait(PATIENCE)
    assert lines_in(tmp_path) == ["0"]
    job.resume(force=True)
    until(lambda: lines_in(tmp_path)[-1] == "4000")
    job.cancel()
