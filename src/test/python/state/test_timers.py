import datetime
import math

import pytest

import jetsnake
from jetsnake import Timer
from jetsnake._codec.errors import UsageError
from jetsnake.testing import StatefulStage


def stage_of(on_item, on_timer=lambda timer, state: [(state.key, timer)], **options):
    def call(item, state):
        on_item(item, state)
        return []

    parts = {"__call__": staticmethod(jetsnake.per_item(call)), "on_timer": staticmethod(on_timer)}
    return StatefulStage(type("Handler", (), parts), lambda item: item[0], flat=True, **options)


def test_a_named_timer_replaces_the_last_and_others_are_told_apart_by_time():
    stage = stage_of(lambda item, state: state.set_timer(*item[1:]))
    stage.send([("a", 10, "gap"), ("a", 30, "gap"), ("a", 20), ("a", 20), ("b", 25)])
    assert stage.timers("a") == [Timer(20), Timer(30, "gap")]
    stage.restart()

    assert stage.advance_watermark(19) == []
    assert stage.advance_watermark(25) == [("a", Timer(20)), ("b", Timer(25))]
    assert stage.finish() == [("a", Timer(30, "gap"))]
    assert stage.keys == []


def test_cancel_and_clear():
    def on_item(item, state):
        first = state.set_timer(1)
        state.set_timer(2, "second")
        state.set_processing_timer(seconds=1, name="third")
        state.clear() if item[1] == "all" else state.cancel_timer(first if item[1] == "first" else item[1])

    stage = stage_of(on_item)
    stage.send([(name, name) for name in ("all", "first", "third", "unknown")])
    assert {key: [timer.name for timer in stage.timers(key)] for key in stage.keys} == {
        "first": ["second", "third"],
        "third": [None, "second"],
        "unknown": [None, "second", "third"],
    }


@pytest.mark.parametrize("steps", [[100], range(0, 101, 7), range(101)])
def test_a_repeating_timer_sees_the_same_however_the_watermark_comes(steps):
    def on_timer(timer, state):
        if state.watermark < math.inf:
            state.set_timer(timer.time + 3)
        yield state.timestamp, state.watermark

    stage = stage_of(lambda item, state: state.set_timer(3), on_timer)
    stage.send("a")
    outputs = [output for step in [*steps, 100] for output in stage.advance_watermark(step)]
    assert outputs == [(time, time) for time in range(3, 101, 3)]
    assert stage.finish() == [(102, math.inf)]


def test_a_timer_for_a_time_that_has_passed_fires_with_the_next_watermark():
    stage = stage_of(lambda item, state: state.set_timer(state.timestamp))
    stage.advance_watermark(50)
    assert stage.send("a", [10]) == []
    assert stage.late_items == 1
    assert stage.advance_watermark(51) == [("a", Timer(10))]


def test_late_items_can_be_dropped():
    stage = stage_of(lambda item, state: state.set_timer(1), drop_late_items=True)
    stage.advance_watermark(50)
    stage.send("ab", [49, 50])
    assert (stage.late_items, stage.keys) == (1, ["b"])


def test_a_processing_timer_follows_the_clock_alone():
    stage = stage_of(lambda item, state: state.set_processing_timer(seconds=2), lambda timer, state: [state.key])
    stage.send("a")
    assert stage.advance_watermark(2**60) + stage.advance_clock(1.999) == []
    stage.send("b")
    assert stage.advance_clock(0.001) == ["a"]
    assert stage.finish() == []


def test_timers_that_never_end_fail_at_the_end_of_the_input(monkeypatch):
    monkeypatch.setattr("jetsnake._state.engine._MAX_AT_END", 100)
    stage = stage_of(lambda item, state: state.set_timer(0), lambda timer, state: state.set_timer(0) and None)
    stage.send("abc")
    with pytest.raises(jetsnake.Fatal, match=r"key 'a' have fired 100 times.*watermark is inf"):
        stage.finish()


def test_a_timer_that_fails_is_a_dead_letter_and_changes_nothing():
    def on_timer(timer, state):
        state.value = "changed"
        state.set_timer(99)
        return [1 // int(state.key)]

    stage = stage_of(lambda item, state: state.set_timer(1), on_timer, dead_letters=True)
    stage.send("101")
    assert stage.advance_watermark(1) == [1]
    assert [(letter.item, type(letter.error)) for letter in stage.dead_letters] == [(None, ZeroDivisionError)]
    assert stage.keys == ["1"]


def test_on_timers_gets_many_keys_in_one_call():
    class Handler:
        def __call__(self, items, states):
            return [state.set_timer(5).time for state in states]

        def on_timers(self, timers, states):
            return [[len(timers)] for _ in states]

    stage = StatefulStage(Handler, str)
    stage.send("abc")
    assert stage.finish() == [3, 3, 3]


def test_a_time_to_live_spares_keys_with_timers():
    def on_item(item, state):
        state.value = 1
        if item == "t":
            state.set_timer(5000)

    stage = stage_of(on_item, lambda timer, state: [state.value], time_to_live=1)
    stage.send("atb", [0, 0, 500])
    stage.advance_watermark(1000)
    assert stage.keys == ["a", "t", "b"]
    stage.advance_watermark(1001)
    assert stage.keys == ["t", "b"]
    assert stage.advance_watermark(5000) == [1]
    assert stage.keys == []


def test_a_time_may_be_a_datetime_or_a_float_and_is_never_early():
    moment = datetime.datetime(1970, 1, 1, 1, 0, 0, 1001, datetime.timezone(datetime.timedelta(hours=1)))
    stage = stage_of(lambda item, state: state.set_timer(item[1]))
    stage.send([("a", moment), ("a", 6.5)])
    assert stage.timers("a") == [Timer(2), Timer(7)]


@pytest.mark.parametrize(
    ("on_item", "kind", "message"),
    [
        (lambda item, state: state.set_timer(datetime.datetime(2020, 1, 1)), ValueError, "no time zone"),
        (lambda item, state: state.set_timer(math.nan), ValueError, "cannot be set for nan$"),
        (lambda item, state: state.set_timer("soon"), TypeError, "milliseconds since 1970"),
        (lambda item, state: state.set_timer(state.watermark), ValueError, "cannot be set for -inf"),
        (lambda item, state: state.set_timer(1, 7), ValueError, "name must be a string"),
        (lambda item, state: state.cancel_timer(7), TypeError, "a Timer or a timer's name"),
        (lambda item, state: [state.set_timer(n) for n in range(4)], UsageError, "key 'a' has 3 timers"),
    ],
)
def test_a_wrong_timer_is_explained(on_item, kind, message, monkeypatch):
    monkeypatch.setattr("jetsnake._handler.state.MAX_TIMERS", 3)
    with pytest.raises(kind, match=message):
        stage_of(on_item).send("a")


@pytest.mark.parametrize("result", [("a", 1), {"a": 1}, "text", 1])
def test_a_timers_result_must_be_a_list(result):
    stage = stage_of(lambda item, state: state.set_timer(1), lambda timer, state: result)
    stage.send("a")
    with pytest.raises(UsageError, match=r"on_timer returned .* such as \[output\]"):
        stage.finish()


def test_a_timer_needs_its_function():
    stage = StatefulStage(jetsnake.per_item(lambda item, state: state.set_timer(1)), str, dead_letters=True)
    with pytest.raises(jetsnake.Fatal, match="no on_timer"):
        stage.send("a")


def test_an_item_past_its_keys_time_to_live_finds_no_state_though_the_watermark_lags():
    def count(item, state):
        state.value = (state.value or 0) + 1
        return state.value

    stage = StatefulStage(jetsnake.per_item(count), str, time_to_live=datetime.timedelta(milliseconds=100))
    assert stage.send("aaaaa", [0, 100, 201, 150, 600]) == [1, 2, 1, 2, 1]


@pytest.mark.parametrize("time", [1_700_000_060, 1_700_000_060.5, 60_000])
def test_a_time_in_seconds_or_a_bare_delay_is_refused(time):
    class Reminder:
        def __call__(self, item, state):
            return state.set_timer(item).time

        def on_timer(self, timer, state):
            return None

    stage = StatefulStage(Reminder, bool)
    with pytest.raises(Exception, match=r"too small for milliseconds.*Multiply seconds by 1000"):
        stage.send([time], [1_700_000_000_000])
    assert stage.send([1_700_000_060_000, 0], [1_700_000_000_000] * 2) == [1_700_000_060_000, 0]
