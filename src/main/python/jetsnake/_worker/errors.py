"""Turning exceptions into the text that the job's submitter reads."""

from __future__ import annotations

import os
import sys
import traceback

from jetsnake._codec.errors import UsageError

WHERE = "_jetsnake_where"
"""An attribute of an error, by which a program's step names itself and its item."""

DETAILS = "_jetsnake_details"
"""An attribute of an error that stands for one in another process: the traceback of that."""

_OUR_DIRECTORY = os.path.dirname(os.path.dirname(__file__)) + os.sep
_STANDARD_MACHINERY = ("importlib/__init__.py", "asyncio/base_events.py")
_MAX_CHARACTERS = 60_000  # Hazelcast copies the text into every exception that wraps ours, and into its logs.


def explain(error: BaseException, activity: str, batch: str | None) -> str:
    """Why the worker gives up. ``batch`` describes the call's input, if that was more than one item."""
    where = error.__dict__.get(WHERE)
    if isinstance(error, UsageError):
        return masked(str(error) if where is None else f"{activity} failed {where}: {error}")
    if isinstance(error, MemoryError) and batch is not None:
        advice = "If its memory grows with the batch, limit that with setMaxBatchSize."
        return f"{activity} ran out of memory on {batch}. {advice}\n{describe(error)}"
    return f"{activity} failed{'' if where is None else ' ' + masked(where)}:\n{describe(error)}"


def describe(error: BaseException) -> str:
    """The traceback, from the first frame that is the user's."""
    if DETAILS in error.__dict__:
        return str(error.__dict__[DETAILS])
    frames = error.__traceback__
    if isinstance(error, MemoryError):
        traceback.clear_frames(frames)  # They hold what filled the memory.
    while frames is not None and _is_machinery(frames.tb_frame.f_code.co_filename):
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
    if sys.version_info < (3, 11):
        text = "\n".join([text, *map(str, getattr(error, "__notes__", ()))])
    text = masked(text)
    if len(text) <= _MAX_CHARACTERS:
        return text
    half = _MAX_CHARACTERS // 2
    return f"{text[:half]}\n[{len(text) - _MAX_CHARACTERS} characters left out]\n{text[-half:]}"


def masked(text: str) -> str:
    """Without the secrets among the worker's variables. Any client can read a job's errors."""
    for secret in filter(None, os.environ.get("JETSNAKE_SECRETS", "").split("\n")):
        text = text.replace(secret, "****")
    return text


def _is_machinery(file: str) -> bool:
    return file.startswith((_OUR_DIRECTORY, "<frozen importlib")) or file.endswith(_STANDARD_MACHINERY)
