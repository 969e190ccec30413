"""Pickles results in runs of a bounded size, so that neither side holds or decodes a whole large answer at once."""

from __future__ import annotations

from typing import Any, Callable, Mapping

from jetsnake._codec.errors import UsageError
from jetsnake._codec.frames import encode

RUN_SIZE = 192 << 10  # Java decodes a frame in one go, on a thread that other stages share.
OVERHEAD = 32  # What pickle puts around a single result.

_MAX_COUNT = 1 << 16


class Encoder:
    """Remembers how many values make a run."""

    def __init__(
        self,
        handler: str,
        max_item_size: int,
        reducers: Mapping[type, Callable[[Any], Any]] | None,
        count: int = _MAX_COUNT,
    ) -> None:
        self._handler = handler
        self._max_item_size = max_item_size
        self._reducers = reducers
        self.count = count  # 0 while each value is larger than a run.

    def run(self, values: Any, start: int, keep_empty: bool = False) -> tuple[int, list[bytes] | None]:
        """How many values from there on make the next run, and their pickle. None if the first needs :meth:`alone`.

        With ``keep_empty``, the empty values that follow a run join it.
        """
        while self.count > 0:
            count = min(self.count, len(values) - start)
            end = start + count
            while keep_empty and end < len(values) and not values[end]:
                end += 1
            try:
                run = values if end - start == len(values) else values[start:end]
                chunks = encode(run, self._reducers, min(2 * RUN_SIZE, self._max_item_size))
            except Exception:
                self.count = count // 4 or min(count - 1, 1)
            else:
                self.learn(end - start, sum(map(len, chunks)))
                return end - start, chunks
        return 1, None

    def alone(self, values: Any, start: int, index: int) -> list[bytes]:
        """The pickle of one value of any size up to the limit. The index is its input's."""
        try:
            chunks = encode(values[start : start + 1], self._reducers)
        except MemoryError:
            raise
        except Exception as error:
            reason = str(error) or type(error).__name__
            raise UsageError(
                f"{self._handler} returned a value at index {index} that cannot cross to Java: {reason}"
            ) from None
        size = sum(map(len, chunks))
        self.learn(1, size)
        if size > self._max_item_size:
            value = values[start]
            size = len(value.encode(errors="surrogatepass")) if type(value) is str else size - OVERHEAD
        if size > self._max_item_size:
            raise UsageError(
                f"{self._handler} returned {size} bytes at index {index}, over the limit of {self._max_item_size} "
                "bytes for one item. Return less, or raise the limit with setMaxItemSize"
            )
        return chunks

    def learn(self, count: int, size: int) -> None:
        """That so many values took so many bytes."""
        fitting = count * min(RUN_SIZE, self._max_item_size) // max(size, 1)
        self.count = min(fitting, 4 * self.count or 1, _MAX_COUNT)
