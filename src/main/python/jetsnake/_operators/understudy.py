"""Runs a step in a process of its own, for a worker in which an error may have broken the step's code.

The worker itself has to stay: it may be in the middle of reading or writing a file for the steps beside this one.
"""

from __future__ import annotations

import contextlib
import os
import socket
import subprocess
import sys
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from jetsnake._codec import classes
from jetsnake._handler.current import context
from jetsnake._handler.outages import Fatal
from jetsnake._operators import serialized
from jetsnake._operators.failures import Rejected, error_of
from jetsnake._operators.specs import StageSpec
from jetsnake._worker import logs

# The first entry of the path would be the project, whose modules may have the names of standard ones.
_START = "import sys; sys.path[0] = sys.argv[1]; from jetsnake._operators.understudy_main import main; main()"
_EXIT_SECONDS = 10


class Understudy:
    def __init__(self, index: int, stage: StageSpec) -> None:
        self._part = index, stage
        self._process: subprocess.Popen[bytes] | None = None
        self._connection: Connection | None = None

    def values_of(self, items: list[Any]) -> list[Any]:
        """As a ``StepFunction``. If a process breaks, the next takes the items singly until it meets the cause."""
        values: list[Any] = []
        size = len(items)
        while len(values) < len(items):
            part = items[len(values) : len(values) + size]
            sure = [Rejected(error_of(*value)) if is_failure else value for is_failure, value in self._ask(part)]
            values += sure
            if len(sure) < len(part):
                self.close()
                size = 1
            elif type(sure[-1]) is Rejected:
                size = len(items)
        return values

    def close(self) -> None:
        """Closes the step's handler there, and ends the process."""
        if self._process is None or self._connection is None:
            return
        try:
            self._ask(None)
        finally:
            self._connection.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_EXIT_SECONDS)
            self._process.kill()
            self._process.wait()
            self._process = self._connection = None

    def _ask(self, items: list[Any] | None) -> Any:
        connection = self._connection or self._start()
        try:
            connection.send_bytes(serialized.dumps(items))
            fault, answer, (increments, gauges) = classes.loads(connection.recv_bytes())
        except (EOFError, ConnectionError):
            logs.report("the process that runs a step for this worker has died")
            os._exit(1)  # So it is dealt with as any other crash.
        metrics = context()._metrics
        for name, amount in increments.items():
            metrics.add_own(name, amount)
        metrics.settings.update(gauges)
        if fault is not None:
            raise Fatal(fault)
        return answer

    def _start(self) -> Connection:
        ours, theirs = socket.socketpair()
        library = str(Path(__file__).parents[2])
        with theirs:
            command = [sys.executable, "-c", _START, library, str(theirs.fileno())]
            self._process = subprocess.Popen(command, pass_fds=[theirs.fileno()])
        self._connection = Connection(ours.detach())
        self._connection.send((sys.path, *self._part))
        return self._connection
