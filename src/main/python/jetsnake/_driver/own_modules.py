"""Finds the program's own modules that a pickle needs. A function that can be imported is pickled by its name alone."""

from __future__ import annotations

import ast
import importlib.util
import os
import pickletools
import site
import sys
from importlib.machinery import PathFinder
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
    """It imports nothing, since a module may load what only the members have."""
    parts, spec = name.split("."), None
    if parts[0] in ("__main__", "jetsnake", ""):
        return None
    for depth, part in enumerate(parts):
        places = None if spec is None else list(spec.submodule_search_locations or ())
        loaded = getattr(sys.modules.get(".".join(parts[: depth + 1])), "__spec__", None)
        spec = loaded or PathFinder.find_spec(part, places)
        if spec is None:
            return None
    file = Path(spec.origin or "") if spec is not None else Path()
    is_own = file.suffix == ".py" and is_the_programs(str(file)) and "site-packages" not in file.parts
    return file if is_own and file.is_file() else None


def _imports(source: bytes, package: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))
