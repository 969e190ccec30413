"""Fuses a graph's steps into stages, and describes those in the document that Java's ``PlanDocument`` reads."""

from __future__ import annotations

import os
import pickle
from dataclasses import dataclass, field
from typing import Any, Mapping

from jetsnake._codec.frames import encode
from jetsnake._driver import settings as step_settings
from jetsnake._driver.graph import Node, Rebalance, Sink, Step
from jetsnake._driver.pickling import main_definitions, pickled, zip_cloudpickle
from jetsnake._handler.tables.layout import describe_all
from jetsnake._operators import parcels, steps

FORMAT = 1
# Java counts and times what it is handed, so for these to hold for items, each item needs a parcel of its own.
_PER_ITEM = {"max_batch_size", "call_timeout", "latency_target"}


@dataclass
class _Stage:
    id: str
    settings: Mapping[str, Any]
    takes: str
    rebalanced: bool
    steps: list[Step] = field(default_factory=list)
    gives: str = "parcels"


class Plan:
    def __init__(self, end: Node, defaults: Mapping[str, Any]) -> None:
        assert isinstance(end.operation, Sink)
        self._nodes = end.lineage()
        self._sink = end.operation
        self.source = end.source
        self._stages = _fuse(self._nodes, defaults)
        self._stages[-1].gives = self._sink.gives
        self._exact = any(
            _PER_ITEM & stage.settings.keys() or stage.settings.get("updatable") for stage in self._stages
        )
        self.parcel_size = 1 if self._exact else parcels.MAX_ITEMS
        self.max_item_size = step_settings.value_of("max_item_size", self._stages[0].settings)
        limits = [step_settings.value_of("max_item_size", stage.settings) for stage in self._stages]
        self.max_parcel_bytes = min(parcels.MAX_BYTES, *limits)

    def document(self, scratch: str) -> bytes:
        """It names files in the directory, which have to stay until Java has compiled it."""
        library = os.path.join(scratch, "cloudpickle.zip")
        zip_cloudpickle(library)
        nodes: list[dict[str, Any]] = []

        def add(node_id: str, kind: str, **fields: Any) -> None:
            nodes.append({"id": node_id, "kind": kind, "inputs": [node["id"] for node in nodes[-1:]], **fields})

        add(self._nodes[0].id, self.source.kind, **self.source.arguments, **self._of_a_stream())
        for stage in self._stages:
            if stage.rebalanced:
                add(f"{stage.id}/rebalance", "rebalance", by_key=stage.takes == "keyed")
            add(stage.id, "steps", **self._of_a_stage(stage, os.path.join(scratch, str(len(nodes))), library))
        has_positions = self.source.items is not None and all(stage.takes != "keyed" for stage in self._stages)
        if has_positions and self._sink.name != "results":  # Those are put in order here.
            add(f"{self._nodes[-1].id}/order", "restore_order")
        add(self._nodes[-1].id, self._sink.name, **self._sink.arguments)
        has_parcels = not self.source.is_stream or self._sink.name == "results"
        return _document(nodes=nodes, has_parcels=has_parcels)

    def _of_a_stream(self) -> dict[str, Any]:
        if not self.source.is_stream:
            return {}
        return {
            "ordered": not any(stage.rebalanced and stage.takes != "keyed" for stage in self._stages),
            "parallelism": max(stage.settings["parallelism"] for stage in self._stages),
        }

    def _of_a_stage(self, stage: _Stage, directory: str, library: str) -> dict[str, Any]:
        empty, file = os.path.join(directory, "empty"), os.path.join(directory, steps.FILE)
        os.makedirs(empty)
        with open(file, "wb") as output:
            pickle.dump(self._description(stage), output, 4)
        settings = {
            **stage.settings,
            "files": {**stage.settings.get("files", {}), steps.FILE: file},
            "python_path": [*stage.settings.get("python_path", []), library],
        }
        return {
            "name": "+".join(step.name for step in stage.steps) or "python",
            "parallelism": stage.settings["parallelism"],
            "takes_entries": stage.takes == "entries",
            **_config(settings, empty),
        }

    def _description(self, stage: _Stage) -> dict[str, Any]:
        """What the stage's workers read."""
        last = stage is self._stages[-1]
        return {
            "format": steps.FORMAT,
            "interpreter": steps.interpreter(),
            "takes": stage.takes,
            "gives": stage.gives,
            "steps": [
                {
                    "kind": s.kind,
                    "name": s.name,
                    "function": s.function,
                    "handler": s.handler,
                    "columns": self._columns(s),
                }
                for s in stage.steps
            ],
            "from_program": stage is self._stages[0] and self.source.items is not None,
            "main": main_definitions() if stage.steps else {},
            "map": {
                **self._sink.map_options,
                "is_source": self._sink.arguments.get("map") == self.source.arguments.get("map"),
            },
            "parameters": stage.settings["parameters"],
            "max_batch_size": stage.settings.get("max_batch_size", 2**31),
            # Before another stage, parcels stay as small as they came, or its workers could not share them evenly.
            "parcel_size": self.parcel_size if last else 1,
            # Between the stages of a stream, each of Jet's items is one of the user's, with its own time and count.
            "alone": not last and (self._exact or self.source.is_stream),
            "max_parcel_bytes": self.max_parcel_bytes,
        }

    def _columns(self, step: Step) -> dict[Any, Any] | None:
        """A step that gets the program's own rows can know all of their columns beforehand."""
        in_order = (each for stage in self._stages for each in stage.steps)
        first = next((each for each in in_order if each is step or each.kind not in ("filter", "key")), None)
        items = self.source.items
        if step is not first or not step.may_take_tables or not items or not all(type(item) is dict for item in items):
            return None
        return {name: tuple(declared) for name, declared in {**describe_all(items), **self.source.columns}.items()}


def for_checking(settings: Mapping[str, Any], empty_project: str, handler: str | None) -> bytes:
    """The document with which Java checks a step's settings, and reads the name of its project's handler."""
    named = {} if handler is None else {"handler": handler, "handler_project": settings["project"]}
    return _document(**_config(settings, empty_project), **named)


def frozen(settings: Mapping[str, Any]) -> dict[str, Any]:
    """In the form that a step keeps: it no longer changes with the caller's objects, and can be compared."""
    parameters = pickled(settings.get("parameters", {}), "the parameters")
    return {"parallelism": 1, **settings, "parameters": parameters}


def _document(**fields: Any) -> bytes:
    return b"".join(encode({"format": FORMAT, **fields}))


def _config(settings: Mapping[str, Any], empty_project: str) -> dict[str, Any]:
    project, own = settings.get("project", empty_project), step_settings.for_java(settings)
    if project.endswith(".py"):
        if os.path.basename(project) in own.get("files", {}):
            raise ValueError(f"files= has the name {os.path.basename(project)}, which is that of the project's file")
        own["files"] = {os.path.basename(project): project, **own.get("files", {})}
        project = empty_project
    return {"project": project, "settings": own}


def _fixed(settings: Mapping[str, Any]) -> dict[str, Any]:
    """For a stage without a step that an update could replace."""
    return {name: value for name, value in settings.items() if name != "updatable"}


def _fuse(nodes: list[Node], defaults: Mapping[str, Any]) -> list[_Stage]:
    stages: list[_Stage] = []
    takes = {"items": "parcels", "read_files": "values"}.get(nodes[0].source.kind, "entries")
    rebalanced = can_fuse = False

    def begin(stage_id: str, settings: Mapping[str, Any]) -> None:
        nonlocal takes, rebalanced, can_fuse
        stages.append(_Stage(stage_id, settings, takes, rebalanced))
        takes, rebalanced, can_fuse = "parcels", False, True

    for node in nodes:
        operation = node.operation
        step = operation.key if isinstance(operation, Rebalance) else operation
        if isinstance(step, Step):
            # A key is worked out wherever the items already are.
            if step.kind == "key":
                if not can_fuse:
                    begin(node.id, _fixed(step.settings))
            elif not can_fuse or step.settings != stages[-1].settings or step.settings.get("updatable"):
                begin(node.id, step.settings)
            stages[-1].steps.append(step)
        if isinstance(operation, Rebalance):
            rebalanced, can_fuse = True, False
            if step is not None:
                stages[-1].gives = takes = "keyed"
    if not stages or stages[-1].gives == "keyed":
        begin(f"{nodes[-1].id}/python", _fixed(frozen(defaults)))
    return stages
