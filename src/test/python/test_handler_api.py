"""The public package, used as a handler's own tests would use it: without a JVM."""

import array
import asyncio

import numpy
import pytest

import jetsnake
from jetsnake.testing import fake_context

RECORDS = [{"a": 1, "b": 0.5}, {"a": 2, "b": 1.5}]


def test_every_public_name_exists():
    assert all(getattr(jetsnake, name) for name in jetsnake.__all__)


def test_a_handler_is_tested_with_a_fake_context():
    def handler(ids):
        context = jetsnake.context()
        context.counter("seen").increment(len(ids))
        return [context.ask(width) * context.parameters["scale"] for width in context.lookup("widths", ids)]

    with fake_context(parameters={"scale": 10}, maps={"widths": {1: 2}}, plugin=lambda width: width or 0) as context:
        assert handler([1, 9]) == [20, 0]
    assert context.counter("seen").value == 2


def test_outside_a_job_the_context_is_blank_and_says_what_is_missing():
    assert jetsnake.context().parameters == {}
    with pytest.raises(jetsnake.CallbackError, match="fake_context"):
        jetsnake.context().ask("anything")
    with pytest.raises(TypeError, match="no attribute 'paramters'"), fake_context(paramters={}):
        pass


def test_metrics_refuse_what_jet_cannot_hold():
    with fake_context() as context:
        with pytest.raises(TypeError):
            context.gauge("ratio").set("0.5")
        with pytest.raises(OverflowError):
            context.gauge("ratio").set(2**64)
        context.gauge("ratio").set(0.5)
        context.gauge("ratio").set(1e30)
        assert context.gauge("ratio").value == 0.5
        context.histogram("score", [1, 2])
        with pytest.raises(ValueError, match=r"already has the buckets \[1.0, 2.0]"):
            context.histogram("score", [1, 3])
        with pytest.raises(ValueError, match="may have 1000 metrics"):
            context.histogram("wide", range(1000))
        with pytest.raises(ValueError, match="already a Gauge"):
            context.counter("ratio")
        with pytest.raises(ValueError, match="not a metric name"):
            context.counter("pythonItems")


def test_per_item_works_on_functions_and_methods_and_raises_outside_try_map():
    class Scaler:
        factor = 3

        @jetsnake.per_item
        def __call__(self, item):
            return self.factor // item

    assert Scaler()([1, 3]) == [3, 1]
    with pytest.raises(ZeroDivisionError):
        Scaler()([0])


def test_async_items_overlap_up_to_the_bound_and_keep_their_order():
    running, most = set(), [0]

    @jetsnake.per_item(concurrency=3)
    async def handler(item):
        running.add(item)
        most[0] = max(most[0], len(running))
        for _ in range(20 - item):  # Later items finish sooner.
            await asyncio.sleep(0)
        running.remove(item)
        return -item

    assert asyncio.run(handler(list(range(20)))) == [-item for item in range(20)]
    assert most == [3]


def test_concurrency_is_refused_for_a_plain_function():
    with pytest.raises(TypeError, match="async"):
        jetsnake.per_item(concurrency=2)(len)


def test_table_handlers_take_and_give_dicts():
    @jetsnake.pandas_batch
    def with_pandas(frame):
        return frame.assign(c=frame.a + frame.b)[["c"]]

    @jetsnake.arrow_batch
    async def with_arrow(table):
        return table.select(["a"])

    assert with_pandas(RECORDS) == [{"c": 1.5}, {"c": 3.5}]
    assert asyncio.run(with_arrow(RECORDS)) == [{"a": 1}, {"a": 2}]
    assert list(jetsnake.pandas_batch(lambda frame: frame.value.str.upper())(["x"])) == ["X"]


def test_numpy_handlers_get_one_row_for_each_item():
    same = jetsnake.numpy_batch(lambda matrix: matrix)

    assert same(RECORDS).tolist() == [[1, 0.5], [2, 1.5]]
    assert same([array.array("f", [1, 2])]).dtype == numpy.float32
    assert jetsnake.numpy_batch(fields=["b"], dtype="float32")(lambda matrix: matrix)(RECORDS).shape == (2, 1)
    with pytest.raises(TypeError, match="'name' is not a number"):
        same([{"name": "x"}])
    with pytest.raises(ValueError, match="'a' is too large"):
        same([{"a": 2**53 + 1, "b": 0.5}])


@pytest.mark.parametrize("column", [[1.5, None], [2**53 + 1, 1.5], [2**63 - 1, None], [2**64, 1], [1, 2.5, None]])
def test_a_dataframe_changes_no_gap_and_no_number(column):
    records = [{"x": value} for value in column]

    assert jetsnake.pandas_batch(lambda frame: frame)(records) == records
