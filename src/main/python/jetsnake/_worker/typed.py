"""Calls the handler of a typed stage."""

from __future__ import annotations

from typing import Any

from jetsnake._codec import from_java
from jetsnake._codec.columns import as_sequence
from jetsnake._codec.to_java import REDUCERS
from jetsnake._handler import results
from jetsnake._worker.running import BatchRunner


class ValueRunner(BatchRunner):
    reducers = REDUCERS

    def compute(self, items: Any) -> Any:
        from_java.raise_if_unreadable(items)
        count = len(items)
        values = results.as_list(as_sequence(self.operator.process(items)), count, self.name)
        return self.review(values)

    def review(self, values: Any) -> Any:
        if results.has_exceptions(values):
            results.raise_outage_among(values)
            return [self.on_exception(value) if isinstance(value, BaseException) else value for value in values]
        return values

    def on_exception(self, error: BaseException) -> object:
        """What takes the place of an item for which the handler has returned this."""
        raise error

    def blame(self, error: Exception) -> object:
        """What takes the place of an item whose own result has raised this, as it was read or encoded."""
        raise error
