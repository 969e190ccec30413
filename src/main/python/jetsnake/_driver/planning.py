"""Describes a job in the document that Java's ``PlanDocument`` reads, and each of its stages for the workers."""

from __future__ import annotations

import os
import pickle
import sys
from dataclasses import replace
from typing import Any, Mapping

from jetsnake._codec.frames import encode
from jetsnake._driver import identities, settings as step_settings
from jetsnake._driver.fusing import REPLACING_SETTINGS, Layout, PythonStage
from jetsnake._driver.graph import Node, Source, Step
from jetsnake._driver.own_modules import is_the_programs
from jetsnake._driver.pickling import main_definitions, pickled, zip_cloudpickle
from jetsnake._handler.tables.layout import describe_all
from jetsnake._operators import description, serialized
from jetsnake._operators.specs import StageSpec, StepSpec

FORMAT = 4
# Java counts and times what it is handed, so for these to hold for items, each item needs a batch of its own.
_PER_ITEM = {"max_batch_size", "call_timeout", "latency_target"}
_MAX_CREDENTIAL = 4096
# A stage with only our own steps takes all other settings from its neighbour, whose classes the items may have.
_NOT_INHERITED = {
    "text_parameters",
    *REPLACING_SETTINGS,
    *_PER_ITEM,
    "version",
    "gpus_per_worker",
    "fork_after_import",
    "linger_time",
    "slow_call_warning",
}
_CHUNK_BYTES = 256 << 10


class Plan:
    def __init__(self, end: Node, defaults: Mapping[str, Any], is_embedded: bool = False) -> None:
        self._layout = layout = Layout(end)
        self._maps_read = {source.arguments.get("map") for source in end.sources()}
        self._sys_path = _own_directories() if is_embedded else None
        self.items = layout.items
        stages = list(layout.stages.values())
        own = [stage.settings for stage in stages if stage.settings is not None]
        self._parallelism = max(each["parallelism"] for each in own or [frozen(defaults)])
        self._settings = {stage: stage.settings or self._inherited(stage, frozen(defaults)) for stage in stages}
        self._exact = any(_PER_ITEM & each.keys() or each.get("updatable") for each in own)
        self.inputs_per_envelope = 1 if self._exact else serialized.MAX_ITEMS
        limits = {stage: step_settings.value_of("max_item_size", self._settings[stage]) for stage in stages}
        self.max_item_size = min(limits[stage] for stage in stages if stage.spec.from_program or not self.items)
        self.max_envelope_bytes = min(serialized.MAX_BYTES, *limits.values())

    def document(self, scratch: str) -> bytes:
        """It names files in the directory, which have to stay until Java has compiled it."""
        library = os.path.join(scratch, "cloudpickle.zip")
        zip_cloudpickle(library)
        layout, nodes = self._layout, []
        for index, node in enumerate(layout.nodes):
            if node["kind"] == "steps":
                more = self._of_a_stage(layout.stages[node["id"]], os.path.join(scratch, str(index)), library)
            elif node["kind"] == "read_files":
                max_rows = 1 if node["file_format"] == "PARQUET" else self.inputs_per_envelope
                more = {"max_rows": max_rows, "max_bytes": min(_CHUNK_BYTES, self.max_envelope_bytes // 2)}
            else:
                more = {} if node["inputs"] else {"parallelism": self._parallelism}
            nodes.append({**node, **more})
        has_batches = not layout.is_stream or any(node["kind"] == "results" for node in nodes)
        return document_of(
            nodes=nodes, has_batches=has_batches, is_stream=layout.is_stream, is_ordered=layout.is_ordered
        )

    def _inherited(self, stage: PythonStage, defaults: dict[str, Any]) -> dict[str, Any]:
        stages, neighbour = list(self._layout.stages.values()), stage.upstream
        while neighbour is not None and neighbour.settings is None:
            neighbour = neighbour.upstream
        candidates = [] if stage.stands_in else [neighbour, *stages[stages.index(stage) :], *stages]
        chosen = next((each.settings for each in candidates if each is not None and each.settings), defaults)
        settings = {name: value for name, value in chosen.items() if name not in _NOT_INHERITED}
        if self._layout.is_ordered:  # With fewer workers, it would hold all later stages to that number.
            settings["parallelism"] = self._parallelism
        elif stage.spec.takes == "seed" or stage.spec.alone:
            settings["parallelism"] = 1
        return settings

    def _of_a_stage(self, stage: PythonStage, directory: str, library: str) -> dict[str, Any]:
        own, empty = self._settings[stage], os.path.join(directory, "empty")
        make_project(empty, own)
        files: dict[str, list[Any]] = {description.FILE: [description.stored_form(self._spec(stage))]}
        if stage.items is not None:
            packed = serialized.split(stage.items, serialized.MAX_ITEMS, serialized.MAX_BYTES)
            files[description.ITEMS_FILE] = [*(batch for _, batch in packed), None]
        for name, values in files.items():
            with open(os.path.join(directory, name), "wb") as output:
                for value in values:
                    pickle.dump(value, output, 4)
        settings = {
            **own,
            "files": {**own.get("files", {}), **{name: os.path.join(directory, name) for name in files}},
            "python_path": [*own.get("python_path", []), library],
        }
        steps = [*filter(None, [stage.head]), *stage.steps]
        named = [step for step in steps if step.builtin is None] or steps[:1]
        owner = stage.owner or identities.of_stateless(steps)
        return {
            "name": (owner or {}).get("id") or "+".join(step.name for step in named) or "python",
            **({} if owner is None else {"owner": owner}),
            "parallelism": own["parallelism"],
            "takes_entries": stage.spec.takes == "entries",
            "is_keyed": stage.spec.takes == "state",
            "parameters": own.get("text_parameters", {}),
            **stage.limits,
            **_config(settings, empty),
        }

    def _spec(self, stage: PythonStage) -> StageSpec:
        """What the stage's workers read."""
        settings, spec = self._settings[stage], stage.spec
        # A pool makes batches of several processors' items, and a canary of items that are not neighbours.
        is_pooled = spec.is_stream and "workers" in settings and settings["parallelism"] > 1
        is_a_project = stage.settings is not None and any(step.handler for step in stage.steps)
        return replace(
            spec,
            interpreter=description.interpreter(),
            head=None if stage.head is None else self._of_a_step(stage.head, None),
            steps=[self._of_a_step(step, stage.rows.get(index)) for index, step in enumerate(_scoped(stage))],
            main=main_definitions() if stage.steps or stage.head else {},
            sys_path=[] if is_a_project else self._sys_path or [],
            parameters=settings["parameters"],
            max_batch_size=settings.get("max_batch_size", spec.max_batch_size),
            # Before another stage, batches stay as small as they came, or its workers could not share them evenly.
            inputs_per_envelope=self.inputs_per_envelope if stage.is_last else 1,
            # Between the stages of a stream, each of Jet's items is one of the user's, with its own time and count.
            alone=spec.alone or (not stage.is_last and (self._exact or spec.is_stream)),
            max_envelope_bytes=self.max_envelope_bytes,
            may_merge=not (is_pooled or settings.get("updatable")),
            map={**spec.map, "is_source": spec.map.get("name", "") in self._maps_read},
        )

    def _of_a_step(self, step: Step, rows: Source | None) -> StepSpec:
        return StepSpec(
            step.kind,
            step.name,
            step.function,
            step.handler,
            step.builtin,
            step.options,
            step.arguments,
            on_error=self._layout.side_of(step.on_error),
            columns=None if rows is None else _columns(rows),
        )


def for_checking(settings: Mapping[str, Any], empty_project: str, handler: str | None) -> bytes:
    """The document with which Java checks a step's settings, and reads the name of its project's handler."""
    named = {} if handler is None else {"handler": handler, "handler_project": settings["project"]}
    return document_of(**_config(settings, empty_project), **named)


def frozen(settings: Mapping[str, Any]) -> dict[str, Any]:
    """In the form that a step keeps: it no longer changes with the caller's objects, and can be compared."""
    parameters = pickled(settings.get("parameters", {}), "the parameters")
    frozen_settings = {"parallelism": 1, **settings, "parameters": parameters}
    if settings.get("updatable"):  # Java takes an earlier update's credentials from these.
        given = settings.get("parameters", {}).items()
        texts = {name: each for name, each in given if type(each) is str and len(each) <= _MAX_CREDENTIAL}
        frozen_settings["text_parameters"] = {name: pickled(each, name) for name, each in texts.items()}
    return frozen_settings


def make_project(directory: str, settings: Mapping[str, Any]) -> None:
    """For steps that have none."""
    os.makedirs(directory)
    if settings.get("requirements"):
        with open(os.path.join(directory, "requirements.txt"), "w", encoding="utf-8") as file:
            file.writelines(f"{each}\n" for each in settings["requirements"])


def _scoped(stage: PythonStage) -> list[Step]:
    """Workers agree on a step's columns under a number. In a stream, that stays if a plain step is put before it."""
    own = [index for index, step in enumerate(stage.steps) if step.code and stage.spec.is_stream]
    return [
        replace(step, options={**step.options, "scope": -1 - own.index(index)}) if index in own else step
        for index, step in enumerate(stage.steps)
    ]


def _columns(source: Source) -> dict[Any, Any] | None:
    """A step that gets the program's own rows can know all of their columns beforehand."""
    if not source.items or not all(type(item) is dict for item in source.items):
        return None
    return {name: tuple(declared) for name, declared in {**describe_all(source.items), **source.columns}.items()}


def _own_directories() -> list[str]:
    """Those of ``sys.path`` that are not the interpreter's, whose packages may not suit the workers'."""
    paths = [os.path.abspath(each) for each in sys.path if isinstance(each, str)]
    return [path for path in paths if os.path.exists(path) and is_the_programs(path)]


def document_of(**fields: Any) -> bytes:
    return b"".join(encode({"format": FORMAT, **fields}))


def _config(settings: Mapping[str, Any], empty_project: str) -> dict[str, Any]:
    project, own = settings.get("project", empty_project), step_settings.for_java(settings)
    if project.endswith(".py"):
        if os.path.basename(project) in own.get("files", {}):
            raise ValueError(f"files= has the name {os.path.basename(project)}, which is that of the project's file")
        own["files"] = {os.path.basename(project): project, **own.get("files", {})}
        project = empty_project
    return {"project": project, "settings": own}
