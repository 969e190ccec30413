"""Has each engine score a folder of Parquet into another, with one worker or two, and checks every row."""

from __future__ import annotations

import functools
import json
import os
import tempfile
from pathlib import Path

import numpy
import parquet_work as work
import pyarrow
import pyarrow.dataset
import pyarrow.parquet
from contender import Figures, answer_each, running
from workloads import WORKLOADS

PROGRAMS = {
    "Jetsnake": ("python", "jetsnake_parquet.py"),
    "bare Python": ("python", "bare_parquet.py"),
    "Daft": ("daft", "daft_parquet.py"),
    "PySpark": ("spark", "spark_parquet.py"),
}
ROWS = {"forest": 12_000_000, "embeddings": 6_400}
FILES = 8
PATIENCE = 600


@functools.lru_cache(maxsize=None)
def made(name: str) -> tuple[Path, pyarrow.Table]:
    """The input's folder, and the distinct rows that it repeats, with their results."""
    if name == "forest":
        dice = numpy.random.default_rng(0)
        distinct = pyarrow.table({column: dice.uniform(0, 7, 100_000).round(2) for column in work.COLUMNS[name]})
    else:
        distinct = pyarrow.table({"text": WORKLOADS[name].inputs})
    folder = Path(scratch, name)
    folder.mkdir()
    for number, ids in enumerate(numpy.split(numpy.arange(ROWS[name]), FILES)):
        rows = distinct.take(ids % len(distinct)).append_column("id", [ids])
        pyarrow.parquet.write_table(rows, folder / f"{number}.parquet")
    return folder, work.Model(name)(distinct)


def trial(name: str, engine: str, workers: int) -> Figures:
    (installation, script), (source, distinct) = PROGRAMS[engine], made(name)
    with tempfile.TemporaryDirectory(dir=scratch) as directory:
        target = Path(directory, "output")
        with running(
            installation, Path(__file__).with_name(script), name, str(workers), str(source), str(target)
        ) as program:
            if program.wait(PATIENCE):
                raise RuntimeError(f"{engine} has failed on {name}")
        check(pyarrow.dataset.dataset(target).to_table().sort_by("id"), distinct, ROWS[name])
        seconds, busy = json.loads(target.with_name("times").read_text())
    return {
        "itemsPerSecond": ROWS[name] / seconds,
        "cpuSecondsPerMillion": busy / ROWS[name] * 1e6,
        "form": f"{workers} workers",
    }


def check(output: pyarrow.Table, distinct: pyarrow.Table, count: int) -> None:
    assert numpy.array_equal(output["id"], numpy.arange(count))
    wanted = distinct.take(numpy.arange(count) % len(distinct))
    for name in wanted.column_names:
        if pyarrow.types.is_list(wanted[name].type):  # The last digits of embeddings depend on the batch.
            assert numpy.allclose(output[name].to_pylist(), wanted[name].to_pylist(), atol=1e-4)
        else:
            assert output[name].cast(wanted[name].type).equals(wanted[name])


def best_trial(name: str, engine: str) -> Figures:
    if (name, engine) in chosen:
        return trial(name, engine, chosen[name, engine])
    pilots = {workers: trial(name, engine, workers) for workers in (1, 2)}
    chosen[name, engine] = max(pilots, key=lambda workers: pilots[workers]["itemsPerSecond"])
    return pilots[chosen[name, engine]]


if __name__ == "__main__":
    os.environ.update(DO_NOT_TRACK="1", DAFT_ANALYTICS_ENABLED="0", DAFT_PROGRESS_BAR="0")
    os.environ["PYTHONPATH"] += os.pathsep + str(Path(__file__).resolve().parent)
    chosen: dict[tuple[str, str], int] = {}
    with tempfile.TemporaryDirectory(prefix="jetsnake-parquet-") as scratch:
        answer_each(best_trial)
