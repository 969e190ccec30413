"""Puts a difference that a shadow has found into words. Java's ``Shadow`` has only parcels, which it cannot open."""

from __future__ import annotations

from jetsnake._operators import inputs, parcels
from jetsnake._operators.failures import shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from jetsnake._operators.specs import StageSpec

_PARCEL_START = b"\x80\x04"


def is_question(given: Any) -> bool:
    """It has an input, the job's outputs and the shadow's."""
    return type(given) is dict and "show" in given


def answer_among(given: list[Any], handler: Callable[[list[Any]], list[Any]], stage: StageSpec) -> list[Any]:
    """The handler gets the other inputs."""
    others = [each for each in given if not is_question(each)]
    results = iter(handler(others) if others else ())
    return [_described(each["show"], stage) if is_question(each) else next(results) for each in given]


def _described(parts: list[Any], stage: StageSpec) -> list[str]:
    given, expected, found = parts
    return [_joined(inputs.opened([given], stage).items), _outputs(expected), _outputs(found)]


def _outputs(outputs: Any) -> str:
    """They are text already if they are a failure."""
    if type(outputs) is str:
        return outputs
    if outputs and type(outputs[0]) is dict:
        return f"failed: {_items_in(outputs[0]['item'])[0]['error']}"
    return _joined([item for output in outputs for item in _items_in(output) or [output]])


def _items_in(output: Any) -> list[Any]:
    """Of the parcel that is this output, or lies within it."""
    if type(output) is bytes and output.startswith(_PARCEL_START):
        return parcels.unpack(output)[1]
    return next(filter(None, map(_items_in, output)), []) if type(output) is list else []


def _joined(items: list[Any]) -> str:
    return shown(items[0] if len(items) == 1 else items)
