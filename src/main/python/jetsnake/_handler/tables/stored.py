"""The kinds that a file's schema gives to what its values cannot show: a gap, or the parts of an empty list."""

from __future__ import annotations

from typing import Any

from jetsnake._handler.tables import kinds
from jetsnake._handler.tables.kinds import Kind


def of_arrow(stored: Any) -> Kind:
    """The kind that values of this type have once they are Python's. None if that depends on the value."""
    import pyarrow

    types, name = pyarrow.types, str(stored)
    if types.is_dictionary(stored):
        return of_arrow(stored.value_type)
    if types.is_list(stored) or types.is_large_list(stored) or types.is_fixed_size_list(stored):
        return "list", of_arrow(stored.value_type)
    if types.is_struct(stored):
        return "struct", tuple(sorted({field.name: of_arrow(field.type) for field in stored}.items()))
    if name in ("string", "large_string", "string_view"):
        return "str"
    if name in ("binary", "large_binary", "binary_view") or types.is_fixed_size_binary(stored):
        return "bytes"
    if types.is_floating(stored):
        return "float64"
    if types.is_boolean(stored):
        return "bool"
    if types.is_integer(stored) or types.is_decimal(stored) or types.is_temporal(stored):
        kind = kinds.kind_of(pyarrow.scalar(0, stored).as_py())
        return None if kind == kinds.ANY else kind
    return None


def completed(own: list[Kind], stored: Kind) -> list[Kind]:
    """With the stored kind for each list or struct that lacks only what that would say."""
    if type(stored) is not tuple or stored[0] not in ("list", "struct"):
        return own
    whole = {kind: stored if kind is not None and _is_within(kind, stored) else kind for kind in set(own)}
    return [whole[kind] for kind in own]


def _is_within(part: Any, whole: Any) -> bool:
    if type(part) is tuple and type(whole) is tuple and part[:1] != ("datetime",):  # There, None means no zone.
        return len(part) == len(whole) and all(map(_is_within, part, whole))
    return part is None or bool(part == whole)
