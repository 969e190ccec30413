"""Turns what a stateful step stores for a key into the value that users see, and back.

A form is a dict that checkpoints hold as JSON. It is empty for a user's own state. Otherwise its ``kind`` is "fold", or
"window" with the kind of the ``window`` and the names and kinds of its ``aggregates``, which a window's fold lacks.
"""

from __future__ import annotations

import functools
import json
from collections.abc import Mapping
from typing import Any, Callable

from jetsnake._codec import classes, keys
from jetsnake._codec.errors import UsageError
from jetsnake._operators import clock, shuffle
from jetsnake._operators.accumulators import Aggregates
from jetsnake._operators.failures import shown


def form_of(kind: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """For a keyed step of that kind."""
    if kind != "window":
        return {"kind": kind} if kind == "fold" else {}
    listed = options["accumulator"].get("aggregates")
    return {"kind": kind, "window": options["window"]["kind"], "aggregates": listed and [each[:2] for each in listed]}


def visible(form: Mapping[str, Any], value: Any) -> Any:
    """Of a fold its value, of aggregates their figures so far, and of windows a row for each that is open."""
    if form.get("kind") != "window":
        return value[0] if form else value
    if form["window"] == "all":
        return _figures(form, value[0][3])
    return [
        {"start": clock.time_of(start, time_form), "end": clock.time_of(end, time_form), **_figures(form, gathered)}
        for start, end, time_form, gathered in value
    ]


def read_keys(keys_and_values: list[Any]) -> list[tuple[Any, Any]]:
    """The handler behind Java's ``PythonState.read``."""
    return list(map(_pair_of, keys_and_values))


def reader(_: None) -> Callable[[Any], tuple[Any, Any]]:
    """For the items of Java's ``SavedStateSource``."""
    return _pair_of


def writer(_: None, form: Mapping[str, Any], max_size: int) -> Callable[[Any], list[Any]]:
    """Makes what Java's ``InitialStates`` takes of a key and its value."""

    def parts_of(pair: Any) -> list[Any]:
        if not isinstance(pair, (tuple, list)) or len(pair) != 2:
            raise UsageError("an initial state has pairs of a key and its value, such as ('a', 5)")
        key, value = shuffle.valid_key(pair[0]), None if pair[1] is None else _stored(form, pair[1])
        stored = value if type(value) in (int, float, type(None)) else classes.dumps(value)
        if type(stored) is bytes and len(stored) > max_size:
            raise UsageError(f"its state has {len(stored)} bytes, over the limit of {max_size}. Raise max_state_size=")
        return [shuffle.canonical(key), shuffle.key_pickles([key])[0] or None, stored]

    return parts_of


_parsed = functools.lru_cache(maxsize=1)(json.loads)


def _pair_of(parts: Any) -> tuple[Any, Any]:
    canonical, pickled_key, stored, form = parts
    key = keys.simple_key(canonical) if pickled_key is None else classes.loads(pickled_key)
    try:
        value = classes.loads(stored) if type(stored) is bytes else stored
    except Exception as error:
        raise UsageError(
            f"the state of the key {shown(key)} cannot be loaded: {error!r:.500}. Read it from a program or a project "
            "that has its classes"
        ) from None
    return key, visible(_parsed(form), value)


def _figures(form: Mapping[str, Any], gathered: list[Any]) -> dict[str, Any]:
    if form["aggregates"] is None:
        return {"items": [classes.loads(item) for _, item in sorted(gathered, key=lambda each: each[0][2])]}
    return Aggregates(None, [[name, kind, None] for name, kind in form["aggregates"]]).finish(gathered, None)


def _stored(form: Mapping[str, Any], value: Any) -> Any:
    if form.get("kind") != "window":
        return [value] if form else value
    if form["window"] != "all":
        raise UsageError("open windows cannot be given. The value None deletes those of a key")
    names = [name for name, _ in form["aggregates"]]
    if not isinstance(value, Mapping) or not value.keys() >= set(names):
        raise UsageError(f"the initial state of these aggregates is a dict with {', '.join(map(repr, names))}")
    aggregates = Aggregates(None, [[name, kind, None] for name, kind in form["aggregates"]])
    return [(0, 0, None, aggregates.gathered_from([value[name] for name in names]))]
