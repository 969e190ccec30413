"""Python in Hazelcast Jet: what a handler can import, and :func:`connect`, with which a program drives pipelines.

The handler's part is present in every worker, and works without a JVM in tests.
"""

from __future__ import annotations

import importlib

TYPE_CHECKING = False  # Every process of ours imports this package, so its parts load only when they are used.
if TYPE_CHECKING:
    from jetsnake import agg as agg, sinks as sinks
    from jetsnake._driver.checkpoints import Checkpoint as Checkpoint
    from jetsnake._driver.connecting import connect as connect
    from jetsnake._driver.connection import Jet as Jet
    from jetsnake._driver.errors import JetError as JetError, JobError as JobError
    from jetsnake._driver.gathering import session as session, sliding as sliding, tumbling as tumbling
    from jetsnake._driver.jobs import Job as Job
    from jetsnake._driver.keyed_stages import KeyedStage as KeyedStage, WindowedStage as WindowedStage
    from jetsnake._driver.keywords import Settings as Settings
    from jetsnake._driver.options import Sink as Sink
    from jetsnake._driver.stages import Stage as Stage
    from jetsnake._handler.batches import (
        arrow_batch as arrow_batch,
        numpy_batch as numpy_batch,
        pandas_batch as pandas_batch,
        polars_batch as polars_batch,
    )
    from jetsnake._handler.context import CallbackError as CallbackError, Context as Context
    from jetsnake._handler.current import context as context
    from jetsnake._handler.hooks import after_fork as after_fork
    from jetsnake._handler.items import per_item as per_item
    from jetsnake._handler.metrics import Counter as Counter, Gauge as Gauge, Histogram as Histogram
    from jetsnake._handler.outages import Fatal as Fatal, Retry as Retry
    from jetsnake._handler.state import State as State, States as States, Timer as Timer
    from jetsnake._operators.records import KafkaRecord as KafkaRecord, Result as Result

_HOMES = {
    "_driver.checkpoints": ("Checkpoint",),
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
if not TYPE_CHECKING:
    __all__ = sorted(["agg", "sinks", *(name for names in _HOMES.values() for name in names)])


def __getattr__(name: str) -> object:
    if name in ("agg", "sinks"):
        return importlib.import_module(f"{__name__}.{name}")
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
