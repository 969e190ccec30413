"""Turns a process that has imported the handler into the fork server from which a member's workers are forked."""

from __future__ import annotations

import atexit
import contextlib
import logging
import os
import random
import sys
import threading
import weakref
from types import ModuleType
from typing import Callable

from jetsnake._codec.errors import UsageError
from jetsnake._codec.frames import READY, Channel
from jetsnake._worker import logs


def check_platform() -> None:
    if sys.platform != "linux":
        raise UsageError("setForkAfterImport needs Linux; elsewhere, system libraries do not survive a fork")


def serve(channel: Channel, after_each: Callable[[], object]) -> str:
    """Forks whenever the member asks. Returns only in a new worker, with the socket that it is to connect to."""
    others = [thread.name for thread in threading.enumerate() if thread is not threading.current_thread()]
    if others:
        logs.report(f"the import started threads, which forked workers will not have: {', '.join(others)}")
    channel.send_value(READY, {})
    while True:
        socket_path, output_path, variables = channel.receive_value()
        pid = _fork_orphan(output_path)
        if pid == 0:
            os.environ.update(variables)
            _forget_exit_hooks()
            _reseed()
            return socket_path  # type: ignore[no-any-return]
        after_each()
        channel.send_value(READY, pid)


def _fork_orphan(output_path: str) -> int:
    """Forks twice, so that the supervisor inherits the worker and learns how it ends. Returns 0 in the worker."""
    os.mkfifo(output_path, 0o600)
    output = os.open(output_path, os.O_RDWR)  # Opening it only for writing would wait for the supervisor.
    reader, writer = os.pipe()
    middle = os.fork()
    if middle == 0:
        pid = -1
        try:
            pid = os.fork()
        finally:
            if pid != 0:
                os.write(writer, str(pid).encode())
                os._exit(0)
        os.setsid()
        os.dup2(output, 1)
        os.dup2(output, 2)
    os.close(output)
    os.close(writer)
    with open(reader, "rb", buffering=0) as answer:
        if middle == 0:
            return 0
        pid = int(answer.read(32) or -1)
    with contextlib.suppress(ChildProcessError):  # The handler may have SIGCHLD ignored.
        os.waitpid(middle, 0)
    if pid < 0:
        raise UsageError("the system cannot fork another worker. Is it short of memory or processes?")
    return pid


def _forget_exit_hooks() -> None:
    """What the import set up is the fork server's to remove. A worker that leaves must not take it from the others."""
    atexit._clear()
    atexit.register(logging.shutdown)
    weakref.finalize._registry.clear()  # type: ignore[attr-defined]
    weakref.finalize._registered_with_atexit = False  # type: ignore[attr-defined]


def _reseed() -> None:
    """Python sees to the functions of ``random``. These are the other generators that handlers commonly have."""
    numpy_random = sys.modules.get("numpy.random")
    if numpy_random is not None:
        numpy_random.seed()
    if "torch" in sys.modules:
        sys.modules["torch"].seed()
    project = os.getcwd() + os.sep
    for module in list(sys.modules.values()):
        # Plain attribute access would load the modules that are lazy.
        names = object.__getattribute__(module, "__dict__") if issubclass(type(module), ModuleType) else {}
        for value in list(names.values()) if str(names.get("__file__")).startswith(project) else ():
            if type(value) is random.Random or (numpy_random and type(value) is numpy_random.RandomState):
                value.seed()
            elif numpy_random and type(value) is getattr(numpy_random, "Generator", None):
                value.bit_generator.state = type(value.bit_generator)().state
