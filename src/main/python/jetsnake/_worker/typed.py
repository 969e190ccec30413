"""Calls the handler of a typed stage, and finds the items that fail where the stage wants to know."""

from __future__ import annotations

import pickle
from collections.abc import Mapping

from jetsnake import _columns, _from_java
from jetsnake._frames import Disconnected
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
        values = results.as_list(as_sequence(self.handler(items)), count, self.name)
        return self.review(values)

    def review(self, values: Any) -> Any:
        if not isinstance(values, (_columns.Columns, _columns.Matrix)) and any(
            issubclass(kind, BaseException) for kind in set(map(type, values))
        ):
            return [self.on_exception(value) if isinstance(value, BaseException) else value for value in values]
        return values

    def on_exception(self, error: BaseException) -> object:
        raise error


class FlatAnswerer(TypedAnswerer):
    def review(self, values: Any) -> Any:
        return [self._flattened(value, index) for index, value in enumerate(super().review(values))]

    def _flattened(self, value: Any, index: int) -> Any:
        if type(value) is list:
            return value
        value = as_sequence(value)
        if isinstance(value, (str, bytes, Mapping)) or not hasattr(value, "__iter__"):
            raise Refusal(
                f"{self.name} returned {results.type_name(value)} at index {index}. In a flatMap stage, each result "
                "is an iterable of outputs, such as [] to drop the item or [output] to keep one"
            )
        return value if isinstance(value, _columns.Columns) else list(value)


class IsolatingAnswerer(TypedAnswerer):
    """Halves a batch that raises until the items that do so stand alone."""

    def answer(self, payload: bytes) -> None:
        items = pickle.loads(payload)
        count = len(items)
        try:
            self.reply(self.timed(items))
            return
        except Disconnected:
            raise
        except BaseException as error:
            failure = self._failure(error) if count == 1 else None
        # With nothing to say, the frame still tells the member that a new call begins.
        self.reply([] if failure is None else [failure], limited=False)
        if failure is None:
            items = pickle.loads(payload)  # The handler may have changed the ones that it got.
            for half in (items[: count // 2], items[count // 2 :]):
                self.answer(pickle.dumps(half, 4))

    def on_exception(self, error: BaseException) -> object:
        with self.imports.standard_library_first():
            return Failed(type(error).__name__, _message(error), describe(error))

    def _failure(self, error: BaseException) -> object:
        return Failed(None, str(error), str(error)) if isinstance(error, Refusal) else self.on_exception(error)


ANSWERERS = {"MAP": TypedAnswerer, "FLAT_MAP": FlatAnswerer, "TRY_MAP": IsolatingAnswerer}


def _message(error: BaseException) -> str:
    try:
        return str(error)[:2000]
    except Exception:
        return ""


def as_sequence(result: Any) -> Any:
    """Takes tables and arrays apart by position, keeping what ``tolist`` would lose."""
    if type(result) is list:
        return result
    table = _columns.from_table(result)
    if table is not None:
        return table
    if hasattr(result, "to_pylist"):
        return result.to_pylist()
    if hasattr(result, "iloc"):
        return _columns.from_series(result)
    if type(result).__module__.startswith("numpy") and result.ndim > 0:
        if result.ndim == 2 and type(result).__name__ == "ndarray" and _columns.typecode_of(result):
            return _columns.Matrix(result)
        return _columns.from_vector(result) if result.ndim == 1 else list(result)
    return result
