"""Tells a bad item from a handler that an earlier error has left broken, as a lost CUDA context does.

A failure that follows a success is its item's own. After two in a row, unless the handler has outlasted that kind of
error before, it runs an item that is known to be good. If it fails on that too, a new process takes over, with what
this one has learnt.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import re
import traceback
from typing import Any, Callable, Iterable, Sequence

from jetsnake._codec import classes
from jetsnake._codec.errors import UsageError
from jetsnake._handler.outages import Broken, outage_in, repeating

_STRICT_PROCESSES = 4  # So many in a row may fail on everything. Each later one takes more failures on trust.
_GROWTH = 8
_LONG_RUN = 16  # So many failures in a row are checked whatever their kind, and again each time that they double.
_MAX_KINDS = 1000
_PARTICULARS = re.compile(r"\d+|'[^']*'|\"[^\"]*\"")


class Soundness:
    def __init__(self, run: Callable[[Any], object], file: str) -> None:
        """``run`` raises if the handler fails on an example. The file is for the process that takes over."""
        self._run = run
        self._file = file
        self.events = 0
        """Tells a caller whether the outcome of its call has been noted already."""
        self.is_probing = False
        self.may_give_way = True
        self.fruitless = 0
        """How many processes before this one have given way without a success."""
        self._example: bytes | None = None
        self._harmless: set[object] = set()
        self._doubts: set[object] = set()
        self._untested: set[object] = set()
        self._unsure = self._trusted = self._in_a_row = 0
        self._has_begun = self._has_succeeded = self._is_ruined = False
        self._last = ""

    @property
    def wants_example(self) -> bool:
        return self._example is None

    def begin(self) -> None:
        """For before each call. An example that the last process has left counts only if it still succeeds."""
        if self._has_begun:
            return
        self._has_begun = True
        with contextlib.suppress(FileNotFoundError):
            with open(self._file, "rb") as stored:
                example, self._harmless, self.fruitless = pickle.load(stored)
            os.remove(self._file)
            if example is not None and self._passes(classes.loads(example)):
                self._example, self.fruitless = example, 0

    def keep_example(self, example: Any) -> None:
        """The handler has succeeded on it."""
        with contextlib.suppress(Exception):  # One that cannot be pickled leaves room for the next.
            self._example = classes.dumps(example)

    def succeeded(self) -> None:
        self.events += 1
        self._has_succeeded = True
        self._in_a_row = 0
        if self._doubts and not self._is_ruined:
            # This item may not have needed what is broken, so after several failures an example still has to tell.
            (self._untested if self._unsure else self._harmless).update(self._doubts)
            self._doubts = set()

    def failed(self, error: BaseException) -> None:
        self.events += 1
        if isinstance(error, UsageError):  # Ours, about a value.
            return
        self._in_a_row += 1
        is_long = self._in_a_row >= _LONG_RUN and self._in_a_row & (self._in_a_row - 1) == 0
        self._unsure += bool(self._doubts) or is_long
        with contextlib.suppress(Exception):
            self._last = f"{type(error).__name__}: {str(error)[:500]}"
        # CUDA never recovers, though an item that does not reach the GPU may still succeed.
        self._is_ruined |= "CUDA error" in self._last and "out of memory" not in self._last
        places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        kind = _PARTICULARS.sub("", self._last), *places[-1:]
        if len(self._harmless) > _MAX_KINDS:
            self._harmless.clear()
        if kind not in self._harmless or self._is_ruined:
            self._doubts.add(kind)

    def review(self, outcomes: Sequence[Any]) -> None:
        """Notes results, among which are exceptions, in their order. A generator has yet to show what it does."""
        for outcome in outcomes:
            if isinstance(outcome, BaseException):
                self.failed(outcome)
            elif not hasattr(outcome, "__next__"):
                self.succeeded()

    def confirm(self, others: Iterable[Any] = ()) -> bool:
        """Whether the failures so far are their items' own. ``others`` may stand in for an example."""
        if not self._unsure or not self.may_give_way:
            return True
        if self._is_ruined:
            return False
        has_recovered = self._example is None and not self._in_a_row
        if has_recovered or any(map(self._passes, others if self._example is None else [classes.loads(self._example)])):
            self._harmless |= self._doubts | self._untested
            self._doubts, self._untested, self._unsure, self._has_succeeded = set(), set(), 0, True
            return True
        if self._example is not None or self.fruitless < _STRICT_PROCESSES:
            return False
        self._trusted, self._unsure = self._trusted + self._unsure, 0
        return bool(self._trusted <= _GROWTH ** (self.fruitless - _STRICT_PROCESSES + 1))

    def is_broken(self) -> bool:
        """Runs the example at once, for a caller that cannot wait for a second failure. Without one, it is false."""
        return self._is_ruined or (self._example is not None and not self._passes(classes.loads(self._example)))

    def insist(self, others: Iterable[Any] = ()) -> None:
        """As ``confirm``, for a process that can make way for another."""
        if not self.confirm(others):
            self.hand_over()
            raise Broken(self._last)

    def hand_over(self) -> None:
        with open(self._file, "wb") as stored:
            pickle.dump((self._example, self._harmless, 0 if self._has_succeeded else self.fruitless + 1), stored, 4)

    def _passes(self, example: Any) -> bool:
        self.is_probing = True
        try:
            repeating(lambda: self._run(example))
        except Exception as error:
            if outage_in(error) is not None:
                raise
            return False
        finally:
            self.is_probing = False
        return True


def raise_failure_among(outcomes: Iterable[Any]) -> None:
    """For a ``run``. It reads generators to their end, since they are the handler's code too."""
    for outcome in outcomes:
        if isinstance(outcome, BaseException):
            raise outcome
        if hasattr(outcome, "__next__"):
            list(outcome)
