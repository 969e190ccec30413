"""Streams from and to a real broker."""

import importlib.util
import json
import random
import signal
import sys
from datetime import datetime, timezone

import cloudpickle
import pytest
from broker import SCRAM_LOGIN
from driving import PATIENCE, ROOT, Members, until

import jetsnake
import jetsnake.testing
from jetsnake import agg

NOON = datetime(2024, 5, 1, 12, tzinfo=timezone.utc)


def test_a_records_parts_go_both_ways(jet, broker):
    source, target, millis = broker.topic(), broker.topic(), int(NOON.timestamp() * 1000)
    broker.send(source, [b"\xff\0"], lambda _: "clé", headers=[("a", b"1"), ("a", None)], timestamp=millis)
    [record] = jet.read_kafka(source, broker.address, format="bytes", records=True).take(1)
    assert record == (b"\xff\0", "clé", [("a", b"1"), ("a", None)], NOON, source, 0, 0)

    jet.items([record]).write_kafka(target, broker.address, format="bytes", properties={"compression.type": "zstd"})
    [sent] = broker.committed(target)
    assert (sent.value(), sent.key().decode(), sent.headers(), sent.timestamp()[1]) == (*record[:3], millis)
    assert jet.read_kafka([target], [broker.address], format="bytes").take(1) == [b"\xff\0"]


@pytest.mark.slow
def test_a_record_that_cannot_be_read_is_named(jet, broker):
    topic = broker.topic()
    broker.send(topic, [1, b"{broken", 3])
    with pytest.raises(jetsnake.JobError, match=f"topic {topic}, partition 0, offset 1.*not JSON"):
        jet.read_kafka(topic, broker.address).take(3)
    assert jet.read_kafka(topic, broker.address, on_error="skip").take(2) == [1, 3]
    assert jet.read_kafka(topic, broker.address, format="text").take(2) == ["1", "{broken"]
    with pytest.raises(jetsnake.JobError, match="no topic 'absent'"):
        jet.read_kafka("absent", broker.address).take(1)


@pytest.mark.slow
def test_an_aborted_transaction_is_not_read(jet, broker):
    topic, producer = broker.topic(), broker.producer(**{"transactional.id": "aborting"})
    producer.init_transactions(PATIENCE)
    for value, end in ("1", producer.abort_transaction), ("2", producer.commit_transaction):
        producer.begin_transaction()
        producer.produce(topic, value)
        producer.flush(PATIENCE)
        end(PATIENCE)
    assert jet.read_kafka(topic, broker.address).take(1) == [2]


@pytest.mark.slow
def test_windows_wait_for_a_partition_that_is_behind_and_not_for_a_quiet_one(jet, broker):
    topic = broker.topic(3)
    for partition in (0, 1):
        producer = broker.producer()
        for n in range(20_001):
            producer.produce(topic, "1", partition=partition, timestamp=1_000_000 + n * 10)
        producer.flush(PATIENCE)
    small = {"max.partition.fetch.bytes": 20_000}
    timed = jet.read_kafka(topic, broker.address, properties=small).with_timestamps(idle_timeout=0.5)
    rows = timed.key_by(int).window(jetsnake.tumbling(10), late="fail").aggregate(n=agg.count(), parallelism=2).take(20)
    assert [(row["start"].timestamp(), row["n"]) for row in rows] == [(start, 2000) for start in range(1000, 1200, 10)]


@pytest.mark.slow
def test_a_job_that_starts_at_the_end_loses_nothing_while_it_is_suspended(jet, broker):
    source, target = broker.topic(2), broker.topic()
    broker.send(source, ["old"], partition=0)
    sink = jetsnake.sinks.kafka(target, broker.address)
    job = jet.read_kafka(source, broker.address, start="current").start("current", to=sink, snapshot_interval=0.2)
    broker.send(source, ["before"], partition=0)
    assert broker.values(target, 1) == ["before"]
    job.suspend()
    broker.send(source, ["meanwhile"], partition=1)
    job.resume()
    assert broker.values(target, 2) == ["before", "meanwhile"]
    job.cancel()


@pytest.mark.slow
def test_the_example_is_exact_through_an_update_and_a_killed_member(broker, tmp_path, monkeypatch):
    spec = importlib.util.spec_from_file_location("card_alerts", ROOT / "examples/card_alerts.py")
    example = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, "card_alerts", example)
    spec.loader.exec_module(example)
    cloudpickle.register_pickle_by_value(example)
    for name in ("payments", "alerts", "dead-letters"):
        broker.topic(4, name)
    dice, sent = random.Random(1), []
    producer = broker.producer()

    def send(count):
        for _ in range(count):
            card, n = f"card {dice.randrange(40)}", len(sent)
            amount = dice.choices([dice.randint(5, 20), dice.randint(30, 200), -1, "much"], [90, 8, 1, 1])[0]
            sent.append({"id": n, "card": card, "amount": amount} if n % 301 else {"id": n})
            producer.produce("payments", json.dumps(sent[-1]), card)
        producer.flush(PATIENCE)

    def send_until(condition):
        until(lambda: send(50) or condition())

    def has_alerts_from(first):
        return lambda: any(alert["id"] >= first for alert in broker.values("alerts"))

    with Members(tmp_path) as members, jetsnake.connect(members.address, cluster_name=members.name) as jet:
        job = example.start(jet, broker.address, {})
        send_until(has_alerts_from(1000))
        send(3000)
        job.update(example.Scorer, args=[5], version="v2")
        updated = len(sent)
        send_until(has_alerts_from(updated))
        send(3000)
        members.remove(0, signal.SIGKILL, jet)
        send_until(has_alerts_from(len(sent)))
        sent += [{"id": -n, "card": card, "amount": 10**9} for n, card in enumerate(f"card {n}" for n in range(40))]
        broker.send("payments", sent[-40:], lambda payment: payment["card"])
        until(lambda: sum(alert["amount"] == 10**9 for alert in broker.values("alerts")) >= 40)
        job.suspend()
        alerts, letters = broker.values("alerts"), broker.values("dead-letters")

    bad = [each for each in sent if each.get("amount", -1) in (-1, "much")]
    assert sorted((letter["item"] for letter in letters), key=lambda item: item["id"]) == bad
    stage = jetsnake.testing.StatefulStage(jetsnake.per_item(example.features), key=lambda payment: payment["card"])
    rows = stage.send([each for each in sent if each.get("amount", -1) not in (-1, "much")])
    by_model = {name: example.Scorer(limit)(rows) for name, limit in (("v1", 3), ("v2", 5))}
    found = {(alert["id"], alert["card"]): alert for alert in alerts}
    assert len(found) == len(alerts)
    for old, new in zip(by_model["v1"], by_model["v2"], strict=True):
        alert = found.pop((old["id"], old["card"]), None)
        if alert is None:
            assert (old if old["id"] in range(1000) else new)["risk"] <= 0.5
        else:
            assert alert["model"] == "v2" or alert["id"] in range(updated)
            expected = {"v1": old, "v2": new}[alert["model"]]
            assert alert == {**expected, "model": alert["model"], "risk": pytest.approx(expected["risk"])}
    assert found == {}


@pytest.mark.slow
def test_a_tombstone_meets_its_value_and_removes_its_key_from_a_map(jet, broker):
    topic, keys = broker.topic(7), [f"card {n}" for n in range(60)]
    broker.send(topic, keys, key=lambda value: value)
    tombstones = [jetsnake.KafkaRecord(None, key) for key in keys[1:]]
    jet.items(tombstones).write_kafka(topic, broker.address, partitioner="crc32")
    assert any("by crc32" in line for line in jet.last_job.logs())
    assert len({(record.key(), record.partition()) for record in broker.committed(topic)}) == len(keys)

    records = jet.read_kafka(topic, broker.address, records=True)
    entries = records.map(
        lambda record: jetsnake.context().counter("records").increment() or (record.key, record.value)
    )
    job = entries.start(topic, to_map=topic)
    until(lambda: job.counters().get("records") == 119)
    job.suspend()
    assert jet.read_map(topic).collect() == [("card 0", "card 0")]
    job.cancel()


@pytest.mark.slow
def test_a_deeply_nested_record_is_a_bad_one_and_half_a_surrogate_pair_is_passed_on(jet, broker):
    source, target = broker.topic(), broker.topic()
    broker.send(source, [b"[" * 900 + b"]" * 900, {"text": "\ud800é"}])
    jet.items(jet.read_kafka(source, broker.address, on_error="skip").take(1)).write_kafka(target, broker.address)
    assert broker.values(target) == [{"text": "\ud800é"}]


@pytest.mark.slow
def test_a_password_can_stay_on_the_member_and_is_masked_in_errors(jet, broker, tmp_path):
    topic = broker.topic()
    broker.send(topic, [1])
    (tmp_path / "password").write_text("secret\n")

    def read(password):
        login = SCRAM_LOGIN.replace('"secret"', password)
        security = {"security.protocol": "SASL_PLAINTEXT", "sasl.mechanism": "SCRAM-SHA-256", "sasl.jaas.config": login}
        return jet.read_kafka(topic, broker.secured, properties=security).take(1)

    assert read(f'"${{file:{tmp_path}/password}}"') == [1]
    with pytest.raises(jetsnake.JobError, match=r"sasl\.jaas\.config needs the environment variable NO_SUCH_ONE"):
        read('"${env:NO_SUCH_ONE}"')
    with pytest.raises(jetsnake.JobError, match=r"\*\*\*\*") as refusal:
        read("unquoted hunter2")
    assert "hunter2" not in str(refusal.value)
