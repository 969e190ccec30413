"""Gives functions, classes and their ``async`` forms one shape: call with a batch, close at the end."""

from __future__ import annotations

import contextlib
import sys
from types import AsyncGeneratorType
from typing import Any, Callable

from jetsnake._codec.columns import TAKES_BATCHES, WANTS_COLUMNS, Columns, Rows, Stack
from jetsnake._codec.copies import copied
from jetsnake._handler.operator import Operator
from jetsnake._handler.outages import Fatal, repeating

_ROUNDS_TO_CANCEL = 10
_SECONDS_TO_CANCEL = 0.1

loops: list[Any] = []
"""Those on which handlers run, for whoever asks for stacks."""


class Handler(Operator):
    def __init__(
        self,
        target: Any,
        step: int | None = None,
        declared: Any = None,
        arguments: Any = None,
        any_length: bool = False,
    ) -> None:
        """For a Python program's step: its place in the stage, what is known about its columns, the positional and
        keyword arguments of its class, and whether it may return another number of rows than it got.
        """
        self.has_state = False
        """If so, a failed call is undone, and its tasks must not go on."""
        self._any_length = any_length
        self._loop: Any = None
        self._close: Callable[[], Any] | None = None
        if isinstance(target, type) and any("__call__" in vars(base) for base in target.__mro__):
            target = self._instantiate(target, *(arguments or ((), {})))
            self._close = getattr(target, "close", None)
        self.target = target
        self.has_close = self._close is not None
        library = getattr(target, WANTS_COLUMNS, getattr(target.__call__, WANTS_COLUMNS, None))
        self.wants_columns = library is not None
        self.wants_stacks = library == "numpy" and sys.version_info >= (3, 8)
        self.takes_batches = (
            self.wants_columns or hasattr(target, TAKES_BATCHES) or hasattr(target.__call__, TAKES_BATCHES)
        )
        self._layout = None
        if self.wants_columns:
            from jetsnake._handler.tables.layout import shared_layout

            self._layout = shared_layout(str(step), declared, for_java=step is None)
            self._layout.any_length = any_length

    def process(self, items: Any, states: Any = None) -> Any:
        batch, count = items, len(items)
        if self._layout is not None:
            batch = batch if isinstance(batch, (Columns, Rows, Stack)) else Rows(batch)
            batch.layout = self._layout
        result = self.target(batch) if states is None else self.target(batch, states)
        if isinstance(result, AsyncGeneratorType) and not self._any_length:
            result = _collect(result, count + 1)  # It may never end, and one too many shows that it is wrong.
        return result if type(result) is list else self.settle(result)

    def expect(self, stored: Any) -> None:
        """The next rows are from a file whose columns have these kinds."""
        if self._layout is not None:
            self._layout.stored = stored

    def close(self) -> None:
        close, self._close = self._close, None
        if close is not None:
            repeating(lambda: self.settle(close()))

    def _instantiate(self, kind: type, args: Any, kwargs: Any) -> Any:
        # Whoever writes async code has imported the module, through asyncio. A project may have one of that name too.
        is_async = getattr(sys.modules.get("inspect"), "iscoroutinefunction", None)
        if is_async is None or not is_async(kind.__call__):
            return kind(*args, **kwargs)

        async def within_the_loop() -> Any:  # Clients such as aiohttp's bind to the loop that is running.
            return kind(*args, **kwargs)

        return self.settle(within_the_loop())

    def settle(self, result: Any) -> Any:
        """Runs what is asynchronous to its end."""
        if not hasattr(result, "__await__"):
            return result
        import asyncio

        if self._loop is None:
            # One loop for the worker's life, so that connections survive from batch to batch.
            self._loop = asyncio.new_event_loop()
            asyncio.set_event_loop(self._loop)
            loops.append(self._loop)
        earlier = asyncio.all_tasks(self._loop)
        try:
            return self._loop.run_until_complete(result)
        except BaseException as error:
            # The call's other tasks would go on in the next call. There they would change a state that was undone,
            # or raise one of these two again, which stop the loop at once.
            if not (self.has_state or isinstance(error, (SystemExit, KeyboardInterrupt))):
                raise
            for _ in range(_ROUNDS_TO_CANCEL):
                left = asyncio.all_tasks(self._loop) - earlier
                for task in left:
                    task.cancel()
                if left:
                    with contextlib.suppress(SystemExit, KeyboardInterrupt):
                        self._loop.run_until_complete(asyncio.wait(left, timeout=_SECONDS_TO_CANCEL))
            if self.has_state and asyncio.all_tasks(self._loop) - earlier:
                raise Fatal("a task of a failed call has ignored its cancellation, and might change a state") from error
            raise


async def _collect(results: Any, limit: int) -> list[Any]:
    collected = []
    async for result in results:
        collected.append(copied(result))
        if len(collected) == limit:
            break
    return collected
