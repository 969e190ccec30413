"""Decodes Kafka's records, and encodes items as such. Java's ``KafkaReader`` and ``Kafka`` have the layouts."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, Callable

from jetsnake._codec.errors import UsageError
from jetsnake._handler.results import type_name
from jetsnake._operators import clock
from jetsnake._operators.builtins import selector
from jetsnake._operators.failures import BadRecord
from jetsnake._operators.records import KafkaRecord
from jetsnake._operators.text_formats import json_encoder

_DECODERS: dict[str, Callable[[bytes], Any]] = {"json": json.loads, "text": bytes.decode, "bytes": bytes}


def decoder(_: None, format: str, key_format: str, records: bool) -> Callable[[list[Any]], Any]:
    def decoded(part: str, data: bytes | None, form: str) -> Any:
        try:
            return None if data is None else _DECODERS[form](data)
        except (ValueError, RecursionError) as error:
            problem = f"its {part} is not {'JSON' if form == 'json' else 'UTF-8 text'} ({error})"
            raise BadRecord(problem, (data or b"").decode(errors="backslashreplace")) from None

    def decode(record: list[Any]) -> Any:
        _, offset, millis, key, value, headers, topic, partition = record
        if not records:
            return decoded("value", value, format)
        parts = decoded("value", value, format), decoded("key", key, key_format), list(map(tuple, headers))
        return KafkaRecord(*parts, clock.time_of(millis, clock.AWARE), topic, partition, offset)

    return decode


def encoder(
    function: Any, format: str, key_format: str, key_field: str | None, lenient: bool = False
) -> Callable[[Any], list[Any]]:
    key_of = selector(function or key_field or (lambda item: None))
    to_json = json_encoder(lenient=lenient)

    def encoded(part: str, value: Any, form: str) -> bytes | None:
        if value is None:
            return None
        if form == "json":
            return to_json(value).encode()
        if isinstance(value, (bytes, bytearray, memoryview)):
            return bytes(value)
        if form == "text" and (isinstance(value, str) or (part == "key" and type(value) is int)):
            return (str.__str__(value) if isinstance(value, str) else str(value)).encode()
        option = {"value": ", or give format='json'", "key": ", or give key_format='json'"}.get(part, "")
        raise UsageError(f"its {part} is {type_name(value)}, and Kafka is to get {form}. Convert it{option}")

    def encode(item: Any) -> list[Any]:
        if type(item) is not KafkaRecord:
            return [encoded("key", key_of(item), key_format), encoded("value", item, format), [], None]
        pairs = item.headers.items() if isinstance(item.headers, Mapping) else item.headers
        return [
            encoded("key", item.key if function is None and key_field is None else key_of(item.value), key_format),
            encoded("value", item.value, format),
            [[str(name), encoded("header", value, "text")] for name, value in pairs],
            None if item.timestamp is None else clock.stamp_of(item.timestamp)[0],
        ]

    return encode
