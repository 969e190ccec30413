"""Puts a difference that a shadow has found into words. Java's ``Shadow`` has only envelopes, which it cannot open."""

from __future__ import annotations

import pickle
from typing import Any, Callable

from jetsnake._operators import envelopes, inputs, serialized
from jetsnake._operators.failures import shown
from jetsnake._operators.specs import StageSpec

_SIGNALS = None, envelopes.HEARTBEAT, envelopes.WATERMARK_REPORT


def is_question(given: Any) -> bool:
    return envelopes.kind_of(given) == envelopes.COMPARISON


def answer_among(given: list[Any], process: Callable[[list[Any]], list[Any]], stage: StageSpec) -> list[Any]:
    """The other inputs are processed as usual."""
    others = [each for each in given if not is_question(each)]
    results = iter(process(others) if others else ())
    return [_described(stage, *pickle.loads(each)) if is_question(each) else next(results) for each in given]


def _described(stage: StageSpec, given: Any, expected: Any, found: Any) -> list[str]:
    return [_joined(inputs.opened([given], stage).items), _outputs(expected), _outputs(found)]


def _outputs(outputs: Any) -> str:
    """They are text already if they are a failure."""
    if type(outputs) is str:
        return outputs
    if outputs and envelopes.kind_of(outputs[0]) == envelopes.SIDE_OUTPUT:
        return f"failed: {_items_in(outputs[0])[0]['error']}"
    return _joined([item for output in outputs for item in _items_in(output)])


def _items_in(output: Any) -> list[Any]:
    return [output] if envelopes.kind_of(output) in _SIGNALS else serialized.unpack(output)[1]


def _joined(items: list[Any]) -> str:
    return shown(items[0] if len(items) == 1 else items)
