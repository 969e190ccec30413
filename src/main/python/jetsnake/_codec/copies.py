"""A result counts as it was when it was returned, so one that the handler could go on changing is copied."""

from __future__ import annotations

import io
import pickle
from typing import Any, Iterable

PLAIN = frozenset({type(None), bool, int, float, str, bytes})

_KEPT: set[type] = {*PLAIN, complex, range, type}
"""Values that cannot change, and those that a copy would be no use for. It grows as they are met."""
_CHANGELESS = ("datetime", "decimal", "uuid", "fractions", "pathlib", "enum", "jetsnake._codec.times")


def copied(value: Any) -> Any:
    kind = type(value)
    if kind in _KEPT:
        return value
    if kind is dict and _KEPT.issuperset(map(type, value.values())):
        return value.copy()
    if kind in (list, tuple) and _KEPT.issuperset(map(type, value)):
        return kind(value)
    if kind in (list, tuple) and any(isinstance(part, BaseException) for part in value):
        return kind(map(copied, value))  # A copy of an exception is made by calling its class again.
    if kind is dict and any(isinstance(part, BaseException) for part in value.values()):
        return {key: copied(part) for key, part in value.items()}
    if kind.__name__ == "ndarray" and not value.dtype.hasobject:
        return value.copy()
    if kind not in (dict, list, tuple) and _is_kept(kind):
        _KEPT.add(kind)
        return value
    try:
        return pickle.loads(pickle.dumps(value, -1))
    except Exception:  # Its class has no importable name, say.
        return _deep_copy(value)


def copies(values: Iterable[Any]) -> list[Any]:
    """Takes an iterator's values one at a time."""
    if type(values) is list and _KEPT.issuperset(map(type, values)):
        return list(values)
    return [value if type(value) in _KEPT else copied(value) for value in values]


def _is_kept(kind: type) -> bool:
    return not issubclass(kind, (io.StringIO, io.BytesIO)) and (
        issubclass(kind, BaseException)
        or any(hasattr(kind, name) for name in ("__next__", "__anext__", "__await__"))
        or any(
            base.__module__ in _CHANGELESS or (base.__module__, base.__name__) == ("numpy", "number")
            for base in kind.__mro__
        )
    )


def _deep_copy(value: Any) -> Any:
    import copy

    try:
        return copy.deepcopy(value)
    except Exception:  # It holds a lock or a connection, and can only go on to a fused step.
        return value
