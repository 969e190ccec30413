"""Daft's native runner, with the model in a class that it keeps one of for each worker."""

from __future__ import annotations

from typing import Any

import daft
import parquet_work as work

if __name__ == "__main__":
    name, workers, source, target = work.arguments()
    kind = daft.DataType.string() if name == "forest" else daft.DataType.list(daft.DataType.float32())

    class Step:
        def __init__(self) -> None:
            self.model = work.Model(name)

        def results(self, *columns: Any) -> Any:
            return self.model.results(*(column.to_arrow() for column in columns))

        results = daft.method.batch(return_dtype=kind, batch_size=work.BATCH_SIZES[name])(results)

    step = daft.cls(max_concurrency=workers, use_process=workers > 1)(Step)()
    with work.timed():
        rows = daft.read_parquet(f"{source}/*.parquet")
        rows.with_column("result", step.results(*map(daft.col, work.COLUMNS[name]))).write_parquet(str(target))
