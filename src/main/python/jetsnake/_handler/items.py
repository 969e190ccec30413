"""Handlers that are written for one item."""

from __future__ import annotations

import collections
import functools
import inspect
from typing import Any, Callable, Sequence, overload

from jetsnake._codec.columns import TAKES_BATCHES
from jetsnake._codec.copies import PLAIN, copied
from jetsnake._handler.context import keeps_failures
from jetsnake._handler.naming import made_by, public
from jetsnake._handler.outages import Backoff, Retry, outage_in, repeating_each, unless_outage
from jetsnake._handler.state import States, split_arguments
from jetsnake._handler.weights import drain_async, read_out

IN_TURN = "_jetsnake_in_turn"
"""An attribute of a handler that takes one item after the other."""
_DEFAULT_CONCURRENCY = 32

Handler = Callable[..., Any]


@overload
def per_item(function: Handler) -> Handler: ...
@overload
def per_item(*, concurrency: int) -> Callable[[Handler], Handler]: ...
@public
def per_item(function: Handler | None = None, *, concurrency: int | None = None) -> Any:
    """Turns a function or method of one item into a handler of a batch.

    An ``async`` function runs for up to ``concurrency`` items at a time (32 by default), and results keep their
    order. In a ``tryMap`` stage, an item's exception becomes its failure, and no item runs twice.
    :class:`Retry` repeats only the items that raised it. In a stateful stage, the function takes ``(item, state)``.

    >>> transform_list = jetsnake.per_item(lambda word: word.upper())
    >>> transform_list(["a", "b"])
    ['A', 'B']
    """
    if concurrency is not None and concurrency < 1:
        raise ValueError(f"concurrency must be at least 1, but is {concurrency}")
    if function is None:
        return functools.partial(per_item, concurrency=concurrency)
    is_async = inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)
    if concurrency is not None and not is_async:
        raise TypeError("concurrency is for async functions; for more processes, raise the local parallelism")
    handler = _concurrent(function, concurrency or _DEFAULT_CONCURRENCY) if is_async else _sequential(function)
    setattr(handler, TAKES_BATCHES, True)
    if not is_async:
        setattr(handler, IN_TURN, True)
    return made_by("per_item", {"concurrency": concurrency}, function, handler)


def _sequential(function: Handler) -> Handler:
    def attempt(call: Handler, count: int, item: Any) -> Any:
        try:
            return read_out(call(item), "the handler")
        except Exception as error:
            if not _is_items_fault(error, count):
                raise
            return error

    @functools.wraps(function)
    def handler(*arguments: Any) -> list[Any]:
        call, items, states = _bind(function, arguments)
        if states is not None:
            return _each_with_state(call, items, states)
        if keeps_failures():
            return repeating_each(functools.partial(attempt, call, len(items)), items)
        # A generator function's body runs only as the stage reads it, which lets it have any number of outputs.
        if inspect.isgeneratorfunction(function):
            return repeating_each(call, items)
        return repeating_each(lambda item: read_out(call(item), "the handler"), items)

    return handler


def _each_with_state(function: Handler, items: Sequence[Any], states: States) -> list[Any]:
    call, keeps = states._call, keeps_failures()
    if keeps:  # So that one item's change can be undone.
        call.require_distinct_keys()

    results: list[Any] = []
    backoffs: dict[int, Backoff] = collections.defaultdict(Backoff)
    for call.position, (item, state) in enumerate(zip(items, states)):
        while True:
            try:
                result = function(item, state)
                if type(result) is dict:
                    result = copied(result)
                elif type(result) not in PLAIN:
                    result = copied(unless_outage(read_out(result, "the handler")))
            except Exception as error:
                if isinstance(outage_in(error), Retry):
                    call.undo(call.position)
                    backoffs[call.position].wait(error)
                    continue
                if not (keeps and _is_items_fault(error, len(items))):
                    raise
                result = error
            results.append(result)
            break
    return results


def _concurrent(function: Handler, concurrency: int) -> Handler:
    import asyncio

    @functools.wraps(function)
    async def handler(*arguments: Any) -> list[Any]:
        call, items, states = _bind(function, arguments)
        if states is not None:  # A key's items must not overtake each other.
            states._call.require_distinct_keys()
        results: list[Any] = [None] * len(items)
        waiting = collections.deque(enumerate(items))
        postponed: dict[int, tuple[Any, Exception]] = {}
        backoffs: dict[int, Backoff] = collections.defaultdict(Backoff)

        async def work() -> None:
            while waiting and not postponed:  # A service that is down gets no further requests.
                index, item = waiting.popleft()
                try:
                    result = call(item) if states is None else call(item, states[index])
                    result = await (drain_async(result, "the handler") if inspect.isasyncgen(result) else result)
                    results[index] = copied(unless_outage(read_out(result, "the handler")))
                except Exception as error:
                    if isinstance(outage_in(error), Retry):
                        postponed[index] = item, error
                        if states is not None:
                            states._call.undo(index)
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


def _bind(function: Handler, arguments: Sequence[Any]) -> tuple[Handler, Sequence[Any], States | None]:
    selves, items, states = split_arguments(arguments)
    return functools.partial(function, *selves) if selves else function, items, states
