"""PySpark's ``mapInArrow``."""

from __future__ import annotations

from typing import Any, Iterator

import parquet_work as work
from spark_peer import session

if __name__ == "__main__":
    name, workers, source, target = work.arguments()
    spark = session(workers)
    spark.sparkContext.addPyFile(work.__file__)
    spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", work.BATCH_SIZES[name])

    def score(batches: Iterator[Any]) -> Iterator[Any]:
        return map(work.Model(name), batches)

    with work.timed():
        rows = spark.read.parquet(str(source))
        schema = rows.schema.toDDL() + ", result " + ("string" if name == "forest" else "array<float>")
        rows.mapInArrow(score, schema).write.parquet(str(target))
