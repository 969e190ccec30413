"""PyFlink's keyed process function, with a parallelism of one, state on the heap, and a checkpoint every second."""

from __future__ import annotations

import sys
import tempfile
from typing import Any, Iterator

import keyed
from contender import Meter, serve
from flink_peer import LOOPBACK, measure, prepare_process
from pyflink.common import Configuration, Types
from pyflink.datastream import DataStream, KeyedProcessFunction, StreamExecutionEnvironment
from pyflink.datastream.connectors import Sink
from pyflink.datastream.state import ValueStateDescriptor
from pyflink.java_gateway import get_gateway

_TICK = 256


def run(meter: Meter, mode: str) -> None:
    keys = keyed.KEYS[meter.workload]
    add = keyed.add if meter.workload == "sum" else keyed.add_to_large
    kind = Types.LONG() if meter.workload == "sum" else Types.PICKLED_BYTE_ARRAY()

    class Sum(KeyedProcessFunction):  # type: ignore[misc]
        def open(self, context: Any) -> None:
            self.state = context.get_state(ValueStateDescriptor("sum", kind))

        def process_element(self, number: int, context: Any) -> Iterator[int]:
            amount = number % keys % 7 + 1
            value, total = add(self.state.value(), amount)
            self.state.update(value)
            if number % _TICK == 0:
                if total != amount * (number // keys + 1):
                    raise AssertionError(f"item {number} has the total {total}")
                meter.count(_TICK)
            yield total

    with tempfile.TemporaryDirectory() as directory:
        settings = Configuration()
        for name, value in {
            **dict.fromkeys(LOOPBACK, "127.0.0.1"),
            "parallelism.default": 1,
            "pipeline.object-reuse": "true",
            "restart-strategy.type": "none",
            "execution.checkpointing.interval": "1s",
            "execution.checkpointing.dir": "file://" + directory,
            "python.execution-mode": mode,
            "python.executable": sys.executable,
            "python.metric.enabled": "false",
            "python.fn-execution.bundle.size": 100_000,
            "python.state.cache-size": 2 * keys,
        }.items():
            settings.set_string(name, str(value))
        flink = StreamExecutionEnvironment.get_execution_environment(settings)
        numbers = DataStream(flink._j_stream_execution_environment.fromSequence(0, 2**62))
        totals = numbers.key_by(lambda number: number % keys, Types.LONG()).process(Sum(), Types.LONG())
        totals.sink_to(Sink(get_gateway().jvm.org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink()))
        measure(meter, flink.execute_async())


if __name__ == "__main__":
    prepare_process()
    serve(lambda keys: ["process", "thread"], run, keyed.KEYS)
