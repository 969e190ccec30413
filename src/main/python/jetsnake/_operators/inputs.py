"""Makes a batch of what Java hands to a stage: envelopes, or a source's own records with heartbeats between them."""

from __future__ import annotations

import pickle
from itertools import chain, repeat
from typing import Any, Callable

from jetsnake._codec import json_values, map_entries
from jetsnake._codec.copies import copies
from jetsnake._operators import envelopes, join_keys, serialized
from jetsnake._operators.batch import NO_METADATA, Batch
from jetsnake._operators.clock import AWARE
from jetsnake._operators.failures import BadRecord, StepPolicy
from jetsnake._operators.serialized import Opened
from jetsnake._operators.specs import StageSpec


def opened(inputs: list[Any], stage: StageSpec) -> Batch:
    samples = samples_among(inputs, are_pairs=stage.takes in ("entries", "journal"))
    if samples:
        return Batch.of_single([items[0] for _, items, _ in samples], None)
    heartbeats = {
        index: each for index, each in enumerate(inputs) if type(each) is bytes and each[-1] == envelopes.HEARTBEAT
    }
    others = [each for index, each in enumerate(inputs) if index not in heartbeats] if heartbeats else inputs
    batch = _OPENERS[stage.takes](others, stage)
    for index, heartbeat in heartbeats.items():
        batch.add_heartbeat(index, heartbeat)
    return batch


def samples_among(inputs: list[Any], are_pairs: bool = False) -> list[Opened] | None:
    """Before an update, all inputs are samples. A program's is a serialized batch, and the command line's a value."""
    StepPolicy.runs_samples = envelopes.kind_of(inputs[0]) == envelopes.SAMPLE
    if not StepPolicy.runs_samples:
        return None
    values = [tuple(each) if are_pairs and type(each) is list else each for each in map(pickle.loads, inputs)]
    return [(None, serialized.unpack(each)[1] if type(each) is bytes else [each], None) for each in values]


def _batch_of(parts: list[Opened], stage: StageSpec) -> Batch:
    # The program's items may share objects, and within one batch they still would.
    runs = [copies(items) if stage.from_program else items for _, items, _ in parts]
    metadata = None
    if any(own for _, _, own in parts):
        metadata = list(chain.from_iterable([own or [NO_METADATA] * len(items) for _, items, own in parts]))
    positions: list[Any] = [position for position, _, _ in parts] if stage.keeps_positions else [None] * len(parts)
    return Batch.of_runs(runs, metadata, positions)


def _each(opener: Callable[[Any, StageSpec], Opened]) -> Callable[[list[Any], StageSpec], Batch]:
    return lambda inputs, stage: _batch_of([opener(each, stage) for each in inputs], stage)


def _batches(inputs: list[bytes], stage: StageSpec) -> Batch:
    return _batch_of(serialized.unpack_each(inputs), stage)


def _kafka_records(records: list[Any], stage: StageSpec) -> Batch:
    return Batch.of_single(records, [(record[0], record[1], record[2], AWARE) for record in records])


def _chunk(chunk: list[Any], stage: StageSpec) -> Opened:
    """From Java's ``FileChunks``."""
    file, number, lines, values, problems, is_json, folders = chunk
    bad = {index: BadRecord(problem, values[index]) for index, problem in problems}
    if is_json:
        documents = [b"null" if index in bad else text.encode() for index, text in enumerate(values)]
        values = json_values.of_records(documents) or list(map(_json_record, documents))
    for index, value in enumerate(values) if folders or bad else ():
        if index in bad:
            values[index] = bad[index]
        elif type(value) is dict:  # A row's own field of that name stands.
            value.update({name: cell for name, cell in folders.items() if name not in value})
    metadata = zip(repeat(f"{file}, line"), [line or None for line in lines], repeat(None), repeat(None))
    return (number, number + 1), values, list(metadata)


def _json_record(document: bytes) -> Any:
    try:
        return json_values.of_record(document)
    except (ValueError, RecursionError) as error:
        return BadRecord(str(error), document.decode())


def _matches(joined: list[Any], stage: StageSpec) -> Opened:
    """A pair for each match. Without one, there is a pair with None, unless the left side says that it needs one."""
    [(position, lefts, metadata)] = serialized.unpack_each(joined[:1])
    if not lefts:
        return position, [], None
    left, is_optional, key = lefts[0]
    if not joined[1] and stage.join is not None:
        join_keys.check_unmatched(stage.join, key)
    rights = [serialized.unpack(each)[1][0] for each in joined[1]] or [None] * is_optional
    return position, list(zip(copies([left] * len(rights)), rights)), metadata and metadata * len(rights)


_OPENERS: dict[str, Callable[[list[Any], StageSpec], Batch]] = {
    "batches": _batches,
    "keyed": _batches,
    "kafka": _kafka_records,
    "values": lambda values, _: Batch.of_single(values, None),
    "entries": lambda entries, _: Batch.of_single(list(map(map_entries.from_java, entries)), None),
    "journal": _each(lambda entry, _: (None, [map_entries.from_java(entry[:3])], [(entry[3], None, None, None)])),
    "chunks": _each(_chunk),
    "joined": _each(_matches),
    "seed": _each(lambda seed, _: ((0, 1), [None], None)),
}
