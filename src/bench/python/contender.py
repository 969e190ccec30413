"""What the contenders that are Python programs share. Each answers JSON lines from the Java class ``Rival``."""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable, Dict, Iterator, Mapping, Sequence, TextIO

from workloads import WORKLOADS, Workload

HERE = Path(__file__).resolve().parent
SEARCH_PATH = f"{HERE}{os.pathsep}{HERE / 'handlers'}"

Figures = Dict[str, Any]
Handler = Callable[[Any], Any]


def handler_of(workload: Workload) -> Handler:
    if str(HERE / "handlers") not in sys.path:
        sys.path.append(str(HERE / "handlers"))
    return getattr(importlib.import_module(workload.module), workload.function)  # type: ignore[no-any-return]


def busy_seconds() -> float:
    """Of all cores together, whichever process they worked for."""
    user, nice, system, _, _, irq, soft_irq = map(int, Path("/proc/stat").read_text().split()[1:8])
    return (user + nice + system + irq + soft_irq) / os.sysconf("SC_CLK_TCK")


class Meter:
    """Calls the handler, and writes the rate into a file once it has run for a warm-up and then so many seconds."""

    def __init__(self, workload: str, seconds: float, file: str) -> None:
        self.workload, self.seconds, self.file = workload, seconds, file
        self._handler: Handler | None = None
        self._count = 0
        self._due = float("inf")
        self._start: tuple[float, int, float] | None = None
        self.done = False

    def __call__(self, items: Any) -> Any:
        if self._handler is None:
            self._handler = handler_of(WORKLOADS[self.workload])
            self._due = time.perf_counter() + self.seconds / 2
        results = self._handler(items)
        self.count(len(items))
        return results

    def count(self, items: int) -> None:
        """For a contender that has its own handler."""
        if self._count == 0 and self._handler is None:
            self._due = time.perf_counter() + self.seconds / 2
        self._count += items
        if time.perf_counter() > self._due:
            self._mark(time.perf_counter())

    def _mark(self, now: float) -> None:
        if self._start is None:
            self._start, self._due = (now, self._count, busy_seconds()), now + self.seconds
            return
        then, count, busy = self._start
        items = self._count - count
        figures = {
            "itemsPerSecond": items / (now - then),
            "cpuSecondsPerMillion": (busy_seconds() - busy) / items * 1e6,
        }
        Path(self.file + ".part").write_text(json.dumps(figures))
        os.rename(self.file + ".part", self.file)
        self._due, self.done = float("inf"), True


def await_figures(meter: Meter, check: Callable[[], object]) -> None:
    """``check`` raises if the job has failed."""
    deadline = time.monotonic() + 120
    while not os.path.exists(meter.file):
        check()
        if time.monotonic() > deadline:
            raise TimeoutError("no figure after two minutes")
        time.sleep(0.2)
    check()


@contextlib.contextmanager
def running(installation: str, script: Path, *arguments: str) -> Iterator[subprocess.Popen[str]]:
    """A program in one of the installations that ``bin/benchmark`` makes. It ends with its input, or is ended."""
    python = Path(sys.executable).parents[2] / installation / "bin/python3"
    with subprocess.Popen(
        [python, script, *arguments], stdin=subprocess.PIPE, text=True, start_new_session=True
    ) as program:
        try:
            yield program
        finally:
            with contextlib.suppress(subprocess.TimeoutExpired):
                program.communicate(timeout=30 if installation == "python" else 0.1)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(program.pid, signal.SIGKILL)


def answer_each(trial: Callable[..., Figures]) -> None:
    """For a referee, whose requests name a workload and an engine."""
    answers = _answers()
    for line in sys.stdin:
        print(json.dumps(trial(*json.loads(line)["workload"].split(":"))), file=answers)


def _answers() -> TextIO:
    """Greets, and sends all other output to the log."""
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    print("{}", file=answers)
    return answers


def serve(
    forms_of: Callable[[Any], Sequence[Any]],
    run: Callable[[Meter, Any], None],
    workloads: Mapping[str, Any] = WORKLOADS,
) -> None:
    """At the first request for a workload, all forms are tried briefly. The fastest is used from then on."""
    answers = _answers()
    best: dict[str, Any] = {}

    def trial(name: str, form: Any, seconds: float) -> Figures:
        with tempfile.TemporaryDirectory() as scratch:
            meter = Meter(name, seconds, f"{scratch}/figures")
            try:
                run(meter, form)
            except Exception as error:
                print(f"{name} as {form} failed: {error}", file=sys.stderr)
                return {"itemsPerSecond": 0, "form": f"would not run as {form}; see its log"}
            return {**json.loads(Path(meter.file).read_text()), "form": str(form)}

    for line in sys.stdin:
        request = json.loads(line)
        name, seconds = request["workload"], request["seconds"]
        if name not in best:
            forms = forms_of(workloads[name])
            pilots = [trial(name, form, seconds * min(1, 1.5 / len(forms))) for form in forms]
            figures, best[name] = max(zip(pilots, forms), key=lambda pilot: pilot[0]["itemsPerSecond"])
        else:
            figures = trial(name, best[name], seconds)
        print(json.dumps(figures), file=answers)
