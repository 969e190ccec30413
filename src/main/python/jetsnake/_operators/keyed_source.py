"""The handler of a stage that reads a generator as a stream."""

from __future__ import annotations

from typing import Any

from jetsnake._codec.copies import copied
from jetsnake._handler.current import context
from jetsnake._handler.state import States, Timer
from jetsnake._operators.failures import shown
from jetsnake._operators.generators import PATIENCE, Feed
from jetsnake._operators.keyed_base import KeyedHandler

_WAITS_PER_TICK = 10


class SourceHandler(KeyedHandler):
    """A generator's stream. Its one key has the number of items, the position, and a timer that asks for more."""

    DISTINCT_KEYS = False

    def __init__(self) -> None:
        super().__init__()
        self._feed: Feed | None = None
        self._count = self._waits = 0

    def __call__(self, given: list[Any], states: States) -> list[list[Any]]:
        context()._metrics.correct_items(-len(given))
        states[0].set_processing_timer(seconds=0, name="more")
        return [[] for _ in given]

    def on_timers(self, timers: list[Timer], states: States) -> list[list[Any]]:
        state = states[0]
        count, position = state.value or (0, None)
        if self._feed is None or self._count != count:  # It is new, or a call was undone.
            self.close()
            self._feed, self._count = Feed(self._target[0], copied(position)), count
        try:
            pairs = self._feed.take()
        except BaseException as error:
            self._feed = None
            self._policy.blame(error, f"the items after the position {shown(position)}")
            raise
        if pairs:
            self._count += len(pairs)
            state.value = self._count, pairs[-1][1]
        state.set_processing_timer(seconds=0, name="more")
        context()._metrics.correct_items(len(pairs))
        return self._give([[item for item, _ in pairs]], None) if pairs else [self._ticks()]

    def _ticks(self) -> list[Any]:
        """Tells Java's ``Watermarks`` for how long the generator has kept us waiting."""
        assert self._feed is not None
        # A generator that is slow to give its history cannot be told from one that waits for news.
        if not (self._feed.has_ended or self._step.options.get("ticks_while_waiting", True)):
            return []
        self._waits += 1
        is_due = self._step.options["ticks"] and self._waits % _WAITS_PER_TICK == 0
        return [["", round(self._waits * PATIENCE * 1000)]] if is_due else []

    def close(self) -> None:
        if self._feed is not None:
            self._feed.stop()
