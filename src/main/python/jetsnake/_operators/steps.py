"""The handler of every stage that a Python program builds: it runs the steps that were fused into that stage.

The stage is a flat map. What the steps are, and in which form items come and go, is in a file that
``_driver/planning.py`` writes. A suspended job keeps that file, so later releases must go on reading its format.
"""

from __future__ import annotations

import contextlib
import pickle
import platform
import sys
from bisect import bisect_right
from itertools import accumulate, chain

from jetsnake._codec import classes, keys, map_entries
from jetsnake._codec.copies import copies
from jetsnake._codec.errors import UsageError
from jetsnake._handler import contexts, results
from jetsnake._handler.current import context
from jetsnake._handler.weights import weight_of_each
from jetsnake._operators import parcels
from jetsnake._operators.step import Step
from jetsnake._worker import logs
from jetsnake._worker.imports import Imports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from jetsnake._handler.context import Context
    from jetsnake._operators.parcels import Position

FILE = "jetsnake-steps.pickle"
FORMAT = 3
UPDATE_FILE = "jetsnake-update.pickle"
"""A new function for the first step, from ``_driver/updates.py``."""
UPDATE_FORMAT = 1
_FIRST_ROOM = 8  # items in one pass through the steps, until their weight is known
_GROWTH = 16
_PASS_BYTES = 32 << 20
_PARCEL_BYTES = 1 << 20

_unbalanced: set[type] = set()


def interpreter() -> str:
    """Pickled functions hold bytecode, which is good only where this is the same."""
    return "{} {}.{}".format(platform.python_implementation(), *sys.version_info)


def read_plan(here: Context) -> dict[str, Any]:
    """Also gives the context the program's parameters."""
    with open(here.files[FILE], "rb") as file:
        plan: dict[str, Any] = pickle.load(file)
    _apply_update(plan, here)
    _check(plan)
    if plan["format"] < FORMAT:
        from jetsnake import _legacy

        plan = {**_legacy.upgraded_steps(plan), "module_of": _legacy.module_of}
    here.files = {name: path for name, path in here.files.items() if name not in (FILE, UPDATE_FILE)}
    if plan["interpreter"] == interpreter():
        classes.offer_in_main(plan["main"])
    here.parameters = {**classes.loads(plan["parameters"], plan.get("module_of")), **here.parameters}
    return plan


class Steps:
    _plan: dict[str, Any]
    _targets: list[Any]

    @classmethod
    def _jetsnake_load(cls) -> None:
        """The part that counts as the import, and so happens before a fork."""
        cls._plan = read_plan(context())
        contexts.complete_in_children(read_plan)
        cls._targets = [_load(step, cls._plan.get("module_of")) for step in cls._plan["steps"]]

    def __init__(self) -> None:
        size = self._plan["max_batch_size"]
        self._steps = [Step(index, step, self._targets[index], size) for index, step in enumerate(self._plan["steps"])]
        self._jetsnake_has_close = any(step.handler.has_close for step in self._steps)
        self._room = _FIRST_ROOM
        self._indivisible = False

    def __call__(self, inputs: list[Any]) -> list[list[Any]]:
        """Java sees neither the items in a parcel nor what one step hands to the next, so this bounds their size."""
        positions, items, ends = self._open(inputs)
        outputs: list[list[Any]] = []
        while len(outputs) < len(inputs):
            first = len(outputs)
            start = ends[first - 1] if first else 0
            last = bisect_right(ends, start + self._room, first)
            last = first + 1 if last == first and self._indivisible else last
            if last == first:
                outputs.append(self._in_pieces(positions[first], items[start : ends[first]]))
            else:
                own_ends = [end - start for end in ends[first:last]] if start else ends[first:last]
                outputs += self._together(positions[first:last], items[start : ends[last - 1]], own_ends)
        context()._metrics.correct_items(len(items) - len(inputs))
        return outputs

    def close(self) -> None:
        with contextlib.ExitStack() as stack:
            for step in self._steps:
                stack.callback(step.handler.close)

    def _open(self, inputs: list[Any]) -> tuple[list[Position], list[Any], list[int]]:
        if type(inputs[0]) is dict:
            return [None] * len(inputs), list(map(self._sample, inputs)), list(range(1, len(inputs) + 1))
        if self._plan["takes"] in ("values", "entries"):
            items = inputs if self._plan["takes"] == "values" else list(map(map_entries.from_java, inputs))
            return [None] * len(inputs), items, list(range(1, len(inputs) + 1))
        opened = [parcels.unpack(each[1] if self._plan["takes"] == "keyed" else each) for each in inputs]
        # The program's items may share objects, and within one parcel they still would.
        runs = [copies(items) if self._plan["from_program"] else items for _, items in opened]
        # A program of release 0.1.0 gives a parcel one number for its position.
        self._indivisible = not isinstance(opened[0][0], (tuple, type(None)))
        return [position for position, _ in opened], list(chain.from_iterable(runs)), list(accumulate(map(len, runs)))

    def _sample(self, wrapped: dict[str, Any]) -> Any:
        """Before an update. A program's is a parcel of one item, and the command line's a plain value."""
        sample = wrapped["sample"]
        if type(sample) is bytes:
            return parcels.unpack(sample)[1][0]
        return tuple(sample) if type(sample) is list and self._plan["takes"] == "entries" else sample

    def _in_pieces(self, position: Position, items: list[Any]) -> list[Any]:
        """The outputs of one input that has too many items for one pass."""
        outputs, start = [], 0
        while start < len(items):
            piece = items[start : start + self._room]
            start += len(piece)
            own, position = parcels.divide(position) if start < len(items) else (position, None)
            outputs += self._together([own], piece, [len(piece)])[0]
        return outputs

    def _together(self, positions: list[Position], items: list[Any], ends: list[int]) -> list[list[Any]]:
        """All items go through each step together. ``ends`` keeps track of where each input's items end."""
        count, peak = len(items), 1
        weight = weight_of_each(items) if not self._steps else 1
        for step in self._steps:
            items, sizes = step(items)
            weight = weight_of_each(items)
            peak = max(peak, weight * len(items))
            if sizes is not None:
                totals = [0, *accumulate(sizes)]
                ends = [totals[end] for end in ends]
        if count:
            self._room = max(1, min(max(self._room, _GROWTH * count), count * _PASS_BYTES // peak))
        size = self._plan["parcel_size"]
        if positions[0] is None and size > 1:  # Without an order to keep, neighbours can share a parcel.
            ends = [ends[min(index - index % size + size, len(ends)) - 1] for index in range(len(ends))]
        per_parcel = 1 if self._plan["alone"] else max(1, _PARCEL_BYTES // weight)
        per_parcel = sys.maxsize if self._indivisible else per_parcel
        return [
            self._outputs(position, items[start:end], per_parcel) if end > start or position is not None else []
            for position, start, end in zip(positions, [0, *ends], ends)
        ]

    def _outputs(self, position: Position, items: list[Any], per_parcel: int) -> list[Any]:
        gives = self._plan["gives"]
        if gives == "count":
            return self._pack(position, [len(items)])
        if gives == "keyed":
            return [[_key_bytes(key), *self._pack(None, [item])] for key, item in items]
        if gives in ("entries", "lines"):
            items = (
                [map_entries.to_java(item, self._plan["map"]) for item in items]
                if gives == "entries"
                else list(map(_line, items))
            )
            if position is None:
                return items
        outputs: list[Any] = []
        for start in range(0, len(items) or 1, per_parcel):
            own, position = parcels.divide(position) if start + per_parcel < len(items) else (position, None)
            run = items[start : start + per_parcel]
            outputs += self._pack(own, run) if gives == "parcels" else [[own, run]]
        return outputs

    def _pack(self, position: Position, items: list[Any]) -> list[bytes]:
        try:
            max_bytes = sys.maxsize if self._indivisible else self._plan["max_parcel_bytes"]
            return parcels.pack_within(position, items, max_bytes)
        except (TypeError, pickle.PicklingError) as error:
            raise UsageError(f"a step returned something that cannot leave its worker: {error}") from None


def _apply_update(plan: dict[str, Any], here: Context) -> None:
    if here._step_handler:
        module, function = here._step_handler.split(":", 1)
        plan["steps"][0].update(function=None, handler=(module, function))
        name = f"{module}.{function}"
    elif UPDATE_FILE in here.files:
        with open(here.files[UPDATE_FILE], "rb") as file:
            update = pickle.load(file)
        if update["format"] > UPDATE_FORMAT:
            raise UsageError("the update is from a later Jetsnake than the one on this member's class path")
        plan["steps"][0].update(function=update["function"], handler=None)
        plan.update(interpreter=update["interpreter"], main={**plan["main"], **update["main"]})
        name = update["name"]
    else:
        return
    plan["steps"][0]["name"] = f"{plan['steps'][0]['kind']}({name})"


def _check(plan: dict[str, Any]) -> None:
    if plan["format"] > FORMAT:
        raise UsageError(
            "the program has a later Jetsnake than the one on this member's class path. Upgrade the member's"
        )
    if plan["interpreter"] != interpreter() and any(step["function"] for step in plan["steps"]):
        raise UsageError(
            f"the program runs on {plan['interpreter']}, but the worker on {interpreter()}, and a function can only be "
            "sent to the same version. Choose the workers' interpreter with python=, or give the step a project"
        )
    if sys.version_info < (3, 8):
        raise UsageError(f"a Python program's steps need Python 3.8 or newer, but the worker runs on {interpreter()}")


def _load(step: dict[str, Any], module_of: Callable[[str, str], str] | None) -> Any:
    if step["function"] is None:
        module, function = step["handler"]
        return Imports.current.load(module, function, confined=False)
    try:
        return classes.loads(step["function"], module_of)
    except classes.NotInMainError as error:
        raise UsageError(
            f"{step['name']} uses something of the program's own that is pickled by name only, as functions with "
            f"functools.cache are ({error}). Move it to a module that you ship, or use a class with __init__"
        ) from None
    except ModuleNotFoundError as error:
        raise UsageError(
            f"{step['name']} needs the module {error.name!r}, which the worker lacks. Ship your own modules with "
            "python_path= or --py-files, and list libraries in the requirements.txt of a project="
        ) from None


def _key_bytes(key: Any) -> bytes:
    return keys.canonical(key, _by_class)


def _by_class(part: Any) -> bytes:
    """Nothing tells which objects of a class with an ``__eq__`` of its own are equal, so they all share one worker."""
    kind: Any = type(part)
    if kind.__hash__ in (None, object.__hash__):
        raise UsageError(f"the key of rebalance() is {results.type_name(part)}, which has no hash by value")
    if kind not in _unbalanced:
        _unbalanced.add(kind)
        logs.report(f"rebalance() does not tell keys of type {kind.__name__} apart. Use a string, a number or a tuple")
    return type(part).__qualname__.encode()


def _line(item: Any) -> str:
    if not isinstance(item, str) or "\n" in item or "\r" in item:
        raise UsageError(f"a file takes strings without line breaks, but got {item!r:.200}. Try map(json.dumps) first")
    if not item.isascii() and item.encode(errors="replace").decode() != item:
        raise UsageError(f"{item!a:.200} has an unpaired surrogate, which UTF-8 cannot hold. Try map(json.dumps) first")
    return item
