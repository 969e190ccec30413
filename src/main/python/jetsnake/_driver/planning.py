"""Fuses a pipeline's steps into stages, and has Java build them."""

from __future__ import annotations

import os
import pickle
import tempfile
from dataclasses import dataclass, field
from typing import Any

from jetsnake import _parcels, _steps
from jetsnake._driver.gateway import Gateway
from jetsnake._driver.pickling import main_definitions, pickled, zip_cloudpickle
from jetsnake._driver.settings import configure
from jetsnake._tables.layout import describe_all


@dataclass(frozen=True)
class Source:
    """``read`` is a method of the Java class ``Plan``."""

    read: str
    arguments: tuple[Any, ...] = ()
    items: list[Any] | None = None
    columns: dict[str, Any] = field(default_factory=dict)
    """What a table that gave the items has declared beyond their values."""

    @property
    def is_stream(self) -> bool:
        return self.read == "readJournal"


@dataclass(frozen=True)
class Step:
    """It has a pickled function, or the module and name of a project's handler."""

    kind: str
    name: str
    settings: dict[str, Any]
    function: bytes | None = None
    handler: tuple[str, str] | None = None
    may_take_tables: bool = False


@dataclass(frozen=True)
class Rebalance:
    key: Step | None


@dataclass(frozen=True)
class Sink:
    """``gives`` is what the last stage makes of its items, and ``write`` a method of ``Plan``."""

    gives: str
    write: str = "writeResults"
    arguments: tuple[Any, ...] = ()
    map_options: dict[str, Any] = field(default_factory=dict)


@dataclass
class _Stage:
    settings: dict[str, Any]
    takes: str
    rebalanced: bool
    steps: list[Step] = field(default_factory=list)
    gives: str = "parcels"


class Plan:
    def __init__(
        self, source: Source, operations: tuple[Step | Rebalance, ...], sink: Sink, defaults: dict[str, Any]
    ) -> None:
        self.source = source
        self._sink = sink
        self._stages = _fuse(source, operations, defaults)
        self._stages[-1].gives = sink.gives
        self._has_positions = source.items is not None and all(stage.takes != "keyed" for stage in self._stages)
        # Java counts and times parcels, so for these settings to hold for items, each item needs a parcel of its own.
        exact = any(
            {"max_batch_size", "call_timeout", "latency_target"} & stage.settings.keys() for stage in self._stages
        )
        self.parcel_size = 1 if exact else _parcels.MAX_ITEMS

    def build(self, gateway: Gateway, plan: Any, lasting: bool) -> None:
        parallelisms = [stage.settings.get("parallelism", 1) for stage in self._stages]
        ordered = not any(stage.rebalanced and stage.takes != "keyed" for stage in self._stages)
        extra = [ordered, max(parallelisms)] if self.source.is_stream else []
        getattr(plan, self.source.read)(*self.source.arguments, *extra)
        for stage, parallelism in zip(self._stages, parallelisms):
            if stage.rebalanced:
                plan.rebalance(stage.takes == "keyed")
            name = "+".join(step.name for step in stage.steps) or "python"
            with tempfile.TemporaryDirectory(prefix="jetsnake-steps-") as scratch:
                config = self._config(gateway, stage, scratch)
                plan.python(config, name, parallelism)
                if lasting:
                    plan.tryFirst(config, name)
        if self._has_positions and self._sink.write != "writeResults":  # Those are put in order here.
            plan.restoreOrder()
        getattr(plan, self._sink.write)(*self._sink.arguments)

    def _config(self, gateway: Gateway, stage: _Stage, scratch: str) -> Any:
        description = {
            "format": _steps.FORMAT,
            "interpreter": _steps.interpreter(),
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
            "map": {**self._sink.map_options, "is_source": self._sink.arguments[:1] == self.source.arguments[:1]},
            "parameters": stage.settings["parameters"],
            "max_batch_size": stage.settings.get("max_batch_size", 2**31),
            # Before another stage, parcels stay as small as they came, or its workers could not share them evenly.
            "parcel_size": self.parcel_size if stage is self._stages[-1] else 1,
        }
        path = os.path.join(scratch, _steps.FILE)
        with open(path, "wb") as file:
            pickle.dump(description, file, 4)
        os.mkdir(os.path.join(scratch, "empty"))
        config = new_config(gateway, stage.settings, os.path.join(scratch, "empty"))
        library = os.path.join(scratch, "cloudpickle.zip")
        zip_cloudpickle(library)
        _add_python_path(gateway, config, [library])
        if stage.takes == "entries":
            config.setInputFn(gateway.py4j.jvm.io.jetsnake.cli.remote.MapEntries.forPython())
        return config.addFile(_steps.FILE, path).setHandlerModule(_steps.__name__).setHandlerFunction("Steps")

    def _columns(self, step: Step) -> dict[Any, Any] | None:
        """A step that gets the program's own rows can know all of their columns beforehand."""
        steps = (each for stage in self._stages for each in stage.steps)
        first = next((each for each in steps if each is step or each.kind not in ("filter", "key")), None)
        items = self.source.items
        if step is not first or not step.may_take_tables or not items or not all(type(item) is dict for item in items):
            return None
        return {name: tuple(declared) for name, declared in {**describe_all(items), **self.source.columns}.items()}


def new_config(gateway: Gateway, settings: dict[str, Any], empty_project: str) -> Any:
    config = gateway.py4j.jvm.io.jetsnake.PythonServiceConfig()
    project = settings.get("project", empty_project)
    if project.endswith(".py"):
        config.setBaseDir(empty_project).addFile(os.path.basename(project), project)
    else:
        config.setBaseDir(project)
    configure(gateway.py4j.jvm, config, settings)
    _add_python_path(gateway, config, settings.get("python_path", []))
    return config


def frozen(settings: dict[str, Any]) -> dict[str, Any]:
    """In the form that a step keeps: it no longer changes with the caller's objects, and can be compared."""
    parameters = pickled(settings.get("parameters", {}), "the parameters")
    return {"parallelism": 1, **settings, "parameters": parameters}


def _fuse(source: Source, operations: tuple[Step | Rebalance, ...], defaults: dict[str, Any]) -> list[_Stage]:
    stages: list[_Stage] = []
    takes = {"readItems": "parcels", "readFiles": "values"}.get(source.read, "entries")
    rebalanced = source.items is not None  # One member reads them, and their positions keep the order.
    can_fuse = False

    def begin(settings: dict[str, Any]) -> None:
        nonlocal takes, rebalanced, can_fuse
        stages.append(_Stage(settings, takes, rebalanced))
        takes, rebalanced, can_fuse = "parcels", False, True

    for operation in operations:
        step = operation.key if isinstance(operation, Rebalance) else operation
        if step is not None:
            # A key is worked out wherever the items already are.
            if not can_fuse or (step.kind != "key" and step.settings != stages[-1].settings):
                begin(step.settings)
            stages[-1].steps.append(step)
        if isinstance(operation, Rebalance):
            rebalanced, can_fuse = True, False
            if step is not None:
                stages[-1].gives = takes = "keyed"
    if not stages or stages[-1].gives == "keyed":
        begin(frozen(defaults))
    return stages


def _add_python_path(gateway: Gateway, config: Any, paths: list[str]) -> None:
    array = gateway.py4j.new_array(gateway.py4j.jvm.java.lang.String, len(paths))
    for index, path in enumerate(paths):
        array[index] = path
    config.addPythonPath(array)
