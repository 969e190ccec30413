import dataclasses
import datetime
import itertools
import json
import uuid
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy
import pandas

from jetsnake._codec.keys import canonical

UTC, CET = datetime.timezone.utc, datetime.timezone(datetime.timedelta(hours=1))


@dataclasses.dataclass(frozen=True)
class Account:
    number: int


EQUALS = {
    "none": [None],
    "one": [1, 1.0, True, Decimal("1.00"), Fraction(2, 2), numpy.int8(1), numpy.float32(1)],
    "zero": [0, -0.0, False],
    "half": [0.5, Decimal("0.5")],
    "tenth": [0.1],
    "exact tenth": [Decimal("0.1"), Fraction(1, 10)],
    "text": ["1", numpy.str_("1")],
    "bytes": [b"1"],
    "pair": [("a", "b"), ["a", "b"]],
    "joined": [("ab",)],
    "set": [frozenset("ab"), {"b", "a"}],
    "dict": [{"a": 1, "b": 2}, {"b": 2.0, "a": 1}],
    "day": [datetime.date(2024, 1, 1)],
    "naive": [datetime.datetime(2024, 1, 1), numpy.datetime64("2024-01-01T00:00:00.000000000")],
    "moment": [
        datetime.datetime(2024, 1, 1, tzinfo=UTC),
        datetime.datetime(2024, 1, 1, 1, tzinfo=CET),
        pandas.Timestamp("2024-01-01", tz="UTC"),
    ],
    "span": [datetime.timedelta(days=1), pandas.Timedelta(hours=24)],
    "uuid": [uuid.UUID(int=1)],
    "dataclass": [Account(1), Account(1.0)],
}


def encode(key):
    return canonical(key, otherwise=None)


def test_keys_have_equal_bytes_exactly_if_they_are_equal():
    keys = [(name, key) for name, group in EQUALS.items() for key in group]
    for (name, key), (other_name, other) in itertools.combinations(keys, 2):
        assert (encode(key) == encode(other)) == (name == other_name), (key, other)


def test_the_bytes_are_those_of_format_1():
    stored = json.loads((Path(__file__).parents[1] / "resources/stored/keys-1.json").read_text())
    assert {name: encode(group[0]).decode() for name, group in EQUALS.items()} == stored


def test_a_class_with_its_own_equality_is_not_taken_by_its_content():
    @dataclasses.dataclass(frozen=True)
    class Name:
        text: str

        def __eq__(self, other):
            return self.text.lower() == other.text.lower()

    assert canonical(Name("a"), lambda _: b"same") == canonical(Name("A"), lambda _: b"same")
