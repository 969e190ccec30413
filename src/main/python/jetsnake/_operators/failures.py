"""What becomes of an item that a step fails on."""

from __future__ import annotations

import reprlib

from jetsnake._codec.errors import UsageError
from jetsnake._handler.current import context
from jetsnake._handler.outages import outage_in
from jetsnake._operators.batch import origin_of
from jetsnake._worker import logs
from jetsnake._worker.errors import DETAILS, WHERE, describe, masked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from jetsnake._operators.batch import Tag
    from jetsnake._operators.specs import StepSpec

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


def located(item: Any, tag: Tag) -> str:
    return shown(item) + ("" if origin_of(tag) is None else f" ({origin_of(tag)})")


class Policy:
    """Applies a step's ``on_error``."""

    runs_samples = False
    """Whether the items are an update's samples, all of which have to succeed."""

    def __init__(self, step: StepSpec, limit: int) -> None:
        self._is_untried = step.builtin is None
        self._first_failure = ""
        self._name = step.name
        self._limit = limit
        self._in_a_row = 0
        self._has_warned = False
        self.mode = step.on_error
        self.side: int | None = self.mode if isinstance(self.mode, int) else None

    def takes(self, error: BaseException) -> bool:
        """Whether the job goes on after it."""
        return self.mode != "fail" and isinstance(error, Exception) and outage_in(error) is None

    def blame(self, error: BaseException, what: str) -> None:
        """For an error that ends the job."""
        if isinstance(error, BadRecord):
            raise UsageError(f"cannot read {what}: {error}. To go on after such records, give on_error=") from None
        error.__dict__[WHERE] = f"in {self._name}, on {what}"

    def blame_item(self, error: BaseException, item: Any, tag: Tag) -> None:
        is_record = isinstance(error, BadRecord)
        self.blame(error, f"the {'record' if is_record else 'item'} {located(_item_of(error, item), tag)}")

    def blame_batch(self, error: BaseException, count: int, first: Any, tag: Tag) -> None:
        if count == 1:
            self.blame_item(error, first, tag)
        else:  # Finding it would repeat the function's side effects.
            self.blame(
                error,
                f"one of {count} items, of which the first is {located(first, tag)}. on_error= would single it out",
            )

    def succeeded(self) -> None:
        self._in_a_row = 0
        self._is_untried = False

    def expect(self, lost: int) -> None:
        """So many workers before this one have had nothing but failures, and all but the first have reported one."""
        if self._is_untried or self._in_a_row:
            self._in_a_row = max(self._in_a_row, lost - 1)

    def report_if_untried(self) -> None:
        """The member withdraws a new version whose first items all fail. It cannot see our dead letters."""
        if self._is_untried and self._first_failure:
            self._is_untried = False
            context()._call("doubt", self._first_failure)

    def letter(self, error: BaseException, item: Any, tag: Tag) -> dict[str, Any]:
        """Counts a failure that the job goes on after. Users store these, so fields may be added but never changed."""
        if Policy.runs_samples or (self._is_untried and not self._first_failure):
            self._first_failure = f"{self._name} failed on {located(_item_of(error, item), tag)}:\n{describe(error)}"
        if Policy.runs_samples:
            raise UsageError(self._first_failure)
        self._in_a_row += 1
        if self._in_a_row > self._limit:
            raise UsageError(
                f"{self._name} has failed on more than {self._limit} items in a row, the last of them "
                f"{located(_item_of(error, item), tag)}. Mend it, or raise max_consecutive_failures=\n{describe(error)}"
            )
        is_ours = isinstance(error, UsageError)
        message = masked(str(error)) if is_ours else f"{type(error).__name__}: {masked(str(error))[:2000]}"
        kind = "unreadable" if isinstance(error, BadRecord) else "invalid_value" if is_ours else "exception"
        for counter in (FAILURES, f"{FAILURES}.{kind}"):
            context()._metrics.add_own(counter, 1)
        if not self._has_warned and self.mode != "keep":
            self._has_warned = True
            logs.report(
                f"{self._name} has set {located(_item_of(error, item), tag)} aside: {message}. "
                f"The metric {FAILURES} counts all such items"
            )
        return {
            "item": _item_of(error, item),
            "error": message,
            "step": self._name,
            "origin": origin_of(tag),
            "details": "" if is_ours else describe(error),
        }


def _item_of(error: BaseException, item: Any) -> Any:
    return error.text if isinstance(error, BadRecord) else item
