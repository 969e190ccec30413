"""Python in Hazelcast Jet: what a handler can import, and :func:`connect`, with which a program drives pipelines.

The handler's part is present in every worker, and works without a JVM in tests.
"""

from __future__ import annotations

import importlib

TYPE_CHECKING = False  # Every process of ours imports this package, so its parts load only when they are used.
if TYPE_CHECKING:
    from jetsnake import agg, sinks
    from jetsnake._driver.connecting import connect
    from jetsnake._driver.connection import Jet
    from jetsnake._driver.errors import JetError, JobError
    from jetsnake._driver.gathering import session, sliding, tumbling
    from jetsnake._driver.jobs import Job
    from jetsnake._driver.keyed_stages import KeyedStage, WindowedStage
    from jetsnake._driver.keywords import Settings
    from jetsnake._driver.options import Sink
    from jetsnake._driver.stages import Stage
    from jetsnake._handler.batches import arrow_batch, numpy_batch, pandas_batch, polars_batch
    from jetsnake._handler.context import CallbackError, Context
    from jetsnake._handler.current import context
    from jetsnake._handler.hooks import after_fork
    from jetsnake._handler.items import per_item
    from jetsnake._handler.metrics import Counter, Gauge, Histogram
    from jetsnake._handler.outages import Fatal, Retry
    from jetsnake._handler.state import State, States, Timer
    from jetsnake._operators.records import KafkaRecord, Result

__all__ = [
    "CallbackError",
    "Context",
    "Counter",
    "Fatal",
    "Gauge",
    "Histogram",
    "Jet",
    "JetError",
    "Job",
    "JobError",
    "KafkaRecord",
    "KeyedStage",
    "Result",
    "Retry",
    "Settings",
    "Sink",
    "Stage",
    "State",
    "States",
    "Timer",
    "WindowedStage",
    "after_fork",
    "agg",
    "arrow_batch",
    "connect",
    "context",
    "numpy_batch",
    "pandas_batch",
    "per_item",
    "polars_batch",
    "session",
    "sinks",
    "sliding",
    "tumbling",
]

_HOMES = {
    "_driver.connecting": ("connect",),
    "_driver.connection": ("Jet",),
    "_driver.errors": ("JetError", "JobError"),
    "_driver.gathering": ("session", "sliding", "tumbling"),
    "_driver.jobs": ("Job",),
    "_driver.keyed_stages": ("KeyedStage", "WindowedStage"),
    "_driver.keywords": ("Settings",),
    "_driver.options": ("Sink",),
    "_driver.stages": ("Stage",),
    "_handler.batches": ("arrow_batch", "numpy_batch", "pandas_batch", "polars_batch"),
    "_handler.context": ("CallbackError", "Context"),
    "_handler.current": ("context",),
    "_handler.hooks": ("after_fork",),
    "_handler.items": ("per_item",),
    "_handler.metrics": ("Counter", "Gauge", "Histogram"),
    "_handler.outages": ("Fatal", "Retry"),
    "_handler.state": ("State", "States", "Timer"),
    "_operators.records": ("KafkaRecord", "Result"),
}


def __getattr__(name: str) -> object:
    if name in ("agg", "sinks"):
        return importlib.import_module(f"{__name__}.{name}")
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
