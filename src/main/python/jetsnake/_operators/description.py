"""The file that tells a stage's workers what its steps are, and in which form items come and go.

``_driver/planning.py`` writes it. A suspended job keeps it, so later releases must go on reading its format.
"""

from __future__ import annotations

import os
import pickle
import platform
import sys

from jetsnake._codec import classes
from jetsnake._codec.errors import UsageError
from jetsnake._operators import newer_modules
from jetsnake._worker.imports import Imports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Mapping

    from jetsnake._handler.context import Context

FILE = "jetsnake-steps.pickle"
FORMAT = 6
UPDATE_FILE = "jetsnake-update.pickle"
"""A new function for the first step, from ``_driver/updates.py``."""
UPDATE_FORMAT = 2
ITEMS_FILE = "jetsnake-items.pickle"
"""Parcels of a program's items, for a source that the job's one transport does not serve."""

_PLAN_SINCE_4: dict[str, Any] = {
    "head": None,
    "keeps_positions": True,
    "may_merge": True,
    "sys_path": [],
    "is_timed": False,
}
_PLAN_SINCE_5: dict[str, Any] = {"timed_after": None}
_STEP_SINCE_4: dict[str, Any] = {"builtin": None, "options": {}, "arguments": None, "on_error": "fail"}


def interpreter() -> str:
    """Pickled functions hold bytecode, which is good only where this is the same."""
    return "{} {}.{}".format(platform.python_implementation(), *sys.version_info)


def read(here: Context) -> dict[str, Any]:
    """Also gives the context the program's parameters."""
    with open(here.files[FILE], "rb") as file:
        plan: dict[str, Any] = pickle.load(file)
    apply_update(plan, here)
    _check(plan)
    if plan["format"] < 3:
        from jetsnake import _legacy

        plan = {**_legacy.upgraded_steps(plan), "module_of": _legacy.module_of}
    plan = {**_PLAN_SINCE_4, **_PLAN_SINCE_5, **plan, "steps": [{**_STEP_SINCE_4, **step} for step in plan["steps"]]}
    plan["items_file"] = here.files.get(ITEMS_FILE)
    here.files = {name: path for name, path in here.files.items() if name not in (FILE, UPDATE_FILE, ITEMS_FILE)}
    _extend_path(plan["sys_path"])
    if plan["interpreter"] == interpreter():
        classes.offer_in_main(plan["main"])
    here.parameters = {**classes.loads(plan["parameters"], plan.get("module_of")), **here.parameters}
    return plan


def apply_update(plan: dict[str, Any], here: Context) -> None:
    if here._step_handler:
        module, function = here._step_handler.split(":", 1)
        earlier = plan["steps"][0]["handler"]
        is_same = earlier is not None and earlier[0] == module and function in ("", earlier[1])
        function = function or (earlier[1] if is_same else "transform_list")
        arguments = plan["steps"][0].get("arguments") if is_same else None
        plan["steps"][0].update(function=None, handler=(module, function), arguments=arguments)
        name = f"{module}.{function}"
    elif UPDATE_FILE in here.files:
        with open(here.files[UPDATE_FILE], "rb") as file:
            update = pickle.load(file)
        if update["format"] > UPDATE_FORMAT:
            raise UsageError("the update is from a later Jetsnake than the one on this member's class path")
        plan["steps"][0].update(function=update["function"], handler=None, arguments=update.get("arguments"))
        plan.update(interpreter=update["interpreter"], main={**plan["main"], **update["main"]})
        name = update["name"]
        newer_modules.install(update.get("modules", {}))
    else:
        return
    plan["steps"][0]["name"] = f"{plan['steps'][0]['kind']}({name})"


def load(step: Mapping[str, Any], plan: Mapping[str, Any]) -> Any:
    """What the user has given the step; None if that is no code."""
    if step["handler"] is not None:
        module, function = step["handler"]
        return Imports.current.load(module, function, confined=False)
    return None if step["function"] is None else unpickled(step["function"], step["name"], plan)


def unpickled(pickled: bytes, name: str, plan: Mapping[str, Any]) -> Any:
    try:
        return classes.loads(pickled, plan.get("module_of"))
    except classes.NotInMainError as error:
        raise UsageError(
            f"{name} uses something of the program's own that is pickled by name only, as functions with "
            f"functools.cache are ({error}). Move it to a module that you ship, or use a class with __init__"
        ) from None
    except ModuleNotFoundError as error:
        raise UsageError(
            f"{name} needs the module {error.name!r}, which the worker lacks. Ship your own modules with "
            "python_path= or --py-files, and list libraries in requirements= or the requirements.txt of a project="
        ) from None


def _extend_path(directories: list[str]) -> None:
    """After what the job has shipped, and as in the program, before the interpreter's own."""
    standard = os.path.dirname(os.__file__)
    at = sys.path.index(standard) if standard in sys.path else len(sys.path)
    sys.path[at:at] = [each for each in directories if each not in sys.path]


def _check(plan: dict[str, Any]) -> None:
    if plan["format"] > FORMAT:
        raise UsageError(
            "the program has a later Jetsnake than the one on this member's class path. Upgrade the member's"
        )
    steps = [*plan["steps"], *filter(None, [plan.get("head")])]
    if plan["interpreter"] != interpreter() and any(step["function"] for step in steps):
        raise UsageError(
            f"the program runs on {plan['interpreter']}, but the worker on {interpreter()}, and a function can only be "
            "sent to the same version. Choose the workers' interpreter with python=, or give the step a project"
        )
    if sys.version_info < (3, 8):
        raise UsageError(f"a Python program's steps need Python 3.8 or newer, but the worker runs on {interpreter()}")
