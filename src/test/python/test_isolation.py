import random

import pytest

import jetsnake
from jetsnake._handler.isolation import ErrorPolicy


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
