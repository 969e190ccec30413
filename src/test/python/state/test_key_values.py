"""The values of keys, under each style of handler, through failures and changes of code."""

import asyncio
import collections
import random
import threading

import numpy as np
import pandas as pd
import pytest

import jetsnake
from jetsnake._codec.errors import UsageError
from jetsnake._handler.outages import Backoff
from jetsnake.testing import StatefulStage


def account(item):
    return item["account"]


def add(item, state):
    state.value = state.value or []
    state.value.append(item["amount"])
    if item["amount"] < 0:
        raise ValueError("negative")
    return sum(state.value)


def as_list(items, states):
    return [add(item, state) for item, state in zip(items, states)]


def as_generator(items, states):
    yield from map(add, items, states)


def returning_errors(items, states):
    results = []
    for item, state in zip(items, states):
        try:
            results.append(add(item, state))
        except ValueError as error:
            results.append(error)
    return results


def spoiling_items(items, states):
    try:
        return as_list(items, states)
    finally:
        for item in items:
            item.clear()


async def as_async(items, states):
    return as_list(items, states)


@jetsnake.per_item
async def each_async(item, state):
    await asyncio.sleep(item["amount"] % 3 / 1000)
    return add(item, state)


class AsClass:
    @jetsnake.per_item
    def __call__(self, item, state):
        return add(item, state)


@jetsnake.pandas_batch
def as_frame(frame, states):
    totals = frame["amount"] + [sum(state.value or []) for state in states]
    as_list(frame.to_dict("records"), states)
    return totals


@jetsnake.numpy_batch(fields=["amount"])
def as_matrix(matrix, states):
    return np.array(as_list([{"amount": int(row[0])} for row in matrix], states))


STYLES = [as_list, as_generator, returning_errors, spoiling_items, as_async, each_async, AsClass, as_frame, as_matrix]


@pytest.mark.parametrize("handler", [*STYLES, jetsnake.per_item(add)])
def test_each_style_has_exact_totals_without_the_changes_of_failed_items(handler):
    chance = random.Random(7)
    stage = StatefulStage(handler, account, dead_letters=True)
    amounts, failed = collections.defaultdict(list), []
    for size in (40, 1, 25, 60):
        items = [{"account": chance.randrange(5), "amount": chance.randrange(-2, 30)} for _ in range(size)]
        for item in items[::9]:
            item["note"] = "Rows of another shape come in a call of their own."
        expected = []
        for item in items:
            if item["amount"] < 0:
                failed.append(item)
            else:
                amounts[item["account"]].append(item["amount"])
                expected.append(sum(amounts[item["account"]]))
        assert stage.send(items) == expected
        stage.restart()
    assert failed and [letter.item for letter in stage.dead_letters] == failed
    assert {key: stage.value(key) for key in stage.keys} == amounts


@pytest.mark.parametrize(("attributes", "expected"), [({}, ["ab", "ab"]), ({"DISTINCT_KEYS": False}, ["abab"])])
def test_one_call_has_many_keys_and_each_only_once_unless_the_handler_shares_states(attributes, expected):
    calls = []

    def handler(self, items, states):
        calls.append(list(states))
        return [{"key": state.key} for state in states]

    stage = StatefulStage(type("Handler", (), {"__call__": handler, **attributes}), str.lower)
    assert stage.send("aBAb") == [{"key": key} for key in "abab"]
    assert ["".join(state.key for state in states) for states in calls] == expected
    assert len({id(state) for states in calls for state in states}) == 2


@pytest.mark.parametrize("wrap", [lambda value: value, lambda value: {"seen": (value,)}])
def test_a_result_that_is_part_of_the_state_counts_as_it_was(wrap):
    def handler(items, states):
        results = []
        for item, state in zip(items, states):
            state.value = state.value or []
            state.value.append(item)
            results.append(wrap(state.value))
            if item == 3:
                state.clear()
        return results

    stage = StatefulStage(handler, lambda item: "one")
    assert stage.send([1, 2, 3, 4]) == list(map(wrap, [[1], [1, 2], [1, 2, 3], [4]]))


def test_each_item_of_a_key_sees_its_own_timestamp_even_if_the_handler_catches_everything():
    def handler(items, states):
        results = []
        for item, state in zip(items, states):
            state.value = (state.value or 0) + 1
            try:
                results.append((state.value, state.timestamp if item == "ask" else None))
            except BaseException:
                results.append("swallowed")
        return results

    stage = StatefulStage(handler, len)
    assert stage.send(["not", "ask", "ask"], [5, 6, 7]) == [(1, None), (2, 6), (3, 7)]
    assert StatefulStage(lambda items, states: states.timestamps, len).send("abc", [5, 6, 7]) == [5, 6, 7]


@pytest.mark.parametrize("style", ["list", "item", "async"])
def test_a_retry_repeats_no_change(style):
    outages = {2, 4}

    def count(item, state):
        state.value = [*(state.value or []), item]
        if item in outages:
            outages.remove(item)
            raise jetsnake.Retry
        return len(state.value)

    async def count_async(item, state):
        return count(item, state)

    handlers = {"item": jetsnake.per_item(count), "async": jetsnake.per_item(count_async)}
    stage = StatefulStage(handlers.get(style, lambda *both: list(map(count, *both))), lambda item: item % 2)
    Backoff.install(lambda seconds, reason: None)
    try:
        assert stage.send(range(8)) == [1, 1, 2, 2, 3, 3, 4, 4]
    finally:
        Backoff.uninstall()
    assert not outages and stage.value(0) == [0, 2, 4, 6]


def test_per_item_runs_no_item_twice_for_a_dead_letter():
    runs = []

    @jetsnake.per_item
    def handler(item, state):
        runs.append(item)
        yield 6 // item

    stage = StatefulStage(handler, lambda item: "one", flat=True, dead_letters=True)
    assert stage.send([1, 2, 0, 3]) == [6, 3, 2]
    assert runs == [1, 2, 0, 3]


@jetsnake.per_item
def keep(item, state):
    state.value = {"lock": threading.Lock, "large": lambda: bytes(2000), "unloadable": Unloadable}.get(item, list)()
    return item


class Unloadable:
    def __reduce__(self):
        return int, ("no number",)


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ("lock", "key 'k' cannot be pickled"),
        ("unloadable", "key 'k' cannot be pickled and loaded again"),
        ("large", r"key 'k' has 20\d\d bytes, over the limit of 1000 .*setMaxStateSize"),
    ],
)
def test_a_value_that_cannot_be_stored_fails_its_item_by_name(item, message):
    stage = StatefulStage(keep, lambda item: "k", max_state_size=1000)
    stage.send(["good"])
    with pytest.raises(UsageError, match=message):
        stage.send([item])
    assert stage.value("k") == []


@pytest.mark.parametrize("value", [0, -(2**80), 1.5, True, "", b"", (), np.float64(2), pd.Timestamp(0)])
def test_a_value_comes_back_with_its_type(value):
    def handler(item, state):
        earlier, state.value = state.value, value
        return [earlier]

    stage = StatefulStage(jetsnake.per_item(handler), str)
    assert stage.send("a") == [[None]]
    ((again,),) = stage.send("a")
    assert (again, type(again)) == (value, type(value))


class Counting:
    def __call__(self, items, states):
        for state in states:
            state.value = (state.value or 0) + 1
        return items


class Later:
    STATE_VERSION = 2

    def __call__(self, items, states):
        return [state.value for state in states]

    def migrate(self, value, version):
        return {"count": value, "from": version}


def test_state_is_migrated_once():
    stage = StatefulStage(Counting, str)
    stage.send("aab")
    stage.restart(Later)
    assert stage.send("ac") == stage.send("ac") == [{"count": 2, "from": 0}, None]

    stage.restart(Counting)
    with pytest.raises(jetsnake.Fatal, match=r"key 'a' has version 2, and STATE_VERSION is 0. Run the later code"):
        stage.send("a")


@pytest.mark.parametrize(
    ("migrate", "message"),
    [
        (None, "Define migrate"),
        (lambda self, value, version: None, "migrate returned None"),
        (lambda self, value, version: value[0], "migrate failed: TypeError"),
    ],
)
def test_state_that_cannot_be_migrated_fails_the_job_and_is_no_dead_letter(migrate, message):
    stage = StatefulStage(Counting, str, dead_letters=True)
    stage.send("a")
    stage.restart(type("Broken", (Later,), {"migrate": migrate}))
    with pytest.raises(jetsnake.Fatal, match=f"key 'a' has version 0.*{message}"):
        stage.send("a")


def test_state_whose_class_is_gone_fails_with_the_key_and_a_remedy(monkeypatch):
    stage = StatefulStage(jetsnake.per_item(lambda item, state: setattr(state, "value", Counting())), str)
    stage.send("a")
    monkeypatch.delitem(globals(), "Counting")
    with pytest.raises(jetsnake.Fatal, match=r"key 'a' cannot be loaded.*Counting.*under their old names"):
        stage.send("a")


@pytest.mark.parametrize(
    ("handler", "message"),
    [
        (lambda items: items, r"takes \(items, states\).*declared as \(items\)"),
        (jetsnake.per_item(lambda item: item), r"declared as \(item\)"),
        (type("H", (Counting,), {"on_timer": lambda self, state: None}), r"on_timer takes \(timer, state\)"),
        (type("H", (Later,), {"STATE_VERSION": 0}), "migrate would never be called"),
        (type("H", (Later,), {"STATE_VERSION": "2"}), "must be a whole number"),
    ],
)
def test_a_mistake_in_the_handler_is_refused_before_any_item(handler, message):
    with pytest.raises(UsageError, match=message):
        StatefulStage(handler, str, dead_letters=True)


def test_the_other_tasks_of_a_failed_call_change_nothing_afterwards():
    async def count(item, state):
        if item == "bad":
            raise ValueError(item)
        for _ in range(20):
            await asyncio.sleep(0)
        state.value = (state.value or 0) + 1
        return state.value

    async def handler(items, states):
        return await asyncio.gather(*map(count, items, states))

    assert StatefulStage(handler, str, dead_letters=True).send(["a", "b", "c", "bad"]) == [1, 1, 1]


@pytest.mark.parametrize("drop", [jetsnake.State.clear, lambda state: setattr(state, "value", None)])
def test_a_result_counts_as_it_was_though_the_state_has_dropped_it(drop):
    def step(item, state):
        if item == "pay":
            state.value["status"] = "paid"
            drop(state)
        elif item == "add":
            state.value = {"status": "open"}
        return state.value

    stage = StatefulStage(lambda *both: list(map(step, *both)), lambda item: "cart")
    stage.send(["nothing"])
    assert stage.send(["add", "pay"]) == [{"status": "open"}, None]


def test_the_test_stage_takes_a_function_of_one_item_as_map_stateful_does():
    def declared(item, before: jetsnake.State):
        before.value = (before.value or 0) + item
        return before.value

    assert StatefulStage(declared, bool).send([1, 2]) == [1, 3]
    assert StatefulStage(lambda item, state: declared(item, state), bool).send([1, 2]) == [1, 3]


def test_a_handler_may_read_all_states_before_it_writes_any_and_the_test_stage_refuses_a_table():
    class ReadsFirst:
        def __call__(self, items, states):
            counts = [(state.value or 0) + 1 for state in states]
            for state, count in zip(states, counts):
                state.value = count
            return counts

    assert StatefulStage(ReadsFirst, str).send("aa") == [1, 2]
    with pytest.raises(TypeError, match="to_dict"):
        StatefulStage(as_frame, account).send(pd.DataFrame({"account": [1]}))
