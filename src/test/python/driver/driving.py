"""Helpers for the tests that drive pipelines. They need the jars of ``mvn package``."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time
import uuid
from pathlib import Path

from py4j.protocol import Py4JJavaError

import jetsnake

ROOT = Path(__file__).resolve().parents[4]
COMMAND = str(ROOT / "bin" / "jetsnake")
PATIENCE = float(os.environ.get("PATIENCE", "120"))  # Only keeps a broken test from hanging.


def until(condition, pause=0.02, patience=1):
    deadline = time.monotonic() + patience * PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(pause)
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


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def count(item, state):
    state.value = (state.value or 0) + 1
    return state.value


def lines_in(folder):
    """Those that a stream has committed, in the order of their files."""
    return [line for file in sorted(Path(folder).glob("[0-9]*[0-9]")) for line in file.read_text().splitlines()]


class Feed:
    """A stream's input that a test adds to, and its exactly-once output. Both outlast any job."""

    def __init__(self, directory):
        directory.mkdir(exist_ok=True)
        self.file, self.out = directory / "in.jsonl", directory / "out"
        self.file.touch()

    def send(self, *items):
        with open(self.file, "a") as file:
            file.write("".join(json.dumps(item) + "\n" for item in items))

    def read(self, jet, **options):
        path = self.file

        def lines(position):
            with open(path, "rb") as file:
                file.seek(position or 0)
                while True:
                    line = file.readline()
                    if line.endswith(b"\n"):
                        yield json.loads(line), file.tell()
                    else:
                        file.seek(-len(line), os.SEEK_CUR)
                        time.sleep(0.01)

        return jet.source(lines, **options)

    def start(self, stage, name="stream", **options):
        return stage.start(name, to=jetsnake.sinks.json(self.out), **{"snapshot_interval": 0.1, **options})

    def output(self, at_least=0):
        [lines] = until(lambda: [found for found in [lines_in(self.out)] if len(found) >= at_least])
        return list(map(json.loads, lines))


def logged(job, text):
    """Waits for a line of the job's log."""
    return until(lambda: next((line for line in job.logs() if text in line), None))


class Members:
    """``jetsnake member`` processes on loopback. A member that is ``None`` is not started yet."""

    def __init__(self, logs, commands=(COMMAND, COMMAND), flags=(), heap=None, debugged=False):
        ports = free_ports(len(commands) * (1 + debugged))
        self._ports, self.debuggers_ports = ports[: len(commands)], ports[len(commands) :]
        self._logs, self._flags = logs, flags
        self._variables = {} if heap is None else {"JAVA_OPTS": f"{os.environ['JAVA_OPTS']} -Xmx{heap}"}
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
        self.home(index).mkdir(exist_ok=True)
        variables = environment(**self._variables)
        if self.debuggers_ports:
            address = f"127.0.0.1:{self.debuggers_ports[index]}"
            variables["JAVA_OPTS"] += (
                f" -agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address={address}"
            )
        with open(self._logs / f"{port}.log", "a") as log:
            self.processes[index] = member = subprocess.Popen(
                [command, "member", *flags, "--journal=*", "--property=hazelcast.partition.count=31"],
                stdout=subprocess.PIPE,
                stderr=log,
                env=variables,
                cwd=self.home(index),
            )
        assert member.stdout.readline().startswith(b"Ready")

    def home(self, index):
        """The member's working directory."""
        return self._logs / str(self._ports[index])

    def log(self, index):
        return (self._logs / f"{self._ports[index]}.log").read_text()

    def connect(self, *indexes):
        """To these members, or to any."""
        addresses = [f"127.0.0.1:{self._ports[index]}" for index in indexes]
        return jetsnake.connect(",".join(addresses) or self.address, cluster_name=self.name)

    def command(self, *arguments):
        return run(COMMAND, *arguments, *self.flags)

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
