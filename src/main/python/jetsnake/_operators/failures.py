"""What becomes of an item that a step fails on."""

from __future__ import annotations

import reprlib
from typing import Any

from jetsnake._codec.errors import UsageError
from jetsnake._handler.current import context
from jetsnake._handler.isolation import ErrorPolicy
from jetsnake._operators.batch import Metadata, origin_of
from jetsnake._operators.specs import StepSpec
from jetsnake._worker import logs
from jetsnake._worker.errors import DETAILS, WHERE, describe, masked

FAILURES = "pythonFailures"

_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 200
_SHORT.maxdict = _SHORT.maxlist = _SHORT.maxtuple = 20
_SHORT.maxlevel = 3


class BadRecord(UsageError):
    """Input that cannot be read. Its message says all, so it has no traceback."""

    def __init__(self, problem: str, text: Any) -> None:
        super().__init__(problem)
        self.text = text


class Rejected(BaseException):
    """Stands in the place of a result. As an exception, it is never copied."""

    def __init__(self, error: BaseException) -> None:
        self.error = error


def plain_error(error: BaseException) -> tuple[str, str, str | None]:
    """For another process. Without details, the error is ours."""
    return type(error).__name__, str(error), None if isinstance(error, UsageError) else describe(error)


def error_of(name: str, message: str, details: str | None) -> Exception:
    """Stands for the one that ``plain_error`` has described."""
    error: Exception = type(name, (UsageError if details is None else Exception,), {})(message)
    error.__dict__[DETAILS] = details or message
    return error


def shown(item: Any) -> str:
    return _SHORT.repr(item)[:1000]


def located(item: Any, meta: Metadata) -> str:
    return shown(item) + ("" if origin_of(meta) is None else f" ({origin_of(meta)})")


class StepPolicy(ErrorPolicy):
    """Applies a step's ``on_error``."""

    runs_samples = False
    """Whether the items are an update's samples, all of which have to succeed."""

    def __init__(self, index: int, step: StepSpec) -> None:
        super().__init__(step.on_error != "fail")
        self._is_untried = step.builtin is None
        self._first_failure = ""
        self._index, self._name = index, step.name
        self._outcomes = bytearray()
        self._last_failure = ""
        self._is_failing = self.keeps_failures  # The worker before this one may have been.
        self._has_warned = False
        self.mode = step.on_error
        self.side: int | None = self.mode if isinstance(self.mode, int) else None

    def takes(self, error: BaseException) -> bool:
        return isinstance(error, Exception) and super().takes(error)

    def blame(self, error: BaseException, what: str) -> None:
        """For an error that ends the job."""
        if isinstance(error, BadRecord):
            raise UsageError(f"cannot read {what}: {error}. To go on after such records, give on_error=") from None
        error.__dict__[WHERE] = f"in {self._name}, on {what}"

    def blame_item(self, error: BaseException, item: Any, meta: Metadata) -> None:
        is_record = isinstance(error, BadRecord)
        self.blame(error, f"the {'record' if is_record else 'item'} {located(_item_of(error, item), meta)}")

    def blame_batch(self, error: BaseException, count: int, first: Any, meta: Metadata) -> None:
        if count == 1:
            self.blame_item(error, first, meta)
        else:  # Finding it would repeat the function's side effects.
            self.blame(
                error,
                f"one of {count} items, of which the first is {located(first, meta)}. on_error= would single it out",
            )

    def succeeded(self) -> None:
        if self._is_failing:
            self._outcomes.append(0)
        self._is_failing = self._is_untried = False

    def take_failures(self) -> list[Any]:
        """For the member, which keeps the budget."""
        if not self._outcomes:
            return []
        outcomes, self._outcomes = bytes(self._outcomes), bytearray()
        return [[self._index, self._name, outcomes, self._last_failure]]

    def report_if_untried(self) -> None:
        """The member withdraws a new version whose first items all fail. It cannot see our dead letters."""
        if self._is_untried and self._first_failure:
            self._is_untried = False
            context()._call("doubt", self._first_failure)

    def letter(self, error: BaseException, item: Any, meta: Metadata) -> dict[str, Any]:
        """Counts a failure that the job goes on after. Users store these, so fields may be added but never changed."""
        details = describe(error)
        self._last_failure = f"{self._name} failed on {masked(located(_item_of(error, item), meta))}:\n{details}"
        if StepPolicy.runs_samples:
            raise UsageError(self._last_failure)
        self._first_failure = self._first_failure or self._last_failure
        self._outcomes.append(1)
        self._is_failing = True
        is_ours = isinstance(error, UsageError)
        message = masked(str(error)) if is_ours else f"{type(error).__name__}: {masked(str(error))[:2000]}"
        kind = "unreadable" if isinstance(error, BadRecord) else "invalid_value" if is_ours else "exception"
        for counter in (FAILURES, f"{FAILURES}.{kind}"):
            context()._metrics.add_own(counter, 1)
        if not self._has_warned and self.mode != "keep":
            self._has_warned = True
            logs.report(
                f"{self._name} has set {located(_item_of(error, item), meta)} aside: {message}. "
                f"The metric {FAILURES} counts all such items"
            )
        return {
            "item": _item_of(error, item),
            "error": message,
            "step": self._name,
            "origin": origin_of(meta),
            "details": "" if is_ours else details,
        }


def _item_of(error: BaseException, item: Any) -> Any:
    return error.text if isinstance(error, BadRecord) else item
