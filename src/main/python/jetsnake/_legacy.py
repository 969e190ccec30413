"""Carries over what the two releases called 0.1.0 stored with a job: their files of steps, and their pickles."""

from __future__ import annotations

import functools
import inspect
import json
import pickle
from typing import Any, Callable

from jetsnake._codec import classes, json_values
from jetsnake._codec.columns import TAKES_BATCHES
from jetsnake._codec.errors import UsageError
from jetsnake._handler.batches import arrow_batch, numpy_batch, pandas_batch
from jetsnake._handler.items import per_item

_MOVED = {
    **dict.fromkeys([f"jetsnake._{name}" for name in ("batches", "context", "hooks", "items", "metrics")], "jetsnake"),
    "jetsnake._from_java": "jetsnake._codec.from_java",
}
_RENAMED = {
    "keeps_tags": "keeps_metadata",
    "parcel_size": "inputs_per_envelope",
    "max_parcel_bytes": "max_envelope_bytes",
}
TOO_OLD = "the program has an earlier Jetsnake than this member can serve. Upgrade the program's"


def upgraded_steps(stored: dict[str, Any], version: int) -> dict[str, Any]:
    """From format 1 or 5. No release has written the ones between."""
    fields = {
        _RENAMED.get(name, name): value for name, value in stored.items() if name not in ("package", "max_failures")
    }
    fields.update({name: "batches" for name in ("takes", "gives") if fields[name] == "parcels"})
    for step in fields["steps"]:
        if step.get("builtin") == "write_csv":
            raise UsageError(TOO_OLD)
        if step["kind"] == "source":
            step["options"] = {"heartbeats": step["options"]["ticks"], "may_wait": True}
    if version == 1:
        fields.update(
            keeps_positions=True, restores_order=fields["gives"] != "batches", keeps_metadata=False, head=None
        )
    return fields


def keep_json_floats() -> None:
    """For a worker of such a job, before it imports an operator."""
    json_values.for_messages = json.JSONDecoder()


def upgraded_parameter(pickled: bytes) -> bytes:
    return pickle.dumps(loads(pickled), 4)


def loads(pickled: bytes) -> Any:
    return _Unpickler(pickled).load()


class _Unpickler(classes.Unpickler):
    """The first release's decorators were pickled with their code. Today's take their place."""

    def find_class(self, module: str, name: str) -> Any:
        if _MOVED.get(module) == "jetsnake" and (name.startswith("_") or name in ("to_pandas", "keeps_failures")):
            return name  # Only that code has used it.
        found = super().find_class(_MOVED.get(module, module), name)
        hook: Any = {"_make_function": _make, "_function_setstate": _fill}.get(name)
        return functools.partial(hook, found) if hook and module.startswith("cloudpickle") else found


def _make(make: Callable[..., Any], code: Any, names: dict[str, Any], *rest: Any) -> Any:
    if names.get("__name__") not in ("jetsnake._batches", "jetsnake._items") or "handler" not in code.co_name:
        return make(code, names, *rest)

    def plain(*arguments: Any) -> Any:
        return forward.today(*arguments)

    async def later(*arguments: Any) -> Any:
        return await forward.today(*arguments)

    forward: Any = later if code.co_flags & inspect.CO_COROUTINE else plain
    forward.variables = code.co_freevars
    return forward


def _fill(fill: Callable[..., Any], function: Any, state: Any) -> Any:
    if not hasattr(function, "variables"):
        return fill(function, state)
    variables = _contents(function.variables, state[1]["__closure__"])
    decorator: Any = per_item
    if "concurrency" in variables:
        decorator = per_item(concurrency=variables["concurrency"])
    elif "call" in variables:
        convert = _contents(variables["call"].__code__.co_freevars, variables["call"].__closure__)["convert"]
        decorator = {"to_pandas": pandas_batch, "_to_arrow": arrow_batch}.get(convert)
        decorator = decorator or numpy_batch(**_contents(convert.__code__.co_freevars, convert.__closure__))
    today = decorator(state[0]["__wrapped__"])
    functools.update_wrapper(function, today)
    vars(function).pop(TAKES_BATCHES, None)  # That release's map gave such a function one item as its batch.
    function.today = today
    return function


def _contents(names: tuple[str, ...], cells: Any) -> dict[str, Any]:
    return {name: cell.cell_contents for name, cell in zip(names, cells)}
