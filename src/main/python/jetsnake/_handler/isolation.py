"""What becomes of a call that raises. The budget of dead letters is the member's, since only that outlasts a worker."""

from __future__ import annotations

import traceback
from contextlib import suppress
from typing import Any, Callable, Sequence

from jetsnake._codec.frames import Disconnected
from jetsnake._handler.outages import outage_in
from jetsnake._handler.soundness import Soundness


class ErrorPolicy:
    def __init__(self, keeps_failures: bool) -> None:
        self.keeps_failures = keeps_failures
        self.soundness: Soundness | None = None
        """Hears of each call's outcome."""

    def takes(self, error: BaseException) -> bool:
        """Whether the job goes on after it."""
        return self.keeps_failures and not isinstance(error, Disconnected) and outage_in(error) is None

    def isolate(
        self,
        part: Sequence[Any],
        attempt: Callable[[Any], object],
        reject: Callable[[Any, BaseException], object],
        undone: Callable[[Any], Sequence[Any]] = lambda part: part,
        example: Callable[[Any], Any] | None = None,
    ) -> None:
        """Attempts the part. While that raises, it halves the part, in order, and rejects what fails alone.

        ``undone`` hears of each failed attempt that is to be halved, and returns what is still to be done of it.
        ``example`` gives something of a part that has succeeded, which ``Soundness`` can run again.
        """
        soundness = self.soundness
        events = 0 if soundness is None else soundness.events
        try:
            attempt(part)
        except BaseException as error:
            if not self.takes(error):
                raise
            if soundness is not None:
                soundness.failed(error)
            traceback.clear_frames(error.__traceback__)  # The halves may need the memory that they hold.
            if len(part) == 1:
                reject(part[0], error)
                return
        else:
            if soundness is not None and soundness.events == events:  # No result was a failure.
                soundness.succeeded()
                if example is not None and soundness.wants_example:
                    with suppress(Exception):  # A later part may have one that can be copied.
                        soundness.keep_example(example(part))
            return
        rest = undone(part)
        for half in filter(None, (rest[: len(rest) // 2], rest[len(rest) // 2 :])):
            self.isolate(half, attempt, reject, undone, example)
