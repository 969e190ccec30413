"""Helpers for the tests that drive pipelines. They need the jars of ``mvn package``."""

import contextlib
import os
import socket
import subprocess
import sys
import time
import uuid
from pathlib import Path

from py4j.protocol import Py4JJavaError

ROOT = Path(__file__).resolve().parents[4]
COMMAND = str(ROOT / "bin" / "jetsnake")
PATIENCE = float(os.environ.get("PATIENCE", "120"))  # Only keeps a broken test from hanging.


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


def is_running(pid):
    """A zombie counts as ended: in a container there may be nobody to collect it."""
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def descendants(root):
    """The command line of each, by pid."""
    found = {}
    for children in Path(f"/proc/{root}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            for pid in map(int, children.read_text().split()):
                found[pid] = Path(f"/proc/{pid}/cmdline").read_text().replace("\0", " ")
                found.update(descendants(pid))
    return found


def workers(root):
    return [pid for pid, command in descendants(root).items() if "_launch.py worker" in command]


def jvm_of(jet):
    return jet._session.gateway._jvm._process.pid


def until_steady(measure):
    """The value, once two that are half a second apart agree."""
    seen = [measure()]

    def agrees():
        time.sleep(0.5)
        seen.append(measure())
        return seen[-2] == seen[-1]

    until(agrees)
    return seen[-1]


def pid_in(file):
    return int(until(lambda: file.exists() and file.read_text()))


def stuck(file):
    """A function that writes its pid into the file, and never returns."""
    return lambda item: (Path(file).write_text(str(os.getpid())), time.sleep(3600))


def environment(**changes):
    """In which ``python3`` is this interpreter, and imports Jetsnake from the checkout."""
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    return {**os.environ, "PATH": path, "PYTHONPATH": str(ROOT / "src/main/python"), **changes}


def run(*command, **options):
    options.setdefault("env", environment())
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=600, **options)


class Members:
    """``jetsnake member`` processes on loopback. A member that is ``None`` is not started yet."""

    def __init__(self, logs, commands=(COMMAND, COMMAND), flags=()):
        with contextlib.ExitStack() as stack:
            sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in commands]
            self._ports = [each.getsockname()[1] for each in sockets]
        self._logs, self._flags = logs, flags
        self.name = uuid.uuid4().hex
        self.address = ",".join(f"127.0.0.1:{port}" for port in self._ports)
        self.flags = [f"--cluster={self.address}", f"--cluster-name={self.name}"]
        self.processes = [None] * len(commands)
        try:
            for index, command in enumerate(commands):
                if command is not None:
                    self.start(index, command)
        except BaseException:
            self.stop()
            raise

    def start(self, index, command=COMMAND):
        port = self._ports[index]
        flags = [f"--port={port}", f"--join={self.address}", f"--cluster-name={self.name}", *self._flags]
        with open(self._logs / f"{port}.log", "a") as log:
            self.processes[index] = member = subprocess.Popen(
                [command, "member", *flags, "--journal=*", "--property=hazelcast.partition.count=31"],
                stdout=subprocess.PIPE,
                stderr=log,
                env=environment(),
            )
        assert member.stdout.readline().startswith(b"Ready")

    def remove(self, index, how, jet):
        """Returns once the client has heard of it. Until then, Hazelcast fails the calls that it cannot repeat."""
        hazelcast = jet.hazelcast
        cluster = hazelcast.getCluster()
        self.processes[index].send_signal(how)
        self.processes[index].wait(PATIENCE)
        left = {port for port, each in zip(self._ports, self.processes, strict=True) if each and each.poll() is None}
        until(lambda: {member.getAddress().getPort() for member in cluster.getMembers().toArray()} == left)

        def takes_calls():
            with contextlib.suppress(Py4JJavaError):
                return hazelcast.getDistributedObjects() is not None

        until(takes_calls)

    def stop(self):
        for member in filter(None, self.processes):
            member.kill()
            member.wait(PATIENCE)
            member.stdout.close()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()
