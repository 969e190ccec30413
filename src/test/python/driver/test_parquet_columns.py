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


TEXT_STEPS = {
    "arrow": jetsnake.arrow_batch(lambda table: table.append_column("copy", table["text"])),
    "declared": jetsnake.arrow_batch(types={"text": object})(lambda table: table.append_column("copy", table["text"])),
    "pandas": jetsnake.pandas_batch(lambda frame: frame.assign(copy=frame.text)),
}


@pytest.mark.parametrize("kind", ["string", "large_string"])
@pytest.mark.parametrize("library", TEXT_STEPS)
def test_text_keeps_its_rows_whether_a_run_is_long_or_short_or_has_gaps(jet, tmp_path, library, kind):
    texts = [
        None if n == 2500 else ["", "é😀", "a\0b", "long" * 50][n % 4] + str(n) * (n % 3) for n in range(COUNT + 10)
    ]
    table = pyarrow.table({"n": range(len(texts)), "text": pyarrow.array(texts, kind)})
    pyarrow.parquet.write_table(table, tmp_path / "in.parquet", 1000)
    rows = jet.read_parquet(tmp_path / "in.parquet").map(TEXT_STEPS[library], max_batch_size=700)
    rows.write_parquet(tmp_path / "out")
    expected = [{"n": n, "text": text, "copy": text} for n, text in enumerate(texts)]
    written = pyarrow.parquet.read_table(tmp_path / "out").sort_by("n")
    assert written.to_pylist() == rows.collect() == expected
    assert written["copy"].type == pyarrow.string()


def test_a_step_that_reuses_the_buffer_of_its_text_cannot_change_what_is_written(jet, tmp_path):
    class Reusing:
        def __init__(self):
            self.letters = bytearray(5 * COUNT)

        @jetsnake.arrow_batch
        def __call__(self, table):
            self.letters[: 5 * len(table)] = b"".join(b"%05d" % n for n in table["n"].to_pylist())
            starts = pyarrow.array(range(0, 5 * len(table) + 1, 5), pyarrow.int32()).buffers()[1]
            text = pyarrow.StringArray.from_buffers(len(table), starts, pyarrow.py_buffer(self.letters))
            return table.append_column("text", text)

    pyarrow.parquet.write_table(pyarrow.table({"n": range(COUNT)}), tmp_path / "in.parquet", 1000)
    rows = jet.read_parquet(tmp_path / "in.parquet").map(Reusing)
    rows.write_parquet(tmp_path / "out")
    written = pyarrow.parquet.read_table(tmp_path / "out").sort_by("n")
    assert written["text"].to_pylist() == [f"{n:05}" for n in range(COUNT)]


def test_text_that_is_not_utf8_or_does_not_fit_the_schema_fails_the_job(jet, tmp_path):
    broken = pyarrow.array([b"a"] * 999 + [b"\xff"]).view(pyarrow.string())
    pyarrow.parquet.write_table(pyarrow.table({"text": broken}), tmp_path / "broken.parquet")
    with pytest.raises(jetsnake.JobError, match=r"broken\.parquet as Parquet"):
        jet.read_parquet(tmp_path / "broken.parquet").write_parquet(tmp_path / "a")
    pyarrow.parquet.write_table(pyarrow.table({"text": ["1"] * 1000}), tmp_path / "digits.parquet")
    with pytest.raises(jetsnake.JobError, match="do not fit one Parquet column"):
        jet.read_parquet(tmp_path / "digits.parquet").write_parquet(
            tmp_path / "b", schema=pyarrow.schema({"text": "int64"})
        )
