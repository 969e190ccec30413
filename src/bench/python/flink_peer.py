"""PyFlink with a parallelism of one: ``flink_peer.py process|thread``. Thread mode has no vectorized functions."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from typing import Any

import pandas
from contender import SEARCH_PATH, Meter, await_figures, handler_of, serve
from pyflink.table import DataTypes, EnvironmentSettings, Schema, TableDescriptor, TableEnvironment
from pyflink.table.expressions import array, call_sql, col, if_then_else, lit
from pyflink.table.udf import udf
from workloads import WORKLOADS

LOOPBACK = ["rest.address", "rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host", "taskmanager.host"]


def run(meter: Meter, form: str) -> None:
    workload = WORKLOADS[meter.workload]
    expected = handler_of(workload)(workload.inputs)
    tables = TableEnvironment.create(EnvironmentSettings.in_streaming_mode())
    batch = workload.batch or 10_000
    settings = {
        **dict.fromkeys(LOOPBACK, "127.0.0.1"),
        "parallelism.default": 1,
        "pipeline.object-reuse": "true",
        # On the source's own thread, thread mode hangs in native libraries. These calls take milliseconds anyway.
        "pipeline.operator-chaining.enabled": sys.argv[1] == "process"
        or workload.module not in ("embeddings", "forest"),
        "python.execution-mode": sys.argv[1],
        "python.executable": sys.executable,
        "python.metric.enabled": "false",
        "python.fn-execution.arrow.batch.size": batch,
        "python.fn-execution.bundle.size": 10 * batch,
    }
    for name, value in settings.items():
        tables.get_config().set(name, str(value))

    def pick(values: list[Any]) -> Any:
        literals = [call_sql(f"CAST(x'{v.hex()}' AS BYTES)") if isinstance(v, bytes) else lit(v) for v in values]
        return array(*literals).at(col("id") + 1)

    kind = DataTypes.BYTES() if isinstance(expected[0], bytes) else DataTypes.STRING()
    if form == "pandas UDF":
        function = udf(lambda items: pandas.Series(meter(items.tolist())), result_type=kind, func_type="pandas")
    else:
        function = udf(lambda item: meter([item])[0], result_type=kind)
    source = (
        TableDescriptor.for_connector("datagen")
        .schema(Schema.new_builder().column("id", DataTypes.INT()).build())
        .option("rows-per-second", str(2**31 - 1))
        .option("fields.id.min", "0")
        .option("fields.id.max", str(len(expected) - 1))
    )
    rows = tables.from_descriptor(source.build()).select(col("id"), function(pick(workload.inputs)).alias("answer"))
    # The last digits of embeddings depend on the batch.
    right = col("answer").is_not_null if workload.module == "embeddings" else col("answer") == pick(expected)
    # A wrong result fails the cast.
    checked = rows.select(if_then_else(right, "1", "wrong").cast(DataTypes.INT()))
    measure(meter, checked.execute_insert(TableDescriptor.for_connector("blackhole").build()).get_job_client())


def measure(meter: Meter, job: Any) -> None:
    outcome = job.get_job_execution_result()
    try:
        await_figures(meter, lambda: outcome.done() and outcome.result())
    finally:
        with contextlib.suppress(Exception):
            job.cancel()
        deadline = time.monotonic() + 60
        while not outcome.done() and time.monotonic() < deadline:
            time.sleep(0.1)


def prepare_process() -> None:
    os.environ["PYTHONPATH"] = os.pathsep.join([SEARCH_PATH, sys.path[0]])
    os.environ["_python_worker_execution_mode"] = "process"  # noqa: SIM112 - Or a local job would run in this one.
    os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]


if __name__ == "__main__":
    prepare_process()
    serve(lambda workload: ["pandas UDF", "general UDF"] if sys.argv[1] == "process" else ["general UDF"], run)
