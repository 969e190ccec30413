"""A worker's life: connect, import the handler, answer batches in order, leave."""

from __future__ import annotations

import _socket
import contextlib
import faulthandler
import logging
import os
import signal
import struct
from pickle import loads
from time import perf_counter_ns

from jetsnake._frames import BATCH, ERROR, READY, RESULTS, RETIRING, Channel, Disconnected
from jetsnake._worker import results
from jetsnake._worker.errors import Refusal, describe
from jetsnake._worker.imports import Imports
from jetsnake._worker.leaving import prepare_to_leave
from jetsnake._worker.memory import ResidentMemory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

_STATISTICS = struct.Struct("<qq")  # nanoseconds in the handler, resident bytes
_SOCKET_BUFFER = 1 << 20


class Worker:
    def __init__(self, channel: Channel, settings: dict[str, Any], imports: Imports) -> None:
        self._channel = channel
        self._settings = settings
        self._imports = imports
        self._name = "{module}.{function}".format(**settings)
        self._memory = ResidentMemory(settings["memory_limit"])

    def run(self) -> bool:
        """Returns whether the work ended in order, rather than in a fault."""
        activity = "importing {module!r}".format(**self._settings)
        try:
            handler = self._imports.load(
                self._settings["module"], self._settings["function"], self._settings["confined"]
            )
            self._memory.check_room_to_work()
            self._channel.send(READY, [])
            activity = self._name
            self._serve(handler)
        except Disconnected:
            raise
        except BaseException as error:
            with self._imports.standard_library_first():
                message = str(error) if isinstance(error, Refusal) else f"{activity} failed:\n{describe(error)}"
            self._channel.send_value(ERROR, message)
            return False
        return True

    def _serve(self, handler: Callable[[list[Any]], object]) -> None:
        while True:
            kind, payload = self._channel.receive()
            if kind != BATCH:
                return
            self._answer(handler, payload)
            if self._memory.over_limit():
                self._channel.send(RETIRING, [])
                return

    def _answer(self, handler: Callable[[list[Any]], object], payload: bytes) -> None:
        items = loads(payload)
        count = len(items)
        started = perf_counter_ns()
        values = results.as_list(handler(items), count, self._name)
        now = perf_counter_ns()
        elapsed = now - started
        resident = self._memory.sample(now)
        texts = results.as_strings(values, self._name)
        for chunks in results.encode_in_parts(texts, self._settings["max_item_size"], self._name):
            self._channel.send(RESULTS, [_STATISTICS.pack(elapsed, resident), *chunks])
            elapsed = 0


def work(socket_path: str, search_path: list[str], modules_at_start: set[str]) -> None:
    channel = _connect(socket_path)
    orderly = False
    with contextlib.suppress(Disconnected, KeyboardInterrupt):
        settings = channel.receive_value()
        # faulthandler writes from a signal handler, so it reports even while native code holds the GIL.
        stacks = os.open(settings["stack_file"], os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        faulthandler.enable(stacks)
        faulthandler.register(signal.SIGUSR2, stacks)
        logging.basicConfig(level=logging.INFO)
        orderly = Worker(channel, settings, Imports(os.getcwd(), search_path, modules_at_start)).run()
    prepare_to_leave(orderly)


def _connect(path: str) -> Channel:
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    connection.setsockopt(_socket.SOL_SOCKET, _socket.SO_SNDBUF, _SOCKET_BUFFER)
    connection.connect(path)
    fd = connection.detach()

    def disown() -> None:
        nowhere = os.open(os.devnull, os.O_RDONLY)
        os.dup2(nowhere, fd, inheritable=False)
        os.close(nowhere)

    # A process that the handler forks must not be able to take batches or answer them.
    os.register_at_fork(after_in_child=disown)
    return Channel(fd, fd)
