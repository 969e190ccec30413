"""Gives the member this process's stacks or a profile while it runs. Java's ``Probe`` is the other half."""

from __future__ import annotations

import contextlib
import cProfile
import os
import signal
import sys
import threading
import traceback

from jetsnake._codec.frames import encode
from jetsnake._worker.profiling import OUR_DIRECTORY, rows_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

_MAX_FRAMES = 100
_MAX_CHARACTERS = 32 << 10


class Watcher:
    """It works in a signal handler, so it costs nothing until it is asked, and can answer in the middle of a call."""

    def __init__(self, files: str, is_profiled: bool) -> None:
        self.files = files
        self._is_profiled = is_profiled
        self._profile: cProfile.Profile | None = None
        signal.signal(signal.SIGURG, self._on_signal)
        os.register_at_fork(after_in_child=self._stop)

    def _on_signal(self, _number: int, frame: FrameType | None) -> None:
        with contextlib.suppress(Exception):  # It would be raised in the user's code.
            if not os.path.exists(self.files + ".wants-profile"):
                profile = self._stop()
                if profile is not None:
                    self._answer(".profile", [list(row) for row in rows_of(profile, whole_process=True)])
            elif self._is_profiled:
                self._answer(".profile", "it is being profiled from its start, by --profile or JETSNAKE_PROFILE")
            elif self._profile is None:
                self._profile = cProfile.Profile()
                self._profile.enable()
        with contextlib.suppress(Exception):
            os.remove(self.files + ".wants-stacks")
            self._answer(".stacks", _stacks(frame)[:_MAX_CHARACTERS])

    def _stop(self) -> cProfile.Profile | None:
        profile, self._profile = self._profile, None
        if profile is not None:
            profile.disable()
        return profile

    def _answer(self, extension: str, value: object) -> None:
        with open(self.files + extension + ".part", "wb") as file:
            file.writelines(encode(value))
        os.replace(file.name, self.files + extension)


def _stacks(interrupted: FrameType | None) -> str:
    names = {thread.ident: thread.name for thread in threading.enumerate()}
    frames: dict[int, FrameType | None] = {threading.get_ident(): interrupted}
    for ident, other in sys._current_frames().items():
        frames.setdefault(ident, other)
    parts = []
    for ident, frame in frames.items():
        calls = traceback.extract_stack(frame, _MAX_FRAMES)
        theirs = [call for call in calls if not call.filename.startswith((OUR_DIRECTORY, "<frozen importlib"))]
        where = "".join(traceback.format_list(theirs)).replace(os.getcwd() + os.sep, "")
        parts.append(f"{names.get(ident, ident)}:\n" + (where or "  in Jetsnake, waiting for input or passing data\n"))
    return "".join(parts).rstrip()
