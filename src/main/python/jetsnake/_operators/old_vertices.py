"""Adapts a stage's messages for the vertices that an earlier release's job has brought along, and keeps."""

from __future__ import annotations

import functools
from typing import Any

from jetsnake._codec.errors import UsageError
from jetsnake._legacy import TOO_OLD
from jetsnake._operators import envelopes, serialized
from jetsnake._operators.chain import Chain
from jetsnake._operators.specs import StageSpec


def chain_for(stage: StageSpec) -> type[Chain]:
    return _AmongPairs if stage.stored_format == 1 else _AfterOwnConnector if stage.takes == "kafka" else Chain


class _AfterOwnConnector(Chain):
    """A job of format 5 keeps its Kafka jar, whose heartbeats are lists of a partition and a time."""

    def process(self, items: Any, states: Any = None) -> Any:
        heartbeat = functools.partial(envelopes.wrap, envelopes.HEARTBEAT, b"")
        return super().process([heartbeat(*each) if type(each) is list and len(each) == 2 else each for each in items])


class _AmongPairs(Chain):
    """A job of format 1 keeps its own vertices, which partition lists of a key and a batch."""

    def process(self, items: Any, states: Any = None) -> Any:
        takes, gives = self._stage.takes, self._stage.gives
        if takes == "batches" and isinstance(serialized.unpack(items[0])[0], int):  # Only a stream has no positions.
            raise UsageError(TOO_OLD)
        results = super().process([pair[1] for pair in items] if takes == "keyed" else items)
        return [[[envelopes.key_of(each), each] for each in own] for own in results] if gives == "keyed" else results
