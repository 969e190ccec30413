"""Decodes Kafka's records, and encodes items as such. Java's ``PythonConnector`` has the layouts."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import partial
from typing import Any, Callable

from jetsnake._codec import json_values
from jetsnake._codec.errors import UsageError
from jetsnake._handler.results import type_name
from jetsnake._operators import clock
from jetsnake._operators.builtins import selected, selector
from jetsnake._operators.failures import BadRecord
from jetsnake._operators.records import KafkaRecord
from jetsnake._operators.text_formats import JsonEncoder

_from_json = partial(json_values.of_record, decoder=json_values.for_messages)
_DECODERS: dict[str, Callable[[bytes], Any]] = {"json": _from_json, "text": bytes.decode, "bytes": bytes}
_LARGE_LETTER = 4096  # bytes, from which a topic may refuse it
_KEPT_CHARACTERS = 500  # of each of its fields


class Decoder:
    def __init__(self, _: None, format: str, key_format: str, records: bool) -> None:
        self._format, self._key_format, self._records = format, key_format, records

    def __call__(self, record: list[Any]) -> Any:
        return self._item(record, _decoded("value", record[4], self._format))

    def of_all(self, records: list[Any]) -> list[Any] | None:
        if self._format == "json":
            values = json_values.of_records([record[4] for record in records], json_values.for_messages)
        else:
            values = [_DECODERS[self._format](record[4]) for record in records]
        return list(map(self._item, records, values)) if values and self._records else values

    def _item(self, record: list[Any], value: Any) -> Any:
        if not self._records:
            return value
        _, offset, millis, key, _, headers, topic, partition = record
        parts = value, _decoded("key", key, self._key_format), list(map(tuple, headers))
        return KafkaRecord(*parts, clock.time_of(millis, clock.AWARE), topic, partition, offset)


def _decoded(part: str, data: bytes | None, form: str) -> Any:
    try:
        return None if data is None else _DECODERS[form](data)
    except (ValueError, RecursionError) as error:
        problem = f"its {part} is not {'JSON' if form == 'json' else 'UTF-8 text'} ({error})"
        raise BadRecord(problem, (data or b"").decode(errors="backslashreplace")) from None


def _shortened(encoded: bytes) -> bytes:
    """A bad or late item in a form that any topic takes. A dead letter's origin still tells where the whole is."""
    letter = json.loads(encoded)
    if not (type(letter) is dict and letter.keys() >= {"item", "error", "step", "origin"}):
        letter = {"item": letter}
    for name, value in letter.items():
        text = value if isinstance(value, str) else json.dumps(value)
        letter[name] = text[:_KEPT_CHARACTERS] if len(text) > _KEPT_CHARACTERS else value
    return json.dumps({**letter, "truncated": True}, separators=(",", ":")).encode()


class Encoder:
    def __init__(
        self, function: Any, format: str, key_format: str, key_field: str | None, lenient: bool = False
    ) -> None:
        self._format, self._key_format = format, key_format
        self._has_key = function is not None or key_field is not None
        self._key_of = selector(function or key_field or (lambda item: None))
        self._to_json = JsonEncoder(lenient=lenient)
        self._may_shorten = lenient and format == "json"

    def __call__(self, item: Any) -> list[Any]:
        record = self._record(item)
        if self._may_shorten and len(record[1] or b"") > _LARGE_LETTER:
            record.append(_shortened(record[1]))
        return record

    def _record(self, item: Any) -> list[Any]:
        if type(item) is not KafkaRecord:
            return [self._key(self._key_of(item)), self._encoded("value", item, self._format), [], None]
        pairs = item.headers.items() if isinstance(item.headers, Mapping) else item.headers
        return [
            self._key(self._key_of(item.value) if self._has_key else item.key),
            self._encoded("value", item.value, self._format),
            [[str(name), self._encoded("header", value, "text")] for name, value in pairs],
            None if item.timestamp is None else clock.stamp_of(item.timestamp)[0],
        ]

    def of_all(self, items: list[Any]) -> list[Any] | None:
        texts = self._to_json.of_all(items) if self._format == "json" else None
        if texts is None:
            return None
        if not self._has_key:
            return [[None, text.encode(), (), None] for text in texts]
        keys, is_text = selected(self._key_of, items), self._key_format == "text"
        return [
            [key.encode() if is_text and type(key) is str else self._key(key), text.encode(), (), None]
            for key, text in zip(keys, texts)
        ]

    def _key(self, key: Any) -> bytes | None:
        return self._encoded("key", key, self._key_format)

    def _encoded(self, part: str, value: Any, form: str) -> bytes | None:
        if value is None:
            return None
        if form == "json":
            return self._to_json(value).encode()
        if isinstance(value, (bytes, bytearray, memoryview)):
            return bytes(value)
        if form == "text" and (isinstance(value, str) or (part == "key" and type(value) is int)):
            return (str.__str__(value) if isinstance(value, str) else str(value)).encode()
        option = {"value": ", or give format='json'", "key": ", or give key_format='json'"}.get(part, "")
        raise UsageError(f"its {part} is {type_name(value)}, and Kafka is to get {form}. Convert it{option}")
