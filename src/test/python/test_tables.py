"""A handler of tables sees a row in the same way whatever its neighbours are."""

import datetime
import random
import uuid
from decimal import Decimal

import numpy
import pandas
import polars
import pytest
from zoneinfo import ZoneInfo

import jetsnake
from jetsnake._codec.columns import Rows
from jetsnake._codec.times import with_nanos
from jetsnake._handler.tables.layout import Layout
from jetsnake.testing import fake_context

DECORATORS = [jetsnake.pandas_batch, jetsnake.arrow_batch, jetsnake.polars_batch]
ZONES = [ZoneInfo("Asia/Tokyo"), ZoneInfo("Europe/Oslo"), datetime.timezone(datetime.timedelta(hours=2)), None]
VALUES = [
    lambda rng: rng.random() < 0.5,
    lambda rng: rng.getrandbits(63),
    lambda rng: rng.random(),
    lambda rng: rng.choice(["", "nan", "é"]),
    lambda rng: rng.randbytes(2),
    lambda rng: Decimal(rng.getrandbits(40)).scaleb(-rng.randrange(3)),
    lambda rng: uuid.UUID(int=rng.getrandbits(128)),
    lambda rng: datetime.date.fromordinal(rng.randrange(1, 800_000)),
    lambda rng: with_nanos(
        datetime.datetime(2024, 1, rng.randint(1, 31), tzinfo=rng.choice(ZONES)), rng.choice([0, 1000, 7])
    ),
    lambda rng: [rng.getrandbits(60) for _ in range(rng.randrange(3))],
    lambda rng: {rng.choice("ab"): rng.getrandbits(8)},
]


def random_rows(rng):
    """Mostly one type for each key, with gaps, strays and shuffled keys."""
    usual = {name: rng.choice(VALUES) for name in ("age", "income", "index", "x")}
    rows = []
    for _ in range(25):
        names = [name for name in usual if name == "age" or rng.random() < 0.9]
        rng.shuffle(names)
        makers = {name: rng.choices([usual[name], rng.choice(VALUES), lambda _: None], [8, 1, 2])[0] for name in names}
        rows.append({name: make(rng) for name, make in makers.items()})
    return rows


def in_batches(handler, rows, rng=None):
    """As one stage would call it: whole, or in random parts."""
    layout, results = Layout(), []
    while len(results) < len(rows):
        batch = Rows(rows[len(results) :][: rng.randint(1, 6) if rng else None])
        batch.layout = layout
        results += list(handler(batch))
    return results


def exact(value):
    """Equality would overlook a type, a zone or a scale."""
    if isinstance(value, dict):
        return {key: exact(part) for key, part in value.items()}
    if isinstance(value, datetime.datetime):
        return value.isoformat(), getattr(value.tzinfo, "key", None)
    return repr(value)


@pytest.mark.parametrize("decorator", DECORATORS)
@pytest.mark.parametrize("seed", range(15))
def test_an_identity_handler_returns_its_input_for_any_split(decorator, seed):
    rng = random.Random(seed)
    rows = random_rows(rng)
    for splitter in (None, rng):
        assert list(map(exact, in_batches(decorator(lambda table: table), rows, splitter))) == list(map(exact, rows))


@pytest.mark.parametrize("decorator", DECORATORS)
@pytest.mark.parametrize("seed", range(15))
def test_a_row_is_seen_with_the_same_columns_and_types_for_any_split(decorator, seed):
    def schema(table):
        return [str(table.dtypes.to_dict() if hasattr(table, "iloc") else table.schema)] * len(table)

    rng = random.Random(seed)
    rows = random_rows(rng)
    assert in_batches(decorator(schema), rows, rng) == in_batches(decorator(schema), rows)


@pytest.mark.parametrize("seed", range(5))
def test_arrays_do_not_depend_on_the_split(seed):
    rng = random.Random(seed)
    numbers = [rng.choice([rng.getrandbits(62), rng.random()]) for _ in range(30)]
    handler = jetsnake.numpy_batch(lambda vector: vector.tolist())
    assert repr(in_batches(handler, numbers, rng)) == repr(in_batches(handler, numbers)) == repr(numbers)


def test_keys_in_another_order_stay_in_their_columns():
    rows = [{"age": 30, "income": 5000}, {"income": 7000, "age": 40}]
    first = jetsnake.numpy_batch(lambda matrix: matrix[:, 0].tolist())
    assert in_batches(first, rows, random.Random(2)) == in_batches(first, rows) == [30, 40]


def test_a_declared_column_keeps_rows_together_and_refuses_what_does_not_fit():
    sizes = jetsnake.pandas_batch(types={"x": float})(lambda frame: [(len(frame), str(frame.x.dtype))] * len(frame))
    assert sizes([{"x": None}, {"x": 1}, {"x": 0.5}]) == [(3, "Float64")] * 3
    with pytest.raises(TypeError, match="'x' is declared as float"):
        sizes([{"x": "1"}])


@pytest.mark.parametrize(
    "handler",
    [
        lambda frame: frame.sort_values("x").x * 10,
        lambda frame: frame.sample(frac=1, random_state=1).x * 10,
        lambda frame: frame.groupby("x").x.sum() * 10,
        lambda frame: pandas.Series(numpy.asarray(frame.x) * 10),
    ],
)
def test_results_go_back_to_their_rows(handler):
    assert list(jetsnake.pandas_batch(handler)([{"x": 3}, {"x": 1}, {"x": 2}])) == [30, 10, 20]


def test_an_index_with_other_rows_is_refused():
    with pytest.raises(ValueError, match="each other's results"):
        jetsnake.pandas_batch(lambda frame: frame.x.iloc[[0, 0]])([{"x": 3}, {"x": 1}])


def test_shuffled_labels_that_may_or_may_not_be_row_numbers_are_refused():
    names = pandas.Series(["small", "big"])
    with pytest.raises(ValueError, match="reset_index"):
        jetsnake.pandas_batch(lambda frame: names[(frame.x > 10).astype(int).to_numpy()])([{"x": 99}, {"x": 1}])


def test_a_computed_index_leaves_the_order_alone():
    handler = jetsnake.pandas_batch(lambda frame: frame.set_index(frame.name.str.lower()).x)
    assert list(handler([{"name": "B", "x": 1}, {"name": "A", "x": 2}])) == [1, 2]


def test_a_function_that_the_handler_calls_itself_keeps_one_order_of_columns():
    first = jetsnake.pandas_batch(lambda frame: frame.iloc[:, 0].tolist())
    with fake_context():
        assert first([{"age": 30, "income": 5000}]) + first([{"income": 7000, "age": 40}]) == [30, 40]


@pytest.mark.parametrize("decorator", DECORATORS)
@pytest.mark.parametrize(
    "value",
    [
        [[2**53 + 1], [0.5]],
        [{"a": 2**53 + 1}, {"a": 0.5}],
        [numpy.int64(2**53 + 1), 0.5],
        [{"a": 1}, {"b": 2}],
        "\ud800",
        datetime.datetime(1948, 6, 29, tzinfo=ZoneInfo("Europe/Oslo")),
        numpy.uint32(7),
        numpy.datetime64("2024-01-01T01:02:03"),
        Decimal("1E+3"),
        Decimal("Infinity"),
    ],
    ids=ascii,
)
def test_an_awkward_value_comes_back_equal_or_its_field_is_named(decorator, value):
    try:
        assert decorator(lambda table: table)([{"awkward": value}]) == [{"awkward": value}]
    except (TypeError, ValueError) as mistake:
        assert "the field 'awkward'" in str(mistake)


@pytest.mark.parametrize("item", [[1, "a"], b"a\0", [[2**53 + 1], [0.5]]])
def test_an_array_that_would_change_a_value_is_refused(item):
    with pytest.raises(ValueError, match="dtype"):
        jetsnake.numpy_batch(lambda array: array)([item])


def test_polars_keeps_nanoseconds_within_lists():
    moment = with_nanos(datetime.datetime(2024, 1, 1), 7)
    handler = jetsnake.polars_batch(lambda frame: frame.select(polars.concat_list("t")))
    assert handler([{"t": moment}])[0]["t"][0].isoformat() == "2024-01-01T00:00:00.000000007"


def test_keys_that_are_numbers_stay_numbers():
    assert jetsnake.pandas_batch(lambda frame: frame)([{1: "a"}]) == [{1: "a"}]


def test_a_decimal_that_is_not_a_number_is_no_gap():
    assert jetsnake.pandas_batch(lambda frame: frame)([{"x": Decimal("NaN")}])[0]["x"].is_nan()


def test_bytes_are_a_matrix_with_a_dtype_of_one_byte():
    rows = jetsnake.numpy_batch(dtype="uint8")(lambda matrix: matrix.tolist())
    assert list(rows([b"12", b"\xff\0", b"123"])) == [[49, 50], [255, 0], [49, 50, 51]]
