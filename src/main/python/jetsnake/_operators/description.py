"""The file that gives a stage's workers its ``StageSpec``.

``_driver/planning.py`` writes it. A suspended job keeps it, so later releases must go on reading its format.
"""

from __future__ import annotations

import dataclasses
import os
import pickle
import platform
import sys
from typing import Any

from jetsnake._codec import classes
from jetsnake._codec.errors import UsageError
from jetsnake._handler.context import Context
from jetsnake._operators import newer_modules
from jetsnake._operators.specs import StageSpec, StepSpec
from jetsnake._worker.imports import Imports

FILE = "jetsnake-steps.pickle"
FORMAT = 6
UPDATE_FILE = "jetsnake-update.pickle"
"""A new function for the first step, from ``_driver/updates.py``."""
UPDATE_FORMAT = 2
ITEMS_FILE = "jetsnake-items.pickle"
"""Serialized batches of a program's items, for a source that the job's one transport does not serve."""


def interpreter() -> str:
    """Pickled functions hold bytecode, which is good only where this is the same."""
    return "{} {}.{}".format(platform.python_implementation(), *sys.version_info)


def stored_form(stage: StageSpec) -> dict[str, Any]:
    """It has plain values only, so that it does not depend on our classes' names."""
    head, steps = stage.head and vars(stage.head), list(map(vars, stage.steps))
    own = {each.name: getattr(stage, each.name) for each in dataclasses.fields(stage) if each.init}
    return {**own, "format": FORMAT, "head": head, "steps": steps}


def read(here: Context) -> StageSpec:
    """Also gives the context the program's parameters."""
    with open(here.files[FILE], "rb") as file:
        stage = _from_stored_form(pickle.load(file))
    apply_update(stage, here)
    _check_interpreter(stage)
    stage.items_file = here.files.get(ITEMS_FILE)
    here.files = {name: path for name, path in here.files.items() if name not in (FILE, UPDATE_FILE, ITEMS_FILE)}
    _extend_path(stage.sys_path)
    if stage.interpreter == interpreter():
        classes.offer_in_main(stage.main)
    here.parameters = {**_loads(stage.parameters, stage), **here.parameters}
    return stage


def apply_update(stage: StageSpec, here: Context) -> None:
    """Puts the code of the worker's version in the place of the first step's."""
    if here._step_handler:
        step = stage.steps[0]
        module, function = here._step_handler.split(":", 1)
        if step.handler is not None and step.handler[0] == module and function in ("", step.handler[1]):
            function = step.handler[1]
        else:
            function, step.arguments = function or "transform_list", None
        step.function, step.handler = None, (module, function)
        name = f"{module}.{function}"
    elif UPDATE_FILE in here.files:
        with open(here.files[UPDATE_FILE], "rb") as file:
            update = pickle.load(file)
        if update["format"] > UPDATE_FORMAT:
            raise UsageError("the update is from a later Jetsnake than the one on this member's class path")
        step = stage.steps[0]
        step.function, step.handler, step.arguments = update["function"], None, update.get("arguments")
        stage.interpreter, stage.main = update["interpreter"], {**stage.main, **update["main"]}
        name = update["name"]
        newer_modules.install(update.get("modules", {}))
    else:
        return
    step.name = f"{step.kind}({name})"


def load(step: StepSpec, stage: StageSpec) -> Any:
    """What the user has given the step; None if that is no code."""
    if step.handler is not None:
        return Imports.current.load(*step.handler, confined=False)
    return None if step.function is None else unpickled(step.function, step.name, stage)


def unpickled(pickled: bytes, name: str, stage: StageSpec) -> Any:
    try:
        return _loads(pickled, stage)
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


def _from_stored_form(stored: dict[str, Any]) -> StageSpec:
    version = stored.pop("format")
    if version > FORMAT:
        raise UsageError(
            "the program has a later Jetsnake than the one on this member's class path. Upgrade the member's"
        )
    if version == FORMAT:
        return _spec_of(**stored)
    from jetsnake import _legacy

    stage = _spec_of(**_legacy.upgraded_steps(stored, version))
    stage.stored_format = version
    return stage


def _loads(pickled: bytes, stage: StageSpec) -> Any:
    if stage.stored_format != 1:
        return classes.loads(pickled)
    from jetsnake import _legacy

    return _legacy.loads(pickled)


def _spec_of(head: dict[str, Any] | None, steps: list[dict[str, Any]], **fields: Any) -> StageSpec:
    return StageSpec(**fields, head=StepSpec(**head) if head else None, steps=[StepSpec(**step) for step in steps])


def _check_interpreter(stage: StageSpec) -> None:
    if stage.interpreter != interpreter() and any(step and step.function for step in (stage.head, *stage.steps)):
        raise UsageError(
            f"the program runs on {stage.interpreter}, but the worker on {interpreter()}, and a function can only be "
            "sent to the same version. Choose the workers' interpreter with python=, or give the step a project"
        )
    if sys.version_info < (3, 8):
        raise UsageError(f"a Python program's steps need Python 3.8 or newer, but the worker runs on {interpreter()}")
