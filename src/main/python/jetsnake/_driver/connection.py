"""A connection, and the sources that pipelines start from."""

from __future__ import annotations

import atexit
import contextlib
import os
import warnings
from typing import TYPE_CHECKING, Any, Callable, Iterable, Literal, Mapping, NoReturn, Sequence, TypeVar, overload

from jetsnake._driver import arguments, checkpoints, sources
from jetsnake._driver.arguments import text
from jetsnake._driver.ends import KafkaFormat
from jetsnake._driver.errors import JetError
from jetsnake._driver.graph import Node, Source, Step
from jetsnake._driver.jobs import Job
from jetsnake._driver.keywords import PathLike
from jetsnake._driver.options import OnError
from jetsnake._driver.pickling import pickled
from jetsnake._driver.session import Session
from jetsnake._driver.stages import Stage
from jetsnake._handler.tables import whole

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from jetsnake._driver.keywords import Settings

T = TypeVar("T")


class Jet:
    """A connection, from :func:`connect`. It may be shared between threads, and is closed at the program's exit.

    >>> jet.items(range(5)).count()
    5
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self._pid: int | None = os.getpid()
        atexit.register(self.close)

    @overload
    def items(self, items: Iterable[T], /) -> Stage[T]: ...
    @overload
    def items(self, *items: T) -> Stage[T]: ...
    def items(self, *items: Any) -> Stage[Any]:
        """An iterable's items, a table's rows as dicts, or the arguments themselves.

        Results come back in their order, at any parallelism.

        >>> jet.items(range(3)).collect() == jet.items(0, 1, 2).collect()
        True
        """
        chosen: Iterable[Any] = items
        columns = {}
        if len(items) == 1 and not isinstance(items[0], (str, bytes, Mapping)):
            rows = whole.rows_of(items[0])
            columns = whole.single_precision(items[0])
            chosen = rows if rows is not None else items[0] if isinstance(items[0], Iterable) else items
        return self._read(Source("items", items=list(chosen), columns=columns))

    def read_files(
        self,
        path: PathLike,
        glob: str = "*",
        *,
        encoding: str = "utf-8",
        every_member: bool = False,
        on_error: OnError = "fail",
    ) -> Stage[str]:
        """The lines of a file, of a pattern's files, or of a folder and its subfolders.

        ``glob`` chooses a folder's files by name. The path is on the members: one of them reads it, or with
        ``every_member`` each its own.

        >>> _ = pathlib.Path("notes.txt").write_text("first\\nsecond\\n")
        >>> jet.read_files("notes.txt").collect()
        ['first', 'second']
        """
        step = sources.rows("read_files", self._session.on_error(on_error))
        return self._read(sources.files(step, "LINES", path, every_member, glob, encoding))

    def read_csv(
        self,
        path: PathLike,
        *,
        types: Mapping[str, Callable[[str], Any]] | None = None,
        delimiter: str | None = None,
        encoding: str = "utf-8",
        quotes: bool = True,
        skip_lines: int = 0,
        every_member: bool = False,
        on_error: OnError = "fail",
    ) -> Stage[dict[str, Any]]:
        """As :meth:`read_files`, with a dict for each row of tables that have a header.

        Cells are text, unless ``types`` has a function for the column. Then an empty cell is ``None``.

        >>> _ = pathlib.Path("prices.csv").write_text("code;price\\n007;2.5\\n008;\\n")
        >>> jet.read_csv("prices.csv", types={"price": float}).collect()
        [{'code': '007', 'price': 2.5}, {'code': '008', 'price': None}]
        """
        step = sources.rows("read_csv", self._session.on_error(on_error), types)
        return self._read(sources.files(step, "CSV", path, every_member, "*", encoding, delimiter, quotes, skip_lines))

    def read_json(
        self, path: PathLike, *, encoding: str = "utf-8", every_member: bool = False, on_error: OnError = "fail"
    ) -> Stage[Any]:
        """As :meth:`read_files`, with the values of JSON lines, or the elements of a file's one array.

        >>> _ = pathlib.Path("orders.json").write_text('[{"units": 2}, {"units": 5}]')
        >>> jet.read_json("orders.json").collect()
        [{'units': 2}, {'units': 5}]
        """
        step = sources.rows("read_json", self._session.on_error(on_error))
        return self._read(sources.files(step, "JSONL", path, every_member, encoding=encoding))

    def read_parquet(
        self,
        path: PathLike,
        *,
        columns: Sequence[str] | None = None,
        types: Mapping[str, Callable[[str], Any]] | None = None,
        every_member: bool = False,
    ) -> Stage[dict[str, Any]]:
        """As :meth:`read_files`, with a dict for each row. The workers share the row groups, and need pyarrow.

        A folder such as ``day=3`` adds a column, of whole numbers if all its values are. ``types`` has a function of
        the text for such a column.

        >>> jet.items([{"item": "tea", "price": 3}]).write_parquet("prices")
        >>> jet.read_parquet("prices", columns=["price"]).collect()
        [{'price': 3}]
        """
        return self._read(sources.files(sources.parquet(columns, types), "PARQUET", path, every_member))

    def read_kafka(
        self,
        topics: str | Sequence[str],
        servers: str | Sequence[str],
        *,
        format: KafkaFormat = "json",
        records: bool = False,
        key_format: KafkaFormat = "text",
        start: sources.KafkaStart = "oldest",
        properties: Mapping[str, Any] | None = None,
        on_error: OnError = "fail",
        id: str | None = None,
    ) -> Stage[Any]:
        """A stream of the values in Kafka topics, or with ``records`` of each :class:`KafkaRecord`.

        ``servers`` are brokers as ``"host:port"``, and ``properties`` any others of Kafka's Java client. Without a
        checkpoint, it begins at ``start``: ``"oldest"``, ``"current"``, a datetime, an offset for each partition as in
        ``{0: 120}``, or with ``"group"`` at the offsets of the property ``group.id``.

        >>> jet.items([{"units": 2}]).write_kafka("orders", servers)
        >>> jet.read_kafka("orders", servers).take(1)
        [{'units': 2}]
        """
        client, formats = arguments.kafka_properties(servers, properties), {"format": format, "key_format": key_format}
        chosen = self._session.on_error(on_error)
        return self._read(sources.kafka(topics, client, start, formats, records, chosen, arguments.identifier(id)))

    def source(
        self,
        generator: Callable[[Any], Iterable[tuple[T, Any]]],
        *,
        bounded: bool = False,
        id: str | None = None,
        **settings: Unpack[Settings],
    ) -> Stage[T]:
        """The items of a generator function, which runs in one worker. It is a stream unless it is ``bounded``.

        The function takes a position, which is ``None`` at first, and yields pairs of an item and the position after
        it. After a restart, it is called with the position of the last snapshot.

        >>> def squares(position):
        ...     for n in itertools.count(position or 0):
        ...         yield n * n, n + 1
        >>> jet.source(squares).take(4)
        [0, 1, 4, 9]
        """
        if not callable(generator):
            raise TypeError(f"source() takes a generator function of a position, but got {generator!r:.100}")
        name = f"source({getattr(generator, '__name__', type(generator).__name__)})"
        step = Step(
            "source",
            name,
            self._session.fixed(settings),
            pickled(generator, name),
            builtin="generate" if bounded else None,
        )
        return self._read(Source("generate" if bounded else "generate_stream", step=step, id=arguments.identifier(id)))

    def read_map(self, name: str) -> Stage[tuple[Any, Any]]:
        """A Hazelcast map's entries, as ``(key, value)``.

        >>> jet.items([("tea", 3)]).write_map("stock")
        >>> dict(jet.read_map("stock"))
        {'tea': 3}
        """
        return self._read(Source("read_map", {"map": text(name, "the map's name")}))

    def read_journal(
        self, name: str, *, start: Literal["oldest", "current"] = "oldest", id: str | None = None
    ) -> Stage[tuple[Any, Any]]:
        """A stream of what is put into a map, as ``(key, value)``. In a cluster, the map needs an event journal.

        >>> jet.items(("tea", 3), ("tea", 4)).write_map("quotes")
        >>> jet.read_journal("quotes").take(1)[0][0]
        'tea'
        """
        from_oldest = arguments.choice("start", start, "oldest", "current") == "oldest"
        fields = {"map": text(name, "the map's name"), "from_oldest": from_oldest}
        return self._read(Source("read_journal", fields, id=arguments.identifier(id)))

    def read_state(
        self, checkpoint: checkpoints.Reference, step: str | None = None, *, number: int | None = None
    ) -> Stage[tuple[Any, Any]]:
        """A stateful step's keys in a checkpoint, as ``(key, value)``.

        It takes a stream's name, the name or the path of a copy, or a :class:`Checkpoint`. ``step`` is needed if there
        are several, and ``number`` for another checkpoint than the latest.

        >>> words = jet.read_journal("visits").key_by(str).with_initial_state(jet.items([("tea", 2)]))
        >>> last = words.map_stateful(lambda visit, state: visit).start("remembering", to_map="copies").stop()
        >>> jet.read_state(last).collect()
        [('tea', 2)]
        """
        located = checkpoints.located(checkpoint, number)
        return self._read(sources.saved_state(self._session.checkpoint_root, located, step))

    def job(self, name_or_id: str) -> Job:
        """Of the jobs with this name, the newest. Raises ``LookupError`` if there is none.

        >>> _ = jet.read_journal("visits").start("watching", to_map="copies")
        >>> jet.job("watching").cancel()
        """
        return self._session.job(text(name_or_id, "the job's name or id"))

    def jobs(self) -> list[Job]:
        """All that the cluster knows, ended ones too.

        >>> _ = jet.items(1).count()
        >>> "COMPLETED" in [job.status for job in jet.jobs()]
        True
        """
        return self._session.jobs()

    @property
    def last_job(self) -> Job | None:
        """That of the action which has succeeded last. It is ``None`` after a ``take`` that has cancelled its job.

        >>> jet.items("1", "one").map(int, on_error="skip").count(), jet.last_job.counters()
        (1, {'pythonFailures': 1})
        """
        return self._session.last_job

    @property
    def jvm(self) -> Any:
        """Py4J's view of the JVM's classes.

        >>> jet.jvm.com.hazelcast.jet.pipeline.Pipeline.create().isEmpty()
        True
        """
        return self._session.gateway.py4j.jvm

    @property
    def hazelcast(self) -> Any:
        """The ``HazelcastInstance``, through Py4J.

        >>> jet.hazelcast.getMap("nothing").size()
        0
        """
        with self._session.gateway.calling():
            return self._session.driver.hazelcast()

    def close(self) -> None:
        """Cancels unfinished actions and ends the JVM. Jobs from :meth:`Stage.start` go on in a cluster.

        On an embedded member they end, each with a last checkpoint.

        >>> jetsnake.connect().close()
        """
        if self._pid != os.getpid():  # It is closed already, or this is a forked child.
            return
        self._pid = None
        atexit.unregister(self.close)
        try:
            cancelled = self._session.scheduler.close()
            with contextlib.suppress(JetError), self._session.gateway.calling():
                self._session.driver.close()
        finally:
            self._session.gateway.close()
        if cancelled:
            warnings.warn(f"closing the connection cancelled {cancelled} unfinished action(s)", stacklevel=2)

    def __enter__(self) -> Jet:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a step cannot use the program's connection to Jet")

    def _read(self, source: Source) -> Stage[Any]:
        return Stage(self._session, Node(source))
