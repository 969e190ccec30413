"""What a connection and all its stages share."""

from __future__ import annotations

import os
import sys
import tempfile
from typing import Any, Callable, Mapping, TypeVar

from jetsnake._codec.columns import WANTS_COLUMNS
from jetsnake._driver import planning
from jetsnake._driver.actions import Action
from jetsnake._driver.futures import Scheduler
from jetsnake._driver.gateway import Gateway
from jetsnake._driver.graph import Node, Step
from jetsnake._driver.jobs import Job
from jetsnake._driver.keywords import PathLike
from jetsnake._driver.pickling import pickled
from jetsnake._driver.planning import Plan
from jetsnake._driver.settings import combine

R = TypeVar("R")


class Session:
    def __init__(self, cluster: str, cluster_name: str, max_jobs: int, verbose: bool, defaults: dict[str, Any]) -> None:
        self._defaults = defaults
        self.gateway = Gateway()
        try:
            self._check(defaults)
            with self.gateway.calling():
                entry = self.gateway.py4j.entry_point
                if verbose:
                    entry.beVerbose()
                # The program's own interpreter has the right version, and the libraries that its functions use.
                self.driver = entry.connect(cluster, cluster_name) if cluster else entry.embed(sys.executable)
        except BaseException:
            self.gateway.close()
            raise
        self.scheduler = Scheduler(max_jobs)

    def step(self, kind: str, code: Callable[..., Any] | PathLike, given: Mapping[str, Any]) -> Step:
        """A mistake is raised here, where the step is written."""
        if isinstance(code, (str, os.PathLike)):
            settings = combine(self._defaults, {**given, "project": code})
            module, function = self._check(settings, settings.pop("handler", ""))
            step = Step(
                kind,
                f"{kind}({module}.{function})",
                planning.frozen(settings),
                handler=(module, function),
                may_take_tables=True,
            )
        elif not callable(code):
            raise TypeError(f"{kind}() takes a callable or the path of a project, but got {code!r:.100}")
        elif "handler" in given:
            raise TypeError("handler= names a function in a project, and this step already has a callable")
        else:
            settings = combine(self._defaults, given)
            settings.pop("handler", None)
            name = f"{kind}({getattr(code, '__name__', type(code).__name__)})"
            step = Step(
                kind,
                name,
                planning.frozen(settings),
                function=pickled(code, name),
                may_take_tables=any(hasattr(each, WANTS_COLUMNS) for each in (code, type(code).__call__)),
            )
            if given:
                self._check(settings)
        return step

    def action(self, end: Node, finish: Callable[[list[Any], str], R], **options: Any) -> Action[R]:
        return Action(self.gateway, self.driver, Plan(end, self._defaults), finish, **options)

    def jobs(self) -> list[Job]:
        with self.gateway.calling():
            return [Job(self.gateway, self.driver, job) for job in self.driver.hazelcast().getJet().getJobs()]

    def job(self, name_or_id: str) -> Job:
        with self.gateway.calling():
            job = self.driver.job(name_or_id)
            if job is None:
                raise LookupError(f"there is no job with the name or id {name_or_id!r}")
            return Job(self.gateway, self.driver, job)

    def _check(self, settings: dict[str, Any], handler: str | None = None) -> list[str]:
        """Given the name of a project's handler, it returns the module and the function."""
        document = planning.for_checking(settings, tempfile.gettempdir(), handler)
        with self.gateway.calling(ValueError):
            names: str = self.gateway.py4j.entry_point.check(document)
        return names.split("\n")
