"""Checks the arguments of sources, operations and sinks, and brings them into the form that a plan has."""

from __future__ import annotations

import numbers
import os
import posixpath
from datetime import timedelta
from typing import Any, Mapping, Sequence, TypeVar

from jetsnake._driver.keywords import PathLike
from jetsnake._driver.settings import on_members, plain

T = TypeVar("T")

KAFKA_FORMATS = ("json", "text", "bytes")
MEMORY = "memory"
_MAX_SECONDS = 1e11


def text(value: str, meaning: str) -> str:
    if not isinstance(value, str) or not value:
        raise TypeError(f"{meaning} must be a string that is not empty, but is {value!r}")
    return str.__str__(value)


def texts(values: str | Sequence[str], meaning: str) -> list[str]:
    """Of one, or several."""
    listed = [text(each, meaning) for each in ([values] if isinstance(values, str) else values)]
    if not listed or len(set(listed)) < len(listed):
        raise ValueError(f"{meaning} must be given at least once, and none twice, but got {values!r:.200}")
    return listed


def identifier(given: Any) -> str:
    """Of a step or a source. It is empty if none is given."""
    return "" if given is None else text(given, "id=")


def choice(name: str, value: T, *choices: T) -> T:
    if value not in choices:
        *others, last = map(repr, choices)
        raise ValueError(f"{name} must be {', '.join(others)} or {last}, but is {value!r:.100}")
    return choices[choices.index(value)]


def known(options: Mapping[str, Any], kind: type, taker: str) -> None:
    """For keyword arguments that a TypedDict lists."""
    for name in options.keys() - kind.__annotations__.keys():
        raise TypeError(f"{taker} takes {', '.join(each + '=' for each in kind.__annotations__)} but not {name}=")


def absolute(path: PathLike) -> str:
    """It is for the members, whose working directory need not be ours."""
    name = text(on_members(path), "a path")
    if "://" in name:
        raise ValueError(f"{name} is a URL, and the members read and write only their file systems. Mount it there")
    whole = posixpath.normpath(name) if name.startswith("/") else os.path.abspath(os.path.expanduser(name))
    if not whole.startswith("/"):
        raise ValueError(f"{name} is a path on this machine. Give one on the members, which starts with /")
    return whole


def checkpoint_root(directory: PathLike | None) -> str:
    """It is empty for the members' own."""
    given = os.environ.get("JETSNAKE_CHECKPOINT_DIR", "").strip() if directory is None else directory
    if isinstance(given, str) and (given == MEMORY or given.startswith("s3://") or (directory is None and not given)):
        return given
    if not isinstance(given, (str, os.PathLike)) or "://" in os.fspath(given):
        shown = repr(given.partition("//")[0] + "//..." if isinstance(given, str) else given)
        raise ValueError(f"the checkpoint directory must be a path, an s3:// URL or {MEMORY!r}, but is {shown:.100}")
    return absolute(given)


def delimiter(value: str) -> str:
    if not isinstance(value, str) or len(value) != 1 or value in '"\r\n':
        raise ValueError(f"delimiter must be one character other than a quote or a line end, but is {value!r}")
    return str.__str__(value)


def milliseconds(name: str, value: float | timedelta, minimum: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, (timedelta, numbers.Real)):
        raise TypeError(f"{name} must be a number of seconds or a timedelta, but is {value!r:.100}")
    seconds = value.total_seconds() if isinstance(value, timedelta) else float(value)
    if not minimum / 1000 <= seconds <= _MAX_SECONDS or round(seconds * 1e6) % 1000:
        raise ValueError(
            f"{name} must be whole milliseconds, from {minimum / 1000:g} to {_MAX_SECONDS:g} s, but is {value!r}"
        )
    return round(seconds * 1000)


def kafka_properties(servers: str | Sequence[str], properties: Mapping[str, Any] | None) -> dict[str, str]:
    given = {
        text(name, "a property's name"): str(value).lower() if isinstance(value, bool) else str(plain(value))
        for name, value in (properties or {}).items()
    }
    for name in given:
        if name.endswith(("serializer", "bootstrap.servers")):
            raise ValueError(f"properties= cannot set {name}. Use the arguments servers, format= and key_format=")
    return {**given, "bootstrap.servers": ",".join(texts(servers, "a broker's address"))}
