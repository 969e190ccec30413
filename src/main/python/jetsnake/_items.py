"""Handlers that are written for one item."""

from __future__ import annotations

import functools
import inspect
from typing import Any, Callable, Sequence, overload

from jetsnake._context import keeps_failures

_DEFAULT_CONCURRENCY = 32

Handler = Callable[..., Any]


@overload
def per_item(function: Handler) -> Handler: ...
@overload
def per_item(*, concurrency: int) -> Callable[[Handler], Handler]: ...
def per_item(function: Handler | None = None, *, concurrency: int | None = None) -> Any:
    """Turns a function or method of one item into a handler of a batch.

    An ``async`` function runs for up to ``concurrency`` items at a time (32 by default), and results keep their
    order. In a ``tryMap`` stage, an item's exception becomes its failure, and no item runs twice.
    """
    if concurrency is not None and concurrency < 1:
        raise ValueError(f"concurrency must be at least 1, but is {concurrency}")
    if function is None:
        return functools.partial(per_item, concurrency=concurrency)
    if inspect.iscoroutinefunction(function):
        return _concurrent(function, concurrency or _DEFAULT_CONCURRENCY)
    if concurrency is not None:
        raise TypeError("concurrency is for async functions; for more processes, raise the local parallelism")
    return _sequential(function)


def _sequential(function: Handler) -> Handler:
    def attempt(call: Handler, item: Any) -> Any:
        try:
            result = call(item)
            return list(result) if inspect.isgenerator(result) else result  # Its body has yet to run.
        except Exception as error:
            return error

    @functools.wraps(function)
    def handler(*arguments: Any) -> list[Any]:
        call, items = _bind(function, arguments)
        return [attempt(call, item) for item in items] if keeps_failures() else list(map(call, items))

    return handler


def _concurrent(function: Handler, concurrency: int) -> Handler:
    import asyncio

    @functools.wraps(function)
    async def handler(*arguments: Any) -> list[Any]:
        call, items = _bind(function, arguments)
        results: list[Any] = [None] * len(items)
        waiting = enumerate(items)

        async def drain() -> None:
            for index, item in waiting:
                try:
                    results[index] = await call(item)
                except Exception as error:
                    if not keeps_failures():
                        raise
                    results[index] = error

        tasks = [asyncio.ensure_future(drain()) for _ in range(min(concurrency, len(items)))]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
        return results

    return handler


def _bind(function: Handler, arguments: Sequence[Any]) -> tuple[Handler, Sequence[Any]]:
    """The batch is the last argument; a method has ``self`` before it."""
    return functools.partial(function, *arguments[:-1]) if len(arguments) > 1 else function, arguments[-1]
