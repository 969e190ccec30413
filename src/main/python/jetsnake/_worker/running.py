"""One batch in, its results out. This is all that a stage of plain strings needs."""

from __future__ import annotations

import struct
from pickle import loads
from time import perf_counter_ns, sleep
from typing import Any, Callable, Mapping

from jetsnake._codec.frames import FAILURES, METRICS, PAUSE, Channel
from jetsnake._handler import results
from jetsnake._handler.calling import Handler
from jetsnake._handler.metrics import Registry
from jetsnake._handler.operator import Operator
from jetsnake._handler.outages import Backoff
from jetsnake._worker.encoding import Encoder
from jetsnake._worker.imports import Imports
from jetsnake._worker.memory import ResidentMemory
from jetsnake._worker.sharing import SharedMemory

# Nanoseconds in the handler, on the call with its decoding and encoding, and waiting for input; then resident bytes.
_STATISTICS = struct.Struct("<qqqq")
_MAX_REASON = 500  # characters


class BatchRunner:
    reducers: Mapping[type, Callable[[Any], Any]] | None = None

    def __init__(
        self,
        channel: Channel,
        shared: SharedMemory,
        settings: dict[str, Any],
        operator: Operator,
        imports: Imports,
        memory: ResidentMemory,
        metrics: Registry,
    ) -> None:
        self.operator = operator
        self.imports = imports
        self.settings = settings
        self.channel = channel
        self.name: str = settings["name"]
        self.encoder = Encoder(self.name, settings["max_item_size"], self.reducers)
        self.size = 0
        """How many items the latest batch has."""
        self.answered = 0
        self.waited = 0
        self.worked = 0
        self._shared = shared
        self._memory = memory
        self._metrics = metrics
        self._busy_since = 0
        Backoff.install(self._pause)

    @staticmethod
    def operator_of(target: Any, module: object, settings: dict[str, Any]) -> Operator:
        """For a user's handler, and the module that it is from."""
        return Handler(target)

    def prepare(self) -> dict[str, Any]:
        """Returns what the member has to know about the operator."""
        names = "wants_columns", "wants_stacks", "has_close", "remembers_input"
        return {name: getattr(self.operator, name) for name in names}

    def answer(self, payload: bytes) -> None:
        self._busy_since = perf_counter_ns()
        self.answer_items(loads(payload), lambda: loads(payload))

    def answer_items(self, items: Any, reload: Callable[[], Any]) -> None:
        """``reload`` gives them as they came, since the handler may change the ones that it gets."""
        self.size, self.answered = len(items), 0
        backoff = Backoff()
        while True:
            before = self.answered
            try:
                self.reply(self._timed(items))
                return
            except Exception as error:
                backoff = backoff if self.answered == before else Backoff()
                backoff.wait(error)
            items = reload()[self.answered :]

    def compute(self, items: Any) -> Any:
        count = len(items)
        strings = results.as_strings(results.as_list(self.operator.process(items), count, self.name), self.name)
        return results.with_long_text_as_utf16(strings, self.settings["max_item_size"])

    def reply(self, values: Any) -> None:
        """With the results of the next unanswered items."""
        start = 0
        while start < len(values):
            count, chunks = self.encoder.run(values, start)
            self.send_results(count, chunks or self.encode_alone(values, start))
            start += count

    def encode_alone(self, values: Any, start: int) -> list[bytes]:
        return self.encoder.alone(values, start, self.answered)

    def send_results(self, count: int, chunks: list[bytes]) -> None:
        self.report_metrics()
        now = perf_counter_ns()
        statistics = _STATISTICS.pack(self.worked, now - self._busy_since, self.waited, self._memory.sample(now))
        self._shared.send_results([statistics, *chunks])
        self.answered += count
        self.worked = self.waited = 0
        self._busy_since = perf_counter_ns()  # A member that is slow to read is no cost of the call.

    def report_metrics(self) -> None:
        changes = self._metrics.take_changes()
        if changes is not None:
            self.channel.send_value(METRICS, changes)
        for report in self.operator.take_failures():
            self.channel.send_value(FAILURES, report)

    def forget_unanswered(self) -> None:
        """Another worker will get those items, and count them."""
        self._metrics.take_changes()
        self.operator.take_failures()

    def describe_batch(self) -> str | None:
        """For a message. None unless it may have several items."""
        return f"{self.size} items" if self.size > 1 else None

    def leave_out(self, nanos: int) -> None:
        """Time that the call has spent waiting, which says nothing about its cost."""
        self._busy_since += nanos

    def _timed(self, items: Any) -> Any:
        started, busy_since = perf_counter_ns(), self._busy_since
        try:
            return self.compute(items)
        finally:
            self.worked += perf_counter_ns() - started - (self._busy_since - busy_since)

    def _pause(self, seconds: float, reason: str) -> None:
        started = perf_counter_ns()
        self.report_metrics()
        self.channel.send_value(PAUSE, [int(seconds * 1000), reason[:_MAX_REASON]])
        sleep(seconds)
        self.leave_out(perf_counter_ns() - started)
