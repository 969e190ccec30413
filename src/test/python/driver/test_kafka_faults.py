"""Streams from Kafka to Kafka stay exact through what happens to brokers, transactions and topics."""

import contextlib
import time

import confluent_kafka
import confluent_kafka.admin
import pytest
from broker import OAUTH_LOGIN, SCRAM_LOGIN, Broker
from driving import PATIENCE, count, logged, until

import jetsnake

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    """One that forgets a transactional id after seconds, and not after a week."""
    settings = {
        "transactional.id.expiration.ms": 3000,
        "transaction.remove.expired.transaction.cleanup.interval.ms": 200,
        "transaction.abort.timed.out.transaction.cleanup.interval.ms": 200,
    }
    with contextlib.closing(Broker(tmp_path_factory.mktemp("broker"), **settings)) as started:
        started.topic()
        yield started


class Counting:
    """Numbers the records of one topic into another. A record that is no JSON goes to ``on_error``."""

    def __init__(self, jet, broker, servers=None, reading=(), writing=(), on_error="fail", **options):
        self._broker, self.source, self.target = broker, broker.topic(), broker.topic()
        servers = servers or broker.address
        self.records = jet.read_kafka(self.source, servers, properties=dict(reading), on_error=on_error)
        sink = jetsnake.sinks.kafka(self.target, servers, properties=dict(writing))
        counts = self.records.key_by(lambda _: "all").map_stateful(count)
        self.job = counts.start(self.source, to=sink, **{"snapshot_interval": 0.1, **options})

    def send(self, how_many=1, **fields):
        self._broker.send(self.source, [0] * how_many, **fields)

    def expect(self, last):
        assert self._broker.values(self.target, last) == list(range(1, last + 1))

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.job.cancel()


@pytest.mark.parametrize(
    "timeouts",
    [
        pytest.param({"max.block.ms": 2000, "request.timeout.ms": 2000, "delivery.timeout.ms": 3000}, id="short"),
        pytest.param({}, id="default", marks=pytest.mark.soak),
    ],
)
def test_an_outage_that_outlasts_the_clients_timeouts_ends_in_exact_output(jet, broker, tmp_path, timeouts):
    with Counting(jet, broker, writing=timeouts, on_error=held_back(tmp_path)) as stream:
        hold_a_transaction(stream, broker, tmp_path)
        with broker.outage():
            (tmp_path / "released").touch()
            assert stream.target in logged(stream.job, "The job restarts from its last snapshot: cannot write to")
            logged(stream.job, "Kafka: Connection to node")
        stream.send()
        stream.expect(3)


def test_a_source_follows_brokers_that_change_their_address_and_a_cancel_does_not_wait_for_them(jet, broker):
    servers = [broker.moving, broker.unused]
    with Counting(jet, broker, servers) as stream:
        stream.send()
        stream.expect(1)
        # Nothing else would end its wait.
        patient = jetsnake.sinks.kafka(broker.topic(), servers, properties={"max.block.ms": 10**9})
        stuck = jet.read_journal(stream.source).start("stuck", to=patient, snapshot_interval=600)
        with broker.outage():
            jet.hazelcast.getMap(stream.source).set("key", "value")
            logged(stuck, "Kafka: ")
            stuck.cancel()
            broker.move()
        stream.send()
        stream.expect(2)


def test_a_sink_whose_id_the_broker_has_forgotten_goes_on(jet, broker):
    with Counting(jet, broker) as stream:
        stream.send()
        stream.expect(1)
        time.sleep(11)  # No client can see an id expire, or the producer become idle.
        stream.send()
        stream.expect(2)
        assert not any("restarts" in line for line in stream.job.logs())


def held_back(folder):
    """A sink whose item holds up the job's snapshot, which the other sink then waits for."""

    def hold(letter):
        (folder / "holding").touch()
        until((folder / letter["item"].strip("{")).exists)
        assert not (folder / "failing").exists()

    return jetsnake.sinks.foreach(hold)


def hold_a_transaction(stream, broker, folder):
    """Leaves the second count in a transaction that the next snapshot to succeed is sure to hold."""
    stream.send()
    stream.expect(1)
    stream.job.suspend()
    (folder / "holding").unlink(missing_ok=True)
    written = broker.end(stream.target)
    broker.send(stream.source, [0, b"{released"])
    stream.job.resume()
    until(lambda: (folder / "holding").exists() and broker.end(stream.target) > written)
    return written


def expire_a_transaction(stream, broker, folder):
    written = hold_a_transaction(stream, broker, folder)
    until(lambda: broker.end(stream.target) > written + 1)  # The marker of its abortion.


def test_the_records_of_a_transaction_that_has_expired_are_sent_again_and_only_once(jet, broker, tmp_path, monkeypatch):
    monkeypatch.setattr(
        jet._session, "checkpoint_root", "memory"
    )  # The note that is removed below has no copy on disk.
    short = {"transaction.timeout.ms": 4000}
    with Counting(jet, broker, writing=short, on_error=held_back(tmp_path), snapshot_interval=2) as stream:
        expire_a_transaction(stream, broker, tmp_path)
        broker.send(stream.source, [b"{later"])
        (tmp_path / "released").touch()
        logged(stream.job, "The transaction has expired")
        stream.expect(2)

        # The job fails before its next snapshot, and as if that had come just after the commit.
        notes = jet.hazelcast.getMap(f"__jet.resources.{stream.job.id}.jetsnake.1")
        (tmp_path / "failing").touch()
        (tmp_path / "later").touch()
        with pytest.raises(jetsnake.JobError, match="suspended"):
            stream.job.wait(PATIENCE)
        assert notes.remove("jetsnake.kafka.sink.1.to kafka.committed.0") is not None
        (tmp_path / "failing").unlink()
        stream.job.resume()
        stream.send()
        stream.expect(3)


@pytest.mark.soak
def test_an_expired_transaction_whose_records_are_gone_suspends_the_job(jet, broker, tmp_path):
    short = {"transaction.timeout.ms": 4000}
    with Counting(jet, broker, writing=short, on_error=held_back(tmp_path), snapshot_interval=2) as stream:
        expire_a_transaction(stream, broker, tmp_path)
        broker.delete_records(stream.target)
        (tmp_path / "released").touch()
        with pytest.raises(jetsnake.JobError, match=r"suspended.*no longer has all of the 1 records.*--force"):
            stream.job.wait(PATIENCE)
        stream.job.resume(force=True)
        stream.send()
        assert broker.values(stream.target, 1) == [3]


@pytest.mark.parametrize(
    ("timeout", "interval", "message"),
    [(5000, 6, "snapshot interval of 6000 ms is not below"), (10**9, 1, "timeout is larger than the maximum")],
)
def test_a_transaction_timeout_that_cannot_work_is_refused_at_the_start(jet, broker, timeout, interval, message):
    with pytest.raises(jetsnake.JobError, match=message):
        Counting(jet, broker, writing={"transaction.timeout.ms": timeout}, snapshot_interval=interval)


@pytest.mark.parametrize(("size", "limit"), [(220_000, {}), (5000, {"max.message.bytes": "20000"})])
def test_a_dead_letter_that_its_topic_would_refuse_is_cut_short(jet, broker, size, limit):
    letters = broker.topic(config=limit)
    with Counting(jet, broker, on_error=jetsnake.sinks.kafka(letters, broker.address)) as stream:
        broker.send(stream.source, [0, b"\xff" * size, b"\xff" * 2000, 0])
        stream.expect(2)
        cut, whole = broker.values(letters, 2)
        logged(stream.job, "its item is cut short")
    assert (cut["truncated"], cut["item"], cut["origin"][-8:]) == (True, "\\xff" * 125, "offset 1")
    assert ("truncated" in whole, whole["item"]) == (False, "\\xff" * 2000)


def test_a_record_that_its_topic_refuses_suspends_the_job_until_the_limit_is_raised(jet, broker):
    source, target = broker.topic(), broker.topic()
    sink = jetsnake.sinks.kafka(target, broker.address)
    job = jet.read_kafka(source, broker.address).map(lambda n: "x" * n).start(source, to=sink, snapshot_interval=0.1)
    broker.send(source, [1, 2_000_000])
    with pytest.raises(jetsnake.JobError, match=r"suspended.*Raise the topic's max.message.bytes"):
        job.wait(PATIENCE)
    admin = confluent_kafka.admin
    higher = admin.ConfigEntry("max.message.bytes", "3000000", incremental_operation=admin.AlterConfigOpType.SET)
    resource = admin.ConfigResource("topic", target, incremental_configs=[higher])
    broker.admin.incremental_alter_configs([resource])[resource].result(PATIENCE)
    until(lambda: broker.admin.describe_configs([resource])[resource].result()[higher.name].value == higher.value)
    job.resume()
    assert list(map(len, broker.values(target, 2))) == [1, 2_000_000]
    job.cancel()


def test_a_group_gets_the_offsets_of_finished_snapshots_and_no_others(jet, broker):
    def offsets():
        wanted = confluent_kafka.ConsumerGroupTopicPartitions("watched")
        found = broker.admin.list_consumer_group_offsets([wanted])["watched"].result(PATIENCE)
        return [each.offset for each in found.topic_partitions]

    with Counting(jet, broker, reading={"group.id": "watched"}) as stream:
        stream.send(5)
        until(lambda: offsets() == [5])
        stream.job.suspend()
        stream.send(5)
        assert stream.records.take(2) == [0, 0]
        assert offsets() == [5]


def test_deleting_records_stops_a_job_only_if_it_has_yet_to_read_them(jet, broker):
    with Counting(jet, broker) as stream:
        producer = broker.producer(**{"transactional.id": "upstream"})
        producer.init_transactions(PATIENCE)
        producer.begin_transaction()
        producer.produce(stream.source, "0")
        producer.commit_transaction(PATIENCE)
        stream.expect(1)
        stream.job.suspend()
        broker.delete_records(stream.source)
        stream.job.resume()
        stream.send()
        stream.expect(2)

        stream.job.suspend()
        stream.send(3)
        broker.delete_records(stream.source, broker.end(stream.source) - 1)
        with pytest.raises(jetsnake.JobError, match=r"no longer has the records.*--force"):
            stream.job.resume()
            stream.job.wait(PATIENCE)
        stream.job.resume(force=True)
        stream.expect(3)


def test_a_partition_that_is_added_is_read(jet, broker):
    with Counting(jet, broker) as stream:
        more = confluent_kafka.admin.NewPartitions(stream.source, 2)
        broker.admin.create_partitions([more])[stream.source].result(PATIENCE)
        until(lambda: len(broker.admin.list_topics(stream.source, PATIENCE).topics[stream.source].partitions) == 2)
        stream.send(partition=1)
        stream.expect(1)


@pytest.mark.parametrize("mechanism", ["OAUTHBEARER", pytest.param("SCRAM-SHA-256", marks=pytest.mark.soak)])
def test_each_of_a_members_jobs_can_log_in(jet, broker, mechanism):
    login = OAUTH_LOGIN if mechanism == "OAUTHBEARER" else SCRAM_LOGIN
    secure = {"security.protocol": "SASL_PLAINTEXT", "sasl.mechanism": mechanism, "sasl.jaas.config": login}
    with Counting(jet, broker, broker.secured, secure, secure) as stream:
        stream.send()
        assert stream.records.take(1) == [0]
        stream.job.suspend()
        stream.job.resume()
        stream.send()
        stream.expect(2)
    providers = jet._session.gateway.py4j.jvm.java.security.Security.getProviders
    until(lambda: not any(word in each.getName() for each in providers() for word in ("Jetsnake", "Simple SASL")))
