"""Handlers that take their batch as a DataFrame, a NumPy array or an Arrow table."""

from __future__ import annotations

import functools
import inspect
from typing import Any, Callable, Mapping, Sequence, overload

from jetsnake._codec.columns import TAKES_BATCHES, WANTS_COLUMNS
from jetsnake._handler.naming import made_by, public
from jetsnake._handler.state import split_arguments
from jetsnake._handler.tables import calls

Handler = Callable[..., Any]


@overload
def pandas_batch(function: Handler) -> Handler: ...
@overload
def pandas_batch(*, types: Mapping[str, type]) -> Callable[[Handler], Handler]: ...
@public
def pandas_batch(function: Handler | None = None, *, types: Mapping[str, type] | None = None) -> Any:
    """Hands the batch over as a DataFrame: a column for each field, or the one column ``value`` for plain items.

    Return a DataFrame for records, or a Series, an array or a list for plain values. Rows that were sorted go back to
    their places by their index. ``types`` declares columns, as in ``{"amount": float}``. Without it, maps and dicts
    that differ in their keys, types or gaps come in separate calls.

    >>> total = jetsnake.pandas_batch(lambda frame: frame.units * frame.price)
    >>> jet.items([{"units": 2, "price": 3}]).map_batches(total).collect()
    [6]
    """
    return _declaring("pandas", function, types)


@overload
def arrow_batch(function: Handler) -> Handler: ...
@overload
def arrow_batch(*, types: Mapping[str, type]) -> Callable[[Handler], Handler]: ...
@public
def arrow_batch(function: Handler | None = None, *, types: Mapping[str, type] | None = None) -> Any:
    """Like :func:`pandas_batch`, with a ``pyarrow.Table``. It has no index, so keep the rows' order.

    >>> units = jetsnake.arrow_batch(lambda table: table["units"])
    >>> jet.items([{"units": 2, "price": 3}]).map_batches(units).collect()
    [2]
    """
    return _declaring("arrow", function, types)


@overload
def polars_batch(function: Handler) -> Handler: ...
@overload
def polars_batch(*, types: Mapping[str, type]) -> Callable[[Handler], Handler]: ...
@public
def polars_batch(function: Handler | None = None, *, types: Mapping[str, type] | None = None) -> Any:
    """Like :func:`pandas_batch`, with a ``polars.DataFrame``. It has no index, so keep the rows' order.

    >>> total = jetsnake.polars_batch(lambda frame: frame["units"] * frame["price"])
    >>> jet.items([{"units": 2, "price": 3}]).map_batches(total).collect()
    [6]
    """
    return _declaring("polars", function, types)


@overload
def numpy_batch(function: Handler) -> Handler: ...
@overload
def numpy_batch(*, fields: Sequence[str] | None = None, dtype: Any = None) -> Callable[[Handler], Handler]: ...
@public
def numpy_batch(function: Handler | None = None, *, fields: Sequence[str] | None = None, dtype: Any = None) -> Any:
    """Hands the batch over as an array with one row for each item.

    Numbers give a vector. Arrays of numbers give a matrix, and so do records: a column for each of ``fields``, which
    by default is all of them in order; for Java maps, name them. Return an array with one row for each item, or a list.

    >>> sums = jetsnake.numpy_batch(lambda matrix: matrix.sum(axis=1).tolist())
    >>> jet.items([1, 2], [3, 4]).map_batches(sums).collect()
    [3, 7]
    """
    if function is None:
        return functools.partial(numpy_batch, fields=fields, dtype=dtype)
    return _converting("numpy", {"fields": fields, "dtype": dtype}, function)


def _declaring(library: str, function: Handler | None, types: Mapping[str, type] | None) -> Any:
    calls.check_types(types or {})
    decorate = functools.partial(_converting, library, {"types": dict(types or {})})
    return decorate if function is None else decorate(function)


def _converting(library: str, options: dict[str, Any], function: Handler) -> Handler:
    named = {**options, "name": getattr(function, "__qualname__", "")}

    @functools.wraps(function)
    def handler(*arguments: Any) -> Any:
        selves, batch, states = split_arguments(arguments)
        tables = calls.Tables(library, named, batch)
        for table in tables:
            with tables:
                tables.add(function(*selves, table, *tables.states_of_run(states)))
        return tables.result()

    @functools.wraps(function)
    async def async_handler(*arguments: Any) -> Any:
        selves, batch, states = split_arguments(arguments)
        tables = calls.Tables(library, named, batch)
        for table in tables:
            with tables:
                tables.add(await function(*selves, table, *tables.states_of_run(states)))
        return tables.result()

    chosen = async_handler if inspect.iscoroutinefunction(function) else handler
    setattr(chosen, WANTS_COLUMNS, library)
    setattr(chosen, TAKES_BATCHES, True)
    return made_by(f"{library}_batch", options, function, chosen)
