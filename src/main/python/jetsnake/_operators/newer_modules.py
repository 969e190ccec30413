"""Has a worker import the program's own modules as they were at an update, and not as the job was first given them."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from typing import Any, Mapping, Sequence

MARKER = "jetsnake_updated_modules.py"
"""An empty file on the Python path that comes with those modules. What later updates ship comes before it, and wins."""


def install(modules: Mapping[str, tuple[bytes, bool]]) -> None:
    """By its name, each module's source and whether it is a package."""
    if modules:
        sys.meta_path.insert(0, _Finder(modules))


class _Finder:
    def __init__(self, modules: Mapping[str, tuple[bytes, bool]]) -> None:
        self._modules = modules

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if name not in self._modules:
            return None
        marker = next((n for n, entry in enumerate(sys.path) if os.path.exists(os.path.join(entry, MARKER))), 0)
        later = [entry for entry in sys.path[:marker] if entry not in (os.getcwd(), os.path.abspath("src"))]
        if PathFinder.find_spec(name.partition(".")[0], later) is not None:
            return None
        # It keeps its place, so that it finds the files beside it.
        (source, is_package), earlier = self._modules[name], PathFinder.find_spec(name, path)
        file = os.path.abspath(name.replace(".", os.sep) + (os.sep + "__init__.py" if is_package else ".py"))
        file = earlier.origin if earlier is not None and earlier.origin is not None else file
        spec = ModuleSpec(name, _Loader(name, file, source), origin=file, is_package=is_package)
        spec.has_location = True
        if is_package:
            spec.submodule_search_locations = [os.path.dirname(file)]
        return spec


class _Loader(SourceFileLoader):
    def __init__(self, name: str, file: str, source: bytes) -> None:
        super().__init__(name, file)
        self._source = source

    def get_data(self, path: str) -> bytes:
        return self._source if path == self.path else super().get_data(path)

    def get_code(self, name: str) -> Any:
        import linecache

        # Without a time, the entry stands although the file differs, so that tracebacks show these lines.
        lines = (self.get_source(name) or "").splitlines(True)
        linecache.cache[self.path] = len(self._source), None, lines, self.path
        return self.source_to_code(self._source, self.path)
