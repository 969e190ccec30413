"""Profiles the handler's calls. ``JETSNAKE_PROFILE`` says where the result goes: ``log`` or ``plugin``."""

from __future__ import annotations

import cProfile
import logging
import os

from jetsnake._handler.current import context
from jetsnake._handler.operator import Operator

_OUR_DIRECTORY = os.path.dirname(os.path.dirname(__file__)) + os.sep
_ROWS = 100
_ROWS_LOGGED = 20


class Profiler:
    def __init__(self, destination: str) -> None:
        self._destination = destination
        self._profile = cProfile.Profile()

    def watch(self, operator: Operator) -> None:
        process = operator.process
        vars(operator)["process"] = lambda *arguments: self._profile.runcall(process, *arguments)

    def report(self) -> None:
        """A row is a function, its calls, the seconds in it, and the seconds in it and what it called."""
        self._profile.create_stats()
        project = os.getcwd() + os.sep
        rows = [
            (name if file == "~" else f"{name} ({file.replace(project, '')}:{line})", calls, float(own), float(total))
            for (file, line, name), (_, calls, own, total, _) in self._profile.stats.items()
            if not file.startswith(_OUR_DIRECTORY) and "_lsprof" not in name
        ]
        rows.sort(key=lambda row: -row[2])
        if self._destination == "plugin":
            context().send({"profile": rows[:_ROWS]})
        else:
            for name, calls, own, total in rows[:_ROWS_LOGGED]:
                logging.getLogger("jetsnake.profile").info(
                    "%.3f s own, %.3f s in all, %d calls: %s", own, total, calls, name
                )
