"""An ordinary interpreter exit, with ``atexit`` hooks and flushed files, that leftovers cannot hold up."""

from __future__ import annotations

import atexit
import signal
import sys
import time

# How long threads and child processes that the handler left running may take to finish.
_ORDERLY_SECONDS = 10.0
_HURRIED_SECONDS = 1.5  # The member kills a cancelled worker soon after, and the hooks need their share.


def prepare_to_leave(orderly: bool) -> None:
    patience = _ORDERLY_SECONDS if orderly else _HURRIED_SECONDS
    deadline = time.monotonic() + patience

    def abandon_threads(*_: object) -> None:
        raise SystemExit("threads that the handler started are still running")

    def before_other_hooks() -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        processes = sys.modules.get("multiprocessing.process")
        for child in processes.active_children() if processes else []:
            if not child.daemon:  # multiprocessing's own hook would wait for these for ever.
                child.join(max(0.0, deadline - time.monotonic()))
                child.kill()

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # An interrupt meant for the handler must not hit a hook.
    # Python joins threads before it runs the hooks; an exception in that wait makes it move on to them.
    signal.signal(signal.SIGALRM, abandon_threads)
    signal.setitimer(signal.ITIMER_REAL, patience)
    atexit.register(before_other_hooks)
