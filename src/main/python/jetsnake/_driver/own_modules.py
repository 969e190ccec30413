"""Finds the program's own modules that a pickle needs. A function that can be imported is pickled by its name alone."""

from __future__ import annotations

import ast
import contextlib
import importlib.util
import os
import pickletools
import site
import sys
from pathlib import Path
from typing import Iterable, Iterator


def sources_for(pickles: Iterable[bytes]) -> dict[str, tuple[bytes, bool]]:
    """By name, the source of each and whether it is a package. What they import counts, also within functions."""
    found: dict[str, tuple[bytes, bool]] = {}
    # A module's name is among a pickle's strings. Any other string that happens to be one costs only its upload.
    names = [text for each in pickles for _, text, _ in pickletools.genops(each) if type(text) is str]
    left = [name for name in names if name in sys.modules]
    while left:
        name = left.pop()
        file = None if name in found else _own_file(name)
        if file is not None:
            source, is_package = file.read_bytes(), file.name == "__init__.py"
            found[name] = source, is_package
            left += _imports(source, name if is_package else name.rpartition(".")[0])
        left += filter(None, [name.rpartition(".")[0]])
    return dict(sorted(found.items()))


def is_the_programs(path: str) -> bool:
    """Whether it is none of the interpreter's directories, and lies within none."""
    theirs = (os.path.dirname(os.__file__), *site.getsitepackages(), site.getusersitepackages())
    return not any((path + os.sep).startswith(root + os.sep) for root in theirs)


def _own_file(name: str) -> Path | None:
    top = name.partition(".")[0]
    if top in ("__main__", "jetsnake"):
        return None
    with contextlib.suppress(ImportError, ValueError, AttributeError):  # The name may be that of a function.
        if name != top and not _is_own_package(top):  # Looking within a library would import it.
            return None
        spec = importlib.util.find_spec(name)
        if spec is not None and (spec.origin or "").endswith(".py") and is_the_programs(spec.origin or ""):
            file = Path(spec.origin or "")
            return file if file.is_file() and "site-packages" not in file.parts else None
    return None


def _is_own_package(name: str) -> bool:
    spec = importlib.util.find_spec(name)
    return spec is not None and any(map(is_the_programs, spec.submodule_search_locations or ()))


def _imports(source: bytes, package: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))
