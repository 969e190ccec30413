"""What a handler can import. The package is present in every worker, and works without a JVM in tests."""

from __future__ import annotations

import importlib

TYPE_CHECKING = False  # Every process of ours imports this package, so its parts load only when they are used.
if TYPE_CHECKING:
    from jetsnake._batches import arrow_batch, numpy_batch, pandas_batch
    from jetsnake._context import CallbackError, Context, context
    from jetsnake._items import per_item
    from jetsnake._metrics import Counter, Gauge

__all__ = [
    "CallbackError",
    "Context",
    "Counter",
    "Gauge",
    "arrow_batch",
    "context",
    "numpy_batch",
    "pandas_batch",
    "per_item",
]

_HOMES = {
    "_batches": ("arrow_batch", "numpy_batch", "pandas_batch"),
    "_context": ("CallbackError", "Context", "context"),
    "_items": ("per_item",),
    "_metrics": ("Counter", "Gauge"),
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
