import random
from unittest import mock

import pytest

import jetsnake
import jetsnake.testing
from jetsnake._handler.isolation import ErrorPolicy
from jetsnake._operators import builtins
from jetsnake._operators.specs import StageSpec, StepSpec
from jetsnake._operators.step_function import Signature, StepFunction
from jetsnake._state import harness


def isolated(items, error_for, keeps_failures=True):
    outcomes = []

    def attempt(part):
        for error in filter(None, map(error_for, part)):
            raise error
        outcomes.extend(part)

    ErrorPolicy(keeps_failures).isolate(items, attempt, lambda item, error: outcomes.append(f"{item} {error}"))
    return outcomes


@pytest.mark.parametrize("seed", range(20))
def test_each_item_succeeds_or_fails_alone_and_in_order(seed):
    chance = random.Random(seed)
    items = range(chance.randint(1, 70))
    bad = set(chance.sample(items, chance.randint(0, len(items))))
    outcomes = isolated(items, lambda item: ValueError("bad") if item in bad else None)
    assert outcomes == [f"{item} bad" if item in bad else item for item in items]


@pytest.mark.parametrize(
    ("error", "keeps_failures"), [(jetsnake.Fatal(), True), (jetsnake.Retry(), True), (ValueError(), False)]
)
def test_no_item_is_blamed_for_an_outage_or_without_dead_letters(error, keeps_failures):
    with pytest.raises(type(error)):
        isolated([1, 2], lambda item: error, keeps_failures)


def test_items_whose_state_has_been_saved_do_not_run_again_if_their_results_are_lost(monkeypatch):
    calls = []

    def put(*_):
        raise MemoryError

    stage = jetsnake.testing.StatefulStage(
        lambda items, states: calls.extend(items) or items, key=str, dead_letters=True
    )
    monkeypatch.setattr(harness._Collector, "put", put)
    with pytest.raises(jetsnake.Fatal, match="were lost: MemoryError"):
        stage.send(["a", "b"])
    assert calls == ["a", "b"]


def test_a_sink_of_ours_is_closed_once(monkeypatch):
    sink = mock.Mock(["__call__", "close"])
    monkeypatch.setattr(builtins, "make", lambda *_: sink)
    function = StepFunction(0, StepSpec("foreach", "sink", builtin="sink"), None, StageSpec("batches"), Signature())
    function.close()
    function.close()
    sink.close.assert_called_once()
