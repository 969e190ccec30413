"""What files and their folders record beside the rows is read, and is written back."""

import datetime
import decimal
import json
import resource
from urllib.parse import quote

import pandas
import pyarrow
import pyarrow.parquet
import pytest

import jetsnake

UTC = datetime.timezone.utc
COLUMNS = {
    "map": ([{"tea": 3}, {}, None], pyarrow.map_(pyarrow.string(), pyarrow.int32())),
    "nested": ([[{"a": 1}], [], None], pyarrow.list_(pyarrow.struct({"a": pyarrow.int8()}))),
    "vector": ([[0.5, 1.5], [2, 3], [4, 5]], pyarrow.list_(pyarrow.float32(), 2)),
    "small": ([1, 2, 3], pyarrow.int16()),
    "unsigned": ([2**64 - 1, 0, None], pyarrow.uint64()),
    "single": ([0.1, None, float("inf")], pyarrow.float32()),
    "money": ([decimal.Decimal("1.50"), None, 3], pyarrow.decimal128(9, 2)),
    "millis": ([datetime.datetime(2024, 5, 1, tzinfo=UTC), None, None], pyarrow.timestamp("ms", "UTC")),
    "nanos": ([1, None, 1000], pyarrow.timestamp("ns")),
    "clock": ([datetime.time(9, 30), None, None], pyarrow.time32("ms")),
    "code": ([b"ab", b"cd", None], pyarrow.binary(2)),
    "long": (["a", None, ""], pyarrow.large_string()),
    "category": (["a", "b", "a"], pyarrow.dictionary(pyarrow.int32(), pyarrow.string())),
    "empty": ([None] * 3, pyarrow.date32()),
}


def write(path, columns, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(pyarrow.table(columns), path, **options)
    return path


@pytest.mark.slow
def test_a_column_that_no_step_has_changed_keeps_its_type(jet, tmp_path):
    columns = {name: pyarrow.array(*column) for name, column in COLUMNS.items()}
    rows = jet.read_parquet(write(tmp_path / "in.parquet", columns))
    source = pyarrow.parquet.read_table(tmp_path / "in.parquet")
    rows.write_parquet(tmp_path / "same")
    assert pyarrow.parquet.read_table(tmp_path / "same").equals(source)

    changed = rows.map(
        lambda row: {**row, "small": row["small"] * 20_000, "single": 0.1, "code": "text"}, parallelism=2
    )
    changed.write_parquet(tmp_path / "changed")
    table = pyarrow.parquet.read_table(tmp_path / "changed").sort_by("small")
    assert table.select(["small", "single", "code"]).to_pylist() == [
        {"small": n, "single": 0.1, "code": "text"} for n in (20_000, 40_000, 60_000)
    ]
    assert table.schema.field("map").type == source.schema.field("map").type


@pytest.mark.slow
def test_all_parts_have_a_field_that_only_one_worker_has_seen(jet, tmp_path):
    rows = jet.items(range(3000)).map(
        lambda n: {"n": n, **({f"only {n}": "x"} if n % 1000 == 999 else {})}, parallelism=3
    )
    rows.write_parquet(tmp_path)
    assert len({str(pyarrow.parquet.read_schema(part)) for part in tmp_path.iterdir()}) == 1
    found = pyarrow.parquet.read_table(tmp_path).sort_by("n").to_pylist()
    assert [{name: cell for name, cell in row.items() if cell is not None} for row in found] == rows.collect()


@pytest.mark.slow
def test_parts_whose_types_differ_get_one_that_holds_all_values_or_are_refused(jet, tmp_path):
    money = decimal.Decimal("50000000000.000000000000000001")
    columns = {
        "at": [datetime.datetime(2020, 1, 1), datetime.datetime(9999, 12, 31)],
        "units": pyarrow.array([{"tea": 1}, {"tea": 2**30}], pyarrow.map_(pyarrow.string(), pyarrow.int32())),
        "grade": pyarrow.array(pandas.Categorical(["high", "low"], ["low", "high"], ordered=True)),
        "money": [money, None],
    }
    file = write(tmp_path / "in.parquet", columns, row_group_size=1, use_deprecated_int96_timestamps=True)
    rows = jet.read_parquet(file).map(lambda row: {**row, "units": {"tea": 4 * row["units"]["tea"]}}, parallelism=2)
    rows.write_parquet(tmp_path / "out")
    table = pyarrow.parquet.read_table(tmp_path / "out").sort_by("at")
    assert table.to_pylist(maps_as_pydicts="strict") == rows.collect()
    assert not table.schema.field("grade").type.ordered
    with pytest.raises(jetsnake.JobError, match="the values of 'money' do not fit one Parquet column"):
        rows.map(lambda row: {"money": row["money"] or 0.5}, parallelism=2).write_parquet(tmp_path / "rounded")


@pytest.mark.slow
def test_int96_times_of_any_year(jet, tmp_path):
    times = [
        datetime.datetime(9999, 12, 31, 1, 2, 3, 4),
        datetime.datetime(1, 1, 1),
        datetime.datetime(2024, 5, 1),
        None,
    ]
    columns = {
        "at": times,
        "nested": [[time] for time in times],
        "fine": pyarrow.array([1] * 4, pyarrow.timestamp("ns")),
    }
    file = write(tmp_path / "a.parquet", columns, use_deprecated_int96_timestamps=True, store_schema=False)
    expected = [{"at": time, "nested": [time], "fine": pandas.Timestamp(1)} for time in times]
    assert jet.read_parquet(file).collect() == expected
    jet.read_parquet(file, columns=["at"]).write_parquet(tmp_path / "out")
    assert pyarrow.parquet.read_table(tmp_path / "out")["at"].to_pylist() == times


@pytest.mark.slow
def test_a_named_range_index_of_pandas(jet, tmp_path):
    frame = pandas.DataFrame({"v": list("abc")}, pandas.RangeIndex(101, 107, 2, name="id"))
    frame.to_parquet(tmp_path / "a.parquet", row_group_size=2)
    assert jet.read_parquet(tmp_path).collect() == frame.reset_index().to_dict("records")
    assert jet.read_parquet(tmp_path, columns=["id"]).collect() == [{"id": n} for n in (101, 103, 105)]


def test_a_page_whose_checksum_is_wrong_is_refused(jet, tmp_path):
    file = write(tmp_path / "a.parquet", {"v": ["intact"]}, write_page_checksum=True, compression="none")
    file.write_bytes(file.read_bytes().replace(b"intact", b"broken", 1))
    with pytest.raises(jetsnake.JobError, match="checksum"):
        jet.read_parquet(file).collect()


@pytest.mark.slow
def test_rows_that_share_one_long_value_come_a_few_at_a_time(jet, tmp_path):
    shared = pyarrow.DictionaryArray.from_arrays([0] * 9000, ["x" * 200_000])
    rows = jet.read_parquet(write(tmp_path / "a.parquet", {"text": shared}, store_schema=False))
    facts = rows.map(lambda row: (len(row["text"]), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)).collect()
    assert [length for length, _ in facts] == [200_000] * 9000
    assert max(kibibytes for _, kibibytes in facts) < 9000 * 200 / 2


@pytest.mark.slow
def test_folders_are_columns_and_names_with_an_underscore_are_left_out(jet, tmp_path):
    for folder in ("shop=east/day=1/code=007", "shop=a%20b+c/day=__HIVE_DEFAULT_PARTITION__/code=8"):
        write(tmp_path / "p" / folder / "a.parquet", {"n": [1]})
        for kind, text in {"csv": "n\n1\n", "jsonl": '{"n": 1}\n'}.items():
            (tmp_path / kind / folder).mkdir(parents=True)
            (tmp_path / kind / folder / f"a.{kind}").write_text(text)
            (tmp_path / kind / f"_notes.{kind}").write_text(text)
    (tmp_path / "p/_delta_log").mkdir()
    added = [quote(str(file.relative_to(tmp_path / "p"))) for file in tmp_path.glob("p/**/a.parquet")]
    actions = "\n".join(json.dumps({"add": {"path": path}}) for path in added)
    (tmp_path / "p/_delta_log/00000000000000000000.json").write_text(actions)
    rows = [{"n": 1, "shop": "a b+c", "day": None, "code": "8"}, {"n": 1, "shop": "east", "day": 1, "code": "007"}]
    assert jet.read_parquet(tmp_path / "p").collect() == rows
    assert jet.read_json(tmp_path / "jsonl").collect() == rows
    assert jet.read_csv(tmp_path / "csv", types={"n": int, "day": int}).collect() == rows
    typed = jet.read_parquet(tmp_path / "p", columns=["day", "code"], types={"day": str, "code": int})
    assert typed.collect() == [{"day": None, "code": 8}, {"day": "1", "code": 7}]

    (tmp_path / "p/_delta_log/00000000000000000001.json").write_text('{"remove": {"path": "a.parquet"}}')
    with pytest.raises(jetsnake.JobError, match="Delta Lake table whose files may hold rows that have been changed"):
        jet.read_parquet(tmp_path / "p").collect()


def test_a_line_that_is_nested_too_deeply_is_one_bad_record(jet, tmp_path):
    fine = json.loads("[" * 90 + "]" * 90)
    (tmp_path / "a.jsonl").write_text(f"1\n{'[' * 900}{']' * 900}\n{json.dumps(fine)}\n")
    assert jet.read_json(tmp_path / "a.jsonl", on_error="skip").collect() == [1, fine]


@pytest.mark.parametrize(
    ("left", "right"),
    [("3", 3), (3, "3"), (("a", "3"), ("a", 3)), ("2024-05-01", datetime.date(2024, 5, 1))],
)
def test_a_join_of_keys_that_can_never_match_is_refused(jet, left, right):
    with pytest.raises(jetsnake.JobError, match="the right side has only keys of other types"):
        jet.items([{"id": left}]).join(jet.items([{"id": right}]), "id").collect()


def test_missing_keys_and_other_kinds_of_number_are_no_reason_for_that(jet):
    joined = jet.items(["n/a", None, 4, 3.0]).join(jet.items([3]), lambda key: key, how="left")
    assert joined.collect() == [("n/a", None), (None, None), (4, None), (3.0, 3)]


def test_an_index_that_a_pandas_step_has_set_becomes_a_column_again(jet):
    rows = [{"n": 1, "city": "Oslo"}, {"n": 2, "city": "Lima"}]
    assert jet.items(rows).map(jetsnake.pandas_batch(lambda frame: frame.set_index("city"))).collect() == rows
