"""Parquet that stays in columns from the reader to the writer gives what it would as rows."""

import collections
import os

import pyarrow
import pyarrow.parquet
import pytest

import jetsnake

COUNT = 5000
STEPS = {
    "pandas": jetsnake.pandas_batch(lambda frame: frame.assign(score=frame.small * 100_000 * frame.n + frame.ratio)),
    "arrow": jetsnake.arrow_batch(lambda table: table.append_column("score", table["ratio"])),
    "numpy": jetsnake.numpy_batch(fields=["n", "ratio"])(lambda rows: [{"n": int(n), "x": x} for n, x in rows]),
}


@pytest.fixture
def source(tmp_path):
    for day, first in ("1", 0), ("2", COUNT):
        numbers = range(first, first + COUNT)
        table = {
            "n": numbers,
            "small": pyarrow.array([n % 100_000 for n in numbers], pyarrow.int32()),
            "ratio": pyarrow.array([n / 7 for n in numbers], pyarrow.float32()),
            "gaps": [None if n % 1500 == 1499 else n / 2 for n in numbers],
            "name": [f"é{n % 3}" for n in numbers],
            "tags": [[n] for n in numbers],
        }
        (tmp_path / f"in/day={day}").mkdir(parents=True)
        columns = list(table) if first else list(reversed(table))
        pyarrow.parquet.write_table(pyarrow.table(table).select(columns), tmp_path / f"in/day={day}/a.parquet", 1000)
    return tmp_path / "in"


@pytest.mark.parametrize("library", STEPS)
def test_a_table_step_between_two_folders(jet, source, tmp_path, library):
    jet.read_parquet(source).map(STEPS[library]).write_parquet(tmp_path / "columns")
    jet.read_parquet(source).map(dict).map(STEPS[library]).map(dict).write_parquet(tmp_path / "rows")
    columns, rows = (pyarrow.parquet.read_table(tmp_path / name).sort_by("n") for name in ("columns", "rows"))
    assert columns["n"].to_pylist() == list(range(2 * COUNT))
    assert columns.select(rows.column_names).equals(rows)


def test_a_step_that_keeps_its_result_cannot_change_what_is_written(jet, source, tmp_path):
    class Reusing:
        out = None

        @jetsnake.pandas_batch
        def __call__(self, frame):
            if self.out is not None:
                self.out.iloc[:] = -1
            self.out = frame[["n"]].copy()
            return self.out

    jet.read_parquet(source).map(Reusing).write_parquet(tmp_path / "out")
    assert sorted(pyarrow.parquet.read_table(tmp_path / "out")["n"].to_pylist()) == list(range(2 * COUNT))


def test_files_with_a_long_and_a_short_row_group_keep_two_workers_equally_busy(jet, tmp_path):
    for number in range(4):
        table = pyarrow.table({"n": range(number * 110, number * 110 + 110)})
        pyarrow.parquet.write_table(table, tmp_path / f"{number}.parquet", 100)
    found = jet.read_parquet(tmp_path).map(lambda row: (row["n"], os.getpid()), parallelism=2).collect()
    assert [n for n, _ in found] == list(range(440))
    assert list(collections.Counter(pid for _, pid in found).values()) == [220, 220]


def test_a_schema_keeps_narrow_and_unsigned_numbers(jet, tmp_path):
    schema = pyarrow.schema({"u": pyarrow.uint64(), "f": pyarrow.float32()})
    table = pyarrow.table({"u": [2**64 - 1, None, 1], "f": [0.1, 0.2, 0.3]}, schema)
    pyarrow.parquet.write_table(table, tmp_path / "in.parquet")
    jet.read_parquet(tmp_path / "in.parquet").write_parquet(tmp_path / "out", schema=schema)
    assert pyarrow.parquet.read_table(tmp_path / "out").equals(table)
