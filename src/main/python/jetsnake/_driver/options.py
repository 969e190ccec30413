"""What a step takes beside its settings."""

from __future__ import annotations

from datetime import timedelta
from typing import Any, Callable, Literal, Mapping, Protocol, Sequence, TypeVar, Union

from jetsnake._driver.graph import End, Step
from jetsnake._driver.keywords import Settings

T_contra = TypeVar("T_contra", contravariant=True)
R_co = TypeVar("R_co", covariant=True)

StepMaker = Callable[[str, Any, Mapping[str, Any]], Step]


class Sink:
    """Where a stream, or the bad or late items of a step, can go. Get one from :mod:`jetsnake.sinks`.

    >>> isinstance(jetsnake.sinks.json("rejected"), jetsnake.Sink)
    True
    """

    __module__ = "jetsnake"

    def __init__(self, build: Callable[[StepMaker], End]) -> None:
        self._build = build


OnError = Union[Literal["fail", "skip"], Sink]


class CallOptions(Settings, total=False):
    args: Sequence[Any]
    """For a class's ``__init__``, as ``kwargs`` is."""
    kwargs: Mapping[str, Any]


class StepOptions(CallOptions, total=False):
    on_error: OnError


class KeyedOptions(StepOptions, total=False):
    id: str
    """Names the step, and its state in checkpoints, whatever else changes."""


class StateOptions(KeyedOptions, total=False):
    on_timer: Callable[..., Any]
    time_to_live: float | timedelta
    max_state_size: int


class Calls(Protocol[T_contra, R_co]):
    """An instance of a class that is given to a step."""

    def __call__(self, item: T_contra, /) -> R_co: ...
