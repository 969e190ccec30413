"""The exceptions that a driving program sees, in place of Py4J's and Java's."""

from __future__ import annotations

import linecache
import re

from jetsnake._driver.settings import NAMES_IN_PYTHON

GONE = "the JVM has ended. Start another with jetsnake.connect()"

_IN_PYTHON = {**NAMES_IN_PYTHON, "--cluster-name": "cluster_name="}
# Only where our own sentences have such a name: as the argument that is wrong, or as the remedy.
_JAVA_NAME = re.compile(
    r"^\w+(?= must | cannot )|(?<=^Invalid )\w+(?=[: ])|(?<= )--cluster-name\b"
    r"|(?:(?<= with | call | from | Give )|(?<= See | and )|(?<=[.:] )|(?<=excludes ))"
    r"(?:set|add)[A-Z]\w+(?=[.,:;]?(?:\s|$))"
)


class JetError(Exception):
    """Java is missing, the JVM or the cluster is gone, or it refused a request.

    >>> issubclass(jetsnake.JobError, jetsnake.JetError)
    True
    """

    __module__ = "jetsnake"


class JobError(JetError):
    """A job failed. If a step raised, the message ends with the traceback from the worker.

    >>> try:
    ...     jet.items(0).map(lambda n: 1 // n).collect()
    ... except jetsnake.JobError as error:
    ...     "on the item 0" in str(error)
    True
    """

    __module__ = "jetsnake"


def from_java(explanation: str, failure: type[Exception]) -> Exception:
    """From what the Java class ``Failures`` says about an exception."""
    kind, _, message = explanation.partition("\n")
    # The traceback is the user's text. What comes before it is written for Java programs, and quotes the user too.
    ours, mark, theirs = message.partition("Traceback (most recent call last)")
    ours = _JAVA_NAME.sub(lambda name: _IN_PYTHON.get(name[0], name[0]), ours)
    return {"usage": ValueError, "unreachable": JetError}.get(kind, failure)(ours + mark + _with_source(theirs))


def _with_source(traceback: str) -> str:
    """A member has neither the program's file nor its notebook, so their lines are filled in here."""

    def add_line(frame: re.Match[str]) -> str:
        line = linecache.getline(frame[1], int(frame[2])).strip()
        return frame[0] + (f"    {line}\n" if line else "")

    return re.sub(r'  File "(.*)", line (\d+), in .*\n(?!    )', add_line, traceback)
