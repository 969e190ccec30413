"""Describes a stream's sources and stateful steps, so that Java's ``Matching`` finds their state in a checkpoint."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import inspect
import json
import os
from types import CodeType, FunctionType, MethodType
from typing import Any, Iterable, Iterator, Mapping, Sequence

import cloudpickle

from jetsnake._driver.graph import Keyed, Node, Source, Step
from jetsnake._driver.own_modules import is_the_programs
from jetsnake._operators.state_forms import form_of

_MAX_PLAIN_SIZE = 256


def of_kafka(source: Source) -> dict[str, Any]:
    topics = source.arguments["topics"]
    return _owner("SOURCE", f"read_kafka({', '.join(topics)})", source.id, "offsets in Kafka", topics)


def of_generator(source: Source, step: Step) -> dict[str, Any]:
    return {**_owner("SOURCE", step.name, source.id, "a generator's position"), "marks": _marks_of([step], [step])}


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
    marks = _marks_of(_steps_in([node]), _steps_in(node.lineage()))
    owner = _owner("STEP", step.name, keyed.id, shape, [json.dumps(fields)])
    return {**owner, "form": form, "code": step.code or "-", "marks": marks}


def of_stateless(steps: Sequence[Step]) -> dict[str, Any] | None:
    """Only a stage with versions or with tables has anything in a checkpoint, and that is for those steps alone."""
    own = [step for step in steps if step.code]
    name, code = "+".join(step.name for step in own), " ".join(step.code for step in own)
    return {**_owner("STATELESS", name, "", ""), "code": code} if own else None


def fingerprint(*code: object) -> str:
    """It changes with what the code does and with the values that it uses, and not with its place in its file."""
    digest = _Digest()
    _Fingerprinter(digest, 4).dump(code)
    return digest.hash.hexdigest()


def marks_in(code: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """The ``mark`` and the ``values`` of a step. Steps that are made in a loop differ only in their values."""
    held: list[tuple[object, object]] = [*enumerate(args), *kwargs.items()]
    while isinstance(code, functools.partial):
        held += [*enumerate(code.args), *code.keywords.items()]
        code = code.func
    code = inspect.unwrap(code) if isinstance(code, FunctionType) else code
    if isinstance(code, FunctionType):
        text = code.__code__
        for name, cell in zip(text.co_freevars, code.__closure__ or ()):
            with contextlib.suppress(ValueError):  # Its variable has no value yet.
                held.append((name, cell.cell_contents))
        held += zip(reversed(text.co_varnames[: text.co_argcount]), reversed(code.__defaults__ or ()))
        held += [*(code.__kwdefaults__ or {}).items(), *(("constant", each) for each in text.co_consts)]
    elif not isinstance(code, type):
        held += getattr(code.__self__ if isinstance(code, MethodType) else code, "__dict__", {}).items()
    values = tuple(f"{name}={value!a}" for name, value in held if _is_plain(value))
    return {"mark": fingerprint(getattr(code, "__code__", None)), "values": values}


def _owner(kind: str, name: str, given_id: str, shape: str, subjects: Sequence[str] = ()) -> dict[str, Any]:
    unknown = {"form": "", "code": "", "marks": []}
    return {"kind": kind, "name": name, "id": given_id, "shape": shape, "subjects": subjects, **unknown}


def _steps_in(nodes: Iterable[Node]) -> list[Step]:
    parts = [part for node in nodes for part in (node.operation, *vars(node.operation).values())]
    return [part for part in parts if isinstance(part, Step)]


def _marks_of(own: Sequence[Step], branch: Sequence[Step]) -> list[str]:
    """A step whose function or values have changed still has the marks of what has not. Java hashes them."""
    others = [mark for step in branch for mark in (step.name, f"{step.name} {step.mark}", *step.values)]
    return [fingerprint(ascii([(step.name, step.mark) for step in own])), *others]


def _is_plain(value: object) -> bool:
    """Anything large is data, and not what steps are told apart by."""
    if type(value) is tuple:
        return len(value) <= _MAX_PLAIN_SIZE and all(type(each) is not tuple and _is_plain(each) for each in value)
    if type(value) is str:
        return len(value) <= _MAX_PLAIN_SIZE
    return (
        value is None or type(value) in (float, bool) or (type(value) is int and value.bit_length() <= _MAX_PLAIN_SIZE)
    )


class _Digest:
    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self.write = self.hash.update


class _Fingerprinter(cloudpickle.Pickler):  # type: ignore[misc]
    """Its pickles are never loaded. What may lead back to an object is that object's state, so it is written once."""

    def persistent_id(self, value: Any) -> str | None:
        return repr(sorted(map(repr, value))) if type(value) in (set, frozenset) else None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return list, (), (value.co_code, value.co_consts, value.co_names, value.co_varnames)
        if isinstance(value, FunctionType) and _is_own(value.__code__):
            used = {name: value.__globals__[name] for name in _names_in(value.__code__) if name in value.__globals__}
            return list, (), (value.__code__, value.__defaults__, value.__kwdefaults__, value.__closure__, _sent(used))
        reduced = super().reducer_override(value)
        if isinstance(value, type) and (reduced is not NotImplemented or _has_own_methods(value)):
            own = {name: each for name, each in vars(value).items() if callable(each) or not name.startswith("_")}
            return list, (), (value.__name__, value.__bases__, _sent(own))
        return reduced


def _sent(values: Mapping[str, Any]) -> dict[str, Any]:
    """A function that workers import may use what cannot be pickled, such as a lock. That counts by its type."""
    return {name: each if _can_be_pickled(each) else type(each).__name__ for name, each in values.items()}


def _can_be_pickled(value: Any) -> bool:
    try:
        cloudpickle.dump(value, _Digest(), 4)
    except Exception:
        return False
    return True


def _is_own(code: CodeType) -> bool:
    package = os.path.dirname(os.path.dirname(__file__)) + os.sep
    return is_the_programs(code.co_filename) and not code.co_filename.startswith((package, "<frozen"))


def _has_own_methods(kind: type) -> bool:
    return any(isinstance(each, FunctionType) and _is_own(each.__code__) for each in vars(kind).values())


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)
