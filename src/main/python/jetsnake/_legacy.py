"""Reads what release 0.1.0 stored with a job: pickles that name its private modules, and older files of steps."""

from __future__ import annotations

import functools
import io
import pickle
from collections.abc import Mapping
from typing import Any, Callable, Sequence

from jetsnake._codec.columns import Columns, from_table
from jetsnake._handler.tables import calls, whole

_NAMES = {
    "jetsnake._batches": ("to_pandas", "_to_arrow", "_to_numpy", "_returned"),
    "jetsnake._items": ("_bind",),
}
_MODULES = {
    "jetsnake._batches": "jetsnake",
    "jetsnake._context": "jetsnake",
    "jetsnake._from_java": "jetsnake._codec.from_java",
    "jetsnake._hooks": "jetsnake",
    "jetsnake._items": "jetsnake",
    "jetsnake._metrics": "jetsnake",
}


def module_of(module: str, name: str) -> str:
    """Where a name is today."""
    if name in _NAMES.get(module, ()):
        return __name__
    if (module, name) == ("jetsnake._context", "keeps_failures"):
        return "jetsnake._handler.context"
    return _MODULES.get(module, module)


def upgraded_parameter(pickled: bytes) -> bytes:
    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            return super().find_class(module_of(module, name), name)

    return pickle.dumps(Unpickler(io.BytesIO(pickled)).load(), 4)


def upgraded_steps(stored: dict[str, Any], version: int) -> dict[str, Any]:
    """From format 1 or 5. No release has written the ones between."""
    if version > 1:
        return {name: value for name, value in stored.items() if name != "package"}
    takes = "parcels 1" if stored["takes"] == "parcels" else stored["takes"]
    order = {"keeps_positions": True, "restores_order": True, "keeps_tags": False}
    return {**stored, **order, "takes": takes, "head": None}


# The wrappers that the decorators made were pickled with their code, which calls these.


def _bind(function: Callable[..., Any], arguments: Sequence[Any]) -> tuple[Callable[..., Any], Any]:
    return functools.partial(function, *arguments[:-1]), arguments[-1]


def to_pandas(batch: Any) -> Any:
    return whole.to_pandas(
        batch if all(isinstance(item, Mapping) for item in batch) else [{"value": item} for item in batch]
    )


def _to_arrow(batch: Any) -> Any:
    import pyarrow

    tables = list(calls.Calls("arrow", {"types": {}}, batch))
    return tables[0] if len(tables) == 1 else pyarrow.concat_tables(tables, promote_options="permissive")


def _to_numpy(batch: Any, fields: Sequence[str] | None, dtype: Any) -> Any:
    import numpy

    return numpy.concatenate(list(calls.Calls("numpy", {"fields": fields, "dtype": dtype}, batch)))


def _returned(result: Any, batch: Any) -> Any:
    table = from_table(result)
    return result if table is None else table if isinstance(batch, Columns) else list(table)
