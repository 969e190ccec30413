"""Finds the items that fail, in a stage with dead letters."""

from __future__ import annotations

import pickle
from typing import Any, Callable, Iterator

from jetsnake._codec.columns import as_sequence
from jetsnake._codec.errors import Failed, UsageError
from jetsnake._codec.frames import METRICS, encode
from jetsnake._handler import results
from jetsnake._handler.isolation import ErrorPolicy
from jetsnake._handler.outages import outage_in
from jetsnake._handler.soundness import Soundness, raise_failure_among
from jetsnake._worker.errors import describe, masked
from jetsnake._worker.flattening import FlatMapRunner
from jetsnake._worker.typed import ValueRunner

_LOOK_AHEAD = 8


class IsolatingRunner(ValueRunner):
    def prepare(self) -> dict[str, Any]:
        self._policy = ErrorPolicy(keeps_failures=True)
        self._policy.soundness = self._soundness = Soundness(self._probe, self.settings["context_file"] + ".doubts")
        return super().prepare()

    def answer(self, payload: bytes) -> None:
        self._soundness.begin()
        super().answer(bytes(payload))  # Results may take its place before it is needed again.

    def answer_items(self, items: Any, reload: Callable[[], Any]) -> None:
        self._reload, self._unused, self._untouched = reload, [items], None
        self._policy.isolate(range(len(items)), self._attempt, self._reject, self._undone, self._example)

    def review(self, values: Any) -> Any:
        if not results.has_exceptions(values):
            return values
        reviewed = super().review(values)
        self._soundness.review(values)
        good = next((index for index, value in enumerate(reviewed) if type(value) is not Failed), None)
        if good is not None and not hasattr(values[good], "__next__") and self._soundness.wants_example:
            self._soundness.keep_example(next(self._items_from(self._first + self.answered + good)))
        self._soundness.insist(self._items_from(self._first + self.size))
        return reviewed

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
        self._soundness.failed(error)
        self._soundness.insist(self._items_from(self._first + self.answered + 1))
        return self.failure_of(error)

    def failure_of(self, error: BaseException) -> Failed:
        return Failed(None, str(error), str(error)) if isinstance(error, UsageError) else self.on_exception(error)

    def _attempt(self, indexes: range) -> None:
        self._first, self._end, self.answered = indexes.start, indexes.stop, 0  # Copying can fail too.
        super().answer_items(self._unused.pop() if self._unused else self._copies(), self._copies)

    def _copies(self) -> Any:
        if self._untouched is None:
            self._untouched = self._reload()
        return pickle.loads(pickle.dumps(self._untouched[self._first : self._end], 4))

    def _example(self, indexes: range) -> Any:
        return next(self._items_from(indexes.start))

    def _reject(self, index: int, error: BaseException) -> None:
        failure = self.failure_of(error)
        self._soundness.insist(self._items_from(index + 1))
        self.send_results(1, encode([failure], self.reducers))

    def _undone(self, indexes: range) -> range:
        self.send_results(0, encode([]))  # The frame tells the member that a new call begins.
        return indexes[self.answered :]

    def _items_from(self, start: int) -> Iterator[Any]:
        """The batch's next few, each as a batch of its own."""
        items = self._reload()
        for index in range(start, len(items))[:_LOOK_AHEAD]:
            yield items[index : index + 1]

    def _probe(self, items: Any) -> None:
        self.channel.send_value(METRICS, [{}, {}])  # Any frame gives the next call the whole timeout.
        values = results.as_list(as_sequence(self.operator.process(items)), len(items), self.name)
        raise_failure_among(values if type(values) is list else ())


class IsolatingFlatMapRunner(IsolatingRunner, FlatMapRunner):
    """An item has all of its outputs, or one failure."""


def _message(error: BaseException) -> str:
    try:
        return masked(str(error))[:2000]
    except Exception:
        return ""
