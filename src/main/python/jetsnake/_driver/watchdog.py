"""Ends the program of ``jetsnake submit`` if the JVM is killed: ``watchdog.py DIRECTORY_TO_REMOVE``.

The JVM writes the program's pid to our standard input, and kills us once the program has ended. So if that input
closes, the JVM is dead. A thread in the program could not do this job, since native code may hold the GIL.
"""

import contextlib
import os
import shutil
import signal
import sys
import time

_GRACE_SECONDS = 2.0


def end(pid: int) -> None:
    with contextlib.suppress(OSError):
        os.kill(pid, signal.SIGTERM)
        if os.name == "posix":  # Elsewhere, that was a kill.
            deadline = time.monotonic() + _GRACE_SECONDS
            while time.monotonic() < deadline:
                os.kill(pid, 0)
                time.sleep(0.02)
            os.kill(pid, signal.SIGKILL)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for word in sys.stdin.read().split():
        end(int(word))
    shutil.rmtree(sys.argv[1], ignore_errors=True)
