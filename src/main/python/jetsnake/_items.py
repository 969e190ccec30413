"""Handlers that are written for one item."""

from __future__ import annotations

import collections
import functools
import inspect
from typing import Any, Callable, Sequence, overload

from jetsnake._context import keeps_failures
from jetsnake._outages import Backoff, Retry, outage_in, repeating_each, unless_outage
from jetsnake._weights import drain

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
    :class:`Retry` repeats only the items that raised it.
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
    def attempt(call: Handler, count: int, item: Any) -> Any:
        try:
            result = call(item)
            return drain(result, "the handler") if inspect.isgenerator(result) else result  # Its body has yet to run.
        except Exception as error:
            if not _is_items_fault(error, count):
                raise
            return error

    @functools.wraps(function)
    def handler(*arguments: Any) -> list[Any]:
        call, items = _bind(function, arguments)
        return repeating_each(functools.partial(attempt, call, len(items)) if keeps_failures() else call, items)

    return handler


def _concurrent(function: Handler, concurrency: int) -> Handler:
    import asyncio

    @functools.wraps(function)
    async def handler(*arguments: Any) -> list[Any]:
        call, items = _bind(function, arguments)
        results: list[Any] = [None] * len(items)
        waiting = collections.deque(enumerate(items))
        postponed: dict[int, tuple[Any, Exception]] = {}
        backoffs: dict[int, Backoff] = collections.defaultdict(Backoff)

        async def work() -> None:
            while waiting and not postponed:  # A service that is down gets no further requests.
                index, item = waiting.popleft()
                try:
                    results[index] = unless_outage(await call(item))
                except Exception as error:
                    if isinstance(outage_in(error), Retry):
                        postponed[index] = item, error
                    elif keeps_failures() and _is_items_fault(error, len(items)):
                        results[index] = error
                    else:
                        raise

        while waiting:
            tasks = [asyncio.ensure_future(work()) for _ in range(min(concurrency, len(waiting)))]
            try:
                await asyncio.gather(*tasks)
            finally:
                for task in tasks:
                    task.cancel()
            if postponed:
                oldest = min(postponed)
                backoffs[oldest].wait(postponed[oldest][1])
                waiting.extendleft((index, postponed.pop(index)[0]) for index in sorted(postponed, reverse=True))
        return results

    return handler


def _is_items_fault(error: Exception, batch_size: int) -> bool:
    """The memory may have gone to the results of the item's neighbours."""
    return outage_in(error) is None and not (isinstance(error, MemoryError) and batch_size > 1)


def _bind(function: Handler, arguments: Sequence[Any]) -> tuple[Handler, Sequence[Any]]:
    """The batch is the last argument; a method has ``self`` before it."""
    return functools.partial(function, *arguments[:-1]) if len(arguments) > 1 else function, arguments[-1]
