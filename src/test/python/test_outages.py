import datetime
import sys

import pytest

import jetsnake
from jetsnake._handler import outages


@pytest.fixture
def pauses(monkeypatch):
    """The pauses that were asked for. They take no real time."""
    asked = []
    monkeypatch.setattr(outages.Backoff, "_thread", None)
    monkeypatch.setattr(outages.time, "monotonic", lambda: sum(asked))
    outages.Backoff.install(lambda seconds, reason: asked.append(seconds))
    return asked


def raising(error):
    def call():
        raise error

    return call


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (None, [1, 2, 4, 8, 16, 30, 30, 9]),
        ("45", [45, 45, 45]),
        (datetime.timedelta(seconds=20), [20, 30, 30, 20]),
    ],
)
def test_pauses_double_up_to_a_bound_and_then_the_job_fails(pauses, after, expected):
    with pytest.raises(jetsnake.Fatal, match="give_up_after="):
        outages.repeating(raising(jetsnake.Retry(after=after, give_up_after=100)))
    assert pauses == expected


@pytest.mark.parametrize("after", ["Wed, 21 Oct 2026 07:28:00 GMT", float("nan"), [1]])
def test_a_pause_that_is_no_number_is_fatal_and_so_makes_no_dead_letter(after):
    with pytest.raises(jetsnake.Fatal, match="after= in seconds"):
        jetsnake.Retry(after=after)


@pytest.mark.skipif(sys.version_info < (3, 11), reason="needs exception groups")
def test_the_gravest_outage_in_an_exception_group_counts():
    group = ExceptionGroup  # noqa: F821
    retry, fatal = jetsnake.Retry(), jetsnake.Fatal()
    assert outages.outage_in(group("", [KeyError(), group("", [retry])])) is retry
    assert outages.outage_in(group("", [retry, fatal])) is fatal
    assert outages.outage_in(group("", [KeyError()])) is None


def test_outside_a_job_a_retry_reaches_the_test():
    handler = jetsnake.per_item(lambda item: raising(jetsnake.Retry("down"))())
    with pytest.raises(jetsnake.Retry, match="down"):
        handler(["a"])


def test_a_retry_within_an_items_generator_repeats_that_item_alone(pauses):
    calls = []

    def outputs(item):
        calls.append(item)
        yield item
        if calls == ["a", "b"]:
            raise jetsnake.Retry
        yield item.upper()

    assert [list(each) for each in jetsnake.per_item(lambda item: outputs(item))(["a", "b"])] == [
        ["a", "A"],
        ["b", "B"],
    ]
    assert calls == ["a", "b", "b"]


def test_an_item_that_is_an_iterator_cannot_be_repeated(pauses):
    handler = jetsnake.per_item(lambda item: (next(item), raising(jetsnake.Retry())()))
    with pytest.raises(jetsnake.Fatal, match="iterator"):
        handler([iter("ab")])
