"""The exceptions that a driving program sees, in place of Py4J's and Java's."""

from __future__ import annotations

import re

from jetsnake._driver.settings import NAMES_IN_PYTHON


class JetError(Exception):
    """Java is missing, the JVM or the cluster is gone, or it refused a request."""

    __module__ = "jetsnake"


class JobError(JetError):
    """A job failed. If a step raised, the message ends with the traceback from the worker."""

    __module__ = "jetsnake"


def from_java(explanation: str, failure: type[Exception]) -> Exception:
    """From what the Java class ``Gateway`` says about an exception."""
    kind, _, message = explanation.partition("\n")
    # The traceback is the user's text; what comes before it is ours, and written for Java programs.
    ours, mark, theirs = message.partition("Traceback (most recent call last)")
    ours = re.sub(r"\w+", lambda word: NAMES_IN_PYTHON.get(word[0], word[0]), ours)
    ours = ours.replace("jetsnake._steps.Steps", "the step").replace("--cluster-name", "cluster_name=")
    return {"mistake": ValueError, "unreachable": JetError}.get(kind, failure)(ours + mark + theirs)
