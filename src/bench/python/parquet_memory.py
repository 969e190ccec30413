"""Scores Parquet into Parquet at two sizes, and prints each kind of process's peak memory.

It needs less than 1 GB of disk. The input is many links to one file, and the output's photos compress well.
"""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy
import pyarrow
import pyarrow.dataset
import pyarrow.parquet
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier

import jetsnake

FEATURES = ["a", "b", "c", "d"]
ROWS = 100_000  # in each file, which has about 100 MB


class Forest:
    def __init__(self) -> None:
        self.model = RandomForestClassifier(50, random_state=0).fit(*load_iris(return_X_y=True))

    @jetsnake.pandas_batch
    def __call__(self, frame: Any) -> Any:
        blurred = [photo[:1] * len(photo) for photo in frame["photo"]]
        return frame.assign(species=self.model.predict(frame[FEATURES].to_numpy()), photo=blurred)


def make_input(directory: Path, files: int) -> None:
    dice = numpy.random.default_rng(0)
    columns: dict[str, Any] = {name: dice.uniform(0, 7, ROWS) for name in FEATURES}
    columns |= {"id": numpy.arange(ROWS), "photo": [dice.bytes(960) for _ in range(ROWS)]}
    pyarrow.parquet.write_table(pyarrow.table(columns), directory / "000.parquet")
    for number in range(1, files):
        os.link(directory / "000.parquet", directory / f"{number:03}.parquet")


def resident(pid: int, sizes: dict[str, int]) -> dict[str, int]:
    with contextlib.suppress(OSError):
        command = Path(f"/proc/{pid}/cmdline").read_text()
        kind = "program" if pid == os.getpid() else "JVM" if "\0-jar\0" in command else "workers"
        sizes[kind] += int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                resident(int(child), sizes)
    return sizes


def check(directory: Path, files: int) -> None:
    table = pyarrow.dataset.dataset(directory).to_table(["id", *FEATURES, "species"]).sort_by("id")
    assert numpy.array_equal(table["id"], numpy.arange(ROWS).repeat(files))
    assert numpy.array_equal(table["species"], Forest().model.predict(table.select(FEATURES).to_pandas().to_numpy()))


def score(directory: Path) -> None:
    peaks, started = dict.fromkeys(["program", "JVM", "workers"], 0), time.monotonic()
    with jetsnake.connect(parallelism=2) as jet:
        future = jet.read_parquet(directory / "in").map_batches(Forest).write_parquet_async(directory / "out")
        while not future.done():
            now = resident(os.getpid(), dict.fromkeys(peaks, 0))
            peaks = {kind: max(peaks[kind], now[kind]) for kind in peaks}
            time.sleep(0.1)
        future.result()
    print(f"{time.monotonic() - started:.0f} s; peak MB:", {kind: size // 10**6 for kind, size in peaks.items()})


if __name__ == "__main__":
    if len(sys.argv) > 1:
        score(Path(sys.argv[1]))
        sys.exit()
    jetsnake.connect().close()  # The JVM that makes the archive of classes is no part of the measurement.
    for gigabytes in (1, 10):
        with tempfile.TemporaryDirectory(prefix="jetsnake-parquet-") as name:
            (Path(name) / "in").mkdir()
            make_input(Path(name) / "in", 10 * gigabytes)
            print(f"{gigabytes} GB: ", end="", flush=True)
            subprocess.run([sys.executable, __file__, name], check=True, timeout=3600)  # It has not held the input.
            check(Path(name) / "out", 10 * gigabytes)
