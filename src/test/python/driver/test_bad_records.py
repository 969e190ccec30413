"""A step fails, skips a bad item, or sends it to a sink."""

import asyncio

import pytest

import jetsnake

NUMBERS = [*range(600)]
GOOD, BAD = [n for n in NUMBERS if n % 97], NUMBERS[::97]


def checked(number):
    return number + 0 // (number % 97)


async def checked_later(number):
    await asyncio.sleep(0)
    return checked(number)


STEPS = {
    "map": checked,
    "map async": checked_later,
    "map_batches": lambda numbers: list(map(checked, numbers)),
    "map_batches per_item": jetsnake.per_item(checked),
    "map_batches pandas": jetsnake.pandas_batch(lambda frame: frame.value.map(checked)),
    "filter": checked,
    "flat_map": lambda number: (checked(each) for each in [number]),
    "flat_map_batches": lambda numbers: map(checked, numbers),
}


@pytest.mark.parametrize("form", STEPS)
def test_each_item_is_a_result_or_a_dead_letter(jet, tmp_path, form):
    step = getattr(jet.items(NUMBERS), form.split()[0])
    assert step(STEPS[form], on_error=jetsnake.sinks.json(tmp_path), parallelism=2).collect() == GOOD
    letters = sorted(jet.read_json(tmp_path), key=lambda letter: letter["item"])
    assert [letter["item"] for letter in letters] == BAD
    assert all(each["error"].startswith("ZeroDivisionError") and "in checked" in each["details"] for each in letters)


def test_a_failure_names_its_item_and_line(jet, tmp_path):
    (tmp_path / "in.csv").write_text("n\n1\n\n97\n")
    rows = jet.read_csv(tmp_path / "in.csv", types={"n": int}).map(lambda row: row["n"]).rebalance()
    with pytest.raises(jetsnake.JobError, match=r"in map\(checked\), on the item 97 \(.*in\.csv, line 4\)"):
        rows.map(checked).collect()
    good, bad = rows.try_map(checked)
    assert (good.ok, good.value, bad.ok, bad.item, bad.origin) == (True, 1, False, 97, f"{tmp_path}/in.csv, line 4")


def test_a_bad_item_is_set_aside_as_it_came(jet, tmp_path):
    def spoil(row):
        row.clear()
        raise ValueError("spoilt")

    letters = jetsnake.sinks.json(tmp_path)
    stage = jet.items({"n": 1}, {"n": 2, "odd": object}).filter(lambda row: row["odd"], on_error=letters)
    assert stage.map(spoil, on_error=letters, parallelism=2).collect() == []
    items = sorted((letter["item"] for letter in jet.read_json(tmp_path)), key=lambda item: item["n"])
    assert items == [{"n": 1}, {"n": 2, "odd": "<class 'object'>"}]


def test_a_step_that_fails_on_everything_fails_the_job(jet):
    with pytest.raises(
        jetsnake.JobError, match=r"6 items in a row have failed in map\(len\).*max_consecutive_failures="
    ):
        jet.items(NUMBERS).map(len, on_error="skip", max_consecutive_failures=5).collect()


@pytest.mark.slow
def test_a_step_may_return_fewer_or_more_rows(jet):
    doubled = jetsnake.pandas_batch(
        lambda frame: frame[frame.n % 3 == 0].assign(copy=lambda kept: [[1, 2]] * len(kept)).explode("copy")
    )
    found = jet.items([{"n": n} for n in range(2000)]).flat_map_batches(doubled, parallelism=2).collect()
    assert found == [{"n": n, "copy": copy} for n in range(0, 2000, 3) for copy in (1, 2)]
