"""What a Python programmer takes for granted."""

import itertools
import os
import sys
import time
import zipfile

import pytest
from driving import ROOT, environment, run, until

import jetsnake

TEST_FILE = """
import jetsnake
from jetsnake import agg, connect
from sibling import double

def add_one(number):
    return double(number) + 1

def test_it():
    with connect() as jet:
        assert jet.items(1, 2).map(add_one).map(double).collect() == [6, 10]
"""

TYPED = """
import jetsnake

async def later(text: str) -> float: ...
class Model:
    def __call__(self, text: str) -> int: ...

words = jetsnake.connect().items(["a"])
reveal_type(words.map(lambda word: len(word)).filter(lambda n: n > 0).collect())
reveal_type(words.flat_map(lambda word: word.split()).map(later).collect())
reveal_type(words.key_by(lambda word: word[0]).map_stateful(lambda word, state: word.encode()).collect())
words.map(Model).map_batches(Model).map("project")
words.map(lambda word: word.bit_length())
words.key_by(lambda word: word.real)
"""


@pytest.mark.slow
def test_workers_find_a_pytest_files_functions_and_its_siblings(tmp_path):
    (tmp_path / "test_own.py").write_text(TEST_FILE)
    (tmp_path / "sibling.py").write_text("def double(number):\n    return 2 * number\n")
    outcome = run(sys.executable, "-m", "pytest", "-q", tmp_path, cwd=tmp_path.parent)
    assert "1 passed" in outcome.stdout, outcome.stdout


@pytest.mark.slow
def test_a_lambdas_item_type_reaches_mypy(tmp_path):
    (tmp_path / "typed.py").write_text(TYPED)
    flags = ["--follow-imports=silent", "--disable-error-code=empty-body", "--config-file=", "--cache-dir=/dev/null"]
    variables = environment(MYPYPATH=str(ROOT / "src/main/python"), PYTHONPATH="")
    said = run(sys.executable, "-m", "mypy", *flags, "typed.py", cwd=tmp_path, env=variables).stdout.replace(
        "builtins.", ""
    )
    revealed = [line.split('"')[1] for line in said.splitlines() if "Revealed" in line]
    assert revealed == ["list[int]", "list[float]", "list[bytes]"]
    assert {line.split(":")[1] for line in said.splitlines() if ": error:" in line} == {"13", "14"}, said


def test_requirements_are_installed_for_a_step(jet, tmp_path):
    wheel = tmp_path / "rates-1.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("rates.py", "RATE = 3")
        archive.writestr("rates-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: rates\nVersion: 1.0\n")
        archive.writestr("rates-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr("rates-1.0.dist-info/RECORD", "")
    stage = jet.items(2).map(lambda n: n * __import__("rates").RATE, requirements=[str(wheel)], cache="bypass")
    assert stage.collect() == [6]
    with pytest.raises(TypeError, match="must be a list"):
        jet.items(2).map(str, requirements="numpy")
    with pytest.raises(TypeError, match=r"project's requirements\.txt"):
        jet.items(2).map(str, requirements=["numpy"], project=tmp_path)


def test_a_file_at_a_relative_path_brings_a_warning(jet):
    with pytest.warns(UserWarning, match="absolute path") as caught:
        jet.items(1).foreach(lambda item: os.close(os.open("scores.txt", os.O_CREAT)))
    assert caught[0].filename == __file__


def test_a_long_action_shows_its_progress(jet, monkeypatch, capfd, tmp_path):
    monkeypatch.setattr(jet._session, "_progress", True)
    monkeypatch.setattr("jetsnake._driver.progress._DELAY", 0)
    numbers = jet.source(lambda _: ((n, n) for n in range(500)), bounded=True)
    numbers.map(lambda n: time.sleep(0.5 * (n == 499))).foreach(id)
    assert jet.items(range(2000)).count() == 2000
    shown = capfd.readouterr().err
    assert "/2.00k" in shown
    assert " items [" in shown


def test_a_generator_resumes_from_its_snapshots_position(jet, tmp_path):
    def numbers(position):
        (tmp_path / f"from {position}").touch()
        for n in range(position or 0, 2000):
            if n == 1000:
                until((tmp_path / "go").exists)
            yield n, n + 1

    def written():
        return [int(line) for path in (tmp_path / "out").glob("*[0-9]") for line in path.read_text().split()]

    job = jet.source(numbers).map(str).start("resuming", to_files=tmp_path / "out", snapshot_interval=0.2)
    until(lambda: len(written()) == 1000)
    job.java.restart()
    until((tmp_path / "from 1000").exists)
    (tmp_path / "go").touch()
    until(lambda: len(written()) >= 2000)
    job.cancel()
    assert sorted(written()) == [*range(2000)]


def test_a_generators_fault_fails_the_job(jet):
    def broken(position):
        yield from zip(range(3000), itertools.count(1))
        raise OSError("the feed is gone")

    for bounded in (True, False):
        with pytest.raises(jetsnake.JobError, match="the feed is gone"):
            jet.source(broken, bounded=bounded).take(3001)
    with pytest.raises(jetsnake.JobError, match="pairs of an item and the position"):
        jet.source(lambda _: range(3)).take(1)


@pytest.mark.parametrize("action", ["foreach", "foreach_batch"])
def test_a_generator_that_would_never_run_is_refused(jet, action):
    with pytest.raises(jetsnake.JobError, match="returned a generator"):
        getattr(jet.items(1), action)(lambda item: (yield item), on_error="skip")


def test_messages_have_pythons_keywords(jet):
    def hoard(item, state):
        state.value = bytes(5000)

    with pytest.raises(jetsnake.JobError, match="max_state_size") as caught:
        jet.items(1).key_by(int).map_stateful(hoard, max_state_size=1000).collect()
    assert "setMax" not in str(caught.value)
