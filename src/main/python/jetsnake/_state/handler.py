"""A stateful handler, and what stands beside it in its class or its module."""

from __future__ import annotations

import inspect
from typing import Any, Callable

from jetsnake._codec.columns import TAKES_BATCHES, Columns, as_sequence
from jetsnake._codec.errors import UsageError
from jetsnake._handler.calling import Handler
from jetsnake._handler.items import IN_TURN, per_item
from jetsnake._handler.operator import KeyedOperator
from jetsnake._handler.results import as_list, check_outputs, type_name
from jetsnake._handler.state import States, Timer
from jetsnake._handler.weights import drain


class StatefulHandler(KeyedOperator):
    def __init__(self, handler: Handler, module: object, name: str, flat: bool, takes_one: bool = False) -> None:
        """``takes_one`` says that a handler without a decorator is for one item and its state."""

        def find(attribute: str, default: Any = None) -> Any:
            return getattr(handler.target, attribute, getattr(module, attribute, default))

        handler.has_state = True
        self.name = name
        self.flat = flat
        self.has_close, self.wants_columns = handler.has_close, handler.wants_columns
        self._handler = handler
        self._call: Callable[..., Any] = handler.process
        self.version = find("STATE_VERSION", 0)
        migrate = find("migrate")
        self.migrate = None if migrate is None else lambda value, version: handler.settle(migrate(value, version))
        target = handler.target
        if takes_one and not handler.takes_batches:
            target = per_item(target.__call__ if inspect.ismethod(target.__call__) else target)
            self._call = lambda items, states: handler.settle(target(items, states))
        # Only per_item is known to finish with one item before it looks at the next one's state.
        is_in_turn = hasattr(target, IN_TURN) or hasattr(target.__call__, IN_TURN)
        self.distinct_keys = bool(find("DISTINCT_KEYS", handler.wants_columns or not is_in_turn))
        one, many = find("on_timer"), find("on_timers")
        self.timer_name = "on_timer" if many is None else "on_timers"
        self._on_timers = many or (one if one is None or hasattr(one, TAKES_BATCHES) else per_item(one))
        self.has_timers = self._on_timers is not None

        if type(self.version) is not int or not 0 <= self.version < 2**31:
            raise UsageError(f"STATE_VERSION must be a whole number from 0 up, but is {self.version!r:.200}")
        if self.migrate is not None and self.version == 0:
            raise UsageError("migrate would never be called, since there is no STATE_VERSION. Set STATE_VERSION = 1")
        if one is not None and many is not None:
            raise UsageError("there is both an on_timer and an on_timers. Keep one")
        _check(handler.target, name, "(items, states), or with per_item (item, state)")
        _check(one, "on_timer", "(timer, state)")
        _check(many, "on_timers", "(timers, states)")
        _check(migrate, "migrate", "(value, version)")

    def process(self, items: Any, states: Any = None) -> Any:
        """A result for each, which in a flat stage is its outputs. No code of the user's is left to run in them."""
        count = len(items)
        results = as_list(as_sequence(self._call(items, states)), count, self.name)
        if not self.flat or (type(results) is list and {list}.issuperset(map(type, results))):
            return results
        return [self._outputs(result, index) for index, result in enumerate(results)]

    def fire(self, timers: list[Timer], states: States) -> list[Any]:
        results = self._handler.settle(self._on_timers(list(timers), states))
        if results is None:
            return [[]] * len(timers)
        return [self._timer_outputs(result) for result in as_list(results, len(timers), self.timer_name)]

    def close(self) -> None:
        self._handler.close()

    def _outputs(self, result: Any, index: int) -> Any:
        result = as_sequence(result)
        if isinstance(result, (BaseException, Columns)) or type(result) is list:
            return result
        check_outputs(result, index, self.name)
        return drain(result, self.name)

    def _timer_outputs(self, result: Any) -> Any:
        if result is None:
            return []
        result = as_sequence(result)
        if isinstance(result, (BaseException, Columns)) or type(result) is list:
            return result
        if hasattr(type(result), "__next__"):
            return drain(result, self.timer_name)
        # A tuple may be meant as one output or as several.
        raise UsageError(
            f"{self.timer_name} returned {type_name(result)} for a timer. Return a list of outputs, such as [output], "
            "or None, or yield them"
        )


def _check(function: Any, name: str, expected: str) -> None:
    """Otherwise a stage with dead letters would succeed with nothing else."""
    if function is None:
        return
    if not callable(function):
        raise UsageError(f"{name} must be a function of {expected}, but is {type_name(function)}")
    # Other decorators than ours may supply arguments themselves.
    function = (
        function.__call__ if inspect.isfunction(function.__call__) or inspect.ismethod(function.__call__) else function
    )
    try:
        signature = inspect.signature(function, follow_wrapped=hasattr(function, TAKES_BATCHES))
    except ValueError:  # It is written in C.
        return
    try:
        signature.bind(None, None)
    except TypeError:
        raise UsageError(f"in a stateful stage, {name} takes {expected}, but it is declared as {signature}") from None
