"""A quick estimate of the memory that Python values take, and a bound on what a generator may pile up."""

from __future__ import annotations

import sys
from itertools import islice

from jetsnake._context import context
from jetsnake._worker.errors import Refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, AsyncIterable, Iterable, Sequence

_DEPTH = 4
_POINTER = 8
_MAX_FIELDS = 64

_FIRST_RUN = 16  # outputs; most items have fewer, and are not weighed
_MAX_RUN = 4096
_RUN_BYTES = 1 << 20


def weight_of_each(values: Sequence[Any]) -> int:
    """In bytes, and never 0. What the values share does not count."""
    return _sampled(values, set(), _DEPTH)


def _sampled(values: Sequence[Any], seen: set[int], depth: int) -> int:
    places = sorted({0, len(values) // 2, len(values) - 1}) if values else []
    weights = [_weigh(values[place], seen, depth) for place in places]
    own = weights[1:] or weights  # The first has been charged for all that is shared.
    return _POINTER + sum(own) // max(len(own), 1)


def _weigh(value: Any, seen: set[int], depth: int) -> int:
    if id(value) in seen:
        return 0
    seen.add(id(value))
    size = sys.getsizeof(value, 0)
    if hasattr(type(value), "nbytes"):  # Arrays and tensors, whose buffer may be another object's.
        return max(size, value.nbytes) if type(value.nbytes) is int else size
    if depth == 0 or isinstance(value, (str, bytes, int, float, type)):
        return size
    if isinstance(value, list) or (isinstance(value, tuple) and len(value) > _MAX_FIELDS):
        return size + len(value) * _sampled(value, seen, depth - 1)
    fields: Any = value
    if not isinstance(value, tuple):
        has_attributes = type(value).__dictoffset__ != 0
        fields = dict.values(value if isinstance(value, dict) else vars(value) if has_attributes else {})
    some = list(islice(fields, _MAX_FIELDS))
    return size + len(fields) * sum(_weigh(field, seen, depth - 1) for field in some) // max(len(some), 1)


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
                raise Refusal(
                    f"{self._name} yielded more than {limit} bytes of Python objects for one item, which is the "
                    f"limit. Yield less, return a list, or raise the limit with {setter}"
                )


def drain(outputs: Iterable[Any], name: str) -> list[Any]:
    """One item's outputs as a list, within a :class:`Budget`."""
    rest = iter(outputs)
    taken = run = list(islice(rest, _FIRST_RUN))
    if len(taken) == _FIRST_RUN:
        budget = Budget(name)
        while len(run) == budget.run:
            budget.charge(run)
            run = list(islice(rest, budget.run))
            taken += run
    return taken


async def drain_async(outputs: AsyncIterable[Any], name: str) -> list[Any]:
    taken, charged, budget = [], 0, Budget(name)
    async for output in outputs:
        taken.append(output)
        if len(taken) - charged == budget.run:
            budget.charge(taken[charged:])
            charged = len(taken)
    return taken
