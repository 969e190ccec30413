"""Steps with large results, many outputs or a service that is down."""

import asyncio
import itertools
import resource
from pathlib import Path

import pytest

import jetsnake


class Large:
    """Gives 200 KB for each item, in a worker that has 250 MB to spare."""

    def __init__(self):
        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 250_000_000,) * 2)

    def __call__(self, item):
        return str(item).ljust(200_000)


@pytest.mark.slow
def test_large_values_between_fused_steps_stay_within_a_small_worker(jet):
    assert jet.items(range(30_000)).map(Large).map(int).collect() == list(range(30_000))
    assert jet.items(range(30_000)).map(Large).count() == 30_000


def test_the_item_limit_is_for_one_result_and_not_for_its_batch(jet, tmp_path):
    results = jet.items(range(20_000)).map(lambda n: str(n).ljust(1000), max_item_size=20_000)
    assert list(map(int, results)) == list(range(20_000))
    results.write_files(tmp_path)
    assert list(map(int, jet.read_files(tmp_path))) == list(range(20_000))


@pytest.mark.slow
def test_many_outputs_keep_their_order_through_parallel_stages_and_into_files(jet, tmp_path):
    counts = [3, 0, 200_000, 1, 90_000, 0]
    outputs = jet.items(counts).flat_map(range, parallelism=2).rebalance().map(str, parallelism=3)
    expected = [str(n) for count in counts for n in range(count)]

    assert outputs.collect() == expected
    outputs.write_files(tmp_path)
    assert "".join(file.read_text() for file in tmp_path.iterdir()).split() == expected


async def endless(item):
    for n in itertools.count():
        yield n


@pytest.mark.parametrize(
    ("function", "setting"),
    [(itertools.count, "max_item_size"), (endless, "max_item_size"), (itertools.count, "worker_memory_limit")],
)
def test_an_endless_generator_is_refused(jet, function, setting):
    with pytest.raises(jetsnake.JobError, match=f"more than 80000000 bytes.*{setting}"):
        jet.items([0]).flat_map(function, **{setting: 80_000_000}).count()


class Numbering:
    def __init__(self):
        self.calls = 0

    def __call__(self, item):
        self.calls += 1
        return self.calls


class Flaky:
    def __init__(self):
        self.refused = 0

    def fetch(self, n):
        if n == 50 and self.refused < 2:
            self.refused += 1
            raise jetsnake.Retry(after=0)
        return n, self.refused


class Each(Flaky):
    __call__ = Flaky.fetch


class Returning(Flaky):
    def __call__(self, n):
        try:
            return self.fetch(n)
        except jetsnake.Retry as retry:
            return retry


class Batches(Flaky):
    def __call__(self, batch):
        return list(map(self.fetch, batch))


class Later(Flaky):
    async def __call__(self, n):
        await asyncio.sleep(0)
        return self.fetch(n)


class Yielding(Flaky):
    def __call__(self, n):
        yield self.fetch(n)


@pytest.mark.parametrize(
    ("method", "step"),
    [("map", Each), ("map", Returning), ("map_batches", Batches), ("map", Later), ("flat_map", Yielding)],
)
def test_retry_repeats_its_own_step_and_not_the_one_that_it_is_fused_with(jet, method, step):
    results = getattr(jet.items(range(100)).map(Numbering), method)(step).collect()

    assert [n for n, _ in results] == list(range(1, 101))
    assert results[49] == (50, 2)


def test_a_pools_child_sees_the_programs_parameters(jet, tmp_path):
    (tmp_path / "handler.py").write_text(
        "import jetsnake, multiprocessing\n"
        "RATE = jetsnake.context().parameters['rate']\n"
        "def scale(n): return n * RATE\n"
        "def transform_list(items):\n"
        "    with multiprocessing.get_context('forkserver').Pool(1) as pool:\n"
        "        return pool.map_async(scale, items).get(60)\n"
    )
    assert jet.items([1, 2]).map(tmp_path, parameters={"rate": 3}).collect() == [3, 6]
