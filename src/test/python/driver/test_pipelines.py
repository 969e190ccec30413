import asyncio
import dataclasses
import datetime
import os
import random
import time

import pandas
import pytest
from driving import ROOT, jvm_of, until_steady, workers

import jetsnake


@dataclasses.dataclass
class Point:
    x: int
    y: float


@pytest.mark.slow
def test_any_picklable_value_comes_back_as_it_was(jet):
    values = [None, (1, 2), {3}, b"\0", "\ud800", 2**80, Point(1, 2.5), {"k": [datetime.date(2020, 1, 2)]}, True]
    same = jet.items(values).map(lambda item: item).map(lambda item: item, parallelism=2).collect()
    assert [(type(value), value) for value in same] == [(type(value), value) for value in values]


@pytest.mark.parametrize("seed", range(4))
def test_random_pipelines_give_what_plain_python_does_in_order(jet, seed):
    chance = random.Random(seed)
    expected = list(range(chance.choice([0, 1, 70, 30_000])))
    stage = jet.items(expected)
    for kind in chance.sample(range(5), 5):
        k, settings = chance.randint(2, 4), {"parallelism": chance.randint(1, 2)}
        if kind == 0:
            stage, expected = stage.map(lambda n, k=k: n * k + 1, **settings), [n * k + 1 for n in expected]
        elif kind == 1:
            stage, expected = stage.filter(lambda n, k=k: n % k, **settings), [n for n in expected if n % k]
        elif kind == 2:
            stage = stage.flat_map(lambda n, k=k: (n + i for i in range(n % k)), **settings)
            expected = [n + i for n in expected for i in range(n % k)]
        elif kind == 3:
            stage, expected = stage.map_batches(lambda ns: [-n for n in ns], **settings), [-n for n in expected]
        else:
            stage = stage.rebalance()
    assert stage.collect() == expected


def test_a_million_items_are_all_collected_and_counted(jet):
    numbers = jet.items(range(1_000_000))
    assert numbers.map(lambda n: n + 1, parallelism=2).collect() == list(range(1, 1_000_001))
    assert numbers.filter(lambda n: n % 4 == 0).count() == 250_000


def test_steps_share_a_worker_only_if_their_settings_agree(jet):
    def visit(pids):
        return [*pids, os.getpid()]

    [[first, second, third]] = jet.items([[]]).map(visit).map(visit, parallelism=1).map(visit, max_retries=1).collect()
    assert first == second != third


def test_a_closure_is_taken_as_it_is_when_the_step_is_added(jet):
    factor = 2
    doubled = jet.items(1, 2).map(lambda n: n * factor)
    factor = 3
    assert doubled.collect() == [2, 4]


def test_a_class_is_made_once_per_worker_and_closed_and_may_be_async(jet, tmp_path):
    class Numbering:
        def __init__(self):
            self.seen = 0

        async def __call__(self, item):
            await asyncio.sleep(0)
            self.seen += 1
            return self.seen

        def close(self):
            (tmp_path / "closed").write_text(str(self.seen))

    assert sorted(jet.items(range(300)).map(Numbering).collect()) == list(range(1, 301))
    assert (tmp_path / "closed").read_text() == "300"


def test_tables_go_in_and_out(jet):
    frame = pandas.DataFrame({"a": [1, 2, 3], "b": ["x", "y", "z"]})
    doubled = jet.items(frame).map_batches(jetsnake.pandas_batch(lambda rows: rows.assign(c=rows.a * 2)))
    assert doubled.to_pandas().to_dict("list") == {"a": [1, 2, 3], "b": ["x", "y", "z"], "c": [2, 4, 6]}
    assert jet.items([Point(1, 2.0)]).to_pandas().to_dict("list") == {"x": [1], "y": [2.0]}
    assert jet.items("ab").to_pandas_async().result().to_dict("list") == {"value": ["ab"]}


def test_a_project_is_a_step_and_the_environment_of_a_callable(jet, tmp_path):
    (tmp_path / "init.sh").write_text("echo 7 > made.txt")
    (tmp_path / "handler.py").write_text(
        "def transform_list(items): return [item + int(open('made.txt').read()) for item in items]\n"
        "def odd(items): return [item % 2 for item in items]\n"
    )
    results = (
        jet.items(1, 2, 3)
        .filter(tmp_path, handler=":odd")
        .map_batches(tmp_path)
        .map(lambda n: f"{n} {os.path.exists('made.txt')}", project=tmp_path)
        .map(ROOT / "python-handlers/echo.py")
    )
    assert results.collect() == ["echo-8 True", "echo-10 True"]


def test_settings_reach_the_worker(jet, tmp_path):
    (tmp_path / "helper.py").write_text("VALUE = 5")

    def look(items):
        context = jetsnake.context()
        seen = context.parameters, list(context.files), os.environ["COLOUR"], __import__("helper").VALUE
        return [(len(items), seen, context.lookup("settings", [1]))] * len(items)

    jet.items([(1, "one")]).write_map("settings")
    results = (
        jet.items(range(1000))
        .map_batches(
            look,
            max_batch_size=7,
            parameters={"shape": (1, 2)},
            files={"data": tmp_path / "helper.py"},
            env={"COLOUR": "red"},
            python_path=[tmp_path / "helper.py"],
            lookup_maps={"settings": "long"},
            cache="bypass",
        )
        .collect()
    )
    assert max(size for size, _, _ in results) == 7
    assert results[0][1:] == (({"shape": (1, 2)}, ["data"], "red", 5), ["one"])


def test_a_key_has_one_worker(jet):
    pairs = (
        jet.items(range(500))
        .rebalance(lambda n: (None, n % 20 * (1.0 if n > 250 else 1)))
        .map(lambda n: (n, os.getpid()), parallelism=2)
    )
    numbers, pids = zip(*pairs.collect(), strict=True)
    assert sorted(numbers) == list(range(500))
    assert len(set(pids)) == 2
    assert len({(n % 20, pid) for n, pid in zip(numbers, pids, strict=True)}) == 20


def test_maps_hold_values_that_java_can_read(jet):
    jet.items(range(600)).map(lambda n: (f"k{n}", {"n": n})).write_map("numbers")
    assert jet.hazelcast.getMap("numbers").get("k7").get("n") == 7
    assert dict(jet.read_map("numbers").collect()) == {f"k{n}": {"n": n} for n in range(600)}
    assert jet.jvm.com.hazelcast.jet.pipeline.Pipeline.create().isEmpty()


def test_files_are_read_as_people_save_them_and_written(jet, tmp_path):
    (tmp_path / "a.txt").write_bytes("\ufeffé\r\n\r\nb\r\n".encode())
    (tmp_path / "b.txt").write_bytes(b"c\rd")
    (tmp_path / "c.dat").write_bytes("ü\n".encode("utf-16-be"))
    assert jet.read_files(tmp_path, "*.txt").collect() == ["é", "", "b", "c", "d"]
    with pytest.raises(jetsnake.JobError, match=r"c\.dat"):
        jet.read_files(tmp_path).count()
    with pytest.raises(jetsnake.JobError, match="absent does not exist"):
        jet.read_files(tmp_path / "absent").count()
    with pytest.raises(jetsnake.JobError, match=r"no file in .* matches \*\.csv"):
        jet.read_files(tmp_path, "*.csv").count()
    assert jet.read_files(tmp_path / "b.txt", encoding="latin-1").count() == 2
    jet.read_files(tmp_path / "c.dat", encoding="utf-16-be").map(str.upper).write_files(tmp_path / "out")
    assert [file.read_text() for file in (tmp_path / "out").iterdir()] == ["Ü\n"]


@pytest.mark.slow
def test_items_are_written_in_order_and_two_actions_do_not_share_a_file(jet, tmp_path):
    numbers = jet.items(range(30_000)).map(str, parallelism=2)
    numbers.map(lambda text: (int(text) % 3, text), parallelism=2).write_map("last")
    assert dict(jet.read_map("last").collect()) == {0: "29997", 1: "29998", 2: "29999"}
    for future in [numbers.write_files_async(tmp_path, mode="append") for _ in range(2)]:
        future.result()
    assert jet.read_files(tmp_path).collect() == list(map(str, range(30_000))) * 2


def test_a_coroutine_that_a_plain_function_returns_is_awaited(jet):
    assert jet.items(1, 2).filter(lambda n: asyncio.sleep(0, n > 1)).collect() == [2]


def test_a_stream_can_be_rebalanced(jet):
    jet.items([("k", 1)]).write_map("updates")
    assert jet.read_journal("updates").rebalance().map(list, parallelism=2).take(1) == [["k", 1]]


@pytest.mark.parametrize("name", ["token", "dataclasses", "inspect"])
def test_a_projects_module_may_have_the_name_of_a_standard_one(name, jet, tmp_path):
    (tmp_path / f"{name}.py").write_text("PREFIX = 'own-'")
    (tmp_path / "handler.py").write_text(f"import {name}\ndef transform_list(all): return [{name}.PREFIX + all[0]]")
    assert jet.items("a").map(tmp_path).filter(lambda text: text != "b").collect() == ["own-a"]


def test_take_and_leaving_a_loop_end_the_job(jet):
    endless = jet.items(range(10_000)).map(lambda n: n if n < 3 else time.sleep(3600), max_batch_size=1)
    assert endless.take(2) == [0, 1]
    assert workers(jvm_of(jet)) == []
    for number in endless:
        if number == 2:
            assert len(workers(jvm_of(jet))) == 1
            break
    assert workers(jvm_of(jet)) == []
    assert jet.items(1, 2).take(5) == [1, 2]
    assert jet.items(1, 2).take(0) == []


@pytest.mark.slow
def test_a_slow_loop_holds_the_job_back_and_loses_nothing(jet, tmp_path):
    def inflate(n):
        (tmp_path / "last").write_text(str(n))
        return n, bytes(100_000)

    results = iter(jet.items(range(4000)).map(inflate, max_batch_size=10))
    assert next(results)[0] == 0
    assert int(until_steady((tmp_path / "last").read_text)) < 3999
    assert [n for n, _ in results] == list(range(1, 4000))


def test_nothing_is_left_in_the_member(jet):
    jet.items(1).collect()
    names = [each.getName() for each in jet.hazelcast.getDistributedObjects()]
    assert [name for name in names if name.endswith((".in", ".out"))] == []


def test_workers_share_a_steps_items_and_the_order_holds(jet):
    def identify(n):
        return n, jetsnake.context().local_worker_count

    assert jet.items(range(5000)).map(identify, workers=(2, 3)).collect() == [(n, 3) for n in range(5000)]
    assert jet.items([1]).map(identify, workers=2).collect() == [(1, 2)]
    with pytest.raises(ValueError, match="maximum of workers"):
        jet.items([1]).map(identify, workers=(3, 2))
