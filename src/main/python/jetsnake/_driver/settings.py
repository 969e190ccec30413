"""Brings a step's keyword arguments into one form. Which there are, and which values they take, is Java's to say."""

from __future__ import annotations

import difflib
import numbers
import os
import re
from datetime import timedelta
from pathlib import PurePath
from typing import Any, Callable, Mapping, Sequence

from jetsnake._driver.keywords import TABLE, PathLike

NAMES_IN_PYTHON = {
    **{name: keyword for keyword, entry in TABLE.items() for name in (entry.name, entry.setter)},
    "baseDir": "project",
    "setHandlerFunction": "handler",
    "setMaxStateSize": "max_state_size",
    "setStateTimeToLive": "time_to_live",
}
_LONG = 2**63 - 1


def combine(defaults: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Checks the given settings, and brings them into one form. Mappings and paths add to the defaults."""
    combined = dict(defaults)
    for name, value in given.items():
        if name not in _FORMS:
            close = difflib.get_close_matches(name, _FORMS, 1)
            raise TypeError(f"there is no setting {name!r}" + (f". Did you mean {close[0]!r}?" if close else ""))
        try:
            value = _FORMS[name](value)
        except (TypeError, ValueError) as error:
            raise type(error)(f"{name}={value!r:.100} is not valid: {error}") from None
        if name in defaults and isinstance(value, (dict, list)):
            value = {**defaults[name], **value} if isinstance(value, dict) else value + defaults[name]
        combined[name] = value
    return combined


def value_of(keyword: str, settings: Mapping[str, Any]) -> int:
    """Of a count or a size that has a default."""
    value: int = settings.get(keyword, TABLE[keyword].default)
    return value


def for_java(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Those that Java applies. Parameters may be any Python objects, so they go with the steps."""
    return {keyword: value for keyword, value in settings.items() if keyword in TABLE and keyword != "parameters"}


def location(path: PathLike) -> str:
    """The JVM's working directory need not be ours."""
    text: str = plain(os.fspath(path))
    return text if re.match("(local|classpath|https?):", text) else os.path.abspath(text)


def on_members(path: PathLike) -> str:
    """They separate with slashes, also where this program runs on Windows."""
    return path.as_posix() if isinstance(path, PurePath) else os.fspath(path)


def plain(value: Any) -> Any:
    """Java reads no subclass, such as an enum's member or NumPy's string."""
    return (
        str.__str__(value)
        if isinstance(value, str)
        else int(value)
        if type(value) is not bool and isinstance(value, int)
        else value
    )


def _of(kind: type) -> Callable[[Any], Any]:
    def check(value: Any) -> Any:
        if not isinstance(value, kind) or (isinstance(value, bool) and kind is int):
            raise TypeError(f"it must be of type {kind.__name__}")
        return plain(value)

    return check


def _between(low: int, high: int) -> Callable[[Any], int]:
    def check(value: int) -> int:
        is_numpys = hasattr(value, "dtype") and isinstance(value, numbers.Integral)
        if not low <= _of(int)(int(value) if is_numpys else value) <= high:
            raise ValueError(f"it must be from {low} to {high}")
        return int(value)

    return check


def _range(value: int | Sequence[int]) -> tuple[int, ...]:
    ends = value if isinstance(value, (tuple, list)) else (value, value)
    if len(ends) != 2:
        raise ValueError("it must be a number, or a minimum and a maximum")
    return tuple(map(_between(0, 2**31 - 1), ends))


def _one_of(*choices: str) -> Callable[[Any], str]:
    def check(value: str) -> str:
        if value not in choices:
            raise ValueError(f"it must be one of {', '.join(map(repr, choices))}")
        return str.__str__(value)

    return check


def _names_to(form: Callable[[Any], Any]) -> Callable[[Any], dict[str, Any]]:
    def entry(name: Any, value: Any) -> tuple[str, Any]:
        try:
            return _of(str)(name), form(value)
        except TypeError as error:
            raise TypeError(f"in the entry {name!r}, {error}") from None

    return lambda mapping: dict(entry(*each) for each in _of(Mapping)(mapping).items())


def _nanoseconds(value: float | timedelta) -> int:
    if not isinstance(value, (timedelta, numbers.Real)):
        raise TypeError("it must be a number of seconds or a timedelta")
    span = value if isinstance(value, timedelta) else timedelta(seconds=min(max(float(value), -1e10), 1e10))
    return max(-_LONG, min(span // timedelta(microseconds=1) * 1000, _LONG))


def _paths(paths: PathLike | Sequence[PathLike]) -> list[str]:
    return [location(path) for path in ([paths] if isinstance(paths, (str, os.PathLike)) else paths)]


def _requirements(lines: Sequence[str]) -> list[str]:
    if isinstance(lines, str):
        raise TypeError("it must be a list, such as ['numpy', 'pandas>=2']")
    if any(len(_of(str)(line).splitlines()) != 1 for line in lines):
        raise ValueError("each requirement must be one line")
    return list(map(plain, lines))


_BY_KIND: dict[str, Callable[[Any], Any]] = {
    "COUNT": _between(0, _LONG),
    "RANGE": _range,
    "SIZE": _between(0, _LONG),
    "TIME": _nanoseconds,
    "SWITCH": _of(bool),
    "TEXT": _of(str),
    "CHOICE": _of(str),
    "PATH": lambda path: _of(str)(on_members(path)),
    "PARAMETERS": _names_to(lambda value: value),
    "VARIABLES": _names_to(_of(str)),
    "KEY_TYPES": _names_to(_one_of("str", "int", "long")),
    "FILES": _names_to(location),
    "PATHS": _paths,
}
_FORMS: dict[str, Callable[[Any], Any]] = {
    "parallelism": _between(1, 2**31 - 1),
    "project": location,
    "handler": _of(str),
    "requirements": _requirements,
    **{keyword: _BY_KIND[entry.kind] for keyword, entry in TABLE.items()},
}
