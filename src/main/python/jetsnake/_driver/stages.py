"""A pipeline up to some point, and the steps that can follow."""

from __future__ import annotations

from dataclasses import asdict, replace
from datetime import timedelta
from typing import TYPE_CHECKING, Any, AsyncIterable, Awaitable, Callable, Iterable, Literal, TypeVar, overload

from jetsnake._driver import arguments
from jetsnake._driver.gathering import Window
from jetsnake._driver.graph import Join, Merge, Node, Operation, Rebalance, Timestamps
from jetsnake._driver.keyed_stages import KeyedStage
from jetsnake._driver.keywords import PathLike
from jetsnake._driver.options import CallOptions, OnError, StepOptions
from jetsnake._driver.stage_actions import Actions
from jetsnake._operators.records import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from jetsnake._driver.options import Calls

T = TypeVar("T")
U = TypeVar("U")
R = TypeVar("R")


class Stage(Actions[T]):
    """Items from a source, after some steps. It never changes: a step returns a new one, and each action runs a job.

    A step takes a callable, which is pickled there and then, or the path of a project or a ``.py`` file. A class is
    instantiated in each worker, with ``args`` and ``kwargs``. A project's handler always takes a batch and returns one
    result for each item. ``on_error`` is "fail", "skip", or a sink for each bad item with its error.

    >>> class Scale:
    ...     def __init__(self, factor):
    ...         self.factor = factor
    ...     def __call__(self, number):
    ...         return number * self.factor
    >>> jet.items("1", "two", "3").map(int, on_error="skip").map(Scale, args=[10]).collect()
    [10, 30]
    """

    @overload
    def map(self, function: type[Calls[Any, Any]] | PathLike, **options: Unpack[StepOptions]) -> Stage[Any]: ...
    @overload
    def map(self, function: Callable[[T], Awaitable[R]], **options: Unpack[StepOptions]) -> Stage[R]: ...
    @overload
    def map(self, function: Callable[[T], R], **options: Unpack[StepOptions]) -> Stage[R]: ...
    def map(self, function: Any, **options: Unpack[StepOptions]) -> Stage[Any]:
        """The function takes an item, and returns a result.

        >>> jet.items(1, 2).map(lambda n: n + 1).collect()
        [2, 3]
        """
        return self._then(self._session.step("map", function, options))

    def map_batches(
        self, function: Callable[[list[T]], Any] | type | PathLike, **options: Unpack[StepOptions]
    ) -> Stage[Any]:
        """The function takes a list of items, and returns one result for each.

        >>> jet.items(1, 2).map_batches(lambda numbers: [n + 1 for n in numbers]).collect()
        [2, 3]
        """
        return self._then(self._session.step("map_batches", function, options))

    def try_map(self, function: Callable[[T], Any] | type | PathLike, **options: Unpack[CallOptions]) -> Stage[Result]:
        """As :meth:`map`, with a :class:`Result` for each item, whether or not the function raises.

        >>> [(result.item, result.ok) for result in jet.items("1", "one").try_map(int)]
        [('1', True), ('one', False)]
        """
        if "on_error" in options:
            raise TypeError("try_map() keeps errors among its results, so it takes no on_error=")
        return self._then(replace(self._session.step("map", function, options), on_error="keep"))

    @overload
    def flat_map(self, function: type[Calls[Any, Any]] | PathLike, **options: Unpack[StepOptions]) -> Stage[Any]: ...
    @overload
    def flat_map(self, function: Callable[[T], Iterable[R]], **options: Unpack[StepOptions]) -> Stage[R]: ...
    @overload
    def flat_map(
        self, function: Callable[[T], Awaitable[Iterable[R]] | AsyncIterable[R]], **options: Unpack[StepOptions]
    ) -> Stage[R]: ...
    def flat_map(self, function: Any, **options: Unpack[StepOptions]) -> Stage[Any]:
        """The function returns an iterable of outputs for its item.

        >>> jet.items("a b", "c").flat_map(str.split).collect()
        ['a', 'b', 'c']
        """
        return self._then(self._session.step("flat_map", function, options))

    def flat_map_batches(
        self, function: Callable[[list[T]], Any] | type | PathLike, **options: Unpack[StepOptions]
    ) -> Stage[Any]:
        """The function takes a list of items or a table, and returns any number of outputs or rows.

        >>> dear = jetsnake.pandas_batch(lambda frame: frame[frame.price > 2])
        >>> jet.items({"price": 1}, {"price": 3}).flat_map_batches(dear).collect()
        [{'price': 3}]
        """
        return self._then(self._session.step("flat_map_batches", function, options))

    def filter(self, function: Callable[[T], object] | type | PathLike, **options: Unpack[StepOptions]) -> Stage[T]:
        """Keeps the items for which the function returns something true.

        >>> jet.items(1, 2, 3).filter(lambda n: n % 2).collect()
        [1, 3]
        """
        return self._then(self._session.step("filter", function, options))

    def rebalance(self, key: str | Callable[[T], Any] | None = None) -> Stage[T]:
        """Spreads the items over the next step's workers on all members: evenly, or so that a key has one worker.

        >>> sorted(jet.items("a", "b", "a").rebalance(str).map(str.upper, parallelism=2))
        ['A', 'A', 'B']
        """
        return self._then(Rebalance(None if key is None else self._session.selector("key", key)))

    def key_by(self, key: str | Callable[[T], Any], *, on_error: OnError = "fail") -> KeyedStage[T]:
        """Gives each item a key, for state, aggregates and windows. It takes a function or the name of a field.

        >>> sales = jet.items({"shop": "a", "units": 2}, {"shop": "a", "units": 5})
        >>> sales.key_by("shop").aggregate(units=jetsnake.agg.sum("units")).collect()
        [{'key': 'a', 'units': 7}]
        """
        step, whole = (
            self._session.selector("key", key, on_error),
            {**asdict(Window("all")), "late": "drop"},
        )  # None is ever late.
        return KeyedStage(self, step, whole)

    def with_timestamps(
        self,
        time: str | Callable[[T], Any] | None = None,
        *,
        lag: float | timedelta = 0,
        idle_timeout: float | timedelta | None = None,
        max_ahead: float | timedelta = 3600,
        on_error: OnError = "fail",
    ) -> Stage[T]:
        """Gives each item its event time: a datetime or seconds since 1970, from a function or a field.

        Without either, a Kafka record has its own. A stream waits ``lag`` seconds of event time for items that are out
        of order, and no longer for a partition that has been empty for ``idle_timeout`` seconds: by default 10, or
        for a generator that has not ended, never. A time more than ``max_ahead`` seconds after the member's is a bad
        record.

        >>> visits = jet.items([{"page": "home", "at": datetime.datetime(2024, 5, 1, 9, 30)}]).with_timestamps("at")
        >>> [row] = visits.key_by("page").window(jetsnake.tumbling(3600)).aggregate(n=jetsnake.agg.count())
        >>> row["start"]
        datetime.datetime(2024, 5, 1, 9, 0)
        """
        step = self._session.selector("timestamps", "record time" if time is None else time, on_error)
        step = replace(step, builtin="record_times", options={}) if time is None else step
        if self._node.traits.is_stream:
            step = replace(
                step, options={**step.options, "max_ahead": arguments.milliseconds("max_ahead", max_ahead, 0)}
            )
        idle = None if idle_timeout is None else arguments.milliseconds("idle_timeout", idle_timeout)
        return self._then(Timestamps(step, arguments.milliseconds("lag", lag, 0), idle))

    def union(self, *others: Stage[U]) -> Stage[T | U]:
        """The items of all the stages, in no particular order. Either all are streams, or none.

        >>> sorted(jet.items(1, 2).union(jet.items(2, 3)))
        [1, 2, 2, 3]
        """
        return self._then(Merge(), *map(self._node_of, others)) if others else self  # type: ignore[return-value]

    @overload
    def join(
        self,
        right: Stage[U],
        on: str | Callable[[T], Any],
        right_on: str | Callable[[U], Any] | None = None,
        *,
        how: Literal["inner"] = "inner",
    ) -> Stage[tuple[T, U]]: ...
    @overload
    def join(
        self,
        right: Stage[U],
        on: str | Callable[[T], Any],
        right_on: str | Callable[[U], Any] | None = None,
        *,
        how: Literal["left"],
    ) -> Stage[tuple[T, U | None]]: ...
    def join(self, right: Stage[Any], on: Any, right_on: Any = None, *, how: str = "inner") -> Stage[Any]:
        """A pair of each item with each item of ``right`` that has the same key, a field or a function's result.

        ``right`` is bounded, and every member holds all of it in memory. With ``how="left"``, an item without a match
        is paired with ``None``.

        >>> prices = jet.items([("tea", 3)])
        >>> jet.items("tea", "jam").join(prices, str, lambda price: price[0], how="left").collect()
        [('tea', ('tea', 3)), ('jam', None)]
        """
        keys = self._session.selector("key", on), self._session.selector("key", on if right_on is None else right_on)
        join = Join(*keys, keeps_left=arguments.choice("how", how, "inner", "left") == "left")
        return self._then(join, self._node_of(right))

    def __repr__(self) -> str:
        return f"<Stage {' > '.join(node.operation.name for node in self._node.lineage(lambda node: node.inputs[:1]))}>"

    def _then(self, operation: Operation, *others: Node) -> Stage[Any]:
        return Stage(self._session, Node(operation, (self._node, *others)))

    def _node_of(self, other: Stage[Any]) -> Node:
        if not isinstance(other, Stage) or other._session is not self._session:
            raise TypeError(f"expected a stage of the same connection, such as jet.items(...), but got {other!r:.100}")
        return other._node
