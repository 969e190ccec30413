"""Sources that run in a worker: a user's generator, and items that have come with the job."""

from __future__ import annotations

import pickle
import queue
import threading
import time
from itertools import islice
from typing import Any, Callable, Iterator

from jetsnake._codec.copies import copied, copies
from jetsnake._codec.errors import UsageError
from jetsnake._handler.results import type_name
from jetsnake._handler.weights import weight_of_each
from jetsnake._operators import serialized

_RUN_BYTES = 1 << 20
_MAX_RUN = 1024
PATIENCE = 0.02  # The longest that a call waits for an item, and so holds a snapshot back.

Reader = Callable[[Any], Iterator[Any]]


def items_reader(_: None, file: str) -> Reader:
    def runs(_: None) -> Iterator[Any]:
        with open(file, "rb") as stored:
            for batch in iter(lambda: pickle.load(stored), None):
                yield copies(serialized.unpack(batch)[1]), None

    return runs


def generator_reader(function: Callable[[Any], Any]) -> Reader:
    """A bounded source starts over after a restart, as Jet's own do."""

    def runs(_: None) -> Iterator[Any]:
        pairs, size = iter(function(None)), 1
        while True:
            items = [_pair(each)[0] for each in islice(pairs, size)]
            if not items:
                return
            size = _next_size(items)
            yield items, None

    return runs


class Feed:
    """Runs an endless generator on a thread, so that it may wait for as long as it likes."""

    def __init__(self, function: Callable[[Any], Any], position: Any) -> None:
        self._queue: queue.Queue[Any] = queue.Queue(1)
        self._stopped = self._is_exhausted = False
        self._error: BaseException | None = None
        threading.Thread(target=self._run, args=(function, position), name="source", daemon=True).start()

    def take(self) -> list[tuple[Any, Any]]:
        """The items that are there, each with the position after it. It raises what the generator has raised."""
        if self._error is not None:
            raise self._error
        pairs: list[Any] = []
        deadline = time.monotonic() + PATIENCE
        while len(pairs) < self._queue.maxsize:
            try:
                pairs.append(self._queue.get(timeout=0 if pairs else max(0.0, deadline - time.monotonic())))
            except queue.Empty:
                break
            if isinstance(pairs[-1], BaseException):
                self._error = pairs.pop()
                break
        if pairs:
            self._queue.maxsize = max(1, min(4 * self._queue.maxsize, _RUN_BYTES // weight_of_each(pairs), _MAX_RUN))
        return pairs

    @property
    def has_ended(self) -> bool:
        return self._is_exhausted and self._queue.empty()

    def stop(self) -> None:
        self._stopped = True

    def _run(self, function: Callable[[Any], Any], position: Any) -> None:
        try:
            for each in function(position):
                if not self._put(_pair(each)):
                    return
            self._is_exhausted = True
        except BaseException as error:
            self._put(error)

    def _put(self, value: Any) -> bool:
        while not self._stopped:
            try:
                self._queue.put(value, timeout=0.1)
                return True
            except queue.Full:
                continue
        return False


def _pair(value: Any) -> tuple[Any, Any]:
    if type(value) is not tuple or len(value) != 2:
        raise UsageError(f"a source yields pairs of an item and the position after it, but gave {type_name(value)}")
    return copied(value[0]), copied(value[1])


def _next_size(items: list[Any]) -> int:
    return max(1, min(2 * len(items), _RUN_BYTES // weight_of_each(items), _MAX_RUN))
