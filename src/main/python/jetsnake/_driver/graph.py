"""A pipeline as the program has written it: nodes that never change, each of which knows the ones that it reads."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field
from typing import Any, Mapping, Union


@dataclass(frozen=True)
class Source:
    """``kind`` and ``arguments`` are those of its node in the plan."""

    kind: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    items: list[Any] | None = None
    columns: Mapping[str, Any] = field(default_factory=dict)
    """What a table that gave the items has declared beyond their values."""

    @property
    def name(self) -> str:
        return self.kind.removeprefix("read_")

    @property
    def is_stream(self) -> bool:
        return self.kind == "read_journal"


@dataclass(frozen=True)
class Step:
    """It has a pickled function, or the module and name of a project's handler."""

    kind: str
    name: str
    settings: Mapping[str, Any]
    function: bytes | None = None
    handler: tuple[str, str] | None = None
    may_take_tables: bool = False


@dataclass(frozen=True)
class Rebalance:
    key: Step | None
    name: str = "rebalance()"


@dataclass(frozen=True)
class Sink:
    """``gives`` is what the last stage makes of its items. ``name`` and ``arguments`` are for its node in the plan."""

    gives: str
    name: str = "results"
    arguments: Mapping[str, Any] = field(default_factory=dict)
    map_options: Mapping[str, Any] = field(default_factory=dict)


Operation = Union[Source, Step, Rebalance, Sink]


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    """Its id comes from its name and from what it reads, so it is the same in every run, and for a changed function."""

    operation: Operation
    inputs: tuple[Node, ...] = ()
    id: str = field(init=False)

    def __post_init__(self) -> None:
        place = sorted(self.operation.arguments.items()) if isinstance(self.operation, (Source, Sink)) else []
        identity = ascii([self.operation.name, place, [node.id for node in self.inputs]])
        object.__setattr__(self, "id", hashlib.sha256(identity.encode()).hexdigest()[:16])

    def then(self, operation: Operation) -> Node:
        return Node(operation, (self,))

    def lineage(self) -> list[Node]:
        """From the source to this one."""
        nodes = [self]
        while nodes[-1].inputs:
            nodes.append(nodes[-1].inputs[0])
        return nodes[::-1]

    @property
    def source(self) -> Source:
        first = self.lineage()[0].operation
        assert isinstance(first, Source)
        return first
