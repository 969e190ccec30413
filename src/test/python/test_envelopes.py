"""Java's ``EnvelopeTest`` has the same bytes."""

from pathlib import Path

from jetsnake._operators import envelopes, serialized
from jetsnake._operators.batch import origin_of

WIRE = Path(__file__).parents[1] / "resources/wire"


def test_a_batch_opens_with_its_header_still_on():
    stored = (WIRE / "envelope-unordered.bin").read_bytes()
    batch = stored[: stored.index(b"pickle")]
    assert envelopes.unordered([batch], [b"key"], [b"pickle"], [("kafka:é:3", 8, -5, 0)]) == [stored]
    assert serialized.unpack(stored) == (None, ["item"])
    assert (envelopes.kind_of(stored), envelopes.kind_of(batch)) == (envelopes.UNORDERED, envelopes.BATCH)
    assert (envelopes.key_of(stored), envelopes.partition_of(stored)) == (b"key", "kafka:é:3")


def test_a_heartbeat_is_as_java_writes_it():
    heartbeat = envelopes.wrap(envelopes.HEARTBEAT, b"", "kafka:é:3", 1 << 40)
    assert heartbeat == (WIRE / "envelope-heartbeat.bin").read_bytes()


def test_a_partitions_identity_is_put_into_words_only_for_a_message():
    assert origin_of(("kafka:payments:3", 8, None, None)) == "topic payments, partition 3, offset 8"
