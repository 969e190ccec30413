"""Finds the items that fail, in a stage with dead letters."""

from __future__ import annotations

import pickle
import traceback

from jetsnake._codec.columns import Columns, Matrix
from jetsnake._codec.errors import Failed, UsageError
from jetsnake._codec.frames import METRICS, Disconnected, encode
from jetsnake._handler import results
from jetsnake._handler.outages import outage_in
from jetsnake._handler.soundness import Soundness, raise_failure_among
from jetsnake._worker.errors import describe, masked
from jetsnake._worker.flattening import FlatMapRunner
from jetsnake._worker.typed import ValueRunner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

    from jetsnake._handler.calling import Handler

_LOOK_AHEAD = 8


class IsolatingRunner(ValueRunner):
    """Halves a batch that raises until the items that do so stand alone."""

    def prepare(self, handler: Handler, module: object) -> dict[str, Any]:
        self._soundness = Soundness(self._probe, self.settings["context_file"] + ".doubts")
        return {}

    def answer(self, payload: bytes) -> None:
        self._soundness.begin()
        self._batch = bytes(payload)  # Results may take its place before it is needed again.
        self._isolate(self._batch, 0)

    def review(self, values: Any) -> Any:
        if isinstance(values, (Columns, Matrix)) or not any(
            issubclass(kind, BaseException) for kind in set(map(type, values))
        ):
            return values
        reviewed = super().review(values)
        self._soundness.review(values)
        good = next((index for index, value in enumerate(reviewed) if type(value) is not Failed), None)
        if good is not None and not hasattr(values[good], "__next__"):
            self._keep_example(self._first + self.answered + good)
        self._soundness.insist(self._items_from(self._first + self.size))
        return reviewed

    def _isolate(self, payload: bytes, first: int) -> None:
        """``first`` is the place of these items in the batch."""
        self._first, events = first, self._soundness.events
        try:
            super().answer(payload)
            if self._soundness.events == events:
                self._soundness.succeeded()
                self._keep_example(first)
            return
        except BaseException as error:
            if isinstance(error, Disconnected) or outage_in(error) is not None:
                raise
            self._soundness.failed(error)
            failures = [self.failure_of(error)] if self.size == 1 else []
            traceback.clear_frames(error.__traceback__)  # The halves may need the memory that they hold.
        if failures:
            self._soundness.insist(self._items_from(first + 1))
        # With nothing to say, the frame still tells the member that a new call begins.
        self.send_results(len(failures), encode(failures, self.reducers))
        if not failures:
            first += self.answered
            items = pickle.loads(payload)[self.answered :]  # The handler may have changed the ones that it got.
            middle = len(items) // 2
            for start, half in ((0, items[:middle]), (middle, items[middle:])):
                if len(half):
                    self._isolate(pickle.dumps(half, 4), first + start)

    def _keep_example(self, index: int) -> None:
        if self._soundness.wants_example:
            self._soundness.keep_example(pickle.loads(self._batch)[index : index + 1])

    def _items_from(self, start: int) -> Iterator[Any]:
        """The batch's next few, each as a batch of its own."""
        items = pickle.loads(self._batch)
        for index in range(start, min(start + _LOOK_AHEAD, len(items))):
            yield items[index : index + 1]

    def _probe(self, items: Any) -> None:
        self.channel.send_value(METRICS, [{}, {}])  # Any frame gives the next call the whole timeout.
        values = results.as_list(results.as_sequence(self.handler(items)), len(items), self.name)
        raise_failure_among(() if isinstance(values, (Columns, Matrix)) else values)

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


class IsolatingFlatMapRunner(IsolatingRunner, FlatMapRunner):
    """An item has all of its outputs, or one failure."""


def _message(error: BaseException) -> str:
    try:
        return masked(str(error))[:2000]
    except Exception:
        return ""
