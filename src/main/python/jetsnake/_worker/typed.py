"""Calls the handler of a typed stage."""

from __future__ import annotations

from jetsnake._codec import columns, from_java
from jetsnake._codec.to_java import REDUCERS
from jetsnake._handler import results
from jetsnake._worker.running import BatchRunner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class ValueRunner(BatchRunner):
    reducers = REDUCERS

    def compute(self, items: Any) -> Any:
        if from_java.Unreadable.seen:
            from_java.raise_if_unreadable(items)
        count = len(items)
        values = results.as_list(results.as_sequence(self.operator.process(items)), count, self.name)
        return self.review(values)

    def review(self, values: Any) -> Any:
        if not isinstance(values, (columns.Columns, columns.Matrix)) and any(
            issubclass(kind, BaseException) for kind in set(map(type, values))
        ):
            results.raise_outage_among(values)
            return [self.on_exception(value) if isinstance(value, BaseException) else value for value in values]
        return values

    def on_exception(self, error: BaseException) -> object:
        """What takes the place of an item for which the handler has returned this."""
        raise error

    def blame(self, error: Exception) -> object:
        """What takes the place of an item whose own result has raised this, as it was read or encoded."""
        raise error
