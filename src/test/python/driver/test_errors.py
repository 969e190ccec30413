import functools
import glob
import linecache
import os
import sys
import threading

import pytest
from driving import ROOT, is_running, pid_in, run, stuck

import jetsnake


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
    stage = jet.items([1]).map(__import__("only_here").double)
    assert stage.collect() == [2]
    sys.path.remove(str(tmp_path))
    with pytest.raises(jetsnake.JobError, match=r"needs the module 'only_here'.*python_path="):
        stage.collect()


def test_a_function_that_is_pickled_by_name_only_is_explained(jet, monkeypatch):
    cached = functools.lru_cache(lambda n: n)
    cached.__module__, cached.__qualname__ = "__main__", "cached"
    monkeypatch.setattr(sys.modules["__main__"], "cached", cached, raising=False)
    with pytest.raises(jetsnake.JobError, match=r"pickled by name only.*'cached'.*Move it to a module"):
        jet.items(1).map(lambda n: cached(n) + 1).collect()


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
        (lambda jet: jet.items(1).map(str, call_timeout="30s"), TypeError, "call_timeout.*seconds or a timedelta"),
        (lambda jet: jet.items(1).map(str, env={"A": 1}), TypeError, "in the entry 'A', it must be of type str"),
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


def test_a_secret_is_masked_in_the_item_that_an_error_quotes_and_where_it_is_escaped(jet, tmp_path):
    (tmp_path / "secret").write_text('hunter\\2"')
    env = {"KEY": f"${{file:{tmp_path / 'secret'}}}"}
    rows = jet.items(1).map(lambda n: {"auth": os.environ["KEY"]}, env=env)
    with pytest.raises(jetsnake.JobError, match=r"on the item \{'auth': '\*\*\*\*'\}") as caught:
        rows.map(lambda row: int(row["auth"]), env=env).collect()
    assert "hunter" not in str(caught.value)
