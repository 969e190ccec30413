"""PySpark with one task, and so one Python worker, in its two vectorized forms."""

from __future__ import annotations

import concurrent.futures
import contextlib
import os
import sys
from typing import Any, Iterator

import pandas
import pyarrow
from contender import SEARCH_PATH, Meter, await_figures, handler_of, serve
from pyspark.sql import SparkSession, functions
from workloads import WORKLOADS


def run(meter: Meter, form: str) -> None:
    workload = WORKLOADS[meter.workload]
    expected = handler_of(workload)(workload.inputs)
    kind = "binary" if isinstance(expected[0], bytes) else "string"
    spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", workload.batch or 10_000)

    def pick(values: list[Any]) -> Any:
        return functions.array(*map(functions.lit, values))[(functions.col("id") % len(values)).cast("int")]

    def arrow_batches(batches: Iterator[Any]) -> Iterator[Any]:
        for batch in batches:
            results = meter(batch.column(1).to_numpy(zero_copy_only=False).tolist())
            yield pyarrow.record_batch([batch.column(0), pyarrow.array(results, kind)], ["id", "result"])

    def series(batch: Any) -> Any:
        return pandas.Series(meter(batch.tolist()), dtype=object)

    rows = spark.range(0, 1 << 60, numPartitions=1).select("id", pick(workload.inputs).alias("item"))
    if form == "mapInArrow":
        rows = rows.mapInArrow(arrow_batches, f"id long, result {kind}")
    else:
        series.__annotations__ = {"batch": pandas.Series, "return": pandas.Series}
        rows = rows.select("id", functions.pandas_udf(series, kind)("item").alias("result"))
    if workload.module == "embeddings":  # Their last digits depend on the batch.
        right = functions.length("result") == len(expected[0])
    else:
        right = functions.col("result") == pick(expected)
    measure(spark, meter, rows, right)


def measure(spark: Any, meter: Meter, rows: Any, right: Any) -> None:
    """Runs an endless query until the meter has its figures. A row for which ``right`` is false fails it."""
    checked = rows.select(functions.assert_true(right)).write.format("noop").mode("overwrite")
    with concurrent.futures.ThreadPoolExecutor() as pool:
        job = pool.submit(checked.save)
        try:
            await_figures(meter, lambda: job.done() and job.result())
        finally:
            spark.sparkContext.cancelAllJobs()
            with contextlib.suppress(Exception):
                job.result(60)
    spark.range(1, numPartitions=1).count()  # It runs once the cancelled task has given its slot back.


def session(cores: int) -> Any:
    os.environ.update(PYSPARK_PYTHON=sys.executable, PYTHONPATH=SEARCH_PATH, SPARK_LOCAL_IP="127.0.0.1")
    os.environ["OMP_NUM_THREADS"] = str(os.cpu_count())  # As the others have it; Spark would set 1.
    return (
        SparkSession.builder.master(f"local[{cores}]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.driver.memory", "2g")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.python.unix.domain.socket.enabled", "true")
        .config("spark.python.task.killTimeout", "100ms")
        .getOrCreate()
    )


if __name__ == "__main__":
    spark = session(1)
    serve(lambda workload: ["mapInArrow", "pandas_udf"], run)
