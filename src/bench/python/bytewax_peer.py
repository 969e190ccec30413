"""Bytewax with one worker, recovery on, and a snapshot every second."""

from __future__ import annotations

import copy
import datetime
import itertools
import tempfile
from pathlib import Path
from typing import Any

import bytewax.operators as op
import keyed
from bytewax.dataflow import Dataflow
from bytewax.inputs import DynamicSource, StatelessSourcePartition
from bytewax.outputs import DynamicSink, StatelessSinkPartition
from bytewax.recovery import RecoveryConfig, init_db_dir
from bytewax.testing import run_main
from contender import Meter, serve


def run(meter: Meter, form: tuple[str, int]) -> None:
    operator, batch_size = form
    amounts = {f"key-{key}": key % 7 + 1 for key in range(keyed.KEYS[meter.workload])}
    items = itertools.cycle(amounts.items())
    add = keyed.add if meter.workload == "sum" else keyed.add_to_large

    class Input(DynamicSource, StatelessSourcePartition):  # type: ignore[misc]
        def build(self, *place: object) -> Input:
            return self

        def next_batch(self) -> list[tuple[str, int]]:
            if meter.done:
                raise StopIteration
            return list(itertools.islice(items, batch_size))

    class Output(DynamicSink, StatelessSinkPartition):  # type: ignore[misc]
        def build(self, *place: object) -> Output:
            return self

        def write_batch(self, totals: list[tuple[str, int]]) -> None:
            key, total = totals[-1]  # Checking all would slow it.
            if total <= 0 or total % amounts[key]:
                raise AssertionError(f"{key} has the total {total}")
            meter.count(len(totals))

    class Logic(op.StatefulBatchLogic):  # type: ignore[misc]
        def __init__(self, value: Any) -> None:
            self.value = value

        def on_batch(self, values: list[int]) -> tuple[list[int], bool]:
            totals = []
            for amount in values:
                self.value, total = add(self.value, amount)
                totals.append(total)
            return totals, False

        def snapshot(self) -> Any:
            return copy.deepcopy(self.value)

    flow = Dataflow("sums")
    stream = op.input("input", flow, Input())
    totals = (
        op.stateful_map("sum", stream, add) if operator == "stateful_map" else op.stateful_batch("sum", stream, Logic)
    )
    op.output("output", totals, Output())
    with tempfile.TemporaryDirectory() as directory:
        init_db_dir(Path(directory), 1)
        run_main(flow, epoch_interval=datetime.timedelta(seconds=1), recovery_config=RecoveryConfig(Path(directory)))


if __name__ == "__main__":
    FORMS = list(itertools.product(["stateful_map", "stateful_batch"], [1000, 10_000, 100_000]))
    serve(lambda keys: FORMS, run, keyed.KEYS)
