"""Tells a window's bad item from a fold that an earlier one has left broken."""

from __future__ import annotations

import contextlib
import os
import pickle
from typing import Any

from jetsnake._codec import classes
from jetsnake._handler.contexts import WORKER_VARIABLE
from jetsnake._handler.outages import Broken, outage_in
from jetsnake._handler.soundness import Soundness
from jetsnake._operators.accumulators import Fold
from jetsnake._operators.failures import error_of, plain_error


class CheckedFold:
    """A window is folded in one call. So the next worker begins it again, and is told which items to leave out."""

    def __init__(self, fold: Fold) -> None:
        self._fold = fold
        self._file = f"{os.environ.get(WORKER_VARIABLE)}.doubts.blamed"
        self._soundness = Soundness(self._probe, f"{os.environ.get(WORKER_VARIABLE)}.doubts.fold")
        self._blamed: dict[Any, Any] = {}
        self._latest: dict[Any, Any] = {}
        with contextlib.suppress(FileNotFoundError), open(self._file, "rb") as stored:
            self._blamed = pickle.load(stored)

    def __call__(self, key: str, value: Any, item: tuple[int, int, bytes], is_first: bool) -> Any:
        """The next value. The item has its index and its time. It raises the item's own error, or ``Broken``."""
        place, pickled = (key, item), item[2]
        if self._blamed and place in self._blamed:
            raise error_of(*self._blamed[place])
        self._soundness.begin()
        try:
            value = self._fold.function(value, classes.loads(pickled))
        except Exception as error:
            if outage_in(error) is None:
                self._blame(place, error)
            raise
        self._soundness.succeeded()
        if is_first and self._soundness.wants_example:
            self._soundness.keep_example(pickled)
        return value

    def _blame(self, place: Any, error: Exception) -> None:
        """The fold is tried after each failure, so if it has an example, it was sound before this item."""
        self._soundness.failed(error)
        is_broken = self._soundness.is_broken()
        is_own = is_broken or self._soundness.confirm()
        if is_own:
            self._latest = {place: plain_error(error)}
        if is_broken or not is_own:
            with open(self._file, "wb") as stored:
                pickle.dump({**self._blamed, **self._latest}, stored, 4)
            self._soundness.hand_over()
            raise Broken(f"{type(error).__name__}: {str(error)[:500]}")

    def _probe(self, pickled: bytes) -> None:
        self._fold.function(self._fold.initial(), classes.loads(pickled))
