import asyncio
import importlib
from unittest import mock

import pytest

import jetsnake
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


@pytest.mark.parametrize(("fault", "raised"), [(TimeoutError, jetsnake.Retry), (PermissionError, jetsnake.Fatal)])
def test_read_features_tells_an_outage_from_a_bad_record(fault, raised, tmp_path):
    (tmp_path / "a").write_text("1,2")
    with fake_context(parameters={"store": tmp_path}):
        assert styles.read_features(["a"]) == ["1,2"]
        with mock.patch("pathlib.Path.read_text", side_effect=fault), pytest.raises(raised):
            styles.read_features(["a"])
