"""A pipeline up to some point, and what can be done with it."""

from __future__ import annotations

import operator
import os
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, Callable, Generator, Generic, Iterable, Literal, TypedDict, TypeVar, Union

from jetsnake._codec import map_entries
from jetsnake._driver.actions import Action
from jetsnake._driver.graph import Node, Rebalance, Sink, Step
from jetsnake._driver.jobs import Job
from jetsnake._driver.keywords import PathLike
from jetsnake._driver.settings import plain
from jetsnake._handler.tables import whole

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Unpack

    from jetsnake._driver.keywords import Settings
    from jetsnake._driver.session import Session

T = TypeVar("T")
R = TypeVar("R")

Guarantee = Literal["none", "at_least_once", "exactly_once"]
_Code = Union[Callable[..., R], PathLike]


class MapOptions(TypedDict, total=False):
    """How entries are stored in a map."""

    format: Literal["java", "json", "compact"]
    """Of the values. Clients in other languages can read the last two."""
    key_type: Literal["str", "char", "byte", "short", "int", "long", "float", "double", "json"]
    """The keys' Java type. By default a key from a map keeps its own, and an int takes that of the map's other keys."""
    type_name: str
    """Of the Compact type."""


class Stage(Generic[T]):
    """Items from a source, after some steps. It never changes: a step returns a new one, and each action runs a job.

    A step takes a callable, which is pickled there and then, or the path of a project or a ``.py`` file. A project's
    handler always takes a batch and returns one result for each item.
    """

    def __init__(self, session: Session, node: Node) -> None:
        self._session = session
        self._node = node

    def map_batches(self, function: _Code[Any], **settings: Unpack[Settings]) -> Stage[Any]:
        """The function takes a list of items, and returns one result for each."""
        return self._then(self._session.step("map_batches", function, settings))

    def map(self, function: _Code[R], **settings: Unpack[Settings]) -> Stage[R]:
        return self._then(self._session.step("map", function, settings))

    def flat_map(self, function: _Code[Iterable[R]], **settings: Unpack[Settings]) -> Stage[R]:
        """The function returns an iterable of outputs for its item."""
        return self._then(self._session.step("flat_map", function, settings))

    def filter(self, function: _Code[object], **settings: Unpack[Settings]) -> Stage[T]:
        return self._then(self._session.step("filter", function, settings))

    def rebalance(self, key: Callable[[T], Any] | None = None) -> Stage[T]:
        """Spreads the items over the next step's workers on all members: evenly, or so that a key has one worker."""
        return self._then(Rebalance(None if key is None else self._session.step("key", key, {})))

    def collect(self) -> list[T]:
        return self._collect().run()

    def collect_async(self) -> Future[list[T]]:
        return self._session.scheduler.submit(self._collect())

    def take(self, count: int) -> list[T]:
        """The first items, or all if there are fewer. The job is cancelled once they are there."""
        return self._take(count).run()

    def take_async(self, count: int) -> Future[list[T]]:
        return self._session.scheduler.submit(self._take(count))

    def count(self) -> int:
        return self._count().run()

    def count_async(self) -> Future[int]:
        return self._session.scheduler.submit(self._count())

    def to_pandas(self) -> pandas.DataFrame:
        """A column for each field of dicts, dataclasses and tuples, or the one column ``value``."""
        return self._to_pandas().run()

    def to_pandas_async(self) -> Future[pandas.DataFrame]:
        return self._session.scheduler.submit(self._to_pandas())

    def write_map(self, name: str, **options: Unpack[MapOptions]) -> None:
        """Puts ``(key, value)`` pairs into a Hazelcast map."""
        self._write(_map_sink(name, options)).run()

    def write_map_async(self, name: str, **options: Unpack[MapOptions]) -> Future[None]:
        return self._session.scheduler.submit(self._write(_map_sink(name, options)))

    def write_files(self, directory: PathLike) -> None:
        """Writes strings as lines into new files, one on each member."""
        self._write(_file_sink(directory)).run()

    def write_files_async(self, directory: PathLike) -> Future[None]:
        return self._session.scheduler.submit(self._write(_file_sink(directory)))

    def start(
        self,
        name: str,
        *,
        to_map: str | None = None,
        to_files: PathLike | None = None,
        guarantee: Guarantee = "exactly_once",
        **options: Unpack[MapOptions],
    ) -> Job:
        """Starts a stream as a named job, and returns once it runs. In a cluster, the job outlives this program."""
        return self._start(name, to_map, to_files, guarantee, options).run()

    def start_async(
        self,
        name: str,
        *,
        to_map: str | None = None,
        to_files: PathLike | None = None,
        guarantee: Guarantee = "exactly_once",
        **options: Unpack[MapOptions],
    ) -> Future[Job]:
        return self._session.scheduler.submit(self._start(name, to_map, to_files, guarantee, options))

    def __iter__(self) -> Generator[T, None, None]:
        """Results as they come. A slow loop holds the job back, and leaving the loop cancels it."""
        return self._action(Sink("parcels"), lambda items, _: None).iterate()

    def __repr__(self) -> str:
        return f"<Stage {' > '.join(node.operation.name for node in self._node.lineage())}>"

    def _then(self, operation: Step | Rebalance) -> Stage[Any]:
        return Stage(self._session, self._node.then(operation))

    def _action(self, sink: Sink, finish: Callable[[list[Any], str], R], **options: Any) -> Action[R]:
        return self._session.action(self._node.then(sink), finish, **options)

    def _whole(self, sink: Sink, finish: Callable[[list[Any]], R]) -> Action[R]:
        if self._node.source.is_stream:
            raise TypeError("a stream never ends. Use take(), iterate over it, or start() it as a job")
        return self._action(sink, lambda items, _: finish(items))

    def _collect(self) -> Action[list[T]]:
        return self._whole(Sink("parcels"), lambda items: items)

    def _take(self, count: int) -> Action[list[T]]:
        if operator.index(count) < 0:
            raise ValueError(f"cannot take {count} items")
        return self._action(Sink("parcels"), lambda items, _: items, limit=count)

    def _count(self) -> Action[int]:
        return self._whole(Sink("count"), sum)

    def _to_pandas(self) -> Action[pandas.DataFrame]:
        return self._whole(Sink("parcels"), whole.to_pandas)

    def _write(self, sink: Sink) -> Action[None]:
        return self._whole(sink, lambda items: None)

    def _start(
        self, name: str, to_map: str | None, to_files: PathLike | None, guarantee: str, options: MapOptions
    ) -> Action[Job]:
        if not self._node.source.is_stream:
            raise TypeError("only a stream can be started. For a batch, use write_map() or write_files()")
        if guarantee not in ("none", "at_least_once", "exactly_once"):
            raise ValueError(f"guarantee must be 'none', 'at_least_once' or 'exactly_once', but is {guarantee!r}")
        sinks = [
            *([] if to_map is None else [_map_sink(to_map, options)]),
            *([] if to_files is None else [_file_sink(to_files)]),
        ]
        if len(sinks) != 1:
            raise TypeError("start() needs one of to_map and to_files")
        if options and to_map is None:
            raise TypeError(f"start() takes {next(iter(options))}= only with to_map")
        if to_map == self._node.source.arguments["map"]:
            raise ValueError("the job would read its own results: to_map needs a map of its own")
        detached = text(name, "the job's name"), guarantee.upper()
        return self._action(sinks[0], lambda _, job_id: self._session.job(job_id), detached=detached)


def text(value: str, meaning: str) -> str:
    if not isinstance(value, str) or not value:
        raise TypeError(f"{meaning} must be a string that is not empty, but is {value!r}")
    return str.__str__(value)


def _map_sink(name: str, options: MapOptions) -> Sink:
    chosen: dict[str, Any] = {"format": "java", "key_type": None, "type_name": "python.dict", **options}
    for option in chosen.keys() - MapOptions.__annotations__.keys():
        raise TypeError(f"a map is written with format=, key_type= and type_name=, but not with {option}=")
    for option, choices in (("format", map_entries.FORMATS), ("key_type", map_entries.KEY_TYPES)):
        if chosen[option] not in choices and (option, chosen[option]) != ("key_type", None):
            raise ValueError(f"{option} must be one of {', '.join(map(repr, choices))}, but is {chosen[option]!r}")
    if "type_name" in options and chosen["format"] != "compact":
        raise ValueError("type_name= names a Compact type, and goes with format='compact'")
    text(chosen["type_name"], "type_name")
    return Sink("entries", "write_map", {"map": text(name, "the map's name")}, chosen)


def _file_sink(directory: PathLike) -> Sink:
    return Sink("lines", "write_files", {"directory": plain(os.path.abspath(directory))})
