"""Runs asynchronous actions: a bounded number at a time, and all of them from one thread."""

from __future__ import annotations

import collections
import contextlib
import logging
import selectors
import socket
import threading
from concurrent.futures import Future
from typing import Any, Callable, TypeVar

from jetsnake._driver.actions import Action
from jetsnake._driver.errors import JetError
from jetsnake._driver.transfer import Transfer

R = TypeVar("R")


class _JobFuture(Future[Any]):
    """To its base class it is pending until it ends, which is what lets ``cancel()`` succeed on a running job."""

    started = False

    def running(self) -> bool:
        return self.started and not self.done()


class _Task:
    def __init__(self, action: Action[Any]) -> None:
        self.action = action
        self.batches = action.batches(snapshot=True)
        self.future = _JobFuture()
        self.items: list[Any] = []
        self.transfer: Transfer | None = None
        self.settle: Callable[[], None] | None = None
        """Completes the future. Once it is set, the job is only waited for."""

    def start(self) -> Transfer:
        self.future.started = True
        self.transfer = self.action.begin()
        return self.transfer

    def advance(self, work: Callable[[Transfer], None]) -> None:
        assert self.transfer is not None
        try:
            work(self.transfer)
            if self.action.is_complete(self.transfer, self.items):
                result = self.action.result(self.transfer, self.items)
                self.stop(lambda: self.future.set_result(result))
        except Exception as error:
            self.fail(error)

    def fail(self, error: BaseException) -> None:
        self.stop(lambda: self.future.set_exception(error))

    def stop(self, settle: Callable[[], None] = lambda: None) -> None:
        self.settle = self.settle or settle
        self.batches, self.items = iter(()), []
        if self.transfer is not None:
            self.transfer.cancel()

    def complete(self) -> None:
        """``wait`` and ``as_completed`` see even a cancelled future only now, when its job has cleaned up."""
        try:
            if self.future.set_running_or_notify_cancel() and self.settle is not None:
                self.settle()
        except BaseException:  # A Future lets a callback's SystemExit through, which would end all the others' thread.
            logging.getLogger("jetsnake").exception("a future's callback failed")


class Scheduler:
    def __init__(self, max_jobs: int) -> None:
        self._max_jobs = max_jobs
        self._lock = threading.Lock()
        self._waiting: collections.deque[_Task] = collections.deque()
        self._running: list[_Task] = []
        self._thread: threading.Thread | None = None
        self._closed = False
        self._bell, self._ringer = socket.socketpair()
        self._ringer.setblocking(False)

    def submit(self, action: Action[R]) -> Future[R]:
        task = _Task(action)
        task.future.add_done_callback(lambda future: self._ring())
        with self._lock:
            if self._closed:
                raise JetError("this connection is closed")
            self._waiting.append(task)
            if self._thread is None:
                self._thread = threading.Thread(target=self._serve, name="jetsnake futures", daemon=True)
                self._thread.start()
        self._ring()
        return task.future

    def close(self) -> int:
        """Cancels what is unfinished, waits for its clean-up, and returns how many actions that was."""
        with self._lock:
            self._closed = True
            futures = [task.future for task in (*self._waiting, *self._running)]
        cancelled = sum(not future.done() and future.cancel() for future in futures)
        self._ring()
        if self._thread is None:
            self._close_bell()
        elif self._thread is not threading.current_thread():
            self._thread.join()
        return cancelled

    def _ring(self) -> None:
        with contextlib.suppress(OSError):  # It is ringing already, or nobody listens any more.
            self._ringer.send(b"!")

    def _close_bell(self) -> None:
        self._bell.close()
        self._ringer.close()

    def _serve(self) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self._bell, selectors.EVENT_READ)
            while self._waiting or self._running or not self._closed:
                self._heed_cancellations()
                started = self._start_next(selector)
                idle = self._closed and not self._running
                for key, _ in selector.select(0 if started or idle else None):
                    if key.data is None:
                        self._bell.recv(4096)
                    else:
                        self._read(key.data, selector)
        self._close_bell()

    def _heed_cancellations(self) -> None:
        with self._lock:
            dropped = {task for task in self._waiting if task.future.cancelled()}
            if dropped:
                self._waiting = collections.deque(task for task in self._waiting if task not in dropped)
        for task in dropped:
            task.complete()
        for task in self._running:
            if task.future.cancelled() and task.settle is None:
                task.stop()

    def _start_next(self, selector: selectors.BaseSelector) -> bool:
        with self._lock:
            if not self._waiting or len(self._running) >= self._max_jobs:
                return False
            task = self._waiting.popleft()
            self._running.append(task)
        try:
            selector.register(task.start(), selectors.EVENT_READ, task)
        except Exception as error:
            task.fail(error)
            self._retire(task)
        else:
            task.advance(lambda transfer: transfer.send(task.batches))
        return True

    def _read(self, task: _Task, selector: selectors.BaseSelector) -> None:
        assert task.transfer is not None
        if task.settle is None:
            task.advance(lambda transfer: task.items.extend(transfer.receive()))
        elif not task.transfer.discard():
            selector.unregister(task.transfer)
            task.transfer.close()
            self._retire(task)

    def _retire(self, task: _Task) -> None:
        with self._lock:
            self._running.remove(task)
        task.complete()
