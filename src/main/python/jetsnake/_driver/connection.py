"""Where a driving program starts."""

from __future__ import annotations

import atexit
import codecs
import contextlib
import os
import re
import warnings
from typing import TYPE_CHECKING, Any, Iterable, Literal, Mapping, NoReturn, Sequence, TypeVar, overload

from jetsnake._driver.errors import JetError
from jetsnake._driver.graph import Node, Source
from jetsnake._driver.jobs import Job
from jetsnake._driver.keywords import PathLike
from jetsnake._driver.session import Session
from jetsnake._driver.settings import combine, plain
from jetsnake._driver.stages import Stage, text
from jetsnake._handler.tables import whole

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from jetsnake._driver.keywords import Settings

T = TypeVar("T")


def connect(
    cluster: str | Sequence[str] | None = None,
    *,
    cluster_name: str | None = None,
    max_async_jobs: int = 8,
    verbose: bool = False,
    **settings: Unpack[Settings],
) -> Jet:
    """Starts a JVM with an embedded member, or with a client of the members at ``"host:port"``.

    Under ``jetsnake submit`` it uses that command's JVM, and by default its ``--cluster``. The settings are the
    defaults of every step. Further ``_async`` actions wait while ``max_async_jobs`` are running. ``verbose`` shows what
    workers print on an embedded member.
    """
    if max_async_jobs < 1:
        raise ValueError(f"max_async_jobs must be at least 1, but is {max_async_jobs}")
    if cluster is None:
        addresses = os.environ.get("JETSNAKE_CLUSTER", "")
    else:
        addresses = text(cluster if isinstance(cluster, str) else ",".join(cluster), "the cluster's address")
    name = cluster_name or os.environ.get("JETSNAKE_CLUSTER_NAME", "dev")
    return Jet(Session(addresses, name, max_async_jobs, verbose, combine(_inherited_settings(), settings)))


class Jet:
    """A connection, from :func:`connect`. It may be shared between threads, and is closed at the program's exit."""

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
        """
        chosen: Iterable[Any] = items
        columns = {}
        if len(items) == 1 and not isinstance(items[0], (str, bytes, Mapping)):
            rows = whole.rows_of(items[0])
            columns = whole.single_precision(items[0])
            chosen = rows if rows is not None else items[0] if isinstance(items[0], Iterable) else items
        return self._read(Source("items", items=list(chosen), columns=columns))

    def read_files(
        self, path: PathLike, glob: str = "*", *, encoding: str = "utf-8", every_member: bool = False
    ) -> Stage[str]:
        """The lines of a file, or of a directory's files. One member reads them, or every member its own."""
        if "/" in text(glob, "glob"):
            raise ValueError(f"glob matches the names in one directory, so {glob!r} would match nothing")
        # In Java's spelling. A byte order mark is dropped in any case.
        charset = re.sub("-sig$|-(?=[bl]e$)", "", codecs.lookup(encoding).name)
        arguments = {"path": plain(os.path.abspath(path)), "glob": plain(glob), "encoding": charset}
        return self._read(Source("read_files", {**arguments, "every_member": bool(every_member)}))

    def read_map(self, name: str) -> Stage[tuple[Any, Any]]:
        """A Hazelcast map's entries, as ``(key, value)``."""
        return self._read(Source("read_map", {"map": text(name, "the map's name")}))

    def read_journal(self, name: str, *, start: Literal["oldest", "current"] = "oldest") -> Stage[tuple[Any, Any]]:
        """A stream of what is put into a map, as ``(key, value)``. In a cluster, the map needs an event journal."""
        if start not in ("oldest", "current"):
            raise ValueError(f"start must be 'oldest' or 'current', but is {start!r}")
        return self._read(
            Source("read_journal", {"map": text(name, "the map's name"), "from_oldest": start == "oldest"})
        )

    def job(self, name_or_id: str) -> Job:
        """Of the jobs with this name, the newest. Raises ``LookupError`` if there is none."""
        return self._session.job(text(name_or_id, "the job's name or id"))

    def jobs(self) -> list[Job]:
        """All that the cluster knows, ended ones too."""
        return self._session.jobs()

    @property
    def jvm(self) -> Any:
        """Py4J's view of the JVM's classes, as in ``jet.jvm.com.hazelcast.jet.pipeline.Pipeline.create()``."""
        return self._session.gateway.py4j.jvm

    @property
    def hazelcast(self) -> Any:
        """The ``HazelcastInstance``, through Py4J."""
        with self._session.gateway.calling():
            return self._session.driver.hazelcast()

    def close(self) -> None:
        """Cancels unfinished actions and ends the JVM. Jobs from :meth:`Stage.start` go on in a cluster."""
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


def _inherited_settings() -> dict[str, Any]:
    """What ``jetsnake submit`` was told, and a hash seed, so that ``hash`` gives the same here and in the workers."""
    variables = os.environ
    settings: dict[str, Any] = {}
    if variables.get("JETSNAKE_PY_FILES"):
        settings["python_path"] = variables["JETSNAKE_PY_FILES"].split(os.pathsep)
    if "JETSNAKE_WORKER_PYTHON" in variables:
        settings["python"] = variables["JETSNAKE_WORKER_PYTHON"]
    if variables.get("PYTHONHASHSEED", "").isdigit():
        settings["env"] = {"PYTHONHASHSEED": variables["PYTHONHASHSEED"]}
    return settings
