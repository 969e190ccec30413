import pickle
import random

import numpy
import pandas
import pytest

from jetsnake._codec.errors import UsageError
from jetsnake._handler import results
from jetsnake._worker import encoding
from jetsnake._worker.errors import describe


@pytest.mark.parametrize("result", [pandas.DataFrame({"a": ["x"]}), numpy.array("x"), numpy.str_("x"), b"x"])
def test_things_that_only_look_like_a_sequence_of_results_are_refused(result):
    with pytest.raises(UsageError, match="must return a list"):
        results.as_list(result, 1, "f")


@pytest.mark.parametrize("seed", range(10))
def test_runs_hold_every_result_in_order_and_stay_small(seed, monkeypatch):
    monkeypatch.setattr(encoding, "RUN_SIZE", 500)
    generator = random.Random(seed)
    values = [str(index) * generator.choice([0, 1, 30, 900]) for index in range(200)]
    encoder, parts, start = encoding.Encoder("f", 5000, None), [], 0

    while start < len(values):
        count, chunks = encoder.run(values, start)
        parts.append(b"".join(chunks or encoder.alone(values, start, start)))
        start += count

    assert [value for part in parts for value in pickle.loads(part)] == values
    assert all(len(part) <= 1000 or len(pickle.loads(part)) == 1 for part in parts)


def test_a_huge_message_keeps_its_two_ends():
    text = describe(ValueError("start" + "x" * 1_000_000 + "end"))

    assert len(text) < 61_000
    assert text.startswith("ValueError: start")
    assert text.endswith("end")
