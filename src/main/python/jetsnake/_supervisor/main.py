"""Obeys the member's commands, reports on its children, and ends them all once its standard input closes.

Standard input is the lifeline: the kernel closes it however the JVM ends. No user's code runs in this process,
so nothing can keep it from noticing.
"""

from __future__ import annotations

import contextlib
import os
import select
import signal

from jetsnake._codec.frames import MESSAGE, Channel, Disconnected
from jetsnake._supervisor import facts, tree
from jetsnake._supervisor.locks import Locks

_READ_SIZE = 65536
_READS_AFTER_EXIT = 16  # Enough for the largest pipe; a bound, because a grandchild may still be writing.


class Supervisor:
    def __init__(self, run_directory: str) -> None:
        self._channel = Channel(0, 1, buffer_size=0)  # Unbuffered, or poll would miss a queued command.
        self._poll = select.poll()
        self._children: dict[int, int] = {}  # pid to the member's id for it
        self._outputs: dict[int, int] = {}  # pipe to the member's id for the child
        self._lingering: set[int] = set()  # process groups that may outlive their leader
        self._locks = Locks()
        self._directories = [run_directory]
        self._locks.acquire(0, run_directory, shared=True)

    def run(self) -> None:
        wakeup, wakeup_writer = os.pipe()
        os.set_blocking(wakeup_writer, False)
        signal.set_wakeup_fd(wakeup_writer, warn_on_full_buffer=False)
        # A service manager signals every process of a member at once, and cleanup.sh has yet to run then.
        for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: None)
        self._poll.register(0, select.POLLIN)
        self._poll.register(wakeup, select.POLLIN)
        self._report("hello", 0, facts.describe_interpreter())
        tree.adopt_orphans()
        while True:
            for fd, _ in self._poll.poll(1000 if self._lingering else None):
                if fd == 0:
                    command, *arguments = self._channel.receive_value()
                    getattr(self, "_on_" + command)(*arguments)
                elif fd == wakeup:
                    os.read(wakeup, _READ_SIZE)
                    self._reap()
                elif fd in self._outputs:
                    self._relay(fd)
            # The id of an empty group can be given to a stranger, so it is forgotten at once.
            self._lingering = {
                group for group in self._lingering if group in self._children or tree.signal_group(group, 0)
            }

    def shut_down(self) -> None:
        tree.end_everything({*self._children, *self._lingering})
        for directory in self._directories:
            tree.remove_directory(directory)

    def _on_spawn(self, child: int, argv: list[str], cwd: str, variables: dict[str, str | None], linger: bool) -> None:
        pid, output = tree.spawn(argv, cwd, variables)
        self._watch(child, pid, output)
        if linger:
            self._lingering.add(pid)

    def _on_adopt(self, child: int, pid: int, output_path: str) -> None:
        if tree.is_child(pid):
            self._watch(child, pid, os.open(output_path, os.O_RDONLY | os.O_NONBLOCK))
        else:
            self._report("output", child, b"it ended at once, or this Python lacks ctypes, which forking needs\n")
            self._report("closed", child)
            self._report("exited", child, 127, None)

    def _on_signal(self, child: int, name: str) -> None:
        for pid in self._pids(child):
            os.kill(pid, getattr(signal, name))

    def _on_kill(self, child: int) -> None:
        for pid in self._pids(child):
            tree.kill_tree(pid)

    def _on_lock(self, lock: int, path: str, shared: bool) -> None:
        self._report("locked", lock, self._locks.acquire(lock, path, shared))

    def _on_unlock(self, lock: int) -> None:
        self._locks.release(lock)

    def _on_own(self, directory: str) -> None:
        self._directories.append(directory)

    def _watch(self, child: int, pid: int, output: int) -> None:
        self._children[pid] = child
        self._outputs[output] = child
        self._poll.register(output, select.POLLIN)
        self._report("started", child, pid)

    def _pids(self, child: int) -> list[int]:
        return [pid for pid, known in self._children.items() if known == child]

    def _reap(self) -> None:
        for pid, status in tree.reap():
            child = self._children.pop(pid, None)
            if child is None:
                continue
            if pid not in self._lingering:
                tree.signal_group(pid, signal.SIGKILL)
            for output in [fd for fd, known in self._outputs.items() if known == child]:
                for _ in range(_READS_AFTER_EXIT):
                    if not self._relay(output):
                        break
            self._report("exited", child, *tree.decode_status(status))

    def _relay(self, output: int) -> bool:
        try:
            data = os.read(output, _READ_SIZE)
        except BlockingIOError:
            return False
        if data:
            self._report("output", self._outputs[output], data)
        else:
            self._poll.unregister(output)
            os.close(output)
            self._report("closed", self._outputs.pop(output))
        return bool(data)

    def _report(self, *event: object) -> None:
        self._channel.send_value(MESSAGE, list(event))


def supervise(run_directory: str) -> None:
    with contextlib.suppress(PermissionError):
        os.setsid()  # Out of reach of a signal to the JVM's process group.
    supervisor = Supervisor(run_directory)
    try:
        with contextlib.suppress(Disconnected):
            supervisor.run()
    finally:
        supervisor.shut_down()
