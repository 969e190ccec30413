"""Writes the answer to a stateful stage's batch as it grows, in parts. Java's ``AnswerPart`` draws their layout."""

from __future__ import annotations

import struct
from time import perf_counter
from typing import Any, Callable, Sequence

from jetsnake._codec.errors import Failed
from jetsnake._codec.frames import OUTPUTS, Channel, encode
from jetsnake._codec.to_java import REDUCERS
from jetsnake._handler.isolation import ErrorPolicy
from jetsnake._handler.operator import KeyedOperator
from jetsnake._state.calls import Firing, Outlet
from jetsnake._state.entries import NO_TIME
from jetsnake._worker.encoding import RUN_SIZE, Encoder

_RESULTS, _TIMER_OUTPUTS, _VALUES, _TIMERS = range(4)
_HEAD = struct.Struct("<Biii")  # kind, count, first index or -1, size of the pickle
_FLUSH_BYTES = 64 << 10
_FLUSH_SECONDS = 0.005  # A frame tells the member that a new call begins, which has the whole call timeout.
_MAX_RUN = 8192


class AnswerWriter(Outlet):
    def __init__(
        self,
        channel: Channel,
        operator: KeyedOperator,
        policy: ErrorPolicy,
        max_item_size: int,
        failure_of: Callable[[BaseException], Failed],
    ) -> None:
        self.policy = policy
        self._channel = channel
        self._failure_of = failure_of
        self._of_items = Encoder(operator.name, max_item_size, REDUCERS)
        self._of_timers = Encoder(operator.timer_name, max_item_size, REDUCERS)
        self._chunks: list[bytes] = []
        self._size = 0
        self._flushed = 0.0

    def begin(self) -> None:
        self._flushed = perf_counter()

    def prepare(self, owners: Sequence[int], firings: Sequence[Firing] | None, results: Any) -> list[Any]:
        encoder, runs, start = self._of_items if firings is None else self._of_timers, [], 0
        while start < len(results):
            count, chunks = encoder.run(results, start)
            if chunks is None and type(results[start]) is Failed:  # Whatever the limit on a result is.
                chunks = encode([results[start]], REDUCERS)
            runs.append((count, chunks or encoder.alone(results, start, start)))
            start += count
        return runs

    def failure(self, error: BaseException, context: str) -> Any:
        failed = self._failure_of(error)
        if not context:
            return failed
        return Failed(failed.kind, f"{context} failed: {failed.message}", f"{context} failed:\n{failed.details}")

    def put(self, owners: Sequence[int], firings: Sequence[Firing] | None, prepared: Any) -> None:
        start = 0
        for count, chunks in prepared:
            if firings is None:
                self._add(_RESULTS, owners[start : start + count], chunks)
            else:
                stamps = [each.due if each.timer.is_event_time else NO_TIME for each in firings[start : start + count]]
                self._add(_TIMER_OUTPUTS, owners[start : start + count], chunks, struct.pack(f"<{count}q", *stamps))
            start += count
        if perf_counter() - self._flushed > _FLUSH_SECONDS:
            self._flush()

    def undone(self) -> None:
        self._flush()

    def end(self, values: list[Any], timers: list[tuple[Any, ...]]) -> list[bytes]:
        """Adds what has become of the batch's keys, and returns what is not yet sent."""
        for run in _runs(values):
            self._add(_VALUES, run, encode(values[run.start : run.stop]))
        for run in _runs([change[1] for change in timers]):
            changes = timers[run.start : run.stop]
            self._add(_TIMERS, [each[0] for each in changes], encode([list(each[1:]) for each in changes]))
        rest, self._chunks, self._size = self._chunks, [], 0
        return rest

    def _add(self, kind: int, indexes: Sequence[int], chunks: list[bytes], stamps: bytes = b"") -> None:
        count, size = len(indexes), sum(map(len, chunks))
        if self._size + size > _FLUSH_BYTES and self._chunks:
            self._flush()
        if isinstance(indexes, range):
            head = _HEAD.pack(kind, count, indexes.start, size)
        else:
            head = _HEAD.pack(kind, count, -1, size) + struct.pack(f"<{count}i", *indexes)
        self._chunks += [head, stamps, *chunks]
        self._size += len(head) + len(stamps) + size

    def _flush(self) -> None:
        self._channel.send(OUTPUTS, self._chunks)
        self._chunks, self._size, self._flushed = [], 0, perf_counter()


def _runs(forms: list[Any]) -> list[range]:
    """Cuts stored forms into runs that make frames of the usual size."""
    if bytes not in set(map(type, forms)):
        return [range(start, min(start + _MAX_RUN, len(forms))) for start in range(0, len(forms), _MAX_RUN)]
    runs, start, size = [], 0, 0
    for index, form in enumerate(forms):
        length = 16 + (len(form) if type(form) is bytes else 0)
        if size and size + length > RUN_SIZE:
            runs.append(range(start, index))
            start, size = index, 0
        size += length
    return [*runs, range(start, len(forms))]
