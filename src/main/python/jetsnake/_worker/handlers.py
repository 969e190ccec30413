"""Gives functions, classes and their ``async`` forms one shape: call with a batch, close at the end."""

from __future__ import annotations

import sys
from types import AsyncGeneratorType

from jetsnake._columns import WANTS_COLUMNS
from jetsnake._outages import repeating

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


class Handler:
    def __init__(self, target: Any) -> None:
        self._loop: Any = None
        self._close: Callable[[], Any] | None = None
        if isinstance(target, type) and any("__call__" in vars(base) for base in target.__mro__):
            target = self._instantiate(target)
            self._close = getattr(target, "close", None)
        self.target = target
        self.has_close: bool = getattr(target, "_jetsnake_has_close", self._close is not None)
        self.wants_columns = hasattr(target, WANTS_COLUMNS) or hasattr(target.__call__, WANTS_COLUMNS)

    def __call__(self, batch: Any) -> Any:
        count = len(batch)
        result = self.target(batch)
        if isinstance(result, AsyncGeneratorType):
            result = _collect(result, count + 1)  # It may never end, and one too many shows that it is wrong.
        return result if type(result) is list else self.settle(result)

    def close(self) -> None:
        close, self._close = self._close, None
        if close is not None:
            repeating(lambda: self.settle(close()))

    def _instantiate(self, kind: type) -> Any:
        inspect = sys.modules.get("inspect")  # Whoever writes async code has imported it, through asyncio.
        if inspect is None or not inspect.iscoroutinefunction(kind.__call__):
            return kind()

        async def within_the_loop() -> Any:  # Clients such as aiohttp's bind to the loop that is running.
            return kind()

        return self.settle(within_the_loop())

    def settle(self, result: Any) -> Any:
        """Runs what is asynchronous to its end."""
        if not hasattr(result, "__await__"):
            return result
        if self._loop is None:
            import asyncio

            # One loop for the worker's life, so that connections survive from batch to batch.
            self._loop = asyncio.new_event_loop()
            asyncio.set_event_loop(self._loop)
        return self._loop.run_until_complete(result)


async def _collect(results: Any, limit: int) -> list[Any]:
    collected = []
    async for result in results:
        collected.append(result)
        if len(collected) == limit:
            break
    return collected
