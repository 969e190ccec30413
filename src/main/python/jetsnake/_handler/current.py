"""Finds the context of the process that asks."""

from __future__ import annotations

import os
from typing import Any

from jetsnake._handler import contexts
from jetsnake._handler.context import CallbackError, Context, install, installed
from jetsnake._handler.naming import public


@public
def context() -> Context:
    """The context of this worker, or of the worker that started this process. Outside a job, a blank one.

    >>> jet.items(1).map(lambda _: jetsnake.context().worker_count, parallelism=2).collect()
    [2]
    """
    current = installed()
    if current is None:
        if contexts.WORKER_VARIABLE in os.environ:
            return contexts.inherit(os.environ[contexts.WORKER_VARIABLE])
        current = Context(_no_member, {})
        install(current)
    return current


def _no_member(operation: str, argument: Any) -> Any:
    raise CallbackError(f"there is no job to {operation}. In a test, use jetsnake.testing.fake_context")
