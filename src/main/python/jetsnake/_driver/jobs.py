"""A job in the cluster, whoever started it."""

from __future__ import annotations

import json
import tempfile
import time
from typing import TYPE_CHECKING, Any, Callable, Iterable, Iterator

from jetsnake._codec import classes
from jetsnake._codec.errors import UsageError
from jetsnake._driver import checkpoints, updates
from jetsnake._driver.checkpoints import Checkpoint
from jetsnake._driver.errors import JobError, from_java
from jetsnake._driver.keywords import PathLike
from jetsnake._operators import shuffle

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from jetsnake._driver.gateway import Gateway
    from jetsnake._driver.options import CallOptions

_POLL_SECONDS = 0.1
_LOG_POLL_SECONDS = 0.5
_ENDED = ("COMPLETED", "FAILED", "CANCELLED")


class Job:
    """Get one from :meth:`Stage.start`, :meth:`Jet.job` or :meth:`Jet.jobs`.

    >>> job = jet.read_journal("visits").start("keeping", to_map="copies")
    >>> job.name
    'keeping'
    >>> job.cancel()
    """

    def __init__(self, gateway: Gateway, driver: Any, java: Any) -> None:
        self._gateway = gateway
        self._driver = driver
        self.java = java
        """The ``com.hazelcast.jet.Job``, through Py4J."""
        self.id: str = java.getIdString()
        self.name: str | None = java.getName()

    @property
    def status(self) -> str:
        """``NOT_RUNNING``, ``STARTING``, ``RUNNING``, ``SUSPENDED``, ``COMPLETED``, ``FAILED`` or ``CANCELLED``.

        >>> _ = jet.items(1).count()
        >>> jet.last_job.status
        'COMPLETED'
        """
        with self._gateway.calling():
            status: str = self._driver.statusOf(self.java)
            return status

    @property
    def resumed_from(self) -> Checkpoint | None:
        """The checkpoint that the job has last started or restarted from, unless it has started anew or has ended.

        >>> last = jet.read_journal("visits").start("resuming", to_map="copies").stop()
        >>> job = jet.read_journal("visits").start("resuming", to_map="copies")
        >>> job.resumed_from == last
        True
        >>> job.cancel()
        """
        with self._gateway.calling():
            return checkpoints.from_java(self._driver.resumedFrom(self.java))

    def state(self, key: Any, step: str | None = None) -> Any:
        """One key's value in a running stream, or ``None``. ``step`` is needed if it has several stateful ones.

        It is the value after the last answered batch, which no checkpoint need have yet.

        >>> words = jet.read_journal("visits").key_by(str).with_initial_state(jet.items([("tea", [2])]))
        >>> job = words.map_stateful(lambda visit, state: visit).start("asked", to_map="copies")
        >>> job.state("tea"), job.state("jam")
        ([2], None)
        >>> job.cancel()
        """
        try:
            canonical = shuffle.canonical(key)
        except (ValueError, UsageError) as error:
            raise ValueError(f"{key!r:.100} is no key: {error}") from None
        with self._gateway.calling(JobError):
            pickled = self._driver.stateOf(self.java, step, canonical)
        return classes.loads(bytes(pickled))

    def metrics(self) -> dict[str, dict[str, Any]]:
        """By stage and name, summed over the stage's processors, or for a percentile their worst.

        Members collect them every five seconds.

        >>> _ = jet.items(1, 2).map(str).count()
        >>> jet.last_job.metrics()["map(str)"]["pythonItems"]
        2
        """
        with self._gateway.calling():
            return json.loads(self._driver.metricsOf(self.java))  # type: ignore[no-any-return]

    def counters(self) -> dict[str, Any]:
        """The steps' own metrics, and the numbers of bad and late items, each summed over the job.

        >>> _ = jet.items(3, 4).foreach(lambda n: jetsnake.context().counter("units").increment(n))
        >>> jet.last_job.counters()
        {'units': 7}
        """
        with self._gateway.calling():
            return json.loads(self._driver.countersOf(self.java))  # type: ignore[no-any-return]

    def logs(self, *, follow: bool = False) -> Iterator[str]:
        """The lines that the steps have printed and logged on all members, as far as the cluster keeps them.

        Each starts with its time, member, stage and worker. With ``follow``, new ones come until the job ends, or a
        failure suspends it.

        >>> jet.items("hello").foreach(print)
        >>> [line.partition("] ")[2] for line in jet.last_job.logs()]
        ['hello']
        """
        with self._gateway.calling():
            log = self._driver.logOf(self.java)
        while True:
            with self._gateway.calling():
                is_last = not follow or self._driver.hasStopped(self.java)
                lines = json.loads(self._driver.newLinesOf(log))
            yield from lines
            if is_last:
                return
            time.sleep(_LOG_POLL_SECONDS)

    def update(
        self,
        code: Callable[..., Any] | PathLike | None = None,
        *,
        stage: str | None = None,
        canary: float | None = None,
        shadow: bool = False,
        samples: Iterable[Any] = (),
        **settings: Unpack[CallOptions],
    ) -> str:
        """Replaces an updatable step's function or project with no pause, and returns the new version's name.

        A setting that is left out keeps its value. The new workers first have to succeed on the samples. With
        ``canary=0.1`` they get a tenth of the items, and with ``shadow=True`` copies of them, until :meth:`promote` or
        :meth:`rollback`. If anything fails, this raises :class:`JobError` and the old version goes on. Ctrl-C ends the
        wait, and not the update. ``stage`` is needed if the job has several updatable ones. A suspended job takes the
        update at once, and runs the samples at :meth:`resume`.

        >>> job = jet.read_journal("visits").map(tuple, updatable=True, version="v1").start("a", to_map="copies")
        >>> job.update(lambda entry: (entry[0], 0), version="v2", samples=[("home", 1)])
        'v2'
        >>> job.cancel()
        """
        if canary is not None and shadow:
            raise TypeError("a version is either a canary or a shadow")
        with tempfile.TemporaryDirectory(prefix="jetsnake-update-") as scratch, self._gateway.calling(JobError):
            handle = self._driver.stageOf(self.java, stage)
            document = updates.document(code, settings, samples, handle.runsSteps(), scratch)
            change = handle.ship(document, None if canary is None else float(canary), bool(shadow))
        return self._await(change)

    def promote(self, stage: str | None = None) -> str:
        """Makes the canary or the shadow the current version, and returns its name.

        >>> job = jet.read_journal("visits").map(tuple, updatable=True, version="v1").start("b", to_map="copies")
        >>> job.update(list, version="v2", canary=0.1), job.promote()
        ('v2', 'v2')
        >>> job.cancel()
        """
        return self._change(stage, lambda running: running.promote())

    def rollback(self, stage: str | None = None) -> str:
        """Removes the canary or the shadow, or else returns to the previous version. Returns the current one's name.

        >>> job = jet.read_journal("visits").map(tuple, updatable=True, version="v1").start("c", to_map="copies")
        >>> job.update(list, version="v2"), job.rollback()
        ('v2', 'v1')
        >>> job.cancel()
        """
        return self._change(stage, lambda running: running.rollback())

    def set_workers(self, minimum: int, maximum: int, stage: str | None = None) -> None:
        """Gives an updatable step a pool of this size on each member.

        >>> job = jet.read_journal("visits").map(tuple, updatable=True, version="v1").start("d", to_map="copies")
        >>> job.set_workers(1, 4)
        >>> job.cancel()
        """
        self._change(stage, lambda running: running.setWorkers(minimum, maximum))

    def versions(self, stage: str | None = None) -> list[dict[str, Any]]:
        """An updatable step's versions with their figures, the current one first.

        >>> job = jet.read_journal("visits").map(tuple, updatable=True, version="v1").start("e", to_map="copies")
        >>> [version["name"] for version in job.versions()]
        ['v1']
        >>> job.cancel()
        """
        with self._gateway.calling(JobError):
            return json.loads(self._driver.stageOf(self.java, stage).versions())  # type: ignore[no-any-return]

    def suspend(self) -> None:
        """Takes a snapshot, and stops the stream with its state kept. Does nothing to a suspended one.

        >>> job = jet.read_journal("visits").start("g", to_map="copies")
        >>> job.suspend()
        >>> job.status
        'SUSPENDED'
        >>> job.cancel()
        """
        with self._gateway.calling(JobError):
            self._driver.suspend(self.java)

    def resume(self, *, force: bool = False) -> None:
        """Has a suspended job go on from its last snapshot, and returns once it runs.

        Raises :class:`JobError` if it fails again at once. With ``force``, it goes on although it has said that its
        output may then lack or repeat records.

        >>> job = jet.read_journal("visits").start("h", to_map="copies")
        >>> job.suspend()
        >>> job.resume()
        >>> job.status
        'RUNNING'
        >>> job.cancel()
        """
        with self._gateway.calling(JobError):
            self._driver.resume(self.java, bool(force))

    def stop(self) -> Checkpoint | None:
        """Ends a stream with a last checkpoint, from which its next start goes on, and returns that.

        A job that a failure has suspended ends with the checkpoint that it has, if it has any.

        >>> jet.read_journal("visits").start("stopping", to_map="copies").stop().number > 0
        True
        """
        with self._gateway.calling(JobError):
            return checkpoints.from_java(self._driver.stop(self.java))

    def cancel(self) -> None:
        """Returns once the job has cleaned up. Its checkpoints stay. Does nothing to a job that has ended.

        >>> job = jet.read_journal("visits").start("f", to_map="copies")
        >>> job.cancel()
        >>> job.status
        'CANCELLED'
        """
        with self._gateway.calling():
            self._driver.cancel(self.java)

    def wait(self, timeout: float | None = None) -> None:
        """Waits for the job to complete or be cancelled. Raises :class:`JobError` or ``TimeoutError`` otherwise.

        A failure that suspends a stream raises too. The wait goes on through a :meth:`suspend`. Ctrl-C ends the wait,
        and not the job.

        >>> _ = jet.items(1).count()
        >>> jet.last_job.wait(timeout=60)
        """
        deadline = None if timeout is None else time.monotonic() + timeout
        while self.status not in _ENDED:
            with self._gateway.calling(JobError):
                self._driver.throwIfSuspendedByFailure(self.java)
            if deadline is not None and time.monotonic() >= deadline:
                raise TimeoutError(f"{self} has not ended within {timeout} s")
            time.sleep(_POLL_SECONDS)
        if self.status == "FAILED":
            with self._gateway.calling():
                explanation = self._driver.failureOf(self.java)
            raise from_java(explanation, JobError)

    def __repr__(self) -> str:
        return f"<Job {self.name or self.id}>"

    def _notice(self) -> str:
        with self._gateway.calling():
            notice: str = self._driver.noticeOf(self.java)
            return notice

    def _change(self, stage: str | None, begin: Callable[[Any], Any]) -> str:
        with self._gateway.calling(JobError):
            change = begin(self._driver.stageOf(self.java, stage).stage())
        return self._await(change)

    def _await(self, change: Any) -> str:
        with self._gateway.calling(JobError):
            while not change.isDone():
                time.sleep(_POLL_SECONDS)
            name: str = change.join()
            return name
