import asyncio
import dataclasses
import datetime
import glob
import linecache
import os
import pickle
import random
import sys
import threading
import time
from unittest import mock

import pandas
import pytest
from driving import ROOT, is_running, pid_in, run, stuck, until, workers

import jetsnake


@dataclasses.dataclass
class Point:
    x: int
    y: float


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
    (tmp_path / "c.dat").write_bytes("ü\n".encode("utf-16"))
    assert jet.read_files(tmp_path, "*.txt").collect() == ["é", "", "b", "c", "d"]
    with pytest.raises(jetsnake.JobError, match=r"c\.dat is not text in utf-8"):
        jet.read_files(tmp_path).count()
    with pytest.raises(jetsnake.JobError, match="absent does not exist"):
        jet.read_files(tmp_path / "absent").count()
    with pytest.raises(jetsnake.JobError, match=r"no file in .* matches \*\.csv"):
        jet.read_files(tmp_path, "*.csv").count()
    assert jet.read_files(tmp_path / "b.txt", encoding="latin-1").count() == 2
    jet.read_files(tmp_path / "c.dat", encoding="utf-16").map(str.upper).write_files(tmp_path / "out")
    assert [file.read_text() for file in (tmp_path / "out").iterdir()] == ["Ü\n"]


def test_items_are_written_in_order_and_two_actions_do_not_share_a_file(jet, tmp_path):
    numbers = jet.items(range(30_000)).map(str, parallelism=2)
    numbers.map(lambda text: (int(text) % 3, text), parallelism=2).write_map("last")
    assert dict(jet.read_map("last").collect()) == {0: "29997", 1: "29998", 2: "29999"}
    for future in [numbers.write_files_async(tmp_path), numbers.write_files_async(tmp_path)]:
        future.result()
    assert jet.read_files(tmp_path).collect() == list(map(str, range(30_000))) * 2


def test_a_coroutine_that_a_plain_function_returns_is_awaited(jet):
    assert jet.items(1, 2).filter(lambda n: asyncio.sleep(0, n > 1)).collect() == [2]


def test_a_stream_can_be_rebalanced(jet):
    jet.items([("k", 1)]).write_map("updates")
    assert jet.read_journal("updates").rebalance().map(list, parallelism=2).take(1) == [["k", 1]]


def test_steps_that_a_release_stored_with_a_job_still_run(jet):
    stored = pickle.loads((ROOT / "src/test/resources/stored/0.1.0/steps.bin").read_bytes())
    with mock.patch(
        "jetsnake._driver.planning.pickle.dump", lambda _, file, protocol: pickle.Pickler(file).dump(stored)
    ):
        assert jet.items("a").map(ROOT / "python-handlers/echo.py", handler=":replaced").collect() == ["echo-a"]


def test_take_and_leaving_a_loop_end_the_job(jet):
    endless = jet.items(range(10_000)).map(lambda n: n if n < 3 else time.sleep(3600), max_batch_size=1)
    assert endless.take(2) == [0, 1]
    assert workers() == []
    for number in endless:
        if number == 2:
            break
    assert workers() == []
    assert jet.items(1, 2).take(5) == [1, 2]
    assert jet.items(1, 2).take(0) == []


def test_a_slow_loop_holds_the_job_back_and_loses_nothing(jet, tmp_path):
    def inflate(n):
        (tmp_path / "last").write_text(str(n))
        return n, bytes(100_000)

    results = iter(jet.items(range(4000)).map(inflate, max_batch_size=10))
    assert next(results)[0] == 0
    seen = []

    def has_stalled():
        time.sleep(0.5)
        seen.append((tmp_path / "last").read_text())
        return seen[-2:] == [seen[-1]] * 2

    until(has_stalled)
    assert int(seen[-1]) < 3999
    assert [n for n, _ in results] == list(range(1, 4000))


def test_a_failure_shows_the_remote_traceback_and_nothing_of_java(jet):
    def divide(n):
        return 1 / n

    with pytest.raises(jetsnake.JobError) as caught:
        jet.items(1, 0).map(divide).collect()
    message = str(caught.value)
    assert "'map(divide)'" in message and "return 1 / n" in message
    assert message.endswith("ZeroDivisionError: division by zero")
    assert not any(noise in message for noise in ("py4j", "java.", "hazelcast", "_steps"))
    assert caught.value.__context__ is None


def test_a_traceback_shows_the_lines_of_a_notebook(jet, monkeypatch):
    source, cell = "def fail(item):\n    raise KeyError(item)\n", {}
    monkeypatch.setitem(linecache.cache, "<cell-1>", (len(source), None, source.splitlines(True), "<cell-1>"))
    exec(compile(source, "<cell-1>", "exec"), cell)
    with pytest.raises(jetsnake.JobError, match=r'File "<cell-1>", line 2, in fail\n    raise KeyError\(item\)\n'):
        jet.items(1).map(cell["fail"]).collect()


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (lambda items: items.map_batches(lambda batch: []).count(), "returned 0 results for 1 inputs"),
        (lambda items: items.flat_map(str).count(), "must return an iterable of outputs"),
        (lambda items: items.map(lambda n: next(iter(()))).count(), "StopIteration"),
        (lambda items: items.map(lambda n: threading.Lock()).collect(), "cannot leave its worker"),
        (lambda items: items.rebalance(lambda n: object()).count(), "has no hash by value"),
        (lambda items: items.write_map("m"), r"\(key, value\) pairs"),
        (lambda items: items.write_files("target/never"), "json.dumps"),
    ],
)
def test_a_wrong_result_is_explained(jet, build, expected):
    with pytest.raises(jetsnake.JobError, match=expected):
        build(jet.items([1]))


def test_a_call_timeout_kills_the_worker(jet, tmp_path):
    with pytest.raises(jetsnake.JobError, match="the step on 1 item did not return within the call timeout"):
        jet.items([1]).map(stuck(tmp_path / "pid"), call_timeout=0.5).collect()
    assert not is_running(pid_in(tmp_path / "pid"))


def test_a_module_that_was_not_shipped_is_named(jet, tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text("def double(n): return 2 * n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(jetsnake.JobError, match=r"needs the module 'only_here'.*python_path="):
        jet.items([1]).map(__import__("only_here").double).collect()


def test_a_function_is_refused_by_another_version_of_python_and_a_project_is_not(jet):
    candidates = glob.glob(os.path.expanduser("~/.pyenv/versions/3.*/bin/python3")) + glob.glob("/usr/bin/python3*")
    probe = f"import sys; print((3, 8) <= sys.version_info[:2] != {sys.version_info[:2]})"
    other = next((python for python in candidates if run(python, "-c", probe).stdout == "True\n"), None)
    if other is None:
        pytest.skip("this machine has only one version of Python")
    with pytest.raises(jetsnake.JobError, match=r"the program runs on CPython 3\.\d+, but the worker on CPython 3\."):
        jet.items("a").map(str.upper, python=other).collect()
    assert jet.items("a").map(ROOT / "python-handlers/echo.py", python=other).collect() == ["echo-a"]


@pytest.mark.parametrize(
    ("mistake", "kind", "expected"),
    [
        (lambda jet: jet.items(1).map(str, paralelism=2), TypeError, "Did you mean 'parallelism'"),
        (lambda jet: jet.items(1).map(str, parallelism=0), ValueError, "parallelism=0 is not valid"),
        (lambda jet: jet.items(1).map(str, call_timeout=-1), ValueError, "call_timeout"),
        (lambda jet: jet.items(1).map(str, max_item_size=2**40), ValueError, "max_item_size"),
        (lambda jet: jet.items(1).map("no/such/project"), ValueError, "no/such/project is not a directory"),
        (lambda jet: jet.items(1).map(5), TypeError, "takes a callable or the path"),
        (lambda jet: jet.items(1).map(lambda n: jet.items(n)), TypeError, "cannot use the program's connection"),
        (lambda jet: jet.items([threading.Lock()]).collect(), TypeError, "an item cannot be sent"),
        (lambda jet: jet.read_journal("m").collect(), TypeError, "a stream never ends"),
        (lambda jet: jet.read_journal("m").start("j", to_map="m"), ValueError, "its own results"),
        (lambda jet: jet.read_files(".", encoding="idna").count(), ValueError, "no encoding 'idna'"),
        (lambda jet: jet.read_files(".", "**/*.py"), ValueError, "would match nothing"),
        (lambda jet: jet.job("nobody"), LookupError, "no job"),
    ],
)
def test_a_mistake_is_raised_in_the_caller(jet, mistake, kind, expected):
    with pytest.raises(kind, match=expected):
        mistake(jet)


def test_nothing_is_left_in_the_member(jet):
    jet.items(1).collect()
    names = [each.getName() for each in jet.hazelcast.getDistributedObjects()]
    assert [name for name in names if name.endswith((".in", ".out"))] == []
