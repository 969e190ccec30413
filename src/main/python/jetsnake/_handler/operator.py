"""The one interface through which a worker runs anything: a user's handler, or a Python program's steps."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Callable

if TYPE_CHECKING:
    from jetsnake._handler.state import States, Timer


class Operator:
    """One thread calls it: ``process`` and ``fire`` any number of times, and then ``close``.

    A call that raises may be repeated, with the same items or with fewer.
    """

    has_close = False
    """Whether it may hold data that only ``close`` would write."""
    remembers_input = False
    """Whether another instance could not go on from the first item that this one has not answered."""
    wants_columns = wants_stacks = False

    def process(self, items: Any, states: Any = None) -> Any:
        """A result for each item. Only a :class:`KeyedOperator` gets their states."""
        raise NotImplementedError

    def fire(self, timers: list[Timer], states: States) -> list[Any]:
        """The outputs of each timer."""
        raise NotImplementedError

    def take_failures(self) -> list[Any]:
        """The content of a ``FAILURES`` frame for each step that has set items aside itself since the last call."""
        return []

    def close(self) -> None:
        """It may be called again."""


class KeyedOperator(Operator):
    """The engine saves what a call does to its states, or undoes that if it raises."""

    name, timer_name = "the step", "on_timer"
    flat = True
    """Whether a result is a list of outputs."""
    has_timers = False
    distinct_keys = False
    """Whether a call must not have a key twice."""
    version = 0
    migrate: Callable[[Any, int], Any] | None = None

    def visible(self, value: Any) -> Any:
        """What a user who asks for a key's state gets to see of its value. Any thread may call it."""
        return value
