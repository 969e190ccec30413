"""Describes a stream's sources and stateful steps, so that Java's ``Matching`` finds their state in a checkpoint."""

from __future__ import annotations

import json
from typing import Any, Mapping, Sequence

from jetsnake._driver import marks
from jetsnake._driver.graph import Keyed, Node, Source, Step
from jetsnake._operators.state_forms import form_of


def of_kafka(source: Source) -> dict[str, Any]:
    topics = source.arguments["topics"]
    return _owner("SOURCE", f"read_kafka({', '.join(topics)})", source.id, "offsets in Kafka", topics)


def of_generator(source: Source, step: Step) -> dict[str, Any]:
    return {**_owner("SOURCE", step.name, source.id, "a generator's position"), "marks": marks.of_steps([step], [step])}


def of_timestamps() -> dict[str, Any]:
    return _owner("TIMESTAMPS", "with_timestamps()", "", "")


def of_keyed(node: Node, keyed: Keyed, step: Step, is_timed: bool) -> dict[str, Any]:
    """The step is the one that runs. The fields that it reads tell it from others, unless it has an id."""
    listed = step.options["accumulator"].get("aggregates") if step.kind == "window" else None
    kinds = [
        kind for _, kind, _ in listed or []
    ]  # The state has them in this order, and only names tell two sums apart.
    content = " and ".join(kind + f" ({name})" * (kinds.count(kind) > 1) for name, kind, _ in listed or []) or "a fold"
    window: Mapping[str, Any] = keyed.window if keyed.lift is not None else {"kind": "all"}
    if window["kind"] != "all":
        sizes = [f"{window[name] / 1000:.15g} s" for name in ("size", "step")]
        every = f" every {sizes[1]}" * (window["kind"] == "sliding")
        shape = f"{content} in {window['kind']} windows of {sizes[0]}{every}"
    else:
        content = content if step.kind in ("window", "fold") else "a Python value"
        shape = f"{content} for each key {'with' if is_timed else 'without'} timestamps"
    fields = [keyed.key.options.get("field"), *(field for _, _, field in listed or [])]
    form = json.dumps(form_of(step.kind, step.options))
    owner = _owner("STEP", step.name, keyed.id, shape, [json.dumps(fields)])
    return {**owner, "form": form, "code": step.code or "-", "marks": marks.of_branch(node, node.lineage())}


def of_stateless(steps: Sequence[Step]) -> dict[str, Any] | None:
    """Only a stage with versions or with tables has anything in a checkpoint, and that is for those steps alone."""
    own = [step for step in steps if step.code]
    name, code = "+".join(step.name for step in own), " ".join(step.code for step in own)
    return {**_owner("STATELESS", name, "", ""), "code": code} if own else None


def _owner(kind: str, name: str, given_id: str, shape: str, subjects: Sequence[str] = ()) -> dict[str, Any]:
    unknown = {"form": "", "code": "", "marks": []}
    return {"kind": kind, "name": name, "id": given_id, "shape": shape, "subjects": subjects, **unknown}
