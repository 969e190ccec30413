"""Runs the examples of the manual's pages on checkpoints and on state."""

import json
import signal
import subprocess
import sys

import pytest
from driving import PATIENCE, ROOT, environment, lines_in, run, until

pytestmark = pytest.mark.slow


def test_the_sums_go_on_exactly_in_a_second_run(tmp_path):
    def rows():
        return list(map(json.loads, lines_in(tmp_path / "sums")))

    def run_for_a_while():
        before, command = len(rows()), [sys.executable, ROOT / "examples/running_sums.py"]
        with subprocess.Popen(command, cwd=tmp_path, env=environment(), stderr=subprocess.PIPE, text=True) as program:
            try:
                until(lambda: len(rows()) > before + 2)
                program.send_signal(signal.SIGINT)
                return program.communicate(timeout=PATIENCE)[1]
            finally:
                program.kill()

    assert "The stream 'sums' starts anew" in run_for_a_while()
    assert "The stream 'sums' goes on from its checkpoint" in run_for_a_while()
    written = sorted((row["number"], row["sum"]) for row in rows())
    assert written == [(number, sum(range(number, 0, -2))) for number in range(1, len(written) + 1)]


def test_the_seeded_totals_are_those_that_the_example_shows():
    program = run(sys.executable, ROOT / "examples/seeded_totals.py")
    assert (program.returncode, program.stdout) == (0, "105\n[('A', 105), ('B', 200)]\n"), program.stderr
