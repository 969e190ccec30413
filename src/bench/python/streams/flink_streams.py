"""Nexmark in PyFlink's DataStream API, exactly once, with a parallelism of one. The form is the execution mode."""

from __future__ import annotations

import json
import operator
import sys
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator

import stream_work as work
from flink_peer import LOOPBACK, prepare_process
from pyflink.common import Configuration, SimpleStringSchema, Time, Types, WatermarkStrategy
from pyflink.datastream import ProcessWindowFunction, StreamExecutionEnvironment
from pyflink.datastream.connectors import DeliveryGuarantee, kafka
from pyflink.datastream.window import EventTimeSessionWindows, SlidingEventTimeWindows, TumblingEventTimeWindows


def rows(make: Callable[[Any, Any], Any]) -> Any:
    """A row for each window, from it and its reduced value."""

    class Rows(ProcessWindowFunction):  # type: ignore[misc]
        def process(self, key: Any, context: Any, values: Iterable[Any]) -> Iterator[Any]:
            yield make(context.window(), next(iter(values)))

    return Rows()


def query(workload: str, bids: Any) -> Any:
    if workload == "q1":
        return bids.map(work.in_euros)
    if workload == "q2":
        return bids.filter(work.is_watched).map(work.auction_and_price)
    size, step = Time.milliseconds(work.SIZE), Time.milliseconds(work.STEP)
    with_end = rows(lambda window, top: [window.end, *top])
    if workload == "q7":
        return (
            bids.map(work.offer_of)
            .key_by(lambda _: 0, Types.INT())
            .window(TumblingEventTimeWindows.of(size))
            .reduce(max, with_end)
        )
    field = "auction" if workload == "q5" else "bidder"
    ones = bids.map(lambda bid: (1, bid[field])).key_by(operator.itemgetter(1), Types.LONG())
    if workload == "q5":
        counts = ones.window(SlidingEventTimeWindows.of(size, step)).reduce(added)
        return counts.key_by(lambda _: 0, Types.INT()).window(TumblingEventTimeWindows.of(step)).reduce(max, with_end)
    sessions = ones.window(
        EventTimeSessionWindows.with_gap(Time.milliseconds(work.GAP - 1))
    )  # It joins those that touch.
    return sessions.reduce(added, rows(lambda window, count: [count[1], window.start, count[0]]))


def added(one: tuple[int, int], other: tuple[int, int]) -> tuple[int, int]:
    return one[0] + other[0], one[1]


if __name__ == "__main__":
    prepare_process()  # A Configuration starts the JVM, whose environment the workers get.
    given, settings = work.arguments(), Configuration()
    for name, value in {
        **dict.fromkeys(LOOPBACK, "127.0.0.1"),
        "parallelism.default": 1,
        "pipeline.object-reuse": "true",
        "restart-strategy.type": "none",
        "execution.checkpointing.interval": "1s",
        "execution.checkpointing.dir": "file://" + given.directory,
        "python.execution-mode": given.form,
        "python.executable": sys.executable,
        "python.metric.enabled": "false" if given.workload in ("q1", "q2") else "true",  # Windows fail without them.
        "python.fn-execution.bundle.size": 100_000,
        "python.state.cache-size": 100_000,
    }.items():
        settings.set_string(name, str(value))
    flink = StreamExecutionEnvironment.get_execution_environment(settings)
    flink.add_jars(*(jar.as_uri() for jar in Path(sys.prefix).resolve().glob("flink-sql-connector-kafka*.jar")))
    source = (
        kafka.KafkaSource.builder()
        .set_bootstrap_servers(given.servers)
        .set_topics(given.source)
        .set_starting_offsets(kafka.KafkaOffsetsInitializer.earliest())
        .set_value_only_deserializer(SimpleStringSchema())
    )
    target = kafka.KafkaRecordSerializationSchema.builder().set_topic(given.target)
    sink = (
        kafka.KafkaSink.builder()
        .set_bootstrap_servers(given.servers)
        .set_record_serializer(target.set_value_serialization_schema(SimpleStringSchema()).build())
        .set_delivery_guarantee(DeliveryGuarantee.EXACTLY_ONCE)
        .set_transactional_id_prefix(given.target)
        .set_property("transaction.timeout.ms", "900000")
    )
    # The records' own timestamps are the events' times, so Python need not assign them.
    texts = flink.from_source(source.build(), WatermarkStrategy.for_monotonous_timestamps(), "events")
    encode = json.JSONEncoder(separators=(",", ":")).encode
    query(given.workload, texts.map(json.loads).filter(work.is_bid)).map(encode, Types.STRING()).sink_to(sink.build())
    flink.execute()
