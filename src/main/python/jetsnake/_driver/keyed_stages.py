"""A pipeline whose items have keys, and what can be done for each key."""

from __future__ import annotations

import operator
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any, Callable, Generic, Iterable, Literal, Mapping, Sequence, TypeVar, overload

from jetsnake._driver import arguments
from jetsnake._driver.gathering import Aggregate, Window
from jetsnake._driver.graph import Keyed, Node, Step
from jetsnake._driver.keywords import PathLike, Settings
from jetsnake._driver.options import KeyedOptions, Sink, StateOptions
from jetsnake._driver.pickling import pickled
from jetsnake._handler.state import State, States

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from jetsnake._driver.stages import Stage

T = TypeVar("T")
R = TypeVar("R")
A = TypeVar("A")

_MAX_STATE = 1 << 30  # A window's size is not up to the user's code.


class _Groups(Generic[T]):
    def __init__(
        self, items: Stage[T], key: Step, window: Mapping[str, Any], initial: tuple[Node, str] | None = None
    ) -> None:
        self._items, self._session, self._key, self._window, self._initial = items, items._session, key, window, initial

    def aggregate(self, **aggregates: Any) -> Stage[dict[str, Any]]:
        """A dict for each key or window: ``key``, a window's ``start`` and ``end``, and the names that are given.

        Each argument is from :mod:`jetsnake.agg`, or else a setting, ``id`` or ``on_error``. On a stream without a
        window, each item gives its key's figures so far.

        >>> words = jet.items("to be or not to be".split()).key_by(len)
        >>> sorted((row["key"], row["n"]) for row in words.aggregate(n=jetsnake.agg.count()))
        [(2, 5), (3, 1)]
        """
        given = {name: value for name, value in aggregates.items() if not isinstance(value, Aggregate)}
        chosen = {name: value for name, value in aggregates.items() if name not in given}
        for name in given.keys() - {*Settings.__annotations__, "on_error", "id"}:
            raise TypeError(
                f"aggregate() takes such values as jetsnake.agg.sum('amount'), but {name}= is {given[name]!r:.100}"
            )
        reserved = ["key"] if self._window["kind"] == "all" else ["key", "start", "end"]
        if not chosen or chosen.keys() & reserved:
            raise TypeError(
                f"aggregate() needs such arguments as n=jetsnake.agg.count(), with other names than {reserved}"
            )
        functions = {name: each.of for name, each in chosen.items() if callable(each.of)}
        listed = [[name, each.kind, None if name in functions else each.of] for name, each in chosen.items()]
        on_error = self._session.on_error(given.pop("on_error", "fail"))
        own_id = arguments.identifier(given.pop("id", None))
        name = f"aggregate({', '.join(chosen)})"
        lift = Step("map", name, builtin="aggregates", options={"aggregates": listed}, on_error=on_error)
        step = Step("window", name, self._session.fixed(given) if given else None, builtin="aggregates")
        return self._gather(step, replace(lift, function=pickled(functions, name) if functions else None), own_id)

    def fold(
        self, initial: A | Callable[[], A], function: Callable[[A, T], A], **options: Unpack[KeyedOptions]
    ) -> Stage[dict[str, Any]]:
        """As ``aggregate``, with the field ``value``: what ``function(value, item)`` makes of all the items in turn.

        Each key or window starts with a copy of ``initial``, or with its result if it is callable. A window's items
        come in the order of their times.

        >>> words = jet.items("to be or not".split()).key_by(len)
        >>> sorted((row["key"], row["value"]) for row in words.fold("", lambda text, word: text + word))
        [(2, 'tobeor'), (3, 'not')]
        """
        if not callable(function):
            raise TypeError(f"fold() takes an initial value and then a function, but got {function!r:.100}")
        given, name = dict(options), f"fold({getattr(function, '__name__', type(function).__name__)})"
        on_error = self._session.on_error(given.pop("on_error", "fail"))
        own_id = arguments.identifier(given.pop("id", None))
        step = Step("fold", name, self._session.fixed(given), pickled((initial, function), name), on_error=on_error)
        if self._window["kind"] == "all":
            return self._then(Keyed(self._key, step, limits={"max_state_size": _MAX_STATE}, id=own_id))
        return self._gather(replace(step, kind="window", builtin="fold"), Step("map", name, builtin="fold"), own_id)

    def _gather(self, step: Step, lift: Step, own_id: str) -> Stage[dict[str, Any]]:
        return self._then(Keyed(self._key, step, lift, self._window, {"max_state_size": _MAX_STATE}, own_id))

    def _then(self, keyed: Keyed) -> Stage[Any]:
        if self._initial is None:
            return self._items._then(keyed)
        return self._items._then(replace(keyed, initial_version=self._initial[1]), self._initial[0])


class WindowedStage(_Groups[T]):
    """Each key's items in windows of time, from :meth:`KeyedStage.window`.

    >>> times = jet.items(7, 3).with_timestamps(float).key_by(lambda time: "all").window(jetsnake.tumbling(10))
    >>> times.fold(list, lambda seen, time: [*seen, time]).collect()
    [{'key': 'all', 'start': 0, 'end': 10, 'value': [3, 7]}]
    """


class KeyedStage(_Groups[T]):
    """Items with keys, from :meth:`Stage.key_by`. One worker in the cluster gets all of a key's items, in their order.

    >>> jet.items("a", "b", "a").key_by(str).aggregate(n=jetsnake.agg.count()).count()
    2
    """

    @overload
    def map_stateful(self, function: type | PathLike, **options: Unpack[StateOptions]) -> Stage[Any]: ...
    @overload
    def map_stateful(self, function: Callable[[T, State], R], **options: Unpack[StateOptions]) -> Stage[R]: ...
    def map_stateful(self, function: Any, **options: Unpack[StateOptions]) -> Stage[Any]:
        """The function takes an item and its key's :class:`State`, and returns a result.

        ``on_timer(timer, state)`` returns an iterable of outputs. A key that has had no item for ``time_to_live``
        seconds is removed.

        >>> def number(word, state):
        ...     state.value = (state.value or 0) + 1
        ...     return f"{word}{state.value}"
        >>> jet.items("a", "b", "a").key_by(str).map_stateful(number).collect()
        ['a1', 'b1', 'a2']
        """
        return self._stateful("map_stateful", function, options)

    @overload
    def flat_map_stateful(self, function: type | PathLike, **options: Unpack[StateOptions]) -> Stage[Any]: ...
    @overload
    def flat_map_stateful(
        self, function: Callable[[T, State], Iterable[R]], **options: Unpack[StateOptions]
    ) -> Stage[R]: ...
    def flat_map_stateful(self, function: Any, **options: Unpack[StateOptions]) -> Stage[Any]:
        """The same with an iterable of outputs for each item.

        >>> def first_only(word, state):
        ...     if state.value is None:
        ...         state.value = True
        ...         yield word
        >>> jet.items("a", "b", "a").key_by(str).flat_map_stateful(first_only).collect()
        ['a', 'b']
        """
        return self._stateful("flat_map_stateful", function, options)

    def map_stateful_batches(
        self, function: Callable[[list[T], States], Any] | type | PathLike, **options: Unpack[StateOptions]
    ) -> Stage[Any]:
        """The function takes items of many keys and the state of each, and returns one result for each item.

        >>> def totals(numbers, states):
        ...     for number, state in zip(numbers, states):
        ...         state.value = (state.value or 0) + number
        ...         yield state.value
        >>> jet.items(1, 2, 3, 4).key_by(lambda n: n % 2).map_stateful_batches(totals).collect()
        [1, 2, 4, 6]
        """
        return self._stateful("map_stateful_batches", function, options)

    def flat_map_stateful_batches(
        self,
        function: Callable[[list[T], States], Sequence[Iterable[Any]]] | type | PathLike,
        **options: Unpack[StateOptions],
    ) -> Stage[Any]:
        """The same with an iterable of outputs for each item.

        >>> keys = lambda numbers, states: [[state.key] * n for n, state in zip(numbers, states)]
        >>> jet.items(1, 2).key_by(str).flat_map_stateful_batches(keys).collect()
        ['1', '2', '2']
        """
        return self._stateful("flat_map_stateful_batches", function, options)

    def window(self, window: Window, *, late: Literal["drop", "fail"] | Sink = "fail") -> WindowedStage[T]:
        """Takes :func:`tumbling`, :func:`sliding` or :func:`session`.

        On a stream, ``late`` says what becomes of an item that comes after one of its windows has closed.

        >>> times = jet.items(3, 7, 12).with_timestamps(float).key_by(lambda time: "all")
        >>> times.window(jetsnake.tumbling(10)).aggregate(n=jetsnake.agg.count()).count()
        2
        """
        if not isinstance(window, Window):
            raise TypeError(
                f"window() takes jetsnake.tumbling(...), sliding(...) or session(...), but got {window!r:.100}"
            )
        if not self._items._node.traits.is_timed:
            raise TypeError("a window needs the items' times. Put with_timestamps() before key_by()")
        chosen = self._session.outlet("late", late, "drop", "fail")
        return WindowedStage(self._items, self._key, {**asdict(window), "late": chosen}, self._initial)

    def with_initial_state(self, pairs: Stage[Any], *, version: str | None = None) -> KeyedStage[T]:
        """Gives the next step its first state, from a bounded stage of ``(key, value)``, before its first item.

        A step that has its state from a checkpoint does without. With a ``version``, the pairs go on top of that state
        too, once for each version: they repair their keys, and the value ``None`` deletes one.

        >>> def total(sale, state):
        ...     state.value = (state.value or 0) + sale[1]
        ...     return sale[0], state.value
        >>> sales = jet.items(("tea", 1), ("jam", 2)).key_by(lambda sale: sale[0])
        >>> sales.with_initial_state(jet.items([("tea", 40)])).map_stateful(total).collect()
        [('tea', 41), ('jam', 2)]
        """
        named = "" if version is None else arguments.text(version, "version")
        return KeyedStage(self._items, self._key, self._window, (self._items._node_of(pairs), named))

    def _stateful(self, kind: str, function: Any, options: StateOptions) -> Stage[Any]:
        given: dict[str, Any] = dict(options)
        limits, on_timer = {}, given.pop("on_timer", None)
        own_id = arguments.identifier(given.pop("id", None))
        if "time_to_live" in given:
            limits["time_to_live"] = arguments.milliseconds("time_to_live", given.pop("time_to_live"))
        if "max_state_size" in given:
            limits["max_state_size"] = operator.index(given.pop("max_state_size"))
        if on_timer is not None and not callable(on_timer):
            raise TypeError(f"on_timer= takes a function of a timer and a state, but got {on_timer!r:.100}")
        step = self._session.step(kind, function, given)
        step = replace(step, settings=self._session.for_state(step.settings or {}, given))
        return self._then(
            Keyed(
                self._key,
                replace(step, options={"on_timer": on_timer and pickled(on_timer, "on_timer=")}),
                limits=limits,
                id=own_id,
            )
        )
