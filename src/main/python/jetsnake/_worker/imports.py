"""Imports the handler as Python would in the project directory, while our own imports stay out of its reach."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, Iterator

from jetsnake._codec.errors import UsageError

FILE_VARIABLE = "JETSNAKE_HANDLER_FILE"

_OUTSIDE = "resource upload is disabled on this member, so a job may not run {!r}, which its project does not define"


class Imports:
    """Creating one puts the project first on ``sys.path``."""

    current: Imports

    def __init__(self, project: str, search_path: list[str], modules_at_start: set[str]) -> None:
        self._project = project
        self._safe_path = list(sys.path)
        standard = os.path.dirname(os.__file__)
        self._standard_path = [standard, os.path.join(standard, "lib-dynload")]
        sys.path[:] = [project, *search_path]
        # Forget what we loaded and the project has too, so that the project's imports find the project's modules.
        shadowed = self._own_names() - modules_at_start - {"jetsnake", *sys.builtin_module_names}
        self._hidden = _take_modules(shadowed)
        self._shadowing: set[str] | None = None
        self.loaded: ModuleType | None = None
        """The module of the latest handler."""
        Imports.current = self

    def load(self, module_name: str, function_name: str, confined: bool) -> Any:
        """If confined, the job may have chosen the names but not the code, so only the project's own will do."""
        if confined and not self._has_module(module_name):
            raise UsageError(_OUTSIDE.format(module_name))
        self.loaded = module = self._import(module_name)
        if not hasattr(module, function_name):
            offered = sorted(name for name, value in vars(module).items() if callable(value) and name[0] != "_")
            raise UsageError(
                f"module {module_name!r} has no function {function_name!r}. Define it, or choose another with "
                f"setHandlerFunction. The module has: {', '.join(offered) or 'nothing callable'}"
            )
        handler = getattr(module, function_name)
        if not callable(handler):
            raise UsageError(f"{module_name}.{function_name} is a {type(handler).__name__}, which cannot be called")
        # A name that the module merely imported, such as subprocess.run, is not one that the project offers.
        home = module if function_name == "transform_list" else sys.modules.get(getattr(handler, "__module__", ""))
        if confined and not self._in_project(getattr(home, "__file__", None) or ""):
            raise UsageError(_OUTSIDE.format(f"{module_name}.{function_name}"))
        return handler

    @contextlib.contextmanager
    def standard_library_first(self) -> Iterator[None]:
        """For our own work after the handler's import: the standard library imports some of its parts late."""
        if self._shadowing is None:
            self._shadowing = {name for name in self._own_names() if self._is_standard(name)}
        if not self._shadowing:  # Nearly always, and then the handler's threads are not disturbed.
            yield
            return
        path, projects = list(sys.path), _take_modules(self._loaded_from_project(self._shadowing))
        absent = self._shadowing - sys.modules.keys()
        sys.path[:] = self._safe_path
        sys.modules.update(self._hidden)
        try:
            yield
        finally:
            sys.path[:] = path
            self._hidden.update(_take_modules({name.partition(".")[0] for name in [*absent, *self._hidden]}))
            sys.modules.update(projects)

    def load_program(self, confined: bool) -> Any:
        """What loads a program's steps. Neither it nor cloudpickle takes a project's module for a standard one."""
        libraries = sys.path[1:]
        with self.standard_library_first():
            steps = self.load("jetsnake._operators.program", "load", confined)
            if self._shadowing:
                sys.path[:] = libraries
                importlib.import_module("cloudpickle")
        return steps

    def _import(self, name: str) -> ModuleType:
        top = name.partition(".")[0]
        flat = os.path.join(self._project, name + ".py")
        nested = os.path.join(self._project, *name.split(".")) + ".py"
        if os.path.isfile(flat) and self._is_standard(name):
            self._keep_standard(name)
            return _import_file(flat)
        if os.path.isfile(nested) and not self._resolves_to_project(top):
            return _import_file(nested)
        if os.path.isfile(flat) and not os.path.isfile(nested):
            return _import_file(flat)
        try:
            return importlib.import_module(name)
        except ModuleNotFoundError as error:
            if error.name is None or not (name + ".").startswith(error.name + "."):
                raise
            raise UsageError(
                f"there is no module {name!r}: the project has no file {os.path.relpath(nested, self._project)}. "
                "The handler module is a path from the project directory, with dots for slashes and no '.py'"
            ) from None

    def _has_module(self, name: str) -> bool:
        nested = os.path.join(self._project, *name.split("."))
        if os.path.isfile(os.path.join(self._project, name + ".py")) or os.path.isfile(nested + ".py"):
            return True
        in_sources = os.path.join(self._project, "src", *name.split("."))
        files = [os.path.join(nested, "__init__.py"), os.path.join(in_sources, "__init__.py"), in_sources + ".py"]
        return any(map(os.path.isfile, files)) and self._resolves_to_project(name.partition(".")[0])

    def _keep_standard(self, name: str) -> None:
        """Lets a handler called json.py, and the libraries it uses, still ``import json``."""
        sys.modules.update({key: self._hidden.pop(key) for key in list(self._hidden) if key.split(".")[0] == name})
        standard_path = self._standard_path

        class StandardFinder:
            @staticmethod
            def find_spec(wanted: str, path: object = None, target: object = None) -> ModuleSpec | None:
                return PathFinder.find_spec(name, standard_path) if wanted == name else None

        sys.meta_path.insert(0, StandardFinder)

    def _is_standard(self, name: str) -> bool:
        if name in sys.builtin_module_names:
            return True
        return "." not in name and name != "test" and PathFinder.find_spec(name, self._standard_path) is not None

    def _resolves_to_project(self, top: str) -> bool:
        spec = None if top in sys.modules or top in sys.builtin_module_names else PathFinder.find_spec(top)
        places = [] if spec is None else [spec.origin or "", *(spec.submodule_search_locations or [])]
        return any(map(self._in_project, places))

    def _own_names(self) -> set[str]:
        names = os.listdir(self._project)
        packages = {name for name in names if os.path.isfile(os.path.join(self._project, name, "__init__.py"))}
        return packages | {name[: -len(".py")] for name in names if name.endswith(".py")}

    def _loaded_from_project(self, names: set[str]) -> set[str]:
        loaded = {name: sys.modules.get(name) for name in names}
        return {name for name, module in loaded.items() if self._in_project(getattr(module, "__file__", None) or "")}

    def _in_project(self, path: str) -> bool:
        return path.startswith(self._project + os.sep)


def _take_modules(top_names: set[str]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in top_names}


def _import_file(path: str) -> ModuleType:
    os.environ[FILE_VARIABLE] = path
    return importlib.import_module("jetsnake._worker.handler_file")
