"""PySpark with one task on the records and images of Java's ``Tables``, in each of its vectorized forms."""

from __future__ import annotations

import math
import sys
from typing import Any, Iterator

import numpy
import pandas
import pyarrow
from contender import HERE, Meter, serve
from pyspark.sql import functions
from spark_peer import measure, session

sys.path.append(str(HERE / "handlers"))
import table_work

FORMS = {
    "records": [(form, size) for form in ("mapInArrow", "mapInPandas") for size in (10_000, 50_000)],
    "images": [("mapInArrow", size) for size in (4, 16, 64)],
}


def run(meter: Meter, form: tuple[str, int]) -> None:
    spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", form[1])
    numbers = spark.range(0, 1 << 60, numPartitions=1)
    work: Any
    if meter.workload == "records":
        n = functions.col("id") % 1024
        rows = numbers.select(
            *((n + k).alias(f"i{k}") for k in range(9)),
            *((n + k / 2 if k else n / 2).alias(f"d{k}") for k in range(9)),
            functions.when(n % 3 == 0, "NL").otherwise("FR").alias("country"),
            functions.when(n % 2 == 0, "web").otherwise("store").alias("channel"),
        )
        n = functions.col("i0")
        right, work = functions.col("result") == (n + 1) * (n / 2) + n + 4, table_work.of_table
    else:
        images = [numpy.full(math.prod(table_work.SHAPE), n, "float32").tobytes() for n in range(16)]
        n = functions.col("id") % len(images)
        rows = numbers.select(n.alias("i0"), functions.array(*map(functions.lit, images))[n.cast("int")].alias("image"))
        right, work = functions.col("result") == functions.col("i0"), of_images

    def arrow_batches(batches: Iterator[Any]) -> Iterator[Any]:
        for batch in batches:
            meter.count(len(batch))
            yield pyarrow.record_batch([batch["i0"], work(batch)], ["i0", "result"])

    def frames(batches: Iterator[Any]) -> Iterator[Any]:
        for frame in batches:
            meter.count(len(frame))
            yield pandas.DataFrame({"i0": frame["i0"], "result": table_work.of_frame(frame)})

    function = arrow_batches if form[0] == "mapInArrow" else frames
    measure(spark, meter, getattr(rows, form[0])(function, "i0 long, result double"), right)


def of_images(batch: Any) -> Any:
    """Arrow's own buffer is the matrix, so nothing is copied."""
    count = len(batch) * math.prod(table_work.SHAPE)
    return pyarrow.array(table_work.of_images(numpy.frombuffer(batch["image"].buffers()[2], "float32", count)))


if __name__ == "__main__":
    spark = session(1)
    serve(lambda forms: forms, run, FORMS)
