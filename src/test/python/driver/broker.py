"""A Kafka broker on loopback, from the jars that ``mvn verify`` has listed, with clients that are not Jetsnake's."""

import contextlib
import json
import socket
import subprocess
import uuid

import confluent_kafka
import confluent_kafka.admin
from driving import PATIENCE, ROOT, until


class Broker:
    def __init__(self, directory):
        with contextlib.ExitStack() as stack:
            sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(2)]
            self.address, controller = (f"127.0.0.1:{each.getsockname()[1]}" for each in sockets)
        settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "listeners": f"PLAINTEXT://{self.address},CONTROLLER://{controller}",
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.voters": f"1@{controller}",
            "log.dirs": directory / "data",
            "log.cleaner.enable": "false",
            "log.retention.ms": -1,  # Records with old event times would be deleted, first after 30 seconds.
            "offsets.topic.replication.factor": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1,
        }
        file = directory / "server.properties"
        file.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        jars = (ROOT / "target/test-classpath.txt").read_text()
        java = ["java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", jars]
        storage = ["kafka.tools.StorageTool", "format", "--cluster-id=MDEyMzQ1Njc4OWFiY2RlZg", f"--config={file}"]
        subprocess.run([*java, *storage], check=True, capture_output=True, timeout=PATIENCE)
        with open(directory / "broker.log", "w") as log:
            self._process = subprocess.Popen([*java, "kafka.Kafka", file], stdout=log, stderr=log)
        self._client = {"bootstrap.servers": self.address, "log_level": 0}
        self.admin = confluent_kafka.admin.AdminClient(self._client)

    def topic(self, partitions=1, name=None, **options):
        """Waits for the broker if it is still starting."""
        name = name or uuid.uuid4().hex
        new = confluent_kafka.admin.NewTopic(name, partitions, 1, **options)
        self.admin.create_topics([new], request_timeout=PATIENCE)[name].result()
        until(lambda: name in self.admin.list_topics(timeout=PATIENCE).topics)
        return name

    def producer(self, **settings):
        return confluent_kafka.Producer({**self._client, "enable.idempotence": True, **settings})

    def send(self, topic, values, key=lambda value: None, **fields):
        """Values other than bytes go as JSON."""
        producer = self.producer()
        for value in values:
            producer.produce(topic, value if isinstance(value, bytes) else json.dumps(value), key(value), **fields)
        assert producer.flush(PATIENCE) == 0

    def committed(self, topic):
        """The records that a consumer may see by now."""
        settings = {"group.id": "unused", "enable.auto.commit": False, "enable.partition.eof": True}
        with contextlib.closing(
            confluent_kafka.Consumer({**self._client, **settings, "fetch.wait.max.ms": 10})
        ) as consumer:
            unread = set(consumer.list_topics(topic, PATIENCE).topics[topic].partitions)
            consumer.assign(
                [confluent_kafka.TopicPartition(topic, n, confluent_kafka.OFFSET_BEGINNING) for n in unread]
            )
            records = []
            while unread:
                record = consumer.poll(PATIENCE)
                if record.error() is None:
                    records.append(record)
                else:
                    assert record.error().code() == confluent_kafka.KafkaError._PARTITION_EOF
                    unread.discard(record.partition())
            return records

    def values(self, topic, at_least=0):
        [records] = until(lambda: [found for found in [self.committed(topic)] if len(found) >= at_least])
        return [json.loads(record.value()) for record in records]

    def stop(self):
        self._process.kill()
        self._process.wait(PATIENCE)
