"""Loads one stage of a Python program into a worker."""

from __future__ import annotations

from functools import partial
from typing import Callable

from jetsnake._handler import contexts
from jetsnake._handler.current import context
from jetsnake._handler.operator import Operator
from jetsnake._operators import description
from jetsnake._operators.chain import Chain, ChainRunner
from jetsnake._worker.imports import Imports
from jetsnake._worker.running import BatchRunner


def load() -> tuple[type[BatchRunner], Callable[[], Operator]]:
    """Imports the steps' code. Returns what answers the stage's batches, and what makes its operator."""
    stage = description.read(context())
    contexts.complete_in_children(description.read)
    targets = [description.load(step, stage) for step in stage.steps]
    if stage.takes != "state" and stage.stored_format is None:
        return ChainRunner, partial(Chain, stage, targets)
    module = Imports.current.loaded if stage.steps and stage.steps[0].handler else None
    with Imports.current.standard_library_first():
        if stage.takes != "state":
            from jetsnake._operators import old_vertices

            return ChainRunner, partial(old_vertices.chain_for(stage), stage, targets)
        from jetsnake._operators import keyed_stage

    return keyed_stage.KeyedStepRunner, partial(keyed_stage.OPERATORS[stage.steps[0].kind], stage, targets, module)
