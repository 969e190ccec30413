"""Describes a new version of a running stage, in the document that Java's ``PlanDocument.change`` reads."""

from __future__ import annotations

import os
import pickle
from pathlib import Path
from typing import Any, Callable, Iterable, Mapping

from jetsnake._codec.frames import encode
from jetsnake._codec.to_java import REDUCERS
from jetsnake._driver import own_modules, planning
from jetsnake._driver.keywords import PathLike
from jetsnake._driver.pickling import main_definitions, pickled, pickled_arguments
from jetsnake._driver.settings import combine, for_java, location
from jetsnake._operators import description, newer_modules, serialized

_FIXED = ("parallelism", "lookup_maps", "updatable")


def document(
    code: Callable[..., Any] | PathLike | None,
    given: Mapping[str, Any],
    samples: Iterable[Any],
    runs_steps: bool,
    scratch: str,
) -> bytes:
    """It may name a file in the directory, which has to stay until Java has uploaded it."""
    given = dict(given)
    for_init = pickled_arguments(code, given.pop("args", ()), given.pop("kwargs", {}))
    settings = combine({}, given)
    if not callable(code) and (for_init or "requirements" in settings):
        raise TypeError("an update takes args=, kwargs= and requirements= only together with a function or a class")
    if "requirements" in settings:
        if "project" in settings:
            raise TypeError(
                "requirements= is for a step without a project. List them in the project's requirements.txt"
            )
        settings["project"] = os.path.join(scratch, "project")
        planning.make_project(settings["project"], settings)
    _check(code, settings, samples)
    if callable(code):
        settings["files"] = {
            **settings.get("files", {}),
            description.UPDATE_FILE: _write_function(code, for_init, scratch),
        }
        marker = os.path.join(scratch, newer_modules.MARKER)
        Path(marker).touch()
        settings["python_path"] = [marker, *settings.get("python_path", [])]
    elif code is not None:
        settings["project"] = location(code)
    fields = {
        "format": planning.FORMAT,
        "project": settings.get("project", ""),
        "handler": settings.get("handler", ""),
        "has_function": callable(code),
        "settings": for_java(settings),
        "parameters": {name: pickled(value, name) for name, value in settings.get("parameters", {}).items()},
        "samples": [serialized.pack(None, [sample]) if runs_steps else sample for sample in samples],
    }
    return b"".join(encode(fields, REDUCERS))


def _check(code: object, settings: Mapping[str, Any], samples: object) -> None:
    for name in _FIXED:
        if name in settings:
            raise TypeError(f"an update cannot change {name}=. For the number of processes, use set_workers()")
    if code is None and not settings:
        raise TypeError("update() needs a function, a project or a setting that changes")
    if not (code is None or callable(code) or isinstance(code, (str, os.PathLike))):
        raise TypeError(f"update() takes a callable or the path of a project, but got {code!r:.100}")
    if "handler" in settings and (callable(code) or (code is None and "project" not in settings)):
        raise TypeError("handler= names a function in a project, so it goes with the path of one")
    if isinstance(samples, (str, bytes, Mapping)):
        raise TypeError("samples= takes several items; put a single one in a list")


def _write_function(function: Callable[..., Any], for_init: bytes | None, directory: str) -> str:
    name = getattr(function, "__name__", type(function).__name__)
    code = pickled(function, name)
    update = {
        "format": description.UPDATE_FORMAT,
        "interpreter": description.interpreter(),
        "name": name,
        "function": code,
        "modules": own_modules.sources_for(filter(None, [code, for_init])),
        "arguments": for_init,
        "main": main_definitions(),
    }
    path = os.path.join(directory, description.UPDATE_FILE)
    with open(path, "wb") as file:
        pickle.dump(update, file, 4)
    return path
