"""The operator that reads a generator as a stream."""

from __future__ import annotations

from typing import Any

from jetsnake._codec.copies import copied
from jetsnake._handler.current import context
from jetsnake._handler.state import States, Timer
from jetsnake._operators import envelopes, serialized
from jetsnake._operators.failures import shown
from jetsnake._operators.generators import PATIENCE, Feed
from jetsnake._operators.keyed_step import Emitted, KeyedStep

_WAITS_PER_HEARTBEAT = 10


class SourceStep(KeyedStep):
    """Its one key has the number of items, the position, and a timer that asks for more."""

    has_timers = True
    _feed: Feed | None = None
    _count = _waits = 0

    def open(self, given: list[Any]) -> list[serialized.Opened]:
        return [(None, [seed], None) for seed in given]

    def process(self, items: Any, states: Any = None) -> Any:
        context()._metrics.correct_items(-len(items))
        states[0].set_processing_timer(seconds=0, name="more")
        return [[] for _ in items]

    def fire(self, timers: list[Timer], states: States) -> list[Any]:
        state = states[0]
        count, position = state.value or (0, None)
        if self._feed is None or self._count != count:  # It is new, or a call was undone.
            self.close()
            self._feed, self._count = Feed(self.targets[0], copied(position)), count
        try:
            pairs = self._feed.take()
        except BaseException as error:
            self._feed = None
            self.policy.blame(error, f"the items after the position {shown(position)}")
            raise
        if pairs:
            self._count += len(pairs)
            state.value = self._count, pairs[-1][1]
        state.set_processing_timer(seconds=0, name="more")
        context()._metrics.correct_items(len(pairs))
        return [Emitted([item for item, _ in pairs], (), () if pairs else self._heartbeats(self._feed))]

    def close(self) -> None:
        if self._feed is not None:
            self._feed.stop()

    def _heartbeats(self, feed: Feed) -> list[bytes]:
        """Tells Java's ``Watermarks`` for how long the generator has kept us waiting."""
        # A generator that is slow to give its history cannot be told from one that waits for news.
        if not (feed.has_ended or self.step.options["may_wait"]):
            return []
        self._waits += 1
        is_due = self.step.options["heartbeats"] and self._waits % _WAITS_PER_HEARTBEAT == 0
        return [envelopes.wrap(envelopes.HEARTBEAT, time=round(self._waits * PATIENCE * 1000))] if is_due else []
