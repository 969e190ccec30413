"""What a handler raises when the fault is not its items', and the back-off between the repeats of a call."""

from __future__ import annotations

import os
import time
from _thread import get_ident
from typing import Any, Callable, Iterable, TypeVar

from jetsnake._codec.copies import PLAIN, copied
from jetsnake._handler.naming import public

R = TypeVar("R")

CULPRIT = "_jetsnake_culprit"
"""An attribute of an error: the items of the call that raised it, and the index of the one that did."""

_MIN_PAUSE = 0.05  # Doubling must get somewhere from after=0.
_MAX_PAUSE = 30.0
_MAX_SECONDS = 1e9  # About what the member's clock can add.


@public
class Fatal(Exception):
    """Raise it to fail the job, also in a stage that would make a dead letter of any other exception.

    >>> def score(item):
    ...     raise jetsnake.Fatal("the licence has expired")
    >>> jet.items(1).map(score, on_error="skip").collect()
    Traceback (most recent call last):
    jetsnake.JobError: ...the licence has expired
    """


@public
class Retry(Exception):
    """Raise it to have the call repeated, with no item blamed.

    The first pause is ``after`` seconds. It doubles with each repeat, up to 30 seconds or ``after`` if that is more.
    If the call still raises this ``give_up_after`` seconds after it first did, the job fails.

    >>> answers = [jetsnake.Retry("the server is busy", after=0), "fine"]
    >>> def ask(item):
    ...     if answers[0] != "fine":
    ...         raise answers.pop(0)
    ...     return answers[0]
    >>> jet.items(1).map(ask).collect()
    ['fine']
    """

    def __init__(self, *reason: object, after: float | str | None = None, give_up_after: float = 600) -> None:
        super().__init__(*reason)
        self.after = _seconds("after", 1 if after is None else after)
        self.give_up_after = _seconds("give_up_after", give_up_after)


class Broken(Fatal):
    """The handler's last failure may not be its item's, so this process must leave that to a new one."""


def _seconds(name: str, value: Any) -> float:
    try:
        seconds = value.total_seconds() if hasattr(value, "total_seconds") else float(value)
    except (TypeError, ValueError):
        seconds = float("nan")
    if seconds != seconds:  # Any other exception would make a dead letter of a good record.
        raise Fatal(f"Retry takes {name}= in seconds, but got {value!r}")
    return min(max(0.0, seconds), _MAX_SECONDS)


def outage_in(error: BaseException) -> Fatal | Retry | None:
    """The error itself, or the gravest in an exception group such as ``asyncio.TaskGroup`` raises."""
    if isinstance(error, (Fatal, Retry)):
        return error
    is_group = any(kind.__name__ == "BaseExceptionGroup" for kind in type(error).__mro__)
    found = [each for each in map(outage_in, error.exceptions) if each is not None] if is_group else []  # type: ignore[attr-defined]
    return max(found, key=lambda each: isinstance(each, Fatal), default=None)


class Backoff:
    """Paces the repeats of one call."""

    _pause: Callable[[float, str], None]
    _thread: tuple[int, int] | None = None

    def __init__(self) -> None:
        self._since: float | None = None
        self._last = 0.0

    @staticmethod
    def install(pause: Callable[[float, str], None]) -> None:
        """Only the calling thread may talk to the member. In other threads, and in tests, a Retry is just raised."""
        Backoff._pause, Backoff._thread = pause, (os.getpid(), get_ident())

    @staticmethod
    def uninstall() -> None:
        Backoff._thread = None

    def wait(self, error: BaseException) -> None:
        """Returns when the call is to be repeated. Otherwise it raises the error, or a :class:`Fatal`."""
        retry = outage_in(error)
        if not isinstance(retry, Retry) or Backoff._thread != (os.getpid(), get_ident()):
            raise error
        now = time.monotonic()
        self._since = now if self._since is None else self._since
        left = self._since + retry.give_up_after - now
        if left <= 0:
            raise Fatal(
                f"the call has raised Retry for {now - self._since:.0f} s. To wait longer, pass give_up_after= to Retry"
            ) from error
        self._last = max(retry.after, _MIN_PAUSE, min(2 * self._last, _MAX_PAUSE, left))
        cause = retry.__cause__ or retry.__context__
        Backoff._pause(self._last, str(retry) or ("" if cause is None else f"{type(cause).__name__}: {cause}"))


def unless_outage(result: R) -> R:
    """One in an item's place, as ``asyncio.gather`` can leave it, counts as raised."""
    if isinstance(result, BaseException) and outage_in(result) is not None:
        raise result
    return result


def repeating(call: Callable[[], R]) -> R:
    """Makes the call until it no longer raises :class:`Retry`."""
    backoff = Backoff()
    while True:
        try:
            return call()
        except Exception as error:
            backoff.wait(error)


def refuse_used_up(error: BaseException, items: Iterable[Any]) -> None:
    """A repeat would miss what the first call has read of an iterator."""
    if isinstance(outage_in(error), Retry) and any(hasattr(type(item), "__next__") for item in items):
        raise Fatal("Retry cannot repeat a call whose item is an iterator or a file. Pass a list instead") from error


def repeating_each(function: Callable[[Any], R], items: Iterable[Any]) -> list[R]:
    """The function's result for each item, as it was returned. A :class:`Retry` repeats that item's call alone."""
    results: list[R] = []
    for item in items:
        backoff = None
        while True:
            try:
                result = function(item)
                results.append(result if type(result) in PLAIN else copied(unless_outage(result)))
                break
            except Exception as error:
                refuse_used_up(error, [item])
                error.__dict__[CULPRIT] = items, len(results)
                backoff = backoff or Backoff()
                backoff.wait(error)
    return results
