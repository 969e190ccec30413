"""A worker's life: connect, import the handler, answer batches in order, leave."""

from __future__ import annotations

import contextlib
import faulthandler
import gc
import importlib
import os
import signal
from functools import partial
from time import perf_counter_ns
from typing import Any, Callable

from jetsnake._codec.frames import BATCH, ERROR, READY, RETIRING, STOP, Channel, Disconnected, connect
from jetsnake._handler import contexts, hooks
from jetsnake._handler.operator import Operator
from jetsnake._handler.outages import Backoff, Broken
from jetsnake._worker import logs
from jetsnake._worker.errors import describe, explain
from jetsnake._worker.imports import Imports
from jetsnake._worker.leaving import prepare_to_leave
from jetsnake._worker.memory import ResidentMemory, keep_freed_memory
from jetsnake._worker.running import BatchRunner
from jetsnake._worker.sharing import SharedMemory
from jetsnake._worker.watching import watch


class Worker:
    def __init__(self, channel: Channel, search_path: list[str], modules_at_start: set[str]) -> None:
        self._channel = channel
        self._settings = settings = channel.receive_value()
        _report_stacks(settings)
        self._shared = SharedMemory(channel, settings["shared_file"])
        logs.configure()
        # What only some stages need is imported only for them, and all of it before the project can shadow anything.
        self._runner_type = _runner_type(settings)
        if settings["library_version"] == "0.1.0":
            importlib.import_module("jetsnake._legacy").keep_json_floats()
        for name, pickled in settings["parameters"].items():
            if b"jetsnake._from_java" in pickled:  # A new job can have a stored config too.
                settings["parameters"][name] = importlib.import_module("jetsnake._legacy").upgraded_parameter(pickled)
        self._callbacks = contexts.callbacks_for(settings)
        self._context = contexts.install(settings, self._callbacks)
        contexts.share_with_children(settings)
        destination = os.environ.get("JETSNAKE_PROFILE")
        self._profiler = _part("profiling").Profiler(destination) if destination else None
        self._forking: Any = _part("forking") if settings["fork"] else None
        self._imports = Imports(os.getcwd(), search_path + settings["sources"], modules_at_start)
        self._memory = ResidentMemory(settings["memory_limit"])
        self._operator: Operator | None = None
        self._runner: BatchRunner | None = None
        self._activity = "importing {module!r}".format(**settings)

    def run(self) -> bool:
        """Returns whether the work ended in order, rather than in a fault."""
        try:
            self._runner = self._start()
            self._serve(self._runner)
        except Disconnected:
            raise
        except BaseException as error:
            with self._imports.standard_library_first():
                message = explain(
                    error, self._activity, None if self._runner is None else self._runner.describe_batch()
                )
            self._channel.send_value(ERROR, message)
            return False
        return True

    def close_quietly(self) -> None:
        """For every end but the orderly one, at which the member no longer listens."""
        Backoff.uninstall()
        try:
            if self._operator is not None:
                self._operator.close()
        except BaseException as error:
            logs.report(f"closing the handler failed:\n{describe(error)}")

    def _start(self) -> BatchRunner:
        settings = self._settings
        if self._forking is not None:
            self._forking.check_platform()
        runner_type, make_operator = self._load()
        # Full collections would go through all that was imported, again and again, and in a forked worker copy it too.
        gc.freeze()
        keep_freed_memory()
        if self._forking is not None:
            self._await_fork()
        self._activity = "an after_fork hook"
        while hooks.pending:
            hooks.pending.pop(0)()
        self._activity = "creating " + settings["name"]
        self._operator = operator = make_operator()
        self._memory.check_room_to_work()
        if self._profiler is not None:
            self._profiler.watch(operator)
        runner = runner_type(
            self._channel, self._shared, settings, operator, self._imports, self._memory, self._context._metrics
        )
        self._channel.send_value(READY, runner.prepare())
        return runner

    def _load(self) -> tuple[type[BatchRunner], Callable[[], Operator]]:
        """Does what counts as the import, and so happens before a fork."""
        settings, imports = self._settings, self._imports
        if self._runner_type is None:
            self._activity = "loading the step"
            return imports.load_program(settings["confined"])()  # type: ignore[no-any-return]
        target = imports.load(settings["module"], settings["function"], settings["confined"])
        return self._runner_type, partial(self._runner_type.operator_of, target, imports.loaded, settings)

    def _await_fork(self) -> None:
        """The fork server stays in here to its end. Each worker comes out, and takes on its own identity."""
        if self._callbacks is not None:
            self._callbacks.flush()
        # What the import counted is reported by the first worker alone.
        self._channel = connect(self._forking.serve(self._channel, self._context._metrics.take_changes))
        settings = self._channel.receive_value()
        _report_stacks(settings)
        self._shared = SharedMemory(self._channel, settings["shared_file"])
        self._context.local_worker_index = settings["worker_index"]
        self._context.worker_index = settings["first_worker_index"] + settings["worker_index"]
        contexts.share_with_children(settings)

    def _serve(self, runner: BatchRunner) -> None:
        self._activity = runner.name
        while True:
            idle_since = perf_counter_ns()
            kind, payload = self._shared.receive()
            if kind != BATCH:
                break
            runner.waited = perf_counter_ns() - idle_since
            try:
                runner.answer(payload)
            except Broken as broken:
                runner.forget_unanswered()
                self._channel.send_value(RETIRING, str(broken))
                break
            if self._memory.over_limit():
                self._channel.send(RETIRING, [])
                break
        self._activity, runner.size = "closing " + runner.name, 0
        runner.operator.close()
        if self._profiler is not None:
            self._profiler.report()
        if self._callbacks is not None:
            self._callbacks.flush()
        runner.report_metrics()
        self._channel.send(STOP, [])


def work(socket_path: str, search_path: list[str], modules_at_start: set[str]) -> None:
    worker, orderly = None, False
    # A cancel closes the socket and sends one interrupt, which may come at any point and must not hit the clean-up.
    with contextlib.suppress(KeyboardInterrupt):
        with contextlib.suppress(Disconnected):
            worker = Worker(connect(socket_path), search_path, modules_at_start)
            orderly = worker.run()
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if worker is not None:
        worker.close_quietly()
    gc.unfreeze()  # So that files which only a cycle holds are closed.
    prepare_to_leave(orderly)


def _report_stacks(settings: dict[str, Any]) -> None:
    """faulthandler writes from a signal handler, so it reports even while native code holds the GIL."""
    stacks = os.open(settings["stack_file"], os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    faulthandler.enable(stacks)
    faulthandler.register(signal.SIGUSR2, stacks)
    # For a process that is to go on: a look at another thread while that runs can crash it.
    faulthandler.register(signal.SIGURG, stacks, all_threads=False)
    watch(settings["files_for_watching"])


def _part(name: str) -> Any:
    return importlib.import_module(f"jetsnake._worker.{name}")


def _runner_type(settings: dict[str, Any]) -> type[BatchRunner] | None:
    """A Python program's steps choose their own."""
    if settings["codec"] == "ENVELOPES":
        return None
    if settings["codec"] == "STRINGS":
        return BatchRunner
    if "max_state_size" in settings:
        from jetsnake._worker.keyed import KeyedRunner

        return KeyedRunner
    from jetsnake._worker import flattening, isolating, typed

    if settings["keeps_failures"]:
        return isolating.IsolatingFlatMapRunner if settings["flat"] else isolating.IsolatingRunner
    return flattening.FlatMapRunner if settings["flat"] else typed.ValueRunner
