"""Profiles the handler's calls. ``JETSNAKE_PROFILE`` says where the result goes: ``log`` or ``plugin``."""

from __future__ import annotations

import cProfile
import logging
import os

from jetsnake._handler.current import context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

OUR_DIRECTORY = os.path.dirname(os.path.dirname(__file__)) + os.sep
_ROWS = 100
_ROWS_LOGGED = 20


class Profiler:
    def __init__(self, destination: str) -> None:
        self._destination = destination
        self._profile = cProfile.Profile()

    def around(self, handler: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *arguments: self._profile.runcall(handler, *arguments)

    def report(self) -> None:
        rows = rows_of(self._profile, whole_process=False)
        if self._destination == "plugin":
            context().send({"profile": rows})
        else:
            for name, calls, own, total in rows[:_ROWS_LOGGED]:
                logging.getLogger("jetsnake.profile").info(
                    "%.3f s own, %.3f s in all, %d calls: %s", own, total, calls, name
                )


def rows_of(profile: cProfile.Profile, whole_process: bool) -> list[tuple[str, int, float, float]]:
    """A row is a function, its calls, the seconds in it, and the seconds in it and what it called.

    A profile of the whole process also has the built-in functions in which we wait for input, which are left out.
    """
    profile.create_stats()
    project = os.getcwd() + os.sep
    rows = [
        (name if file == "~" else f"{name} ({file.replace(project, '')}:{line})", calls, float(own), float(total))
        for (file, line, name), (_, calls, own, total, callers) in profile.stats.items()
        if not file.startswith(OUR_DIRECTORY)
        and "_lsprof" not in name
        and not (whole_process and file == "~" and callers and all(by[0].startswith(OUR_DIRECTORY) for by in callers))
    ]
    return sorted(rows, key=lambda row: -row[2])[:_ROWS]
