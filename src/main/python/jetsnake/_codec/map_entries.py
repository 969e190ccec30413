"""The entries of Hazelcast's maps, whose keys have to go back as the Java type that they came as."""

from __future__ import annotations

import json
from typing import Any

from jetsnake._codec.errors import UsageError

KEY_TYPES = ("str", "char", "byte", "short", "int", "long", "float", "double", "json")
FORMATS = ("java", "json", "compact")


class Stored:
    """A value with the form that it is to have in a map. Java's ``TaggedValues.Stored`` is the other half."""

    def __init__(self, form: str, value: Any, name: str = "") -> None:
        self.form, self.value, self.name = form, value, name


class IntKey(int):
    java_type: Stored


class FloatKey(float):
    java_type: Stored


class TextKey(str):
    java_type: Stored


class DictKey(dict):  # type: ignore[type-arg]
    java_type: Stored


_KEYS: dict[type, Any] = {int: IntKey, float: FloatKey, str: TextKey, dict: DictKey}


def from_java(entry: Any) -> tuple[Any, Any]:
    """From a key, a value, and the key's type unless Python's own type implies it. For JSON the key is its text."""
    key, value, form = entry
    if form:
        plain = json.loads(key) if form == "json" else key
        stored, key = Stored("json text" if form == "json" else form, key), plain
        if type(plain) in _KEYS:
            key = _KEYS[type(plain)](plain)
            key.java_type = stored
    return key, value


def to_java(item: Any, options: dict[str, Any]) -> list[Any]:
    """A key, a value or None to remove it, and whether the key's type stands, whatever other keys the map has."""
    if not isinstance(item, (tuple, list)) or len(item) != 2 or item[0] is None:
        raise UsageError(f"a map takes (key, value) pairs whose key is not None, but got {item!r:.200}")
    key, value = item
    own = key.java_type if type(key) in _KEYS.values() else None
    if own is not None and own.form == "json text" and json.loads(own.value) != key:  # It has been changed.
        own = Stored("json", dict(key))
    chosen = own if options.get("key_type") in (None, own and own.form.split()[0]) else Stored(options["key_type"], key)
    if options.get("format", "java") != "java" and value is not None:
        value = Stored(options["format"], value, options["type_name"])
    return [
        chosen or key,
        value,
        options.get("key_type") is not None or (own is not None and options.get("is_source", False)),
    ]
