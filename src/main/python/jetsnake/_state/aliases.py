"""Finds a result that a later item of its key may have changed, because it is part of the key's state."""

from __future__ import annotations

import io
import pickle
from collections import Counter
from typing import Any, Iterable

from jetsnake._codec.copies import is_changeless
from jetsnake._handler.state import Call, State


def has_alias(results: Any, call: Call, earlier: Iterable[tuple[State, Any]], flat: bool) -> bool:
    """``earlier`` has each key's value from before the call."""
    if type(results) is not list or all(map(is_changeless, set(map(type, results)))):
        return False
    states, before = call.states, dict(earlier)
    repeated = {state for state, count in Counter(states).items() if count > 1}
    held: dict[State, dict[int, Any]] = {}
    for state, result in zip(states, results):
        parts = _changeable_parts(result) if state in repeated and not (flat and len(result) == 0) else None
        if parts:
            if state not in held:
                if state.value is None or state in call.cleared:  # What it held meanwhile cannot be told.
                    return True
                held[state] = _changeable_parts((before[state], state.value))
            if not held[state].keys().isdisjoint(parts):
                return True
            held[state].update(parts)
    return False


def _changeable_parts(value: Any) -> dict[int, Any]:
    """By their ids. Pickle's memo has every object that it has met."""
    if is_changeless(type(value)):
        return {}
    pickler = pickle.Pickler(io.BytesIO(), 4)
    try:
        pickler.dump(value)
    except Exception:  # That is reported when it is stored or sent.
        return {id(value): value}
    return {
        identity: part
        for identity, (_, part) in pickler.memo.copy().items()
        if not (is_changeless(type(part)) or isinstance(part, (tuple, frozenset)) or callable(part) or _is_dtype(part))
    }


def _is_dtype(part: object) -> bool:
    return any(base.__name__ == "dtype" for base in type(part).__mro__)
