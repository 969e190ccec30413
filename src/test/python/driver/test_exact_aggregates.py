"""Aggregates of every type that Parquet has, against DuckDB and against fractions."""

import datetime
import math
import random
from decimal import Decimal
from fractions import Fraction

import duckdb
import pyarrow
import pyarrow.parquet
import pytest

import jetsnake
from jetsnake import agg

ROWS = 3000
DICE = random.Random(27)
NUMBERS = {
    pyarrow.int8(): lambda: DICE.randint(-128, 127),
    pyarrow.int32(): lambda: DICE.randint(0, 2**31 - 1),
    pyarrow.int64(): lambda: DICE.randint(0, 2**63 - 1),
    pyarrow.uint64(): lambda: DICE.randint(0, 2**64 - 1),
    pyarrow.decimal128(33, 18): lambda: Decimal(f"{DICE.randint(-(10**31), 10**32)}e-18"),
}
OTHERS = {
    pyarrow.bool_(): lambda: DICE.random() < 0.5,
    pyarrow.float32(): lambda: DICE.uniform(-1e6, 1e6),
    pyarrow.float64(): lambda: DICE.uniform(-1, 1) * 10.0 ** DICE.randint(-20, 20),
    pyarrow.string(): lambda: chr(DICE.choice([65, 228, 0xFFFD, 0x1F600])) + str(DICE.random()),
    pyarrow.binary(): lambda: DICE.randbytes(4),
    pyarrow.date32(): lambda: datetime.date.fromordinal(DICE.randint(1, 3_000_000)),
    pyarrow.time64("us"): lambda: DICE.randrange(86_400 * 10**6),
    pyarrow.timestamp("us"): lambda: DICE.randint(-(10**16), 10**17),
}


@pytest.mark.slow
def test_they_equal_those_of_another_engine(jet, tmp_path):
    kinds = {f"c{index}": each for index, each in enumerate({**NUMBERS, **OTHERS}.items())}
    columns = {
        name: pyarrow.array([None if DICE.random() < 0.1 else make() for _ in range(ROWS)], kind)
        for name, (kind, make) in kinds.items()
    }
    table = pyarrow.table({"key": [n % 7 for n in range(ROWS)], **columns})
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet", 500)
    asked = [
        (f, name) for name, (kind, _) in kinds.items() for f in ["count", "min", "max"] + ["sum"] * (kind in NUMBERS)
    ]
    floats = [name for name, (kind, _) in kinds.items() if pyarrow.types.is_floating(kind)]
    aggregates = {f"{f} {name}": getattr(agg, f)(name) for f, name in [*asked, *(("sum", name) for name in floats)]}
    groups = (
        jet.read_parquet(tmp_path).map(dict, parallelism=2).key_by("key").aggregate(**aggregates, mean=agg.mean("c4"))
    )
    found = sorted(groups, key=lambda row: row["key"])

    selected = ", ".join(f"{f}({name})" for f, name in asked)
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as engine:
        query = f"select {selected} from read_parquet(?) group by key order by key"
        expected = engine.execute(query, [str(tmp_path / "a.parquet")]).fetchall()
    assert [tuple(row[f"{f} {name}"] for f, name in asked) for row in found] == expected
    for row in found:
        own = {name: [v for v in table[name].to_pylist()[row["key"] :: 7] if v is not None] for name in [*floats, "c4"]}
        assert [row[f"sum {name}"] for name in floats] == [float(sum(map(Fraction, own[name]))) for name in floats]
        assert abs(Fraction(row["mean"]) - sum(map(Fraction, own["c4"])) / len(own["c4"])) < Fraction(1, 10**18)


def test_floats_and_decimals_of_one_json_field_add_up(jet, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"v": 0.1}\n{"v": 50000000000.000000000000000001}\n{"v": 2}\n{"v": 0.2}\n')
    [row] = jet.read_json(tmp_path).key_by(bool).aggregate(total=agg.sum("v"))
    assert row["total"] == Decimal("50000000002.300000000000000001")


def test_infinities_and_overflow(jet):
    groups = {"infinite": [math.inf, 1.0], "opposed": [math.inf, -math.inf], "large": [1e308, 1e308], "mixed": [1, 0.5]}
    pairs = jet.items([(key, value) for key, values in groups.items() for value in values])
    rows = pairs.key_by(lambda pair: pair[0]).aggregate(total=agg.sum(lambda pair: pair[1]))
    assert {row["key"]: str(row["total"]) for row in rows} == {key: str(sum(values)) for key, values in groups.items()}


def test_a_windows_fold_runs_each_item_twice_at_most_however_many_are_bad(jet):
    def add(seen, n):
        jetsnake.context().counter("calls").increment()
        seen.append(n)
        if n % 2:
            raise ValueError(n)
        return seen

    window = jet.items(range(1000)).with_timestamps(float).key_by(lambda _: 0).window(jetsnake.tumbling(1000))
    assert [row["value"] for row in window.fold(list, add, on_error="skip")] == [list(range(0, 1000, 2))]
    assert jet.last_job.counters()["calls"] <= 2000
