"""Makes the ends of pipelines that write somewhere."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Callable, Literal, Mapping, Sequence, TypedDict

from jetsnake._codec import map_entries
from jetsnake._driver import arguments
from jetsnake._driver.graph import End, Step
from jetsnake._driver.keywords import PathLike
from jetsnake._driver.pickling import pickled

Mode = Literal["error", "append", "overwrite"]
KafkaFormat = Literal["json", "text", "bytes"]


class MapOptions(TypedDict, total=False):
    """How entries are stored in a map."""

    format: Literal["java", "json", "compact"]
    """Of the values. Clients in other languages can read the last two."""
    key_type: Literal["str", "char", "byte", "short", "int", "long", "float", "double", "json"]
    """The keys' Java type. By default a key from a map keeps its own, and an int takes that of the map's other keys."""
    type_name: str
    """Of the Compact type."""


class CsvOptions(TypedDict, total=False):
    columns: Sequence[str]
    delimiter: str
    formula_guard: bool
    """Whether text that a spreadsheet would run gets an apostrophe. It does by default."""


class KafkaOptions(TypedDict, total=False):
    format: KafkaFormat
    key: str | Callable[[Any], Any]
    key_format: KafkaFormat
    partitioner: Literal["murmur2", "crc32"]
    """How a key chooses its partition: as in Kafka's Java client, the default, or as in confluent-kafka."""
    properties: Mapping[str, Any]


def to_map(name: str, options: MapOptions) -> End:
    chosen: dict[str, Any] = {"format": "java", "key_type": None, "type_name": "python.dict", **options}
    for option in chosen.keys() - MapOptions.__annotations__.keys():
        raise TypeError(f"a map is written with format=, key_type= and type_name=, but not with {option}=")
    for option, choices in (("format", map_entries.FORMATS), ("key_type", map_entries.KEY_TYPES)):
        if chosen[option] not in choices and (option, chosen[option]) != ("key_type", None):
            raise ValueError(f"{option} must be one of {', '.join(map(repr, choices))}, but is {chosen[option]!r}")
    if "type_name" in options and chosen["format"] != "compact":
        raise ValueError("type_name= names a Compact type, and goes with format='compact'")
    arguments.text(chosen["type_name"], "type_name")
    name = arguments.text(name, "the map's name")
    return End("entries", "write_map", {"map": name}, {**chosen, "name": name})


def to_lines(directory: PathLike, mode: Mode) -> End:
    return End("lines", "write_files", folder=_folder(directory, mode))


def to_a_streams_lines(directory: PathLike) -> End:
    return End("lines", "write_files", {"directory": arguments.absolute(directory), "prefix": ""})


def to_csv(directory: PathLike, mode: Mode, given: CsvOptions) -> End:
    arguments.known(given, CsvOptions, "write_csv()")
    folder = _folder(directory, mode)
    delimiter = arguments.delimiter(given.get("delimiter", ","))
    fields = {
        "columns": [] if given.get("columns") is None else arguments.texts(given["columns"], "a column's name"),
        "delimiter": delimiter,
        "formula_guard": bool(given.get("formula_guard", True)),
        "extension": (".tsv" if delimiter == "\t" else ".csv") + ".gz" * folder[0].lower().endswith(".gz"),
    }
    return End("rows", "write_csv", fields, step=Step("map", "write_csv", builtin="csv_cells"), folder=folder)


def to_json(directory: PathLike, mode: Mode) -> End:
    return _in_files(Step("foreach", "write_json", builtin="write_json"), directory, mode)


def to_parquet(directory: PathLike, mode: Mode, schema: Any) -> End:
    if schema is not None and not hasattr(schema, "types"):
        raise TypeError(f"schema= takes a pyarrow.Schema, but got {schema!r:.100}")
    given = None if schema is None else pickled(schema, "schema=")
    return _in_files(Step("foreach_batch", "write_parquet", function=given, builtin="write_parquet"), directory, mode)


def to_kafka(topic: str, servers: str | Sequence[str], given: KafkaOptions) -> End:
    arguments.known(given, KafkaOptions, "a Kafka sink")
    key = given.get("key")
    options = {
        "format": arguments.choice("format", given.get("format", "json"), *arguments.KAFKA_FORMATS),
        "key_format": arguments.choice("key_format", given.get("key_format", "text"), *arguments.KAFKA_FORMATS),
        "key_field": None if key is None or callable(key) else arguments.text(key, "key"),
    }
    function = pickled(key, "key=") if callable(key) else None
    properties = arguments.kafka_properties(servers, given.get("properties"))
    if "partitioner" in properties:
        raise ValueError("partitioner is a property of librdkafka's. Give the sink partitioner='murmur2' or 'crc32'")
    if arguments.choice("partitioner", given.get("partitioner", "murmur2"), "murmur2", "crc32") == "crc32":
        properties["partitioner.class"] = "io.jetsnake.kafka.Crc32Partitioner"
    fields = {
        "metadata_key": "",
        "topics": [arguments.text(topic, "the topic")],
        "properties": properties,
        "from_oldest": False,
        "heartbeats": False,
    }
    return End(
        "records",
        "write_kafka",
        fields,
        step=Step("map", "write_kafka", None, function, builtin="to_kafka", options=options),
    )


def in_workers(step: Step) -> End:
    """For a step that does the writing itself."""
    return End("nothing", "discard", step=step)


def counted(end: End) -> End:
    """Has workers that write tell the program how far they are."""
    return replace(end, gives="count", name="results") if end.name == "discard" else end


def _in_files(step: Step, directory: PathLike, mode: Mode) -> End:
    return replace(in_workers(step), folder=_folder(directory, mode))


def _folder(directory: PathLike, mode: Mode) -> tuple[str, str]:
    return arguments.absolute(directory), arguments.choice("mode", mode, "error", "append", "overwrite")
