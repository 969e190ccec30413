"""The handler of every stage that a Python program builds: it runs the steps that were fused into that stage.

The stage is a flat map. What the steps are, and in which form items come and go, is in a file that
``_driver/planning.py`` writes. A suspended job keeps that file, so later releases must go on reading its format.
"""

from __future__ import annotations

import contextlib
import dataclasses
import pickle
import platform
import sys
from collections.abc import Mapping
from itertools import accumulate, chain, compress

from jetsnake import _parcels
from jetsnake._context import context
from jetsnake._items import per_item
from jetsnake._worker import results
from jetsnake._worker.errors import Refusal
from jetsnake._worker.handlers import Handler
from jetsnake._worker.imports import Imports
from jetsnake._worker.typed import as_sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable

FILE = "jetsnake-steps.pickle"
FORMAT = 1


def interpreter() -> str:
    """Pickled functions hold bytecode, which is good only where this is the same."""
    return "{} {}.{}".format(platform.python_implementation(), *sys.version_info)


class Steps:
    _plan: dict[str, Any]
    _targets: list[Any]

    @classmethod
    def _jetsnake_load(cls) -> None:
        """The part that counts as the import, and so happens before a fork."""
        with open(FILE, "rb") as file:
            cls._plan = plan = pickle.load(file)
        _check(plan)
        here = context()
        here.files = {name: path for name, path in here.files.items() if name != FILE}
        here.parameters = pickle.loads(plan["parameters"])
        cls._targets = [_load(step) for step in plan["steps"]]

    def __init__(self) -> None:
        size = self._plan["max_batch_size"]
        self._steps = [_Step(step, target, size) for step, target in zip(self._plan["steps"], self._targets)]

    def __call__(self, inputs: list[Any]) -> list[list[Any]]:
        """All items go through each step together. ``ends`` keeps track of where each input's items end."""
        positions, items, ends = self._open(inputs)
        for step in self._steps:
            items, sizes = step(items)
            if sizes is not None:
                totals = [0, *accumulate(sizes)]
                ends = [totals[end] for end in ends]
        size = self._plan["parcel_size"]
        if positions[0] is None and size > 1:  # Without an order to keep, neighbours can share a parcel.
            ends = [ends[min(index - index % size + size, len(ends)) - 1] for index in range(len(ends))]
        return [
            self._outputs(position, items[start:end]) if end > start or position is not None else []
            for position, start, end in zip(positions, [0, *ends], ends)
        ]

    def close(self) -> None:
        with contextlib.ExitStack() as stack:
            for step in self._steps:
                stack.callback(step.handler.close)

    def _open(self, inputs: list[Any]) -> tuple[list[int | None], list[Any], list[int]]:
        if self._plan["takes"] == "values":
            return [None] * len(inputs), inputs, list(range(1, len(inputs) + 1))
        parcels = [_parcels.unpack(each[1] if self._plan["takes"] == "keyed" else each) for each in inputs]
        runs = [items for _, items in parcels]
        return [position for position, _ in parcels], list(chain.from_iterable(runs)), list(accumulate(map(len, runs)))

    def _outputs(self, position: int | None, items: list[Any]) -> list[Any]:
        gives = self._plan["gives"]
        if gives in ("entries", "lines"):
            outputs = [_entry(item) if gives == "entries" else _line(item) for item in items]
            return outputs if position is None else [[position, outputs]]
        if gives == "keyed":
            return [[_hashed(key), _pack(None, [item])] for key, item in items]
        return [_pack(position, [len(items)] if gives == "count" else items)]


class _Step:
    def __init__(self, step: dict[str, Any], target: Any, max_batch_size: int) -> None:
        self._kind, self._name = step["kind"], step["name"]
        self._max_batch_size = max_batch_size
        self.handler = Handler(target)
        self._takes_batches = self._kind == "map_batches" or step["function"] is None

    def __call__(self, items: list[Any]) -> tuple[list[Any], Iterable[int] | None]:
        """The outputs and, unless it is always one, how many of them each item gave."""
        values = self._results(items)
        if self._kind == "filter":
            kept = list(map(bool, values))
            return list(compress(items, kept)), kept
        if self._kind == "flat_map":
            runs = [value if type(value) is list else self._flattened(value) for value in values]
            return list(chain.from_iterable(runs)), map(len, runs)
        return (list(zip(values, items)) if self._kind == "key" else values), None

    def _results(self, items: list[Any]) -> list[Any]:
        function = self.handler.target
        if self._takes_batches:
            values: list[Any] = []
            for start in range(0, len(items), self._max_batch_size):
                batch = items[start : start + self._max_batch_size]
                count = len(batch)
                values += results.as_list(as_sequence(self.handler(batch)), count, self._name)
            if any(issubclass(kind, BaseException) for kind in set(map(type, values))):
                raise next(value for value in values if isinstance(value, BaseException))
            return values
        values = [function(item) for item in items]  # map() would take a StopIteration for the end.
        if any(hasattr(kind, "__await__") for kind in set(map(type, values))):
            return self.handler.settle(_await_each(values))  # type: ignore[no-any-return]
        return values

    def _flattened(self, value: Any) -> list[Any]:
        value = as_sequence(self.handler.settle(value))
        if isinstance(value, (str, bytes, Mapping)) or not hasattr(value, "__iter__"):
            raise Refusal(
                f"{self._name} returned {results.type_name(value)}. It must return an iterable of outputs, "
                "such as [] to drop the item or [output] to keep one"
            )
        return list(value)


def _check(plan: dict[str, Any]) -> None:
    if plan["format"] > FORMAT:
        raise Refusal("the program has a later Jetsnake than the one on this member's class path. Upgrade the member's")
    if plan["interpreter"] != interpreter() and any(step["function"] for step in plan["steps"]):
        raise Refusal(
            f"the program runs on {plan['interpreter']}, but the worker on {interpreter()}, and a function can only be "
            "sent to the same version. Choose the workers' interpreter with python=, or give the step a project"
        )
    if sys.version_info < (3, 8):
        raise Refusal(f"a Python program's steps need Python 3.8 or newer, but the worker runs on {interpreter()}")


def _load(step: dict[str, Any]) -> Any:
    if step["function"] is None:
        module, function = step["handler"]
        return Imports.current.load(module, function, confined=False)
    try:
        return pickle.loads(step["function"])
    except AttributeError as error:
        if "__main__" not in str(error):
            raise
        raise Refusal(
            f"{step['name']} uses something of the program's own that is pickled by name only, as functions with "
            f"functools.cache are ({error}). Move it to a module that you ship, or use a class with __init__"
        ) from None
    except ModuleNotFoundError as error:
        raise Refusal(
            f"{step['name']} needs the module {error.name!r}, which the worker lacks. Ship your own modules with "
            "python_path= or --py-files, and list libraries in the requirements.txt of a project="
        ) from None


def _await_each(values: list[Any]) -> Any:
    async def awaited(value: Any) -> Any:
        return await value if hasattr(value, "__await__") else value

    return per_item(awaited)(values)


def _hashed(key: Any) -> int:
    """Equal for equal keys in all workers of a job, which share their hash seed."""
    if dataclasses.is_dataclass(key) and not isinstance(key, type):
        key = dataclasses.astuple(key)
    if isinstance(key, (tuple, list)):
        return hash(tuple(map(_hashed, key)))
    if key is None or (isinstance(key, float) and key != key):  # These two hash by their address.
        return 0
    if getattr(type(key), "__hash__", None) in (None, object.__hash__):
        raise Refusal(f"the key of rebalance() is {results.type_name(key)}, which has no hash by value")
    return hash(key)


def _pack(position: int | None, items: list[Any]) -> bytes:
    try:
        return _parcels.pack(position, items)
    except (TypeError, pickle.PicklingError) as error:
        raise Refusal(f"a step returned something that cannot leave its worker: {error}") from None


def _entry(item: Any) -> Any:
    if not isinstance(item, (tuple, list)) or len(item) != 2 or item[0] is None or item[1] is None:
        raise Refusal(f"a map takes (key, value) pairs without None, but got {item!r:.200}")
    return list(item)


def _line(item: Any) -> str:
    if not isinstance(item, str) or "\n" in item or "\r" in item:
        raise Refusal(f"a file takes strings without line breaks, but got {item!r:.200}. Try map(json.dumps) first")
    return item
