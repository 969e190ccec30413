"""No engine: pyarrow in a loop, with the files shared among processes."""

from __future__ import annotations

import concurrent.futures

import parquet_work as work
import pyarrow.parquet

name, workers, source, target = work.arguments()


def score(share: int) -> None:
    model = work.Model(name)
    for path in sorted(source.iterdir())[share::workers]:
        batches = pyarrow.parquet.ParquetFile(path).iter_batches(work.BATCH_SIZES[name])
        pyarrow.parquet.write_table(pyarrow.Table.from_batches(map(model, batches)), target / path.name)


if __name__ == "__main__":
    target.mkdir()
    with work.timed(), concurrent.futures.ProcessPoolExecutor(workers) as pool:
        list(pool.map(score, range(workers)))
