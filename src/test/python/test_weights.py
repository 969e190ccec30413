import collections
import weakref

import numpy
import pytest

from jetsnake._handler.weights import weight_of_each


class Slotted:
    __slots__ = ("content",)

    def __init__(self, content):
        self.content = content


@pytest.mark.parametrize(
    "wrap",
    [
        lambda large: large,
        Slotted,
        lambda large: {large},
        lambda large: collections.deque([large]),
        lambda large: {"a": [{"b": ({"c": large},)}]},
        lambda large: numpy.array([large], object),
        lambda large: numpy.frombuffer(large, "u1"),
    ],
)
def test_a_large_value_is_seen_in_any_wrapper_and_a_shared_one_is_not(wrap):
    assert 200_000 < weight_of_each([wrap(bytes(200_000)) for _ in range(30)]) < 210_000
    assert weight_of_each([wrap(bytes(200_000))] * 30) < 100


def test_a_large_value_among_small_ones_counts():
    assert weight_of_each([bytes(200_000) if n % 10 == 9 else None for n in range(1000)]) > 10_000


def test_an_object_that_cannot_be_weighed_is_no_error():
    class Sparse(dict):
        nbytes = property(lambda self: 1 / 0)

    kept = Sparse()
    assert weight_of_each([kept]) > 0 and weight_of_each([weakref.proxy(kept)]) > 0
