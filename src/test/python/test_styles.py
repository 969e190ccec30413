import asyncio
import importlib

from jetsnake.testing import fake_context

styles = importlib.import_module("python-handlers.styles")

ORDERS = [{"price": 2.5, "quantity": 4}]


def test_parse_applies_the_scale():
    with fake_context(parameters={"scale": 10}):
        assert styles.parse(["1.5", "2"]) == [15, 20]


def test_the_other_forms():
    assert asyncio.run(styles.enrich([{}])) == [{"checked": True}]
    assert styles.add_total(ORDERS) == [{"price": 2.5, "quantity": 4, "total": 10}]
    assert list(styles.total(ORDERS)) == [10]
