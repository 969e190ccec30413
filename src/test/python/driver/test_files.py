"""Files that the members read and write."""

import csv
import functools
import gzip
import json
import os
from datetime import date, datetime, timezone
from decimal import Decimal

import numpy
import pandas
import pyarrow
import pyarrow.parquet
import pytest
from driving import PATIENCE, until

import jetsnake

ROWS = [{"code": "007", "name": 'Zoë, "Z"', "note": "a\nb"}, {"code": "8", "name": "", "note": "x"}]
CLEAN = 'code,name,note\n007,"Zoë, ""Z""","a\nb"\n8,,x\n'


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    data = content if isinstance(content, bytes) else content.encode()
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def visible(folder):
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))


@pytest.mark.slow
def test_tables_as_people_save_them_give_the_same_rows(jet, tmp_path):
    forms = {
        "clean.csv": CLEAN,
        "bom.csv": "\ufeff" + CLEAN,
        "crlf.csv": CLEAN.replace("note\n", "note\r\n").replace('"\n', '"\r\n').replace("x\n", "x\r\n"),
        "gaps.csv": CLEAN.replace("\n8", "\n\n,,\n8") + "\n\n",
        "semicolons.csv": 'code;name;note\n007;"Zoë, ""Z""";"a\nb"\n8;;x',
        "tabs.tsv": 'code\tname\tnote\n007\t"Zoë, ""Z"""\t"a\nb"\n8\t\tx\n',
        "january/packed.csv.gz": CLEAN,
        "wide.csv": CLEAN.encode("utf-16"),
    }
    for name, content in {**forms, "_SUCCESS": "", ".hidden.csv": "other\n1\n"}.items():
        put(tmp_path / name, content)
    assert jet.read_csv(tmp_path).collect() == ROWS * len(forms)
    assert jet.read_csv(tmp_path / "*/*.gz").collect() == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CLEAN.encode("cp1252"), "a.csv.*encoding="),
        ("a.csv", "a,b\n1,2\n1,2,3\n", "a.csv, line 3"),
        ("a.csv", "a,a\n1,2\n", "a.csv.*'a'"),
        ("a.csv", 'a,b\n1,"2\n3,4\n', "a.csv.*quote"),
        ("a.csv", b"PAR1\x15\4\x15\0", "a.csv.*Parquet"),
        ("a.xlsx", b"PK\3\4\0\0", "a.xlsx"),
        ("a.csv", None, "a.csv does not exist"),
        ("*.csv", None, "no file matches"),
    ],
)
def test_what_cannot_be_read_is_named(jet, tmp_path, name, content, message):
    path = tmp_path / name if content is None else put(tmp_path / name, content)
    with pytest.raises(jetsnake.JobError, match=message):
        jet.read_csv(path).collect()


def test_a_gzip_file_that_is_cut_short_fails(jet, tmp_path):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress("".join(f"{n}\n" for n in range(9999)).encode())[:-500])
    with pytest.raises(jetsnake.JobError, match=r"a\.jsonl\.gz"):
        jet.read_json(tmp_path, on_error="skip").count()


def test_cells_are_converted_and_bad_rows_set_aside_with_their_lines(jet, tmp_path):
    file = put(tmp_path / "in.csv", "n,day,ok\n1,2024-05-01,true\n\nmany,,no\n3,,no,extra\n4,,\n")
    types = {"n": int, "day": date, "ok": bool}
    rows = jet.read_csv(file, types=types, on_error=jetsnake.sinks.json(tmp_path / "bad")).collect()
    assert rows == [{"n": 1, "day": date(2024, 5, 1), "ok": True}, {"n": 4, "day": None, "ok": None}]
    assert jet.last_job.counters() == {"pythonFailures": 2}
    assert [letter["origin"] for letter in jet.read_json(tmp_path / "bad")] == [f"{file}, line 4", f"{file}, line 5"]


def test_json_is_read_as_lines_and_arrays_from_subfolders(jet, tmp_path):
    put(tmp_path / "first/a.jsonl", '\ufeff{"n": 1}\r\n\r\n{"n": 2.5}')
    put(tmp_path / "second/b.json.gz", json.dumps([{"n": 10**30}, {"n": [None]}], indent=2))
    assert jet.read_json(tmp_path).collect() == [{"n": 1}, {"n": 2.5}, {"n": 10**30}, {"n": [None]}]
    assert jet.read_files(tmp_path, "*.jsonl").count() == 3


@pytest.mark.parametrize("connection", ["jet", pytest.param("remote", marks=pytest.mark.slow)])
def test_workers_share_a_file_and_its_order_is_kept(connection, request, tmp_path):
    jet = request.getfixturevalue(connection)
    file = put(tmp_path / "in.csv", "n\n" + "".join(f"{n}\n" for n in range(20_000)))
    found = jet.read_csv(file, types={"n": int}).map(lambda row: (row["n"], os.getpid()), parallelism=2).collect()
    assert [n for n, _ in found] == [*range(20_000)]
    assert len({pid for _, pid in found}) == (2 if connection == "jet" else 4)


@pytest.mark.parametrize("connection", ["jet", pytest.param("remote", marks=pytest.mark.slow)])
def test_other_libraries_read_what_was_written(connection, request, tmp_path):
    rows = [{"n": n, "text": f'é "{n}",\r\n', "part": n / 4} for n in range(3000)]
    stage = request.getfixturevalue(connection).items(rows).map(dict, parallelism=2)
    stage.write_csv(tmp_path / "csv")
    stage.write_json(tmp_path / "json.gz")
    stage.write_parquet(tmp_path / "parquet")
    tables = []
    for path in visible(tmp_path / "csv"):
        with open(path, newline="", encoding="utf-8") as file:
            tables += [{**row, "n": int(row["n"]), "part": float(row["part"])} for row in csv.DictReader(file)]
    lines = [line for path in visible(tmp_path / "json.gz") for line in gzip.decompress(path.read_bytes()).splitlines()]
    for found in tables, map(json.loads, lines), pyarrow.parquet.read_table(tmp_path / "parquet").to_pylist():
        assert sorted(found, key=lambda row: row["n"]) == rows
    assert list(tmp_path.glob("*/.*")) == []


@pytest.mark.slow
def test_parquet_keeps_its_values_and_its_order(jet, tmp_path):
    moment = datetime(2024, 5, 1, tzinfo=timezone.utc)
    rows = [
        {"n": n, "gap": n or None, "price": Decimal(n) / 4 + Decimal("0.00"), "at": moment, "tags": ["a"] * (n % 3)}
        for n in range(5000)
    ]
    (tmp_path / "in/day=3").mkdir(parents=True)
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "in/day=3/a.parquet", row_group_size=700)
    stage, expected = jet.read_parquet(tmp_path / "in").map(dict, parallelism=2), [{**row, "day": 3} for row in rows]
    assert stage.collect() == expected
    stage.write_parquet(tmp_path / "out")
    assert pyarrow.parquet.read_table(tmp_path / "out").sort_by("n").to_pylist() == expected
    with pytest.raises(jetsnake.JobError, match=r"a\.parquet, row 4001"):
        stage.map(lambda row: 1 // (row["n"] - 4000)).count()
    with pytest.raises(jetsnake.JobError, match=r"cannot read .*b\.parquet as Parquet"):
        jet.read_parquet(put(tmp_path / "b.parquet", CLEAN)).count()


@pytest.mark.slow
def test_values_that_fit_no_column_are_refused(jet, tmp_path):
    with pytest.raises(jetsnake.JobError, match="'a' do not fit one Parquet column"):
        jet.items({"a": 1}, {"a": "x"}).write_parquet(tmp_path)
    with pytest.raises(jetsnake.JobError, match="'a' do not fit one Parquet column"):
        jet.items([{"a": 1.5}]).write_parquet(tmp_path, schema=pyarrow.schema({"a": pyarrow.int64()}))
    with pytest.raises(jetsnake.JobError, match=r"the field 'b'.*columns="):
        jet.items({"a": 1}, {"a": 1, "b": 2}).write_csv(tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([date(2024, 1, 1), datetime(2024, 1, 2, 13)], None),
        ([datetime(2024, 1, 1), datetime(2024, 1, 2, tzinfo=timezone.utc)], None),
        ([{"b": ["a"]}, {"b": [b"b"]}], None),
        ([1.5, True], None),
        ([pandas.Timestamp(1)], None),
        ([[1.7]], pyarrow.list_(pyarrow.int64())),
        ([{"b": 1, "c": 2}], pyarrow.struct({"b": pyarrow.int64()})),
        ([datetime(2024, 1, 1, microsecond=5000)], pyarrow.timestamp("s")),
    ],
)
def test_a_value_that_parquet_would_change_is_refused(jet, tmp_path, values, kind):
    with pytest.raises(jetsnake.JobError, match="'a' do not fit one Parquet column"):
        jet.items([{"a": value} for value in values]).write_parquet(
            tmp_path, schema=kind and pyarrow.schema({"a": kind})
        )


@pytest.mark.slow
def test_values_of_pandas_and_numpy_are_written_as_what_they_mean(jet, tmp_path):
    row = pandas.Series({"a;b": "x", "wait": numpy.timedelta64(5 * 10**9, "ns")}, dtype=object)
    jet.items([row]).write_csv(tmp_path / "csv")
    assert jet.read_csv(tmp_path / "csv").collect() == [{"a;b": "x", "wait": "5.0"}]
    jet.items({"name": "x"}, {"name": float("nan")}).write_parquet(tmp_path / "parquet")
    assert jet.read_parquet(tmp_path / "parquet").collect() == [{"name": "x"}, {"name": None}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "Amount\n1\n", "types= names the column 'amount'"),
        ("a.csv", "Sales report\n\nid,amount\n1,2\n", "skip_lines="),
        ("a.jsonl", '[\n{"a": 1},\n{"a": 2}\n]', "extension .json"),
    ],
)
def test_a_mistake_about_a_whole_file_is_not_skipped(jet, tmp_path, name, content, message):
    read = functools.partial(jet.read_csv, types={"amount": int}) if name == "a.csv" else jet.read_json
    with pytest.raises(jetsnake.JobError, match=message):
        read(put(tmp_path / name, content), on_error="skip").count()


def test_a_named_tuple_keeps_its_names_in_json(jet, tmp_path):
    jet.items("1").try_map(int).write_json(tmp_path)
    assert [(row["item"], row["value"]) for row in jet.read_json(tmp_path)] == [("1", 1)]
    with pytest.raises(ValueError, match="separate folder"):
        jet.items("1").map(int, on_error=jetsnake.sinks.json(tmp_path / "bad")).write_json(tmp_path)


def test_a_file_is_joined_with_the_programs_items(jet, tmp_path):
    rows = jet.read_csv(put(tmp_path / "in.csv", "k\na\nb\nc\n")).join(jet.items({"k": "a"}, {"k": "c"}), "k")
    assert [left["k"] for left, _ in rows] == ["a", "c"]


@pytest.mark.parametrize("method", ["write_files", "write_json"])
def test_a_folder_with_output_needs_a_mode(jet, tmp_path, method):
    def write(text, **mode):
        getattr(jet.items(text), method)(tmp_path, **mode)
        return sorted(path.read_text().strip('"\n') for path in tmp_path.iterdir())

    assert write("a") == ["a"]
    with pytest.raises(jetsnake.JobError, match=r"mode='append'.*mode='overwrite'"):
        write("b")
    assert write("c", mode="append") == ["a", "c"]
    assert write("d", mode="overwrite") == ["d"]
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(jetsnake.JobError, match=r"thesis\.tex"):
        write("e", mode="overwrite")


def test_output_appears_only_when_the_job_succeeds(jet, tmp_path):
    def stall(number):
        if number == 9999:
            until((tmp_path / "fail").exists)
            raise ValueError("at the end")
        return number

    out = tmp_path / "out"
    jet.items("old").write_json(out)
    before = visible(out)
    future = jet.items(range(10_000)).map(stall).write_json_async(out, mode="overwrite")
    until(lambda: list(out.glob(".*/*")))
    assert visible(out) == before
    (tmp_path / "fail").touch()
    assert "at the end" in str(future.exception(PATIENCE))
    assert list(out.iterdir()) == before


def test_a_writer_that_dies_before_it_has_closed_its_file_fails_the_job(jet, tmp_path):
    class Dying:
        def __call__(self, item):
            return item

        def close(self):
            os._exit(0)

    with pytest.raises(jetsnake.JobError):
        jet.items(1, 2).map(Dying).write_parquet(tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_a_retried_step_writes_each_row_once(jet, tmp_path):
    def crash_once(number):
        if number == 700 and not (tmp_path / "crashed").exists():
            (tmp_path / "crashed").touch()
            os._exit(1)
        return number

    jet.items(range(1000)).write_parquet(tmp_path / "in")
    numbers = jet.read_parquet(tmp_path / "in").map(lambda row: crash_once(row["value"]), max_retries=2)
    numbers.write_json(tmp_path / "out")
    assert jet.read_json(tmp_path / "out").collect() == [*range(1000)]


def test_formulas_are_guarded_with_a_warning(jet, tmp_path):
    rows = [{"cell": "=1+1"}, {"cell": "-5"}]
    with pytest.warns(UserWarning, match="1 cell.*formula_guard=False"):
        jet.items(rows).write_csv(tmp_path / "guarded")
    jet.items(rows).write_csv(tmp_path / "plain", formula_guard=False)
    assert jet.read_csv(tmp_path / "guarded").collect() == [{"cell": "'=1+1"}, {"cell": "-5"}]
    assert jet.read_csv(tmp_path / "plain").collect() == rows


@pytest.mark.slow
def test_a_streams_files_are_read_back_without_the_uncommitted_ones(jet, tmp_path):
    def numbers(position):
        return (({"n": n}, n + 1) for n in range(position or 0, 50))

    job = jet.source(numbers).start("to json", to=jetsnake.sinks.json(tmp_path), snapshot_interval=0.2)
    until(lambda: sum(len(path.read_text().splitlines()) for path in tmp_path.glob("*[0-9]")) == 50)
    job.cancel()
    put(tmp_path / "0-999.tmp", '{"n": 50}')
    assert jet.read_json(tmp_path).collect() == [{"n": n} for n in range(50)]
    with pytest.raises(jetsnake.JobError, match="already has"):
        jet.source(numbers).start("again", to=jetsnake.sinks.json(tmp_path))
