"""The actions of a stage. Each runs a job."""

from __future__ import annotations

import operator
import sys
from concurrent.futures import Future
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Callable, Generator, Generic, Literal, Sequence, TypeVar

from jetsnake._driver import arguments, checkpoints, ends
from jetsnake._driver.actions import Action
from jetsnake._driver.checkpoints import ResumeOptions
from jetsnake._driver.ends import CsvOptions, KafkaOptions, MapOptions, Mode
from jetsnake._driver.graph import End, Node
from jetsnake._driver.jobs import Job
from jetsnake._driver.keywords import PathLike
from jetsnake._driver.options import Sink, StepOptions
from jetsnake._driver.session import Session
from jetsnake._handler.tables import whole

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Unpack

T = TypeVar("T")
R = TypeVar("R")

Guarantee = Literal["none", "at_least_once", "exactly_once"]


class StartOptions(MapOptions, ResumeOptions, total=False):
    pass


class Actions(Generic[T]):
    def __init__(self, session: Session, node: Node) -> None:
        self._session = session
        self._node = node

    def collect(self) -> list[T]:
        """All items.

        >>> jet.items(1, 2).collect()
        [1, 2]
        """
        return self._collect().run()

    def collect_async(self) -> Future[list[T]]:
        """As :meth:`collect`, without waiting.

        >>> jet.items(1, 2).collect_async().result()
        [1, 2]
        """
        return self._session.scheduler.submit(self._collect())

    def take(self, count: int) -> list[T]:
        """The first items, or all if there are fewer. The job is cancelled once they are there.

        >>> jet.items(range(100)).take(2)
        [0, 1]
        """
        return self._take(count).run()

    def take_async(self, count: int) -> Future[list[T]]:
        """As :meth:`take`, without waiting.

        >>> jet.items(range(100)).take_async(2).result()
        [0, 1]
        """
        return self._session.scheduler.submit(self._take(count))

    def count(self) -> int:
        """The number of items.

        >>> jet.items(range(100)).count()
        100
        """
        return self._count().run()

    def count_async(self) -> Future[int]:
        """As :meth:`count`, without waiting.

        >>> jet.items(range(100)).count_async().result()
        100
        """
        return self._session.scheduler.submit(self._count())

    def to_pandas(self) -> pandas.DataFrame:
        """A column for each field of dicts, dataclasses and tuples, or the one column ``value``.

        >>> jet.items([{"a": 1, "b": 2}]).to_pandas()
           a  b
        0  1  2
        """
        return self._to_pandas().run()

    def to_pandas_async(self) -> Future[pandas.DataFrame]:
        """As :meth:`to_pandas`, without waiting.

        >>> jet.items(1, 2).to_pandas_async().result().shape
        (2, 1)
        """
        return self._session.scheduler.submit(self._to_pandas())

    def foreach(self, function: Callable[[T], object] | type | PathLike, **options: Unpack[StepOptions]) -> None:
        """Calls the function in a worker for each item.

        >>> folder = pathlib.Path.cwd()
        >>> jet.items("a", "b").foreach(lambda name: (folder / name).touch())
        >>> sorted(path.name for path in folder.iterdir())
        ['a', 'b']
        """
        return self._foreach("foreach", function, options).run()

    def foreach_async(
        self, function: Callable[[T], object] | type | PathLike, **options: Unpack[StepOptions]
    ) -> Future[None]:
        """As :meth:`foreach`, without waiting.

        >>> jet.items(1, 2).foreach_async(print).result()
        """
        return self._session.scheduler.submit(self._foreach("foreach", function, options))

    def foreach_batch(
        self, function: Callable[[list[T]], object] | type | PathLike, **options: Unpack[StepOptions]
    ) -> None:
        """Calls the function in a worker with a list of items, or a table, at a time.

        >>> log = pathlib.Path("log").absolute()
        >>> jet.items(["a"]).foreach_batch(lambda words: log.write_text(repr(words)))
        >>> log.read_text()
        "['a']"
        """
        return self._foreach("foreach_batch", function, options).run()

    def foreach_batch_async(
        self, function: Callable[[list[T]], object] | type | PathLike, **options: Unpack[StepOptions]
    ) -> Future[None]:
        """As :meth:`foreach_batch`, without waiting.

        >>> jet.items(1, 2).foreach_batch_async(print).result()
        """
        return self._session.scheduler.submit(self._foreach("foreach_batch", function, options))

    def write_map(self, name: str, **options: Unpack[MapOptions]) -> None:
        """Puts ``(key, value)`` pairs into a Hazelcast map.

        >>> jet.items([("tea", 3)]).write_map("menu")
        >>> jet.read_map("menu").collect()
        [('tea', 3)]
        """
        return self._write(ends.to_map(name, options)).run()

    def write_map_async(self, name: str, **options: Unpack[MapOptions]) -> Future[None]:
        """As :meth:`write_map`, without waiting.

        >>> jet.items([("tea", 3)]).write_map_async("menu").result()
        """
        return self._session.scheduler.submit(self._write(ends.to_map(name, options)))

    def write_files(self, directory: PathLike, *, mode: Mode = "error") -> None:
        """Writes strings as lines into files in a folder on the members. They appear when the job has succeeded.

        ``mode`` says what to do if the folder has output already.

        >>> jet.items("a", "b").write_files("out")
        >>> jet.items("c").write_files("out", mode="overwrite")
        >>> jet.read_files("out").collect()
        ['c']
        """
        return self._write(ends.to_lines(directory, mode)).run()

    def write_files_async(self, directory: PathLike, *, mode: Mode = "error") -> Future[None]:
        """As :meth:`write_files`, without waiting.

        >>> jet.items("a", "b").write_files_async("out").result()
        """
        return self._session.scheduler.submit(self._write(ends.to_lines(directory, mode)))

    def write_csv(self, directory: PathLike, *, mode: Mode = "error", **options: Unpack[CsvOptions]) -> None:
        """As :meth:`write_files`, with a table from each worker. A folder whose name ends in ``.gz`` gets gzip.

        >>> jet.items([{"item": "tea", "price": 3}]).write_csv("out")
        >>> jet.read_csv("out").collect()
        [{'item': 'tea', 'price': '3'}]
        """
        return self._write(ends.to_csv(directory, mode, options)).run()

    def write_csv_async(
        self, directory: PathLike, *, mode: Mode = "error", **options: Unpack[CsvOptions]
    ) -> Future[None]:
        """As :meth:`write_csv`, without waiting.

        >>> jet.items([{"item": "tea"}]).write_csv_async("out", delimiter=";").result()
        """
        return self._session.scheduler.submit(self._write(ends.to_csv(directory, mode, options)))

    def write_json(self, directory: PathLike, *, mode: Mode = "error") -> None:
        """As :meth:`write_csv`, with a line of JSON for each item.

        >>> jet.items([{"sizes": [1, 2]}]).write_json("out.gz")
        >>> jet.read_json("out.gz").collect()
        [{'sizes': [1, 2]}]
        """
        return self._write(ends.to_json(directory, mode)).run()

    def write_json_async(self, directory: PathLike, *, mode: Mode = "error") -> Future[None]:
        """As :meth:`write_json`, without waiting.

        >>> jet.items(1, 2).write_json_async("out").result()
        """
        return self._session.scheduler.submit(self._write(ends.to_json(directory, mode)))

    def write_parquet(self, directory: PathLike, *, mode: Mode = "error", schema: Any = None) -> None:
        """As :meth:`write_files`, with Parquet from each worker. The values decide the types, or a pyarrow schema.

        >>> jet.items([{"item": "tea", "price": 3}]).write_parquet("out")
        >>> jet.read_parquet("out").collect()
        [{'item': 'tea', 'price': 3}]
        """
        return self._write(ends.to_parquet(directory, mode, schema)).run()

    def write_parquet_async(self, directory: PathLike, *, mode: Mode = "error", schema: Any = None) -> Future[None]:
        """As :meth:`write_parquet`, without waiting.

        >>> jet.items(1, 2).write_parquet_async("out").result()
        """
        return self._session.scheduler.submit(self._write(ends.to_parquet(directory, mode, schema)))

    def write_kafka(self, topic: str, servers: str | Sequence[str], **options: Unpack[KafkaOptions]) -> None:
        """Sends a bounded stage to a topic, as :func:`jetsnake.sinks.kafka` does a stream.

        >>> jet.items([{"card": "a", "amount": 5}]).write_kafka("charges", servers, key="card")
        >>> jet.read_kafka("charges", servers, records=True).take(1)[0].key
        'a'
        """
        return self._write(ends.to_kafka(topic, servers, options)).run()

    def write_kafka_async(
        self, topic: str, servers: str | Sequence[str], **options: Unpack[KafkaOptions]
    ) -> Future[None]:
        """As :meth:`write_kafka`, without waiting.

        >>> jet.items("hello").write_kafka_async("greetings", servers, format="text").result()
        """
        return self._session.scheduler.submit(self._write(ends.to_kafka(topic, servers, options)))

    def start(
        self,
        name: str,
        *,
        to_map: str | None = None,
        to_files: PathLike | None = None,
        guarantee: Guarantee = "exactly_once",
        to: Sink | None = None,
        snapshot_interval: float | timedelta = 10,
        **options: Unpack[StartOptions],
    ) -> Job:
        """Starts a stream as a named job, and returns once it runs. In a cluster, the job outlives this program.

        It goes ``to`` one of :mod:`jetsnake.sinks`, ``to_map`` or ``to_files``. Kafka and files get their output
        exactly once with each snapshot, so ``snapshot_interval`` is also its delay in seconds.

        It goes on from the last checkpoint of an earlier job of that name, and says so on standard error. ``fresh``
        starts anew, and ``from_checkpoint`` from another one. ``replace`` stops that job if it still runs. ``drop``
        names state that may be lost because the pipeline has changed.

        >>> job = jet.read_journal("visits").start("copying", to_map="copies")
        >>> job.status
        'RUNNING'
        >>> job.cancel()
        """
        return self._start(name, (to, to_map, to_files), guarantee, snapshot_interval, options).run()

    def start_async(
        self,
        name: str,
        *,
        to_map: str | None = None,
        to_files: PathLike | None = None,
        guarantee: Guarantee = "exactly_once",
        to: Sink | None = None,
        snapshot_interval: float | timedelta = 10,
        **options: Unpack[StartOptions],
    ) -> Future[Job]:
        """As :meth:`start`, without waiting.

        >>> jet.read_journal("visits").start_async("archiving", to=jetsnake.sinks.json("out")).result().cancel()
        """
        return self._session.scheduler.submit(
            self._start(name, (to, to_map, to_files), guarantee, snapshot_interval, options)
        )

    def __iter__(self) -> Generator[T, None, None]:
        """Results as they come. A slow loop holds the job back, and leaving the loop cancels it."""
        return self._action(End("batches"), lambda items, _: None).iterate()

    def _action(self, end: End, finish: Callable[[list[Any], str], R], **options: Any) -> Action[R]:
        return self._session.action(self._node.then(end), finish, gets_counts=end.gives == "count", **options)

    def _whole(self, end: End, finish: Callable[[list[Any]], R]) -> Action[R]:
        if self._node.traits.is_stream:
            raise TypeError("a stream never ends. Use take(), iterate over it, or start() it as a job")
        return self._action(end, lambda items, _: finish(items))

    def _collect(self) -> Action[list[T]]:
        return self._whole(End("batches"), lambda items: items)

    def _take(self, count: int) -> Action[list[T]]:
        if operator.index(count) < 0:
            raise ValueError(f"cannot take {count} items")
        return self._action(End("batches"), lambda items, _: items, limit=count)

    def _count(self) -> Action[int]:
        return self._whole(End("count"), sum)

    def _to_pandas(self) -> Action[pandas.DataFrame]:
        return self._whole(End("batches"), whole.to_pandas)

    def _foreach(self, kind: str, function: Any, options: StepOptions) -> Action[None]:
        return self._write(ends.in_workers(self._session.step(kind, function, options)))

    def _write(self, end: End) -> Action[None]:
        return self._whole(ends.counted(end), lambda items: None)

    def _start(
        self, name: str, sinks: tuple[Any, Any, Any], guarantee: str, interval: float | timedelta, given: StartOptions
    ) -> Action[Job]:
        def started(_: list[Any], job_id: str) -> Job:
            job = self._session.job(job_id)
            notice = "" if self._session.is_embedded else job._notice()  # An embedded member has said it.
            if notice:
                print(notice, file=sys.stderr)
            return job

        for_map: Any = {key: value for key, value in given.items() if key not in ResumeOptions.__annotations__}
        end = self._end_of_a_stream(*sinks, for_map)
        launch = checkpoints.launch(name, guarantee, interval, self._session.checkpoint_root, given)
        return self._action(end, started, launch=launch)

    def _end_of_a_stream(
        self, to: Sink | None, to_map: str | None, to_files: PathLike | None, options: MapOptions
    ) -> End:
        if not self._node.traits.is_stream:
            raise TypeError("only a stream can be started. For a batch, use write_map(), write_files() or the like")
        if not all(node.traits.is_stream for node in self._node.lineage()) and any(
            each.kind == "read_journal" and not each.arguments["from_oldest"] for each in self._node.sources()
        ):
            raise ValueError(
                "with a join or an initial state, an early restart would move a journal's start='current'. Use "
                "start='oldest'"
            )
        if [to, to_map, to_files].count(None) != 2:
            raise TypeError("start() needs one of to_map and to_files, or a sink as to=")
        if to_map is not None:
            if any(each.kind == "read_journal" and each.arguments["map"] == to_map for each in self._node.sources()):
                raise ValueError("the job would read its own results: to_map needs a map of its own")
            return ends.to_map(to_map, options)
        if options:
            arguments.known(options, StartOptions, "start()")
            raise TypeError(f"start() takes {next(iter(options))}= only with to_map")
        end = self._session.outlet("to", to) if to_files is None else ends.to_a_streams_lines(to_files)
        assert isinstance(end, End)
        return end
