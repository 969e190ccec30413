"""Lays a graph out as Jet's nodes, with as many steps in each Python stage as can share a worker."""

from __future__ import annotations

import collections
import itertools
import os
import posixpath
import time
from dataclasses import dataclass, field, replace
from typing import Any, Mapping, Sequence

from jetsnake._driver import identities
from jetsnake._driver.graph import End, Join, Keyed, Merge, Node, Rebalance, Source, Step, Timestamps, Traits
from jetsnake._operators.specs import StageSpec
from jetsnake._operators.state_forms import form_of

# With these a worker may be replaced or get an item again, which neither a file that it is writing
# nor the times that it has seen would survive.
REPLACING_SETTINGS = ("max_retries", "updatable", "workers", "worker_memory_limit")
_IDLE_TIMEOUT = 10_000
_DEFAULT_STATE_SIZE = 16 << 20
_FILE_WRITERS = ("write_json", "write_parquet")


@dataclass(eq=False)
class PythonStage:
    id: str
    input: str
    spec: StageSpec
    """It has the stage's place in the job, but not yet its steps and limits."""
    upstream: PythonStage | None
    settings: Mapping[str, Any] | None = None
    """None while no step has brought any."""
    steps: list[Step] = field(default_factory=list)
    head: Step | None = None
    items: list[Any] | None = None
    """For a head that reads them from a file."""
    rows: dict[int, Source] = field(default_factory=dict)
    """By its index, a step that gets the program's own rows."""
    limits: Mapping[str, int] = field(default_factory=dict)
    owner: Mapping[str, Any] | None = None
    """What its state is known by in a checkpoint."""
    initial_state: tuple[str, str] | None = None
    """The node that gives it, and its version."""
    is_last: bool = False
    stands_in: bool = False
    """Whether, without settings of its own, it has the defaults and not a neighbour's."""

    def accepts(self, step: Step) -> bool:
        if self.spec.takes == "state":
            is_plain = all(each.on_error == "fail" for each in self.steps) and not (self.settings or {}).get(
                "updatable"
            )
            # A project's stage lacks the program's modules, which a function for the key may need.
            has_modules = step.function is None or not any(each.handler for each in self.steps)
            return step.builtin == "to_kafka" and is_plain and has_modules
        if self.spec.timed_after is not None and _may_replace_workers(step.settings):
            return False
        if step.settings is None:
            return step.builtin not in _FILE_WRITERS or not _may_replace_workers(self.settings)
        if step.settings.get("max_retries") and self.head is not None:  # What it has read cannot be sent again.
            return False
        if step.settings.get("updatable"):  # An update replaces a stage's first step.
            return self.settings is None and not self.steps and self.head is None
        return self.settings is None or self.settings == step.settings


@dataclass(frozen=True)
class _Flow:
    """Items at some point: in a stage that may take more steps, or else coming from a node in the form ``takes``."""

    node: str
    takes: str
    traits: Traits
    has_positions: bool = False
    stage: PythonStage | None = None
    upstream: PythonStage | None = None
    clock: str = ""
    """The source, as Java's ``Watermarks`` names it."""
    join: str = ""
    """The id of the join whose matches these are."""
    rows: Source | None = None
    from_program: bool = False
    watermarks: Mapping[str, Any] | None = None
    """The fields of a node that is to follow the stage."""


class Layout:
    def __init__(self, end: Node) -> None:
        assert isinstance(end.operation, End)
        _check_ids(end)
        self.nodes: list[dict[str, Any]] = []
        """Those of Python stages lack their fields."""
        self.stages: dict[str, PythonStage] = {}
        self.items: list[Any] | None = None
        """Those that the job's one transport carries."""
        self.sides: list[End] = []
        self.is_stream = end.traits.is_stream
        self.is_ordered = self.is_stream and not end.traits.is_shuffled
        self._groups = _watermark_groups(end)
        self._ids: set[str] = set()
        self._folders: list[str] = []
        self._side_inputs: dict[int, list[tuple[str, PythonStage]]] = {}
        self._prefix = f"part-{time.time_ns() // 1_000_000}-{os.urandom(4).hex()}-"
        self._write(
            self._lay_out(end.inputs[0], _wants_order(end.operation), not self.is_stream), end.operation, end.id
        )
        while self._side_inputs:  # A sink's own step may have another.
            number = min(self._side_inputs)
            self._write_side_output(self.sides[number - 1], self._side_inputs.pop(number))

    def side_of(self, choice: str | End) -> str | int:
        """The number of a sink for bad or late items. Equal ones are one."""
        if isinstance(choice, str):
            return choice
        if choice not in self.sides:
            self.sides.append(choice)
        return self.sides.index(choice) + 1

    def _lay_out(self, last: Node, in_order: bool, may_stream_items: bool) -> _Flow:
        """A join's right side and an initial state are laid out apart: Jet reads them first, and would be stuck."""
        nodes = last.lineage(_own_inputs)
        readers = collections.Counter(each for node in nodes for each in _own_inputs(node))
        ordered = {last} if in_order else set()
        timed: dict[Node, Timestamps] = {}
        for node in reversed(nodes):
            if _needs_order(node.operation, node in ordered):
                ordered.update(_own_inputs(node))
            if node in timed or isinstance(node.operation, Timestamps):
                times = node.operation if isinstance(node.operation, Timestamps) else timed[node]
                timed.update(dict.fromkeys(_own_inputs(node), times))
        keyed: set[Node] = set()  # Those whose items go through nothing but steps to a stateful one.
        for node in reversed(nodes):
            if isinstance(node.operation, Keyed) or (node in keyed and isinstance(node.operation, Step)):
                keyed.update(each for each in node.inputs if readers[each] == 1)
        flows: dict[Node, _Flow] = {}
        for node in nodes:
            inputs = [flows[each] for each in _own_inputs(node)]
            flow = (
                self._apply(node, inputs, node in ordered, node in keyed)
                if inputs
                else self._read(node, timed.get(node), may_stream_items)
            )
            flow = replace(flow, traits=node.traits)
            is_spread = flow.stage is None and flow.takes == "keyed"  # That has to hold for each reader's workers.
            flows[node] = self._close(flow) if readers[node] > 1 and not is_spread else flow
        return flows[last]

    def _read(self, node: Node, times: Timestamps | None, may_stream_items: bool) -> _Flow:
        source, is_timed = node.operation, times is not None
        assert isinstance(source, Source)
        if source.kind == "items" and self.items is None and may_stream_items:
            self.items = source.items
            return _Flow(self._add(node.id, "items"), "batches", node.traits, True, rows=source, from_program=True)
        if source.kind in ("items", "generate", "generate_stream"):
            return self._generate(node, source, times)
        if source.kind == "read_files":
            return self._read_files(node, source)
        if source.kind == "read_kafka":
            assert source.step is not None
            key = f"jetsnake.kafka.1.{node.id}"
            more: dict[str, Any] = {} if source.step.options["records"] else {"values_only": True}
            more["owner"] = identities.of_kafka(source)
            added = self._add(node.id, source.kind, **source.arguments, metadata_key=key, heartbeats=is_timed, **more)
            return self._step(_Flow(added, "kafka", node.traits, clock=key), source.step)
        added = self._add(node.id, source.kind, **source.arguments, source_id=source.id)
        if source.step is not None:
            return self._step(_Flow(added, "values", node.traits), source.step)
        if source.kind == "read_journal" and is_timed:
            return _Flow(self._add(added, "with_partitions", [added]), "journal", node.traits, clock="journal")
        return _Flow(added, "entries", node.traits)

    def _generate(self, node: Node, source: Source, times: Timestamps | None) -> _Flow:
        seed = self._add(node.id, "start", is_stream=node.traits.is_stream)
        flow, stage = self._open(_Flow(seed, "state" if node.traits.is_stream else "seed", node.traits, clock="python"))
        step = source.step or Step("source", "items", builtin="read_items")
        stage.settings = step.settings
        if node.traits.is_stream:
            may_wait = times is not None and times.idle_timeout is not None
            stage.steps.append(replace(step, options={"heartbeats": times is not None, "may_wait": may_wait}))
            stage.owner = identities.of_generator(source, step)
            return flow
        stage.head, stage.items, stage.spec.keeps_positions = step, source.items, True
        return self._spread(self._close(replace(flow, has_positions=True, rows=source)))

    def _read_files(self, node: Node, source: Source) -> _Flow:
        assert source.step is not None
        is_shared = not source.arguments["every_member"]
        flow = _Flow(self._add(node.id, source.kind, **source.arguments), "chunks", node.traits, is_shared)
        if source.step.builtin != "read_parquet":
            return self._step(self._spread(flow) if is_shared else flow, source.step)
        flow, splitter = self._open(flow)
        splitter.steps.append(Step("flat_map", "row groups", builtin="row_groups"))
        splitter.spec.alone = True
        flow, reader = self._open(self._spread(self._close(flow)) if is_shared else self._close(flow))
        reader.head = source.step
        return flow

    def _apply(self, node: Node, inputs: list[_Flow], in_order: bool, is_keyed_next: bool) -> _Flow:
        operation, flow = node.operation, inputs[0]
        if isinstance(operation, Step):
            return self._step(flow, operation)
        if isinstance(operation, Rebalance):
            if operation.key is None:
                return self._spread(self._close(flow) if flow.stage else flow)
            flow = self._close(self._step(flow, operation.key), "keyed")
            return replace(self._through(flow, "rebalance", by_key=True), takes="keyed", has_positions=False)
        if isinstance(operation, Timestamps):
            return self._timed(flow, operation, self._groups[node], is_keyed_next)
        if isinstance(operation, Keyed):
            return self._keyed(flow, node, operation, in_order)
        if isinstance(operation, Join):
            right = self._step(self._lay_out(node.inputs[1], False, False), operation.right_key)
            right = self._close(right, "right", passes_positions=False, right_of=node.id)
            passes = in_order and flow.has_positions
            left = self._step(flow, operation.left_key)
            left = self._close(left, "left", passes_positions=passes, is_left_join=operation.keeps_left)
            joined = self._add(node.id, "join", [left.node, right.node])
            return _Flow(joined, "joined", node.traits, passes, upstream=left.upstream, join=node.id)
        assert isinstance(operation, Merge)
        closed = [self._close(each) for each in inputs]
        distinct = [  # Jet allows one edge between two of its nodes.
            self._close(self._open(each)[0]) if each.node in [other.node for other in closed[:index]] else each
            for index, each in enumerate(closed)
        ]
        merged = self._add(node.id, "union", [each.node for each in distinct])
        return _Flow(merged, "batches", node.traits, upstream=distinct[0].upstream)

    def _timed(self, flow: _Flow, times: Timestamps, group: str, is_keyed_next: bool) -> _Flow:
        """If it can, the stage goes on as far as the shuffle. Then each item crosses to Java once, or within a part."""
        flow = self._step(flow, times.step)
        if not flow.traits.is_stream:
            return flow
        flow, stage = self._open(flow)
        waits = {"lag": times.lag, "idle_timeout": times.idle_timeout or _IDLE_TIMEOUT}
        flow = replace(flow, watermarks={"source": flow.clock, "group": group, **waits})
        if not is_keyed_next or _may_replace_workers(stage.settings):
            return self._close(flow)
        stage.spec.timed_after = len(stage.steps)
        return flow

    def _keyed(self, flow: _Flow, node: Node, keyed: Keyed, in_order: bool) -> _Flow:
        flow, step, window = self._step(flow, keyed.key), keyed.step, None
        if keyed.lift is not None:
            late = self.side_of(keyed.window["late"]) if flow.traits.is_stream else "drop"
            window = {**keyed.window, "late": late, "is_stream": flow.traits.is_stream}
            step = replace(step, options={"window": window, "accumulator": keyed.lift.options})
            flow = self._step(flow, keyed.lift)
        restores = keyed.heeds_order and flow.has_positions
        passes = restores and in_order and keyed.lift is None and step.kind != "fold"
        flow = self._close(flow, "state", restores_order=restores, passes_positions=passes, window=window)
        flow = self._through(flow, "restore_order") if restores else flow
        flow, stage = self._open(replace(flow, takes="state", has_positions=passes))
        stage.settings, stage.limits = step.settings, keyed.limits
        stage.owner = identities.of_keyed(node, keyed, step, flow.traits.is_timed) if flow.traits.is_stream else None
        for pairs in node.inputs[1:]:
            size = keyed.limits.get("max_state_size", _DEFAULT_STATE_SIZE)
            options = {"form": form_of(step.kind, step.options), "max_size": size}
            encoding = Step("map", "with_initial_state()", builtin="to_state", options=options)
            encoded = self._step(self._lay_out(pairs, False, False), encoding)
            stage.initial_state = self._close(encoded, "records", keeps_metadata=False).node, keyed.initial_version
        return self._append(flow, stage, step)

    def _write(self, flow: _Flow, end: End, node_id: str) -> None:
        if end.folder is not None or "directory" in end.arguments:
            self._claim(end.folder[0] if end.folder else end.arguments["directory"])
        if end.folder is not None:
            directory, mode = end.folder
            self._add(node_id, "folder", directory=directory, mode=mode, prefix=self._prefix)
            end = self._within_folder(end, directory)
        flow, stage = self._open(flow if end.step is None else self._step(flow, end.step))
        stage.is_last, stage.stands_in = True, stage.spec.takes == "keyed"
        restores = flow.has_positions and _wants_order(end)
        flow = self._close(flow, end.gives, restores_order=restores, map=end.map_options, keeps_metadata=False)
        flow = self._through(flow, "restore_order") if restores else flow
        self._add(node_id, end.name, [flow.node], **end.arguments)

    def _claim(self, directory: str) -> None:
        for other in self._folders:
            if posixpath.commonpath([other, directory]) in (other, directory):
                raise ValueError(f"the job writes to {other} and {directory}. Give each sink a separate folder")
        self._folders.append(directory)

    def _within_folder(self, end: End, directory: str) -> End:
        """Workers write a bounded job's files. A stream's are Jet's, which commits them with its snapshots."""
        step = end.step
        if step is None or step.builtin not in _FILE_WRITERS:
            hidden = posixpath.join(directory, "." + self._prefix)
            return replace(end, arguments={**end.arguments, "directory": hidden, "prefix": self._prefix})
        if not self.is_stream:
            place = {"directory": directory, "prefix": self._prefix}
            return replace(end, step=replace(step, options={**step.options, **place}))
        if end.folder is not None and end.folder[1] == "overwrite":
            raise ValueError("a stream never finishes its output, so it cannot have mode='overwrite'")
        lines = replace(step, kind="map", builtin="json_lines")
        return End("lines", "write_files", {"directory": directory, "prefix": ""}, step=lines)

    def _write_side_output(self, end: End, inputs: Sequence[tuple[str, PythonStage]]) -> None:
        nodes = [node for node, _ in inputs]
        node = nodes[0] if len(nodes) == 1 else self._add(nodes[0], "union", nodes)
        if end.step is not None and end.step.builtin in ("write_json", "to_kafka"):
            end = replace(end, step=replace(end.step, options={**end.step.options, "lenient": True}))
        self._write(_Flow(node, "batches", Traits(self.is_stream), upstream=inputs[0][1]), end, node)

    def _step(self, flow: _Flow, step: Step) -> _Flow:
        if flow.stage is not None and not flow.stage.accepts(step):
            flow = self._close(flow)
        flow, stage = self._open(flow)
        stage.settings = step.settings or stage.settings
        return self._append(flow, stage, step)

    def _append(self, flow: _Flow, stage: PythonStage, step: Step) -> _Flow:
        keeps_rows = step.kind in ("filter", "key", "timestamps")
        if flow.rows is not None and step.may_take_tables:
            stage.rows[len(stage.steps)] = flow.rows
        stage.steps.append(step)
        return flow if keeps_rows else replace(flow, rows=None)

    def _open(self, flow: _Flow) -> tuple[_Flow, PythonStage]:
        if flow.stage is not None:
            return flow, flow.stage
        spec = StageSpec(
            flow.takes,
            is_stream=flow.traits.is_stream,
            is_timed=flow.traits.is_timed,
            from_program=flow.from_program,
            has_positions=flow.has_positions,
            keeps_positions=flow.has_positions,
            join=flow.join if flow.takes == "joined" else None,
        )
        stage = PythonStage(self._unique(f"{flow.node[:16]}/python"), flow.node, spec, flow.upstream)
        return replace(flow, stage=stage, from_program=False), stage

    def _close(self, flow: _Flow, gives: str = "batches", **fields: Any) -> _Flow:
        """Ends the stage. The fields are those of its ``StageSpec`` that depend on what follows."""
        if flow.stage is None and (flow.takes, gives, flow.from_program) == ("batches", "batches", False):
            return flow
        flow, stage = self._open(flow)
        stage.spec = replace(stage.spec, gives="timed" if flow.watermarks and gives == "batches" else gives, **fields)
        if stage.spec.timed_after == len(stage.steps):  # No step has followed after all.
            stage.spec.timed_after = None
        self.stages[stage.id] = stage
        self.nodes.append({"id": stage.id, "kind": "steps", "inputs": [stage.input]})
        if stage.initial_state is not None:
            self._add(stage.id, "initial_state", [stage.id, stage.initial_state[0]], version=stage.initial_state[1])
        flow = replace(flow, node=stage.id, takes="batches", stage=None, upstream=stage)
        choices = [self.side_of(step.on_error) for step in stage.steps]
        choices += [step.options["window"]["late"] for step in stage.steps if step.kind == "window"]
        numbers = sorted({choice for choice in choices if isinstance(choice, int)})
        for number in numbers:
            self._side_inputs.setdefault(number, []).append(
                (self._add(stage.id, "side", [stage.id], side=number), stage)
            )
        flow = self._through(flow, "side", side=0) if numbers else flow
        if flow.watermarks:
            flow = self._through(flow, "timestamps", **flow.watermarks, owner=identities.of_timestamps())
            return replace(flow, watermarks=None)
        return flow

    def _spread(self, flow: _Flow) -> _Flow:
        return flow if self.is_ordered else self._through(flow, "rebalance", by_key=False)

    def _through(self, flow: _Flow, kind: str, **fields: Any) -> _Flow:
        return replace(flow, node=self._add(f"{flow.node[:16]}/{kind}", kind, [flow.node], **fields))

    def _add(self, node_id: str, kind: str, inputs: Sequence[str] = (), **fields: Any) -> str:
        node_id = self._unique(node_id)
        self.nodes.append({"id": node_id, "kind": kind, "inputs": list(inputs), **fields})
        return node_id

    def _unique(self, node_id: str) -> str:
        candidates = (f"{node_id}#{n}" if n else node_id for n in itertools.count())
        chosen = next(each for each in candidates if each not in self._ids)
        self._ids.add(chosen)
        return chosen


def _check_ids(end: Node) -> None:
    ids = [node.operation.id for node in end.lineage() if isinstance(node.operation, (Source, Keyed))]
    for given, count in collections.Counter(filter(None, ids)).items():
        if count > 1:
            raise ValueError(f"{count} steps have id={given!r}. Give each its own")


def _watermark_groups(end: Node) -> dict[Node, str]:
    """For each ``with_timestamps``, a name that it shares with those whose items meet its own in a keyed step."""
    nodes = end.lineage()
    groups = {node: node.id for node in nodes if isinstance(node.operation, Timestamps)}
    for keyed in (node for node in nodes if isinstance(node.operation, Keyed)):
        met = {groups[node] for node in keyed.lineage() if node in groups}
        groups = {node: min(met) if name in met else name for node, name in groups.items()}
    return groups


def _may_replace_workers(settings: Mapping[str, Any] | None) -> bool:
    return any(map((settings or {}).get, REPLACING_SETTINGS))


def _own_inputs(node: Node) -> Sequence[Node]:
    return node.inputs[:1] if isinstance(node.operation, (Join, Keyed)) else node.inputs


def _wants_order(end: End) -> bool:
    return end.gives not in ("count", "nothing", "rows")


def _needs_order(operation: object, is_wanted_after: bool) -> bool:
    if isinstance(operation, Keyed):
        return operation.heeds_order
    is_lost = isinstance(operation, Merge) or (isinstance(operation, Rebalance) and operation.key is not None)
    return is_wanted_after and not is_lost
