"""Where a Kafka source begins, and how its positions outlast the job."""

from datetime import datetime, timedelta, timezone

import confluent_kafka
import pytest
from driving import PATIENCE, Feed, until

import jetsnake

slow = pytest.mark.slow
NOON = datetime(2024, 5, 1, 12, tzinfo=timezone.utc)


@pytest.fixture(scope="module")
def topic(broker):
    """Its two partitions have the values 0 to 3 and 10 to 13, a minute apart from noon."""
    name = broker.topic(2)
    for partition in (0, 1):
        for minute in range(4):
            time = int((NOON + timedelta(minutes=minute)).timestamp() * 1000)
            broker.send(name, [10 * partition + minute], partition=partition, timestamp=time)
    return name


def everything(jet, broker, topic, feed, name="stream", **options):
    """What a stream has written once it has reached the ends that the topic's partitions have now."""
    job = feed.start(jet.read_kafka(topic, broker.address, **options), name)
    until(lambda: {3, 13} <= set(feed.output()))
    job.stop()
    return sorted(feed.output())


@slow
def test_a_source_begins_at_a_time_at_offsets_or_at_a_groups(jet, broker, topic, tmp_path):
    consumer = confluent_kafka.Consumer({"bootstrap.servers": broker.address, "group.id": topic, "log_level": 0})
    consumer.commit(offsets=[confluent_kafka.TopicPartition(topic, 1, 3)], asynchronous=False)
    consumer.close()
    starts = [
        ({"start": NOON + timedelta(seconds=61)}, [2, 3, 12, 13]),
        ({"start": {0: 3, (topic, 1): 1}}, [3, 11, 12, 13]),
        ({"start": "group", "properties": {"group.id": topic}}, [0, 1, 2, 3, 13]),
    ]
    for number, (options, expected) in enumerate(starts):
        assert everything(jet, broker, topic, Feed(tmp_path / str(number)), str(number), **options) == expected


@slow
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": {0: 1}}, r"partitions \[0\] of .* which has the partitions \[0, 1\]"),
        ({"start": {0: 1, 1: 5}}, "offset 5 of .*-1, which reaches from 0 to 4"),
        ({"start": "group", "properties": {"group.id": "misspelt"}}, "the group 'misspelt' has no offsets"),
    ],
)
def test_a_start_that_the_topic_lacks_is_refused(jet, broker, topic, options, message):
    with pytest.raises(jetsnake.JobError, match=message):
        jet.read_kafka(topic, broker.address, **options).take(1)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (datetime(2024, 1, 1), "with a zone"),
        ("group", "needs the group"),
        ("latest", "start must be 'oldest', 'current', 'group'"),
        ({0: -1}, "maps partitions to offsets"),
        ({("other", 0): 1}, "for no others"),
    ],
)
def test_a_start_that_cannot_be_meant_is_refused_at_once(jet, start, message):
    with pytest.raises(ValueError, match=message):
        jet.read_kafka("orders", "127.0.0.1:1", start=start)


@slow
def test_positions_outlast_a_new_password_topic_partition_and_sink_but_not_a_topic_made_anew(
    jet, broker, tmp_path, checkpoint_dir
):
    def run(topics, expected, reading=(), **options):
        stream = jet.read_kafka(topics, broker.address, start="current", **dict(reading))
        job = feed.start(stream, **options)
        broker.send(topics[-1], [expected[-1]], partition=0)
        assert sorted(feed.output(len(expected))) == expected
        job.stop()

    first, second, feed = broker.topic(), broker.topic(), Feed(tmp_path)
    broker.send(first, [0])
    broker.send(second, [0])
    run([first], [1], {"properties": {"ssl.key.password": "an old password"}})
    assert not any(b"an old password" in file.read_bytes() for file in checkpoint_dir.rglob("*") if file.is_file())

    broker.admin.create_partitions([confluent_kafka.admin.NewPartitions(first, 2)])[first].result(PATIENCE)
    broker.send(first, [2], partition=0)
    broker.send(first, [3], partition=1)
    feed.out = tmp_path / "another sink"
    run([first, second], [2, 3, 4], {"properties": {"ssl.key.password": "a new one"}})

    broker.admin.delete_topics([first])[first].result(PATIENCE)
    until(lambda: first not in broker.admin.list_topics(timeout=PATIENCE).topics)
    broker.topic(name=first)
    with pytest.raises(jetsnake.JobError, match=f"the topic {first} is not the one that the stream has read"):
        run([first, second], [2, 3, 4, 5])
    run([first, second], [2, 3, 4, 5], {"id": "anew"}, drop=f"read_kafka({first}, {second})")


@slow
def test_a_topic_that_moves_to_another_source_is_refused_and_one_that_returns_starts_anew(jet, broker, tmp_path):
    def reading(*topics, id="main"):
        return jet.read_kafka(list(topics), broker.address, start="current", id=id)

    def run(topics, number):
        job = feed.start(reading(*topics))
        broker.send(topics[-1], [number], partition=0)
        until(lambda: number in feed.output())
        job.stop()

    first, second, feed = broker.topic(), broker.topic(), Feed(tmp_path)
    run([first, second], 1)
    with pytest.raises(jetsnake.JobError, match=f"has the position in {second}, which another source now reads"):
        feed.start(reading(first).union(reading(second, id="other")))
    run([first], 2)
    run([first, second], 3)

    assert feed.output() == [1, 2, 3]
