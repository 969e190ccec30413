"""One batch in, its results out. This is all that a stage of plain strings needs."""

from __future__ import annotations

import struct
from pickle import loads
from time import perf_counter_ns

from jetsnake._frames import METRICS
from jetsnake._worker import results

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Mapping

    from jetsnake._frames import Channel
    from jetsnake._metrics import Registry
    from jetsnake._worker.imports import Imports
    from jetsnake._worker.memory import ResidentMemory
    from jetsnake._worker.sharing import SharedMemory

_STATISTICS = struct.Struct("<qqq")  # nanoseconds in the handler, nanoseconds waiting for input, resident bytes
_NO_LIMIT = 1 << 40


class Answerer:
    reducers: Mapping[type, Callable[[Any], Any]] | None = None

    def __init__(
        self,
        channel: Channel,
        shared: SharedMemory,
        settings: dict[str, Any],
        handler: Callable[[Any], Any],
        imports: Imports,
        memory: ResidentMemory,
        metrics: Registry,
    ) -> None:
        self.handler = handler
        self.imports = imports
        self.name = "{module}.{function}".format(**settings)
        self.waited = 0
        self._channel = channel
        self._shared = shared
        self._max_item_size: int = settings["max_item_size"]
        self._memory = memory
        self._metrics = metrics
        self._worked = 0

    def answer(self, payload: bytes) -> None:
        self.reply(self.timed(loads(payload)))

    def compute(self, items: Any) -> Any:
        count = len(items)
        strings = results.as_strings(results.as_list(self.handler(items), count, self.name), self.name)
        return results.widened(strings, self._max_item_size)

    def timed(self, items: Any) -> Any:
        started = perf_counter_ns()
        try:
            return self.compute(items)
        finally:
            self._worked += perf_counter_ns() - started

    def reply(self, values: Any, limited: bool = True) -> None:
        parts = results.encode_in_parts(values, self._max_item_size if limited else _NO_LIMIT, self.name, self.reducers)
        self.report_metrics()
        resident = self._memory.sample(perf_counter_ns())
        for chunks in parts:
            self._shared.send_results([_STATISTICS.pack(self._worked, self.waited, resident), *chunks])
            self._worked = self.waited = 0

    def report_metrics(self) -> None:
        changes = self._metrics.take_changes()
        if changes is not None:
            self._channel.send_value(METRICS, changes)
