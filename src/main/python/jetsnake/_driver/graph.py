"""A pipeline as the program has written it: nodes that never change, each of which knows the ones that it reads."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field, replace
from typing import Any, Callable, Mapping, Sequence, Union

_STREAMS = ("read_journal", "read_kafka", "generate_stream")


@dataclass(frozen=True)
class Step:
    """It has a pickled function, the module and name of a project's handler, or the name of one of ``builtins``."""

    kind: str
    name: str
    settings: Mapping[str, Any] | None = None
    """Without any, it runs wherever the items already are."""
    function: bytes | None = None
    handler: tuple[str, str] | None = None
    may_take_tables: bool = False
    builtin: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    arguments: bytes | None = None
    on_error: str | End = "fail"
    code: str = ""
    """A fingerprint of its code, if it has versions or columns that a checkpoint keeps for that code alone."""
    mark: str = ""
    """A fingerprint of its function's text alone, which tells it from steps of the same name."""
    values: tuple[str, ...] = ()
    """Marks of the values that its function holds. They tell it from steps with the same text."""


@dataclass(frozen=True)
class Source:
    """``arguments`` are for its node in the plan. ``step`` makes items of what that gives."""

    kind: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    step: Step | None = None
    items: list[Any] | None = None
    columns: Mapping[str, Any] = field(default_factory=dict)
    """What a table that gave the items has declared beyond their values."""
    id: str = ""

    @property
    def name(self) -> str:
        return (self.kind if self.step is None else self.step.name).removeprefix("read_")


@dataclass(frozen=True)
class Rebalance:
    key: Step | None
    name: str = "rebalance()"


@dataclass(frozen=True)
class Timestamps:
    """The numbers are milliseconds."""

    step: Step
    lag: int
    idle_timeout: int | None
    name: str = "with_timestamps()"


@dataclass(frozen=True)
class Keyed:
    """A stateful step. If it gathers items, ``lift`` prepares them for that before the shuffle."""

    key: Step
    step: Step
    lift: Step | None = None
    window: Mapping[str, Any] = field(default_factory=dict)
    limits: Mapping[str, int] = field(default_factory=dict)
    id: str = ""
    initial_version: str = ""
    """Of its initial state, which is its node's second input if it has one."""

    @property
    def name(self) -> str:
        return self.step.name

    @property
    def heeds_order(self) -> bool:
        return self.step.builtin != "aggregates"


@dataclass(frozen=True)
class Merge:
    name: str = "union()"


@dataclass(frozen=True)
class Join:
    left_key: Step
    right_key: Step
    keeps_left: bool
    name: str = "join()"


@dataclass(frozen=True)
class End:
    """``gives`` is what the last stage makes of its items. ``name`` and ``arguments`` are for its node in the plan."""

    gives: str
    name: str = "results"
    arguments: Mapping[str, Any] = field(default_factory=dict)
    map_options: Mapping[str, Any] = field(default_factory=dict)
    step: Step | None = None
    folder: tuple[str, str] | None = None
    """The directory and the mode."""


Operation = Union[Source, Step, Rebalance, Timestamps, Keyed, Merge, Join, End]


@dataclass(frozen=True)
class Traits:
    """What decides which operations may follow."""

    is_stream: bool
    is_timed: bool = False
    knows_partitions: bool = True
    """Whether only plain steps lie between the source and here."""
    has_record_times: bool = False
    is_shuffled: bool = False
    needs_order: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    """Its id comes from its name and from what it reads, so it is the same in every run, and for a changed function."""

    operation: Operation
    inputs: tuple[Node, ...] = ()
    id: str = field(init=False)
    traits: Traits = field(init=False)

    def __post_init__(self) -> None:
        place = sorted(self.operation.arguments.items()) if isinstance(self.operation, (Source, End)) else []
        identity = ascii([self.operation.name, place, [node.id for node in self.inputs]])
        object.__setattr__(self, "id", hashlib.sha256(identity.encode()).hexdigest()[:16])
        traits = _traits_of(self.operation, [node.traits for node in self.inputs])
        if traits.is_stream and traits.is_shuffled and traits.needs_order:
            raise TypeError(
                "rebalance() without a key gives up a stream's order, which its state and timestamps depend on. Use "
                "rebalance(key), or give the slow step workers="
            )
        object.__setattr__(self, "traits", traits)

    def then(self, operation: Operation) -> Node:
        return Node(operation, (self,))

    def lineage(self, inputs_of: Callable[[Node], Sequence[Node]] = lambda node: node.inputs) -> list[Node]:
        """This one and all that it reads, each once and after its inputs."""
        done: dict[Node, None] = {}
        pending = [self]
        while pending:
            missing = [node for node in inputs_of(pending[-1]) if node not in done]
            if missing:
                pending += reversed(missing)
            else:
                done[pending.pop()] = None
        return list(done)

    def sources(self) -> list[Source]:
        return [node.operation for node in self.lineage() if isinstance(node.operation, Source)]


def _traits_of(operation: Operation, inputs: list[Traits]) -> Traits:
    if isinstance(operation, Source):
        return Traits(operation.kind in _STREAMS, has_record_times=operation.kind == "read_kafka")
    before = inputs[0]
    if isinstance(operation, Step) and operation.kind == "flat_map_batches":
        if before.is_timed:
            raise TypeError("the outputs of flat_map_batches() have no times. Put it before with_timestamps()")
        return replace(before, has_record_times=False)
    if isinstance(operation, (Step, End)):
        return before
    after = replace(before, knows_partitions=False, has_record_times=False)
    if isinstance(operation, Rebalance):
        return replace(after, is_shuffled=before.is_shuffled or operation.key is None)
    if isinstance(operation, Timestamps):
        _check_timestamps(operation, before)
        return replace(after, is_timed=True, needs_order=True)
    if isinstance(operation, Keyed):
        if len(inputs) > 1 and inputs[1].is_stream:
            raise TypeError("an initial state has to be bounded, and this one is a stream")
        if len(inputs) > 1 and not before.is_stream and operation.step.kind in ("fold", "window"):
            raise TypeError("on a bounded input, only map_stateful() and its like take an initial state")
        has_totals = operation.step.kind == "fold" or operation.window.get("kind") == "all"
        return replace(after, needs_order=True, is_timed=before.is_timed and (before.is_stream or not has_totals))
    if isinstance(operation, Join):
        if inputs[1].is_stream:
            raise TypeError("the right side of a join has to be bounded, and this one is a stream")
        return after
    return _of_union(after, inputs)


def _check_timestamps(operation: Timestamps, before: Traits) -> None:
    if before.is_stream and not before.knows_partitions:
        raise TypeError(
            "a stream takes with_timestamps() once, and before any rebalance(), key_by(), union() or join(), since its "
            "watermark follows the source's partitions"
        )
    if operation.step.builtin == "record_times" and not before.has_record_times:
        raise TypeError("with_timestamps() needs a function or a field. Only Kafka's records have times of their own")


def _of_union(first: Traits, inputs: list[Traits]) -> Traits:
    if any(each.is_stream != first.is_stream for each in inputs):
        raise TypeError("union() takes either streams or bounded stages. To enrich a stream, use join()")
    if first.is_stream and any(each.is_timed != first.is_timed for each in inputs):
        raise TypeError("either all streams of a union() have timestamps, or none")
    return replace(
        first,
        is_timed=all(each.is_timed for each in inputs),
        is_shuffled=any(each.is_shuffled for each in inputs),
        needs_order=any(each.needs_order for each in inputs),
    )
