"""Digests of a program's code and of what that holds, which stay the same from run to run."""

from __future__ import annotations

import hashlib
import os
from types import CodeType, FunctionType
from typing import Any, Iterator, Mapping

import cloudpickle

from jetsnake._driver.own_modules import is_the_programs


def fingerprint(*code: object, follows_imports: bool = True) -> str:
    """It changes with what the code does and with the values that it uses, and not with its place in its file."""
    digest = _Digest()
    fingerprinter = _Fingerprinter(digest, 4)
    fingerprinter.follows_imports = follows_imports
    fingerprinter.dump(code)
    return digest.hash.hexdigest()


def globals_of(function: FunctionType) -> dict[str, Any]:
    """Those that it uses."""
    return {name: function.__globals__[name] for name in _names_in(function.__code__) if name in function.__globals__}


class _Digest:
    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self.write = self.hash.update


class _Fingerprinter(cloudpickle.Pickler):  # type: ignore[misc]
    """Its pickles are never loaded. What may lead back to an object is that object's state, so it is written once."""

    follows_imports = True

    def persistent_id(self, value: Any) -> str | None:
        return repr(sorted(map(repr, value))) if type(value) in (set, frozenset) else None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return list, (), (value.co_code, value.co_consts, value.co_names, value.co_varnames)
        reduced = super().reducer_override(value)
        if reduced is NotImplemented and not self.follows_imports:
            return reduced
        if isinstance(value, FunctionType) and is_own(value.__code__):
            used = _sent(globals_of(value))
            return list, (), (value.__code__, value.__defaults__, value.__kwdefaults__, value.__closure__, used)
        if isinstance(value, type) and (reduced is not NotImplemented or _has_own_methods(value)):
            own = {name: each for name, each in vars(value).items() if callable(each) or not name.startswith("_")}
            return list, (), (value.__name__, value.__bases__, _sent(own))
        return reduced


def _sent(values: Mapping[str, Any]) -> dict[str, Any]:
    """A function that workers import may use what cannot be pickled, such as a lock. That counts by its type."""
    return {name: each if _can_be_pickled(each) else type(each).__name__ for name, each in values.items()}


def _can_be_pickled(value: Any) -> bool:
    try:
        cloudpickle.dump(value, _Digest(), 4)
    except Exception:
        return False
    return True


def is_own(code: CodeType) -> bool:
    package = os.path.dirname(os.path.dirname(__file__)) + os.sep
    return is_the_programs(code.co_filename) and not code.co_filename.startswith((package, "<frozen"))


def _has_own_methods(kind: type) -> bool:
    return any(isinstance(each, FunctionType) and is_own(each.__code__) for each in vars(kind).values())


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)
