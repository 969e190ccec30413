"""Jetsnake, with an embedded member."""

from __future__ import annotations

from typing import Any

import parquet_work as work
import pyarrow

import jetsnake


class Step:
    def __init__(self, name: str) -> None:
        self._model, self._size = work.Model(name), work.BATCH_SIZES[name]

    @jetsnake.arrow_batch
    def __call__(self, table: Any) -> Any:
        return pyarrow.Table.from_batches(map(self._model, table.to_batches(self._size)))


if __name__ == "__main__":
    name, workers, source, target = work.arguments()
    with jetsnake.connect(parallelism=workers) as jet, work.timed():
        jet.read_parquet(source).map_batches(Step, args=[name]).write_parquet(target)
