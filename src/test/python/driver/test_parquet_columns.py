"""Parquet that stays in columns from the reader to the writer gives what it would as rows."""

import collections
import datetime
import decimal
import os

import pandas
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
@pytest.mark.slow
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


@pytest.mark.slow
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
@pytest.mark.slow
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


@pytest.mark.slow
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


GAPS = {
    "text": (pyarrow.large_string(), "a"),
    "coded": (pyarrow.dictionary(pyarrow.int32(), pyarrow.string()), "a"),
    "bytes": (pyarrow.binary(), b"a"),
    "count": (pyarrow.uint16(), 7),
    "ratio": (pyarrow.float32(), 0.5),
    "flag": (pyarrow.bool_(), True),
    "price": (pyarrow.decimal128(9, 2), decimal.Decimal("1.50")),
    "day": (pyarrow.date32(), datetime.date(2020, 1, 2)),
    "at": (pyarrow.timestamp("ms", "Europe/Oslo"), datetime.datetime(2020, 1, 2, tzinfo=datetime.timezone.utc)),
    "naive": (pyarrow.timestamp("ns"), datetime.datetime(2020, 1, 2)),
    "tags": (pyarrow.list_(pyarrow.string()), ["a"]),
    "point": (pyarrow.struct({"y": pyarrow.int8(), "x": pyarrow.string()}), {"y": 1, "x": "a"}),
}
TYPE_STEPS = {
    "arrow": jetsnake.arrow_batch(lambda table: [str(table.schema.types)] * len(table)),
    "polars": jetsnake.polars_batch(lambda frame: [str(frame.dtypes)] * len(frame)),
    "pandas": jetsnake.pandas_batch(lambda frame: [[str(kind).lower()[:3] for kind in frame.dtypes]] * len(frame)),
}


@pytest.mark.parametrize("library", TYPE_STEPS)
@pytest.mark.slow
def test_gaps_and_empty_lists_have_the_files_types(jet, tmp_path, library):
    hollow = {"tags": [], "point": {"y": None, "x": None}}
    columns = {
        name: pyarrow.array([None] * 300 + [hollow.get(name)] * 300 + [value] * 300, kind)
        for name, (kind, value) in GAPS.items()
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "in.parquet", 300)
    rows, step = jet.read_parquet(tmp_path / "in.parquet"), TYPE_STEPS[library]
    for seen in rows.map(step, parallelism=2).collect(), rows.filter(bool).map(step, on_error="skip").collect():
        assert seen == [seen[-1]] * 900


def test_a_column_that_a_step_has_changed_loses_the_files_type(jet, tmp_path):
    pyarrow.parquet.write_table(pyarrow.table({"a": [None, "1"]}), tmp_path / "in.parquet")
    rows = jet.read_parquet(tmp_path / "in.parquet").map(lambda row: {"a": row["a"] and int(row["a"])})
    assert rows.map(TYPE_STEPS["arrow"]).collect() == ["[DataType(null)]", "[DataType(int64)]"]


@pytest.mark.parametrize(
    "index",
    [
        ["b", "a"],
        [7, 3],
        pandas.to_datetime(["2020-01-02", "2021-03-04"]),
        pandas.Index([7, 3], name="id"),
        pandas.MultiIndex.from_tuples([(1, "x"), (2, "y")]),
        pandas.MultiIndex.from_tuples([(1, 5), (2, 6)], names=["id", None]),
    ],
)
@pytest.mark.slow
def test_a_pandas_index_is_read_as_items_would_give_it(jet, tmp_path, index):
    frame = pandas.DataFrame({"n": [1, 2]}, index)
    frame.to_parquet(tmp_path / "in.parquet")
    assert jet.read_parquet(tmp_path / "in.parquet").collect() == jet.items(frame).collect()


@pytest.mark.slow
def test_a_pandas_index_can_be_asked_for_and_never_replaces_a_column(jet, tmp_path):
    pandas.DataFrame({"n": [1]}, [90210]).to_parquet(tmp_path / "a.parquet")
    assert jet.read_parquet(tmp_path / "a.parquet", columns=["index", "n"]).collect() == [{"index": 90210, "n": 1}]
    pandas.DataFrame({"index": [1]}, ["a"]).to_parquet(tmp_path / "b.parquet")
    assert jet.read_parquet(tmp_path / "b.parquet").collect() == [{"index": 1, "__index_level_0__": "a"}]


@pytest.mark.slow
def test_a_time_of_day_keeps_its_nanoseconds(jet, tmp_path):
    times = pyarrow.array([34200123456789, None, 5, 7000], pyarrow.time64("ns"))
    pyarrow.parquet.write_table(pyarrow.table({"at": times}), tmp_path / "in.parquet")
    jet.read_parquet(tmp_path / "in.parquet").map(dict).write_parquet(tmp_path / "out")
    assert pyarrow.parquet.read_table(tmp_path / "out")["at"].combine_chunks().equals(times)

    renamed = jet.read_parquet(tmp_path / "in.parquet").map(lambda row: {"when": row["at"]})
    renamed.write_parquet(tmp_path / "given", schema=pyarrow.schema({"when": times.type}))
    assert pyarrow.parquet.read_table(tmp_path / "given")["when"].combine_chunks().equals(times)

    kind = pyarrow.struct({"all": pyarrow.map_("str", pyarrow.list_(times.type))})
    nested = pyarrow.table({"at": pyarrow.array([{"all": [("a", [5])]}], kind)})
    pyarrow.parquet.write_table(nested, tmp_path / "nested.parquet")
    jet.read_parquet(tmp_path / "nested.parquet").map(dict).write_parquet(tmp_path / "nested")
    assert pyarrow.parquet.read_table(tmp_path / "nested")["at"][0]["all"].values[0]["value"][0].value == 5


def test_an_index_with_the_name_of_a_column_is_kept(jet, tmp_path):
    pandas.DataFrame({"id": [1, 2]}, index=pandas.Index([7, 3], name="id")).to_parquet(tmp_path / "in.parquet")
    rows = jet.read_parquet(tmp_path / "in.parquet").collect()
    assert rows == [{"id": 1, "__index_level_0__": 7}, {"id": 2, "__index_level_0__": 3}]


@pytest.mark.slow
def test_a_file_that_a_delta_table_has_not_committed_is_left_out(jet, tmp_path):
    for value, name in enumerate(["a +b.parquet", "aborted.parquet"]):
        pyarrow.parquet.write_table(pyarrow.table({"v": [value]}), tmp_path / name)
    (tmp_path / "_delta_log").mkdir()
    (tmp_path / "_delta_log/00000000000000000000.json").write_text(
        '{"metaData": {}}\n{"add": {"path": "a%20+b.parquet"}}\n'
    )
    assert jet.read_parquet(tmp_path).collect() == [{"v": 0}]
    (tmp_path / "_delta_log/00000000000000000001.json").write_text('{"add": {"path": "/elsewhere/c.parquet"}}')
    with pytest.raises(jetsnake.JobError, match=r"c\.parquet is not in its folder"):
        jet.read_parquet(tmp_path).collect()
