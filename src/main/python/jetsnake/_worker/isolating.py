"""Finds the items that fail, in a stage with dead letters."""

from __future__ import annotations

import pickle
import traceback

from jetsnake._codec.errors import Failed, UsageError
from jetsnake._codec.frames import Disconnected, encode
from jetsnake._handler.outages import outage_in
from jetsnake._worker.errors import describe
from jetsnake._worker.flattening import FlatMapRunner
from jetsnake._worker.typed import ValueRunner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class IsolatingRunner(ValueRunner):
    """Halves a batch that raises until the items that do so stand alone."""

    def answer(self, payload: bytes) -> None:
        payload = bytes(payload)  # Results may take its place before it is needed again.
        try:
            super().answer(payload)
            return
        except BaseException as error:
            if isinstance(error, Disconnected) or outage_in(error) is not None:
                raise
            failures = [self.failure_of(error)] if self.size == 1 else []
            traceback.clear_frames(error.__traceback__)  # The halves may need the memory that they hold.
        # With nothing to say, the frame still tells the member that a new call begins.
        self.send_results(len(failures), encode(failures, self.reducers))
        if not failures:
            items = pickle.loads(payload)[self.answered :]  # The handler may have changed the ones that it got.
            for half in filter(len, (items[: len(items) // 2], items[len(items) // 2 :])):
                self.answer(pickle.dumps(half, 4))

    def encode_alone(self, values: Any, start: int) -> list[bytes]:
        if type(values[start]) is Failed:  # Whatever the limit on a result is.
            self.encoder.learn(1, 0)
            return encode([values[start]], self.reducers)
        try:
            return super().encode_alone(values, start)
        except UsageError as mistake:
            return encode([self.failure_of(mistake)], self.reducers)

    def on_exception(self, error: BaseException) -> Failed:
        with self.imports.standard_library_first():
            return Failed(type(error).__name__, _message(error), describe(error))

    def blame(self, error: Exception) -> object:
        # The memory may have gone to the results of the item's neighbours.
        if outage_in(error) is not None or (isinstance(error, MemoryError) and self.size > 1):
            raise error
        return self.failure_of(error)

    def failure_of(self, error: BaseException) -> Failed:
        return Failed(None, str(error), str(error)) if isinstance(error, UsageError) else self.on_exception(error)


class IsolatingFlatMapRunner(IsolatingRunner, FlatMapRunner):
    """An item has all of its outputs, or one failure."""


def _message(error: BaseException) -> str:
    try:
        return str(error)[:2000]
    except Exception:
        return ""
