"""A job in the cluster, whoever started it."""

from __future__ import annotations

import json
import time
from typing import Any

from jetsnake._driver.errors import JobError, from_java
from jetsnake._driver.gateway import Gateway

_POLL_SECONDS = 0.1


class Job:
    """Get one from :meth:`Stage.start`, :meth:`Jet.job` or :meth:`Jet.jobs`."""

    def __init__(self, gateway: Gateway, driver: Any, java: Any) -> None:
        self._gateway = gateway
        self._driver = driver
        self.java = java
        """The ``com.hazelcast.jet.Job``, through Py4J."""
        self.id: str = java.getIdString()
        self.name: str | None = java.getName()

    @property
    def status(self) -> str:
        """``NOT_RUNNING``, ``STARTING``, ``RUNNING``, ``SUSPENDED``, ``COMPLETED``, ``FAILED`` or ``CANCELLED``."""
        with self._gateway.calling():
            status: str = self._driver.statusOf(self.java)
            return status

    def metrics(self) -> dict[str, dict[str, int]]:
        """By stage and name, summed over the stage's processors. Members collect them every five seconds."""
        with self._gateway.calling():
            return json.loads(self._driver.metricsOf(self.java))  # type: ignore[no-any-return]

    def cancel(self) -> None:
        """Returns once the job has cleaned up. Does nothing to a job that has ended."""
        with self._gateway.calling():
            self._driver.cancel(self.java)

    def wait(self, timeout: float | None = None) -> None:
        """Waits for the job to complete or be cancelled. Raises :class:`JobError` or ``TimeoutError`` otherwise.

        Ctrl-C ends the wait, and not the job.
        """
        deadline = None if timeout is None else time.monotonic() + timeout
        while self.status not in ("COMPLETED", "FAILED", "CANCELLED"):
            if deadline is not None and time.monotonic() >= deadline:
                raise TimeoutError(f"{self} has not ended within {timeout} s")
            time.sleep(_POLL_SECONDS)
        if self.status == "FAILED":
            with self._gateway.calling():
                explanation = self._driver.failureOf(self.java)
            raise from_java(explanation, JobError)

    def __repr__(self) -> str:
        return f"<Job {self.name or self.id}>"
