"""A Kafka broker on loopback, from the jars that ``mvn verify`` has listed, with clients that are not Jetsnake's."""

import contextlib
import json
import subprocess
import uuid

import confluent_kafka
import confluent_kafka.admin
from driving import PATIENCE, ROOT, free_ports, until

SCRAM_LOGIN = 'org.apache.kafka.common.security.scram.ScramLoginModule required username="jet" password="secret";'
OAUTH_LOGIN = (
    'org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="jet";'
)


class Broker:
    """``address`` needs no login, and ``secured`` takes OAUTHBEARER or SCRAM. ``moving`` changes with ``move``."""

    def __init__(self, directory, **more):
        self._directory, self._more = directory, more
        addresses = [f"127.0.0.1:{port}" for port in free_ports(5)]
        self.address, self.secured, self.moving, self.unused, self._controller = addresses
        file = self._configure()
        jars = (ROOT / "target/test-classpath.txt").read_text()
        self._java = ["java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", jars]
        storage = ["kafka.tools.StorageTool", "format", "--cluster-id=MDEyMzQ1Njc4OWFiY2RlZg", f"--config={file}"]
        user = "--add-scram=SCRAM-SHA-256=[name=jet,password=secret]"
        subprocess.run([*self._java, *storage, user], check=True, capture_output=True, timeout=PATIENCE)
        self.start()
        self._client = {"bootstrap.servers": self.address, "log_level": 0}
        self.admin = confluent_kafka.admin.AdminClient(self._client)

    def start(self):
        with open(self._directory / "broker.log", "a") as log:
            self._process = subprocess.Popen([*self._java, "kafka.Kafka", self._configure()], stdout=log, stderr=log)

    def move(self):
        """For while it is down."""
        self.moving, self.unused = self.unused, self.moving

    @contextlib.contextmanager
    def outage(self):
        self.close()
        try:
            yield
        finally:
            self.start()
            self.topic()

    def _configure(self):
        listeners = f"PLAINTEXT://{self.address},SECURED://{self.secured},MOVING://{self.moving}"
        settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "listeners": f"{listeners},CONTROLLER://{self._controller}",
            "advertised.listeners": listeners,
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,SECURED:SASL_PLAINTEXT,MOVING:PLAINTEXT,"
            "CONTROLLER:PLAINTEXT",
            "sasl.enabled.mechanisms": "OAUTHBEARER,SCRAM-SHA-256",
            "listener.name.secured.oauthbearer.sasl.jaas.config": OAUTH_LOGIN,
            "listener.name.secured.scram-sha-256.sasl.jaas.config": SCRAM_LOGIN,
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.voters": f"1@{self._controller}",
            "broker.session.timeout.ms": 4000,  # After a kill, the broker waits this out.
            "broker.heartbeat.interval.ms": 500,
            "log.dirs": self._directory / "data",
            "log.cleaner.enable": "false",
            "log.retention.ms": -1,  # Records with old event times would be deleted, first after 30 seconds.
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1,
            **self._more,
        }
        file = self._directory / "server.properties"
        file.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        return file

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

    def delete_records(self, topic, before=confluent_kafka.OFFSET_END):
        [deleted] = self.admin.delete_records([confluent_kafka.TopicPartition(topic, 0, before)]).values()
        deleted.result(PATIENCE)

    def end(self, topic):
        """Of the first partition, with the records and markers of all transactions."""
        wanted = {confluent_kafka.TopicPartition(topic, 0): confluent_kafka.admin.OffsetSpec.latest()}
        everything = confluent_kafka.IsolationLevel.READ_UNCOMMITTED
        [end] = self.admin.list_offsets(wanted, isolation_level=everything).values()
        return end.result(PATIENCE).offset

    def has_open_transactions(self, topic):
        ends = [
            {
                place: end.result(PATIENCE).offset
                for place, end in self.admin.list_offsets(self._all_ends(topic), isolation_level=level).items()
            }
            for level in confluent_kafka.IsolationLevel
        ]
        return ends[0] != ends[1]

    def _all_ends(self, topic):
        partitions = self.admin.list_topics(topic, PATIENCE).topics[topic].partitions
        return {confluent_kafka.TopicPartition(topic, n): confluent_kafka.admin.OffsetSpec.latest() for n in partitions}

    def close(self):
        self._process.kill()
        self._process.wait(PATIENCE)
