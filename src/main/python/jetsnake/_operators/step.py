"""One step of a Python program's pipeline, applied to a list of items."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from itertools import chain, compress
from types import AsyncGeneratorType

from jetsnake._codec.copies import copies
from jetsnake._codec.errors import UsageError
from jetsnake._handler import results
from jetsnake._handler.calling import Handler
from jetsnake._handler.items import per_item
from jetsnake._handler.outages import refuse_used_up, repeating, repeating_each, unless_outage
from jetsnake._handler.results import as_sequence
from jetsnake._handler.weights import drain, drain_async

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable


class Step:
    """A ``Retry`` repeats this step's call alone, and not those of the steps that it is fused with."""

    def __init__(self, index: int, step: dict[str, Any], target: Any, max_batch_size: int) -> None:
        self._kind, self._name = step["kind"], step["name"]
        self._max_batch_size = max_batch_size
        self.handler = Handler(target, index, step.get("columns"))
        self._takes_batches = self._kind == "map_batches" or step["function"] is None or self.handler.takes_batches

    def __call__(self, items: list[Any]) -> tuple[list[Any], Iterable[int] | None]:
        """The outputs and, unless it is always one, how many of them each item gave."""
        values = self._of_batches(items) if self._takes_batches else self._of_each(items)
        if self._kind == "filter":
            kept = list(map(bool, values))
            return list(compress(items, kept)), kept
        if self._kind == "flat_map":
            return copies(list(chain.from_iterable(values))), map(len, values)  # One may be there twice.
        return (list(zip(values, items)) if self._kind == "key" else values), None

    def _of_batches(self, items: list[Any]) -> list[Any]:
        values: list[Any] = []
        for start in range(0, len(items), self._max_batch_size):
            values += repeating(partial(self._of_batch, items, start))
        return values

    def _of_batch(self, items: list[Any], start: int) -> list[Any]:
        batch = items[start : start + self._max_batch_size]
        count = len(batch)
        try:
            values = copies(results.as_list(as_sequence(self.handler(batch)), count, self._name))
        except Exception as error:
            refuse_used_up(error, items[start : start + count])
            raise
        if any(issubclass(kind, BaseException) for kind in set(map(type, values))):
            results.raise_outage_among(values)
            raise next(value for value in values if isinstance(value, BaseException))
        return list(map(self._flattened, values)) if self._kind == "flat_map" else values

    def _of_each(self, items: list[Any]) -> list[Any]:
        function = self.handler.target

        def flat(item: Any) -> Any:  # A generator's body runs only as it is read, and may raise Retry then.
            value = unless_outage(function(item))
            return value if hasattr(value, "__await__") else self._flattened(value)

        values = repeating_each(flat if self._kind == "flat_map" else function, items)
        if any(hasattr(kind, "__await__") for kind in set(map(type, values))):
            values = self._awaited(items, values)
            return list(map(self._flattened, values)) if self._kind == "flat_map" else values
        return values

    def _awaited(self, items: list[Any], values: list[Any]) -> list[Any]:
        unawaited = dict(enumerate(values))

        async def awaited(index: int) -> Any:
            value = unawaited.pop(index) if index in unawaited else self.handler.target(items[index])
            value = await value if hasattr(value, "__await__") else value
            return self._flattened(value) if self._kind == "flat_map" and type(value) is list else value

        return self.handler.settle(per_item(awaited)(range(len(items))))  # type: ignore[no-any-return]

    def _flattened(self, value: Any) -> list[Any]:
        outputs = value if type(value) is list else self._listed(value)
        for output in outputs:
            if isinstance(output, BaseException):
                unless_outage(output)
        return outputs

    def _listed(self, value: Any) -> list[Any]:
        if isinstance(value, AsyncGeneratorType):
            value = drain_async(value, self._name)
        value = as_sequence(self.handler.settle(value))
        if isinstance(value, (str, bytes, Mapping)) or not hasattr(value, "__iter__"):
            raise UsageError(
                f"{self._name} returned {results.type_name(value)}. It must return an iterable of outputs, "
                "such as [] to drop the item or [output] to keep one"
            )
        return value if type(value) is list else drain(value, self._name)
