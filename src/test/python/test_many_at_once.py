"""The quick way for many values gives what the way for one does, or declines."""

import json
import random
from datetime import date
from decimal import Decimal

import pytest

from jetsnake._operators import accumulators, clock, kafka, serialized
from jetsnake._operators.step_function import at_once
from jetsnake._operators.text_formats import JsonEncoder

WHOLE = [b"1", b'"a,b"', b' {"a": [1, null]}\r\n', b"[]", '"é😀"'.encode(), b"NaN", b"null", b"1e400"]
BROKEN = [b"", b"1,2", b"1,2,3", b"[1", b"2]", b'"a', b'b"', b'{"a":1', b'"b":2}', b"\xff", b"],[", b'"\\', None]
ODD = [b"\xef\xbb\xbf1", "[1]".encode("utf-16"), b'"\xed\xa0\x80"']


def agree(function, values):
    """Returns whether the quick way has answered."""
    quick = at_once(function.of_all, values)
    assert quick is None or repr(quick) == repr(list(map(function, values)))
    return quick is not None


@pytest.mark.parametrize("form", ["json", "text", "bytes"])
def test_no_broken_record_joins_or_shifts_its_neighbours(form):
    dice, decoder = random.Random(0), kafka.Decoder(None, form, "text", False)

    def records(choices):
        return [["p", n, 0, None, dice.choice(choices)] for n in range(dice.randint(1, 4))]

    assert all(agree(decoder, records(WHOLE)) for _ in range(200))
    assert {agree(decoder, records(WHOLE + BROKEN + ODD)) for _ in range(20_000)} == {True, False}


def test_values_are_written_as_each_would_be():
    values = [{}, [], [[]], {"a": '","'}, {"a": Decimal("1.10"), "b": date(2024, 5, 1)}, ["é\n", None, float("nan")]]
    assert agree(JsonEncoder(), values)
    assert not agree(JsonEncoder(), [{"a": 1}, {"a": object()}])
    keyed = [{"k": key} for key in ("é", 7, None)]
    for key_format in "text", "json":
        encoder = kafka.Encoder(None, "json", key_format, "k")
        found = [record[:2] for record in encoder.of_all(keyed)]
        assert found == [encoder(each)[:2] for each in keyed]
        assert [json.loads(value) for _, value in found] == keyed


def test_times_and_aggregated_values_are_the_same():
    times = [0, -0.0005, 59.9995, 1.7e9 + 0.123, -3]
    assert clock.stamps_of(times) == list(map(clock.stamp_of, times))
    assert all(at_once(clock.stamps_of, [1, odd]) is None for odd in (True, None, 1.7e12, float("nan"), "1"))
    figures = accumulators.Aggregates(None, [["n", "count", None], ["total", "sum", "x"], ["top", "max", "x"]])
    rows = [{"x": x} for x in (1, None, float("nan"), 2.5, True)]
    assert [list(values) for _, values in figures.of_all(rows)] == [figures(row)[1] for row in rows]


def test_an_item_of_a_local_class_is_packed_also_behind_plain_ones():
    class Local(int):
        pass

    items = [{"a": 1}, 147, Local(3), "\x93"]
    opened = [item for _, [item], _ in serialized.unpack_each(serialized.pack_each(items, None))]
    assert opened == items
    assert type(opened[2]).__name__ == "Local"
