"""Finds what tells a step from its look-alikes: its code, and the values that it holds. Java hashes these marks."""

from __future__ import annotations

import contextlib
import dataclasses
import enum
import functools
import hashlib
import inspect
import itertools
import os
import re
from types import FunctionType, MethodType
from typing import Any, Iterable, Iterator, Sequence

from jetsnake._driver.fingerprints import fingerprint, globals_of, is_own
from jetsnake._driver.graph import Node, Source, Step

# What is larger or deeper is data. It counts only as a part of the whole function.
_MAX_SIZE = 256
_MAX_DEPTH = 4
_MAX_VALUES = 64
_MAX_FINGERPRINTED_BYTES = 1 << 20


def of_function(code: Any, arguments: object, pickles: Sequence[bytes | None]) -> dict[str, Any]:
    """The ``mark`` and the ``values`` of a step, which has those pickles of its function and its arguments."""
    whole = [] if _is_large(pickles) else [fingerprint(code, arguments, follows_imports=False)]
    text = code.func if isinstance(code, functools.partial) else code
    text = inspect.unwrap(text) if isinstance(text, FunctionType) else text
    return {
        "mark": fingerprint(getattr(text, "__code__", None)),
        "values": (*whole, *_values_of(code), *_values_of(arguments)),
    }


def of_branch(own: Node, branch: Sequence[Node]) -> list[str]:
    """The first is of the node's own functions. A step that has changed still has the marks of what has not."""
    bounded = [node.operation for node in branch if not node.traits.is_stream]
    sources = [each for each in bounded if isinstance(each, Source)]
    read = [mark for source in sources for mark in _values_of(source.arguments)]
    return [*of_steps(_steps_in([own]), _steps_in(branch)), *read]


def of_steps(own: Sequence[Step], branch: Sequence[Step]) -> list[str]:
    marks = [fingerprint(ascii([(step.name, step.mark) for step in own]))]
    for step in branch:
        given = {name: (step.settings or {}).get(name) for name in ("project", "env", "files")}
        parameters = hashlib.sha256((step.settings or {}).get("parameters", b"") + step.mark.encode()).hexdigest()
        marks += [step.name, f"{step.name} {step.mark}", parameters, *step.values, *_values_of(given)]
        if _is_large(pickles := [step.function, step.arguments]):  # Only a stream with state pays for this.
            marks.append(hashlib.sha256(b"".join(filter(None, pickles))).hexdigest())
    return marks


def _is_large(pickles: Sequence[bytes | None]) -> bool:
    return sum(map(len, filter(None, pickles))) > _MAX_FINGERPRINTED_BYTES


def _steps_in(nodes: Iterable[Node]) -> list[Step]:
    parts = [part for node in nodes for part in (node.operation, *vars(node.operation).values())]
    return [part for part in parts if isinstance(part, Step)]


def _values_of(holder: object) -> list[str]:
    return list(itertools.islice(_plain_values("", holder, _MAX_DEPTH), _MAX_VALUES))


def _plain_values(name: str, value: Any, depth: int) -> Iterator[str]:
    """Each is ``name=value``, with the nearest name, by which Java knows a secret."""
    if isinstance(value, (enum.Enum, re.Pattern, os.PathLike)):
        value = repr(value) if isinstance(value, re.Pattern) else str(value)
    if type(value) in (str, bytes, int, float, bool):
        size = len(value) if isinstance(value, (str, bytes)) else value.bit_length() if isinstance(value, int) else 0
        yield from [f"{name}={value!a}"] if size <= _MAX_SIZE else []
    elif depth:
        for inner, part in itertools.islice(_parts_of(value), _MAX_VALUES):
            yield from _plain_values(inner if isinstance(inner, str) else name, part, depth - 1)


def _parts_of(value: Any) -> Iterator[tuple[object, object]]:
    """With their names, if they have any."""
    if type(value) in (list, tuple, set, frozenset) and len(value) <= _MAX_SIZE:
        yield from enumerate(value if isinstance(value, (list, tuple)) else sorted(value, key=repr))
    elif type(value) is dict and len(value) <= _MAX_SIZE:
        yield from list(value.items())
    elif isinstance(value, functools.partial):
        yield from [*enumerate((value.func, *value.args)), *value.keywords.items()]
    elif isinstance(value, MethodType):
        yield None, value.__self__
    elif isinstance(value, FunctionType):
        yield from _parts_of_function(inspect.unwrap(value))
    elif (dataclasses.is_dataclass(value) or callable(value)) and not isinstance(value, type):
        yield from list(getattr(value, "__dict__", {}).items())


def _parts_of_function(function: Any) -> Iterator[tuple[object, object]]:
    if not isinstance(function, FunctionType) or not is_own(function.__code__):
        return
    text = function.__code__
    for name, cell in zip(text.co_freevars, function.__closure__ or ()):
        with contextlib.suppress(ValueError):  # Its variable has no value yet.
            yield name, cell.cell_contents
    yield from zip(reversed(text.co_varnames[: text.co_argcount]), reversed(function.__defaults__ or ()))
    yield from {**(function.__kwdefaults__ or {}), **globals_of(function)}.items()
    yield from (("constant", each) for each in text.co_consts)
