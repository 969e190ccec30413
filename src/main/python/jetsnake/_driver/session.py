"""What a connection and all its stages share."""

from __future__ import annotations

import os
import sys
import tempfile
import warnings
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Callable, Mapping, TypeVar

from jetsnake._codec.columns import WANTS_COLUMNS
from jetsnake._driver import arguments, marks, planning
from jetsnake._driver.actions import Action
from jetsnake._driver.fingerprints import fingerprint
from jetsnake._driver.futures import Scheduler
from jetsnake._driver.graph import End, Node, Step
from jetsnake._driver.jobs import Job
from jetsnake._driver.keywords import PathLike
from jetsnake._driver.options import Sink
from jetsnake._driver.pickling import pickled, pickled_arguments
from jetsnake._driver.planning import Plan
from jetsnake._driver.settings import combine
from jetsnake._operators import strays

if TYPE_CHECKING:
    from jetsnake._driver.gateway import Gateway

R = TypeVar("R")

_WARNINGS = {
    strays.COUNTER: "a step has written to its working directory, which was deleted when the job ended. "
    "To keep a file, give it an absolute path",
    "pythonGuardedCells": "write_csv() has put an apostrophe before {} cell(s) that a spreadsheet "
    "would take for a formula. To write them as they are, say formula_guard=False",
}


class Session:
    def __init__(
        self,
        gateway: Gateway,
        cluster: str,
        cluster_name: str,
        config: str,
        max_jobs: int,
        verbose: bool,
        progress: bool | None,
        checkpoint_root: str,
        defaults: dict[str, Any],
    ) -> None:
        self.checkpoint_root = checkpoint_root
        self._defaults = defaults
        self._progress = progress
        self.last_job: Job | None = None
        self.gateway = gateway
        try:
            self._check(defaults)
            with self.gateway.calling():
                entry = self.gateway.py4j.entry_point
                if verbose:
                    entry.beVerbose()
                # The program's own interpreter has the right version, and the libraries that its functions use.
                self.driver = entry.connect(cluster, cluster_name, config, sys.executable)
                self.is_embedded = not self.driver.isRemote()
        except BaseException:
            self.gateway.close()
            raise
        self.scheduler = Scheduler(max_jobs)

    def step(self, kind: str, code: Callable[..., Any] | PathLike, options: Mapping[str, Any]) -> Step:
        """A mistake is raised here, where the step is written."""
        given = dict(options)
        on_error = self.on_error(given.pop("on_error", "fail"))
        is_project = isinstance(code, (str, os.PathLike))
        if not is_project and not callable(code):
            raise TypeError(f"{kind}() takes a callable or the path of a project, but got {code!r:.100}")
        for_init = pickled_arguments(code, given.pop("args", ()), given.pop("kwargs", {}))
        if is_project:
            settings = self._combined({**given, "project": code})
            module, function = self._check(settings, settings.pop("handler", ""))
            fields: dict[str, Any] = {"handler": (module, function), "may_take_tables": True}
            name = f"{kind}({module}.{function})"
        elif "handler" in given:
            raise TypeError("handler= names a function in a project, and this step already has a callable")
        else:
            settings = self._combined(given)
            settings.pop("handler", None)
            name = f"{kind}({getattr(code, '__name__', type(code).__name__)})"
            takes_tables = any(hasattr(each, WANTS_COLUMNS) for each in (code, type(code).__call__))
            fields = {"function": pickled(code, name), "may_take_tables": takes_tables}
            if given:
                self._check(settings)
        given_to_init = {"args": options.get("args"), **options.get("kwargs", {})}
        fields.update(marks.of_function(code, given_to_init, [fields.get("function"), for_init]))
        if fields["may_take_tables"] or settings.get("updatable"):
            fields["code"] = fingerprint(fields.get("handler", code), options.get("args"), options.get("kwargs"))
        return Step(kind, name, planning.frozen(settings), arguments=for_init, on_error=on_error, **fields)

    def selector(self, kind: str, selector: str | Callable[..., Any], on_error: object = "fail") -> Step:
        """A step for a key or a time, from a function or the name of a field."""
        chosen = self.on_error(on_error)
        if isinstance(selector, str):
            field = arguments.text(selector, "a field's name")
            return Step(kind, f"{kind}({field})", builtin="field", options={"field": field}, on_error=chosen)
        if not callable(selector):
            raise TypeError(f"expected a function or the name of a field, but got {selector!r:.100}")
        step = self.step(kind, selector, {})
        return replace(step, settings=None, on_error=chosen, code="")

    def fixed(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The settings of a stage that is not just a function, so that no update could replace it."""
        if given.get("updatable"):
            raise TypeError("only a step that takes one function can be updatable, such as map() or map_stateful()")
        settings = self._combined(given)
        self._check(settings)
        return planning.frozen(
            self.for_state({name: value for name, value in settings.items() if name != "updatable"}, given)
        )

    def for_state(self, settings: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
        """A pool that is the default for all steps is not meant for this one."""
        if "workers" in given:
            raise TypeError("each key has one worker, so this step takes parallelism= and not workers=")
        return {name: value for name, value in settings.items() if name != "workers"}

    def on_error(self, choice: object) -> str | End:
        return self.outlet("on_error", choice, "fail", "skip")

    def outlet(self, name: str, choice: object, *words: str) -> str | End:
        """For an argument that takes a sink, or one of the words."""
        if isinstance(choice, Sink):
            return choice._build(self.step)
        if choice not in words:
            listed = "".join(f"{word!r} or " for word in words)
            raise ValueError(f"{name} must be {listed}one of jetsnake.sinks, but is {choice!r:.100}")
        return str(choice)

    def action(self, end: Node, finish: Callable[[list[Any], str], R], **options: Any) -> Action[R]:
        def finished(items: list[Any], job_id: str) -> R:
            self.last_job = self._job(self.driver.jobWithId, job_id) if job_id else None
            if self.last_job is not None and not end.traits.is_stream:
                for name, count in self.last_job.counters().items():
                    if name in _WARNINGS and count:
                        warnings.warn(_WARNINGS[name].format(count), stacklevel=5)
            return finish(items, job_id)

        plan = Plan(end, self._defaults, self.is_embedded)
        return Action(self.gateway, self.driver, plan, finished, self._progress, **options)

    def jobs(self) -> list[Job]:
        with self.gateway.calling():
            return [Job(self.gateway, self.driver, job) for job in self.driver.hazelcast().getJet().getJobs()]

    def job(self, name_or_id: str) -> Job:
        return self._job(self.driver.job, name_or_id)

    def _job(self, find: Callable[[str], Any], name_or_id: str) -> Job:
        with self.gateway.calling():
            job = find(name_or_id)
            if job is None:
                raise LookupError(f"there is no job with the name or id {name_or_id!r}")
            return Job(self.gateway, self.driver, job)

    def _combined(self, given: Mapping[str, Any]) -> dict[str, Any]:
        settings = combine(self._defaults, given)
        if "requirements" in given and not settings.get("project", ".py").endswith(".py"):
            raise TypeError(
                "requirements= is for a step without a project. List them in the project's requirements.txt"
            )
        return settings

    def _check(self, settings: dict[str, Any], handler: str | None = None) -> list[str]:
        """Given the name of a project's handler, it returns the module and the function."""
        document = planning.for_checking(settings, tempfile.gettempdir(), handler)
        with self.gateway.calling(ValueError):
            names: str = self.gateway.py4j.entry_point.check(document)
        return names.split("\n")
