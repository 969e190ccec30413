"""Answers in a flat-map stage, where one item may have more outputs than a frame or the member's heap should hold."""

from __future__ import annotations

from itertools import chain, islice
from operator import countOf
from time import perf_counter_ns
from typing import Any, Iterator

from jetsnake._codec.columns import Columns, as_sequence
from jetsnake._codec.copies import copies
from jetsnake._codec.errors import Failed, UsageError
from jetsnake._codec.frames import OUTPUTS, encode
from jetsnake._handler import results
from jetsnake._handler.outages import Retry, outage_in
from jetsnake._worker import encoding
from jetsnake._worker.typed import ValueRunner

_OF_COLLECTIONS = {type(iter([])), type(iter(())), type(iter(range(0)))}  # Reading them runs none of the handler.
_SAMPLE = 16  # outputs; most items have fewer, and are not measured
_MAX_RUN = 4096  # outputs that are taken from an iterator before their size is known


class FlatMapRunner(ValueRunner):
    def answer(self, payload: bytes) -> None:
        super().answer(bytes(payload))  # A Retry needs it again, when results may have taken its place.

    def reply(self, values: Any) -> None:
        if countOf(map(type, values), list) == len(values):
            self._send_lists(list(values))
            return
        # Generators may share state, so each runs to its end before the next begins.
        ready: list[Any] = []
        for value in values:
            try:
                outputs, rest = self._begin(value, self.answered + len(ready))
                if rest is None:
                    ready.append(outputs)
                    continue
                earlier, ready = ready, []
                self._send_lists(earlier)
                self._send_outputs(chain(outputs, rest), lazy=True)
                self.send_results(1, encode([[]]))
            except Exception as error:
                if isinstance(outage_in(error), Retry):
                    self._send_lists(ready)
                ready.append(self.blame(error))
        self._send_lists(ready)

    def _begin(self, value: Any, index: int) -> tuple[Any, Iterator[Any] | None]:
        """An item's outputs, or if they are too many for one frame, the first ones and the rest."""
        value = as_sequence(value)
        if type(value) in (list, Columns, Failed):
            return value, None
        results.check_outputs(value, index, self.name)
        rest = iter(value)
        outputs = self._take(rest, _SAMPLE)
        if len(outputs) < _SAMPLE:
            return outputs, None
        try:
            size = sum(map(len, encode(outputs, self.reducers, encoding.RUN_SIZE)))
        except Exception:  # They are large, or one cannot cross.
            return outputs, rest
        room = min(_SAMPLE * encoding.RUN_SIZE // size, _MAX_RUN)
        outputs += self._take(rest, room)
        return outputs, None if len(outputs) < _SAMPLE + room else rest

    def _send_lists(self, lists: list[Any]) -> None:
        """An item without outputs is answered in its predecessor's frame, since that may hold outputs for both."""
        start = 0
        while start < len(lists):
            count, chunks = self.encoder.run(lists, start, keep_empty=True)
            if chunks is None:
                count, chunks = self._send_alone(lists, start)
            self.send_results(count, chunks)
            start += count

    def _send_alone(self, lists: list[Any], start: int) -> tuple[int, list[bytes]]:
        """Sends one item's outputs ahead. Returns how many items the results that are to follow answer, and those."""
        outputs, lists[start] = lists[start], []
        if type(outputs) is Failed:
            return 1, self.encode_alone([outputs], 0)
        try:
            size = self._send_outputs(iter(outputs), lazy=False)
        except Exception as error:
            return 1, self.encode_alone([self.blame(error)], 0)
        self.encoder.learn(1, size)
        count = 1
        while start + count < len(lists) and not lists[start + count]:
            count += 1
        return count, encode([[]] * count)

    def _send_outputs(self, outputs: Iterator[Any], lazy: bool) -> int:
        """Sends nothing before the last is encoded, so that a fault in between can be retried. Returns their size."""
        encoder = encoding.Encoder(self.name, self.settings["max_item_size"], self.reducers, count=1)
        frames, size = [], 0
        for run in iter(lambda: self._take(outputs, min(encoder.count or 1, _MAX_RUN)), []):
            start = 0
            while start < len(run):
                count, chunks = encoder.run(run, start)
                frames.append(chunks or encoder.alone(run, start, self.answered))
                size += max(count, sum(map(len, frames[-1])) - encoding.OVERHEAD)
                start += count
            self._check(size, lazy)
        started = perf_counter_ns()
        frames.reverse()
        while frames:
            self.channel.send(OUTPUTS, frames.pop())
        self.leave_out(perf_counter_ns() - started)
        return size

    def _check(self, size: int, lazy: bool) -> None:
        limits = {"setMaxItemSize": self.settings["max_item_size"]}
        if lazy and self.settings["memory_limit"]:
            limits["setWorkerMemoryLimit"] = self.settings["memory_limit"]
        for setter, limit in limits.items():
            if size > limit:
                raise UsageError(
                    f"{self.name} returned more than {limit} bytes of outputs at index {self.answered}, which is the "
                    f"limit for one item. Return less, or raise the limit with {setter}"
                )

    def _take(self, outputs: Iterator[Any], count: int) -> list[Any]:
        started = perf_counter_ns()
        taken = list(islice(outputs, count)) if type(outputs) in _OF_COLLECTIONS else copies(islice(outputs, count))
        self.worked += perf_counter_ns() - started  # A generator is the handler's code.
        return taken
