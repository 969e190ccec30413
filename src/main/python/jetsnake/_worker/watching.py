"""Gives the member this process's stacks, a profile or the look of some state. Java's ``Probe`` is the other half.

A thread does the work, since a signal could cut short what native code is reading. It imports nothing once the project
is loaded, and ``threading`` does not list it.
"""

from __future__ import annotations

import _thread
import os
import pickle
import signal
import sys
import threading
from collections import Counter, defaultdict
from contextlib import suppress
from os.path import exists
from time import perf_counter, sleep
from types import CodeType, FrameType
from typing import Any, Callable, Iterable

from jetsnake._codec.frames import encode
from jetsnake._handler.calling import loops

_NOT_THE_USERS = (os.path.dirname(os.path.dirname(__file__)) + os.sep, "<frozen importlib")
_POLL_SECONDS = 0.25
_SAMPLE_SECONDS = 0.005
_ATTENTIVE_SECONDS = 10  # One who has asked for a key is likely to ask for more.
# How long the handler may keep the GIL from a sample. With the usual 5 ms, a short call would never be seen.
_SWITCH_SECONDS = 0.00005
_MAX_FRAMES = 100
_MAX_ROWS = 100
_MAX_CHARACTERS = 32 << 10

show_state: Callable[[bytes, str], object] | None = None
"""A stateful stage sets it. It takes a value's pickle, and the name of the form that is wanted."""


def watch(files: str) -> None:
    """Call it on the handler's thread, and again after a fork."""
    _thread.start_new_thread(_Watcher(files).run, ())


class _Watcher:
    def __init__(self, files: str) -> None:
        self._files = files
        self._main = threading.get_ident()
        self._project = os.getcwd() + os.sep
        self._attentive_until = 0.0

    def run(self) -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.Signals)  # They are for the handler's threads.
        while True:
            sleep(_SAMPLE_SECONDS if perf_counter() < self._attentive_until else _POLL_SECONDS)
            with suppress(Exception):
                self._give_stacks()
                self._give_state()
                if exists(self._files + ".wants-profile"):
                    self._answer(".profile", self._profile())

    def _give_stacks(self) -> None:
        if not exists(self._files + ".wants-stacks"):
            return
        os.remove(self._files + ".wants-stacks")
        names = {thread.ident: thread.name for thread in threading.enumerate()}
        stacks = {ident: _users_calls(frame) for ident, frame in sys._current_frames().items()}
        del stacks[threading.get_ident()]
        lines = []
        for ident in sorted(stacks, key=lambda each: each != self._main):
            lines.append(f"{names.get(ident, ident)}, most recent call first:")
            lines += self._lines(stacks[ident]) or ["  in Jetsnake, waiting for input or passing data"]
        tasks = Counter(_awaited_by(task) for loop in loops for task in sys.modules["asyncio"].all_tasks(loop))
        for calls, count in tasks.most_common():
            lines += [f"{count} task{'s' * (count > 1)}:", *self._lines(calls)] if calls else []
        self._answer(".stacks", "\n".join(lines)[:_MAX_CHARACTERS])

    def _give_state(self) -> None:
        if show_state is None or not exists(self._files + ".wants-state"):
            return
        self._attentive_until = perf_counter() + _ATTENTIVE_SECONDS
        with open(self._files + ".wants-state", "rb") as file:
            os.remove(file.name)
            question = pickle.load(file)
        try:
            answer = [show_state(*question), None]
        except Exception as error:
            answer = [None, f"{error!r:.500}"]
        self._answer(".state", answer)

    def _profile(self) -> list[list[object]]:
        """A row is a function, the seconds in it, and the seconds in it and what it called."""
        own: dict[CodeType, float] = defaultdict(float)
        total: dict[CodeType, float] = defaultdict(float)
        usual, last = sys.getswitchinterval(), perf_counter()
        sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            while exists(self._files + ".wants-profile"):
                self._give_stacks()
                self._give_state()
                sleep(_SAMPLE_SECONDS)
                calls, now = _users_calls(sys._current_frames()[self._main]), perf_counter()
                for code in {code for code, _ in calls}:
                    total[code] += now - last
                if calls:
                    own[calls[0][0]] += now - last
                last = now
        finally:
            sys.setswitchinterval(usual)
        return [
            [f"{code.co_name} ({self._file(code)}:{code.co_firstlineno})", own[code], total[code]]
            for code in sorted(total, key=lambda code: (-own[code], -total[code]))[:_MAX_ROWS]
        ]

    def _lines(self, calls: Iterable[tuple[CodeType, int]]) -> list[str]:
        return [f'  File "{self._file(code)}", line {line} in {code.co_name}' for code, line in calls]

    def _file(self, code: CodeType) -> str:
        return code.co_filename.replace(self._project, "")

    def _answer(self, extension: str, value: object) -> None:
        with open(self._files + extension + ".part", "wb") as file:
            file.writelines(encode(value))
        os.replace(file.name, self._files + extension)


def _users_calls(frame: FrameType | None) -> list[tuple[CodeType, int]]:
    """The most recent first."""
    calls: list[tuple[CodeType, int]] = []
    while frame is not None and len(calls) < _MAX_FRAMES:
        if not frame.f_code.co_filename.startswith(_NOT_THE_USERS):
            calls.append((frame.f_code, frame.f_lineno))
        frame = frame.f_back
    return calls


def _awaited_by(task: Any) -> tuple[tuple[CodeType, int], ...]:
    """A task that waits is on no thread's stack."""
    calls: list[tuple[CodeType, int]] = []
    coroutine = task._coro  # get_coro() needs Python 3.8.
    while hasattr(coroutine, "cr_frame"):
        frame = coroutine.cr_frame
        if frame is not None and not frame.f_code.co_filename.startswith(_NOT_THE_USERS):
            calls.insert(0, (frame.f_code, frame.f_lineno))
        coroutine = coroutine.cr_await
    return tuple(calls)
