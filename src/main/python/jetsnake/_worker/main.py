"""A worker's life: connect, import the handler, answer batches in order, leave."""

from __future__ import annotations

import contextlib
import faulthandler
import gc
import os
import pickle
import signal
import sys
from time import perf_counter_ns

from jetsnake import _context, _hooks
from jetsnake._frames import BATCH, ERROR, READY, RETIRING, STOP, Channel, Disconnected, connect
from jetsnake._worker import logs
from jetsnake._worker.answering import Answerer
from jetsnake._worker.errors import Refusal, describe
from jetsnake._worker.handlers import Handler
from jetsnake._worker.imports import Imports
from jetsnake._worker.leaving import prepare_to_leave
from jetsnake._worker.memory import ResidentMemory
from jetsnake._worker.sharing import SharedMemory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from jetsnake._worker.callbacks import Callbacks
    from jetsnake._worker.profiling import Profiler


class Worker:
    def __init__(self, channel: Channel, search_path: list[str], modules_at_start: set[str]) -> None:
        self._channel = channel
        self._settings = settings = channel.receive_value()
        _report_stacks_to(settings["stack_file"])
        self._shared = SharedMemory(channel, settings["shared_file"])
        logs.configure()
        # What only some stages need is imported only for them, and all of it before the project can shadow anything.
        self._answerer_type = _answerer_type(settings["kind"])
        self._callbacks = _callbacks(settings)
        self._context = _make_context(settings, self._callbacks)
        self._profiler = _profiler(os.environ.get("JETSNAKE_PROFILE", ""))
        self._forking = _forking(settings)
        self._imports = Imports(os.getcwd(), search_path, modules_at_start)
        self._memory = ResidentMemory(settings["memory_limit"])
        self._handler: Handler | None = None
        self._activity = "importing {module!r}".format(**settings)

    def run(self) -> bool:
        """Returns whether the work ended in order, rather than in a fault."""
        try:
            self._serve(self._start())
        except Disconnected:
            raise
        except BaseException as error:
            with self._imports.standard_library_first():
                message = str(error) if isinstance(error, Refusal) else f"{self._activity} failed:\n{describe(error)}"
            self._channel.send_value(ERROR, message)
            return False
        return True

    def close_quietly(self) -> None:
        """For every end but the orderly one, at which the member no longer listens."""
        try:
            if self._handler is not None:
                self._handler.close()
        except BaseException as error:
            logs.report(f"closing the handler failed:\n{describe(error)}")

    def _start(self) -> Answerer:
        settings = self._settings
        if self._forking is not None:
            self._forking.check_platform()
        target = self._imports.load(settings["module"], settings["function"], settings["confined"])
        if hasattr(target, "_jetsnake_load"):  # A driving program's steps are what it imports.
            target._jetsnake_load()
        # Full collections would go through all that was imported, again and again, and in a forked worker copy it too.
        gc.freeze()
        if self._forking is not None:
            self._await_fork()
        self._activity = "an after_fork hook"
        while _hooks.pending:
            _hooks.pending.pop(0)()
        self._activity = "creating {module}.{function}".format(**settings)
        self._handler = handler = Handler(target)
        self._memory.check_room_to_work()
        self._channel.send_value(READY, handler.wants_columns)
        call = handler if self._profiler is None else self._profiler.around(handler)
        return self._answerer_type(
            self._channel, self._shared, settings, call, self._imports, self._memory, self._context._metrics
        )

    def _await_fork(self) -> None:
        """The template stays in here to its end. Each worker comes out, and takes on its own identity."""
        if self._callbacks is not None:
            self._callbacks.flush()
        # What the import counted is reported by the first worker alone.
        self._channel = connect(self._forking.serve(self._channel, self._context._metrics.take_changes))
        settings = self._channel.receive_value()
        _report_stacks_to(settings["stack_file"])
        self._shared = SharedMemory(self._channel, settings["shared_file"])
        self._context.local_worker_index = settings["worker_index"]
        self._context.worker_index = settings["first_worker_index"] + settings["worker_index"]

    def _serve(self, answerer: Answerer) -> None:
        self._activity = answerer.name
        while True:
            idle_since = perf_counter_ns()
            kind, payload = self._shared.receive()
            if kind != BATCH:
                break
            answerer.waited = perf_counter_ns() - idle_since
            answerer.answer(payload)
            if self._memory.over_limit():
                self._channel.send(RETIRING, [])
                return
        self._activity = "closing " + answerer.name
        assert self._handler is not None
        self._handler.close()
        if self._profiler is not None:
            self._profiler.report()
        if self._callbacks is not None:
            self._callbacks.flush()
        answerer.report_metrics()
        self._channel.send(STOP, [])


def work(socket_path: str, search_path: list[str], modules_at_start: set[str]) -> None:
    # glibc keeps freed memory up to twice the largest block that it has seen freed. Without this one, it would hand
    # a batch's memory back to the kernel and fault it in again for the next, at a cost that the benchmark shows.
    bytes(4 << 20)
    worker, orderly = None, False
    with contextlib.suppress(Disconnected, KeyboardInterrupt):
        worker = Worker(connect(socket_path), search_path, modules_at_start)
        orderly = worker.run()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # An interrupt meant for a call must not hit the clean-up.
    if worker is not None:
        worker.close_quietly()
    gc.unfreeze()  # So that files which only a cycle holds are closed.
    prepare_to_leave(orderly)


def _report_stacks_to(path: str) -> None:
    """faulthandler writes from a signal handler, so it reports even while native code holds the GIL."""
    stacks = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    faulthandler.enable(stacks)
    faulthandler.register(signal.SIGUSR2, stacks)


def _forking(settings: dict[str, Any]) -> Any:
    if not settings["fork"]:
        return None
    from jetsnake._worker import forking

    return forking


def _answerer_type(kind: str) -> type[Answerer]:
    if kind == "STRINGS":
        return Answerer
    from jetsnake._worker.typed import ANSWERERS

    return ANSWERERS[kind]


def _callbacks(settings: dict[str, Any]) -> Callbacks | None:
    if "callback_socket" not in settings:
        return None
    from jetsnake._worker.callbacks import Callbacks

    return Callbacks(settings["callback_socket"], settings["has_plugin"], settings["max_item_size"])


def _profiler(destination: str) -> Profiler | None:
    if not destination:
        return None
    from jetsnake._worker.profiling import Profiler

    return Profiler(destination)


def _make_context(settings: dict[str, Any], callbacks: Callbacks | None) -> _context.Context:
    def nobody(operation: str, argument: Any) -> Any:
        setter = "addLookupMap" if operation == "lookup" else "setPlugin"
        raise _context.CallbackError(f"this stage has nothing to {operation}. Call {setter} on its config")

    parameters = {name: pickle.loads(value) for name, value in settings["parameters"].items()}
    if "jetsnake._from_java" in sys.modules:
        sys.modules["jetsnake._from_java"].raise_if_unreadable(parameters)
    facts = {
        **settings["context"],
        "host": os.uname().nodename,
        "local_worker_index": settings["worker_index"],
        "worker_index": settings["first_worker_index"] + settings["worker_index"],
        "parameters": parameters,
        "files": {name: os.path.abspath(name) for name in settings["files"]},
    }
    context = _context.Context(callbacks or nobody, facts)
    context._keeps_failures = settings["kind"] == "TRY_MAP"
    _context.install(context)
    os.environ[_context.WORKER_VARIABLE] = "1"
    return context
