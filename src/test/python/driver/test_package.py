"""Installs the package as a user would, and runs the examples of the documentation with it."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys

import pyarrow.parquet
import pytest
from broker import Broker
from driving import PATIENCE, ROOT, environment, run

WORD_LENGTHS = "[('that', 4), ('question', 8)] of 10 words\n"


def succeed(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(directory):
    succeed(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", directory, cwd=ROOT)
    return next(directory.glob("*.whl"))


def git_url(directory):
    shutil.copytree(ROOT, directory, ignore=shutil.ignore_patterns(".git", ".venv", "target", ".*_cache"))
    for command in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "All"]):
        succeed("git", *command, cwd=directory)
    return f"git+{directory.as_uri()}"


@pytest.mark.parametrize(
    "origin", [pytest.param(wheel, marks=pytest.mark.slow), pytest.param(git_url, marks=pytest.mark.soak)]
)
def test_the_examples_run_both_ways_from_a_clean_installation(origin, members, broker, tmp_path):
    topic = broker.topic()
    broker.send(topic, [5])
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    options = {"cwd": tmp_path, "env": variables}
    python, command = tmp_path / "venv/bin/python", tmp_path / "venv/bin/jetsnake"
    succeed(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    succeed(sys.executable, "-m", "pip", "--python", python, "install", origin(tmp_path / "origin"), **options)
    assert next(tmp_path.glob("venv/lib/*/site-packages/jetsnake/py.typed"))
    assert next(tmp_path.glob("venv/lib/*/site-packages/jetsnake-*.dist-info/licenses/NOTICE"))
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)

    (tmp_path / "where.py").write_text("def transform_list(items): return [__import__('tqdm').__file__] * len(items)")
    variables.pop("VIRTUAL_ENV", None)
    assert succeed(command, "run", "where.py", input="a", **options).startswith(str(tmp_path / "venv"))
    assert succeed(python, "word_lengths.py", **options) == WORD_LENGTHS
    assert succeed(command, "submit", "word_lengths.py", **options) == WORD_LENGTHS
    bare = f"--driver-python={os.path.realpath(sys.executable)}"  # It has none of the environment's packages.
    cluster = [bare, f"--cluster={members.address}", f"--cluster-name={members.name}"]
    assert succeed(command, "submit", "word_lengths.py", *cluster, **options) == WORD_LENGTHS
    variables.update(JETSNAKE_CLUSTER=members.address, JETSNAKE_CLUSTER_NAME=members.name)
    assert succeed(python, "word_lengths.py", **options) == WORD_LENGTHS

    reading = f"import jetsnake; print(jetsnake.connect().read_kafka({topic!r}, {broker.address!r}).take(1))"
    assert succeed(python, "-c", reading, **options) == "[5]\n"

    variables["JAVA_HOME"] = str(tmp_path)
    refused = run(command, "--version", **options)
    assert refused.returncode == 1 and refused.stderr.startswith("jetsnake: there is no java")


@pytest.mark.slow
def test_the_streaming_example():
    assert succeed(sys.executable, ROOT / "examples/price_orders.py") == "[('first', 10.0)] RUNNING\n"


@pytest.mark.slow
def test_the_examples_of_files_and_windows(tmp_path):
    sales = "shop,amount,at\nA,2,2024-05-01 09:05\nA,n/a,2024-05-01 09:06\nA,3.5,2024-05-01 09:59\n"
    (tmp_path / "sales.csv").write_text(sales)
    succeed(sys.executable, ROOT / "examples/shop_hours.py", "sales.csv", "hours", cwd=tmp_path)
    [file] = (tmp_path / "hours").iterdir()
    assert file.read_text() == "key,start,end,sales,total\nA,2024-05-01T09:00:00,2024-05-01T10:00:00,2,5.5\n"
    succeed(sys.executable, ROOT / "examples/sales_to_parquet.py", "sales.csv", "parquet", cwd=tmp_path)
    assert pyarrow.parquet.read_table(tmp_path / "parquet")["amount"].to_pylist() == [2, 3.5]


@pytest.mark.slow
def test_the_kafka_example_prints_what_its_page_shows(tmp_path):
    shown = (ROOT / "docs/python/kafka.md").read_text().split("```json\n")[1].split("\n")[0]
    with contextlib.ExitStack() as stack:
        broker = Broker(tmp_path)  # Another test has the shared one's topics of these names.
        stack.callback(broker.close)
        for name in ("payments", "alerts", "dead-letters"):
            broker.topic(1, name)
        broker.send("payments", (ROOT / "examples/card_payments.jsonl").read_bytes().splitlines())
        command = [sys.executable, ROOT / "examples/card_alerts.py", broker.address]
        program = subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE, text=True)
        stack.callback(program.kill)
        assert [letter["item"] for letter in broker.values("dead-letters", 1)] == [{"card": "B", "amount": "much"}]
        assert broker.values("alerts", 1) == [json.loads(shown)]
        # The last is so far above the card's usual amount that the ratio is infinite, which the model refuses.
        amounts = ["NaN", '"inf"', "null", "1e-300", "1e300"]
        broker.send("payments", [b"", *(f'{{"card": "E", "amount": {amount}}}'.encode() for amount in amounts)])
        assert len(broker.values("dead-letters", 6)) == 6
        program.send_signal(signal.SIGINT)
        assert "Traceback" not in program.communicate(timeout=PATIENCE)[1]
        assert program.returncode == 0
