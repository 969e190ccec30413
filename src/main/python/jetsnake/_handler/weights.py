"""A quick estimate of the memory that Python values take, and a bound on what a generator may pile up."""

from __future__ import annotations

import gc
import sys
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any, AsyncIterable, Iterable, Sequence

from jetsnake._codec.copies import PLAIN, copied, copies
from jetsnake._codec.errors import UsageError
from jetsnake._handler.current import context

_DEPTH = 10
_NEIGHBOURS = 12
_MAX_OBJECTS = 2000
_CODE = (type, ModuleType, FunctionType)
_POINTER = 8
_SMALL = 100  # bytes; such a part counts even if it is shared
_MAX_FIELDS = 64

_FIRST_RUN = 16  # outputs; most items have fewer, and are not weighed
_MAX_RUN = 4096
_RUN_BYTES = 1 << 20


def weight_of_each(values: Sequence[Any]) -> int:
    """In bytes, and never 0. What the values share does not count."""
    return _POINTER + _Scale().average(values, _DEPTH)


class _Scale:
    def __init__(self) -> None:
        self._seen: set[int] = set()

    def average(self, values: Sequence[Any], depth: int) -> int:
        count = len(values)
        if count == 0:
            return 0
        # Neighbours, and places far apart, so that neither a regular pattern nor a trend is missed.
        samples = [values[place] for place in sorted({*range(min(count, _NEIGHBOURS)), count // 2, count - 1})]
        first, *others = [self._weigh(sample, depth) for sample in samples]  # The first is charged for what is shared.
        return sum(others) // len(others) if others else first

    def _weigh(self, value: Any, depth: int) -> int:
        if id(value) in self._seen or issubclass(type(value), _CODE):
            return 0
        self._seen.add(id(value))
        try:
            size = sys.getsizeof(value, 0)
            if type(value) in (str, bytes, int, float) or depth == 0 or len(self._seen) > _MAX_OBJECTS:
                return size
            if hasattr(type(value), "nbytes"):  # Arrays and tensors, whose buffer may be another object's.
                of_objects = getattr(getattr(value, "dtype", None), "hasobject", False)
                return max(size, int(value.nbytes)) + (
                    value.size * self.average(value.flat, depth - 1) if of_objects else 0
                )
            parts = value if type(value) in (list, tuple) else gc.get_referents(value)
            if len(parts) > _MAX_FIELDS:
                return size + len(parts) * self.average(parts, depth - 1)
            for part in parts:  # Most are small, and a call for each would cost more than a quick step does.
                own = sys.getsizeof(part) if type(part) in PLAIN else _SMALL
                size += own if own < _SMALL else self._weigh(part, depth - 1)
            return size
        except Exception:  # It is the user's class, and only an estimate is at stake.
            return 0


class Budget:
    """Bounds the memory that the outputs of one item take, since a generator may never end."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._weight = 0
        self.run = _FIRST_RUN
        """How many outputs to take before the next :meth:`charge`."""

    def charge(self, outputs: Sequence[Any]) -> None:
        each = weight_of_each(outputs)
        self._weight += each * len(outputs)
        self.run = max(1, min(4 * self.run, _MAX_RUN, _RUN_BYTES // each))
        here = context()
        for setter, limit in (("setMaxItemSize", here._max_item_size), ("setWorkerMemoryLimit", here._memory_limit)):
            if 0 < limit < self._weight:
                raise UsageError(
                    f"{self._name} yielded more than {limit} bytes of Python objects for one item, which is the "
                    f"limit. Yield less, return a list, or raise the limit with {setter}"
                )


def drain(outputs: Iterable[Any], name: str) -> list[Any]:
    """One item's outputs as a list, within a :class:`Budget`."""
    rest = iter(outputs)
    taken = run = copies(islice(rest, _FIRST_RUN))
    if len(taken) == _FIRST_RUN:
        budget = Budget(name)
        while len(run) == budget.run:
            budget.charge(run)
            run = copies(islice(rest, budget.run))
            taken += run
    return taken


def read_out(result: Any, name: str) -> Any:
    """An iterator, such as a database's cursor, as a list. The next call might move it on."""
    return drain(result, name) if hasattr(type(result), "__next__") else result


async def drain_async(outputs: AsyncIterable[Any], name: str) -> list[Any]:
    taken, charged, budget = [], 0, Budget(name)
    async for output in outputs:
        taken.append(copied(output))
        if len(taken) - charged == budget.run:
            budget.charge(taken[charged:])
            charged = len(taken)
    return taken
