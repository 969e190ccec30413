"""Calls the handler of a typed stage, and finds the items that fail where the stage wants to know."""

from __future__ import annotations

import pickle
import traceback

from jetsnake import _columns, _from_java
from jetsnake._frames import Disconnected, encode
from jetsnake._outages import outage_in
from jetsnake._to_java import REDUCERS
from jetsnake._worker import results
from jetsnake._worker.answering import Answerer
from jetsnake._worker.errors import Failed, Refusal, describe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class TypedAnswerer(Answerer):
    reducers = REDUCERS

    def compute(self, items: Any) -> Any:
        if _from_java.Unreadable.seen:
            _from_java.raise_if_unreadable(items)
        count = len(items)
        values = results.as_list(results.as_sequence(self.handler(items)), count, self.name)
        return self.review(values)

    def review(self, values: Any) -> Any:
        if not isinstance(values, (_columns.Columns, _columns.Matrix)) and any(
            issubclass(kind, BaseException) for kind in set(map(type, values))
        ):
            results.raise_outage_among(values)
            return [self.on_exception(value) if isinstance(value, BaseException) else value for value in values]
        return values

    def on_exception(self, error: BaseException) -> object:
        raise error


class IsolatingAnswerer(TypedAnswerer):
    """Halves a batch that raises until the items that do so stand alone."""

    def answer(self, payload: bytes) -> None:
        payload = bytes(payload)  # Results may take its place before it is needed again.
        try:
            super().answer(payload)
            return
        except BaseException as error:
            if isinstance(error, Disconnected) or outage_in(error) is not None:
                raise
            failures = [self._failure(error)] if self.size == 1 else []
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
        except Refusal as refusal:
            return encode([self._failure(refusal)], self.reducers)

    def on_exception(self, error: BaseException) -> object:
        with self.imports.standard_library_first():
            return Failed(type(error).__name__, _message(error), describe(error))

    def _failure(self, error: BaseException) -> object:
        return Failed(None, str(error), str(error)) if isinstance(error, Refusal) else self.on_exception(error)


def _message(error: BaseException) -> str:
    try:
        return str(error)[:2000]
    except Exception:
        return ""
