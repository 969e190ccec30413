"""An ordinary interpreter exit, with ``atexit`` hooks and flushed files, that leftovers cannot hold up."""

from __future__ import annotations

import atexit
import signal
import sys
import threading
import time

# How long threads and child processes that the handler left running may take to finish.
_ORDERLY_SECONDS = 10.0
_HURRIED_SECONDS = 1.5  # The member kills a cancelled worker soon after, and the hooks need their share.


def prepare_to_leave(orderly: bool) -> None:
    patience = _ORDERLY_SECONDS if orderly else _HURRIED_SECONDS

    def abandon_threads(*_: object) -> None:
        raise SystemExit("threads that the handler started are still running")

    # Python joins threads before it runs the hooks; an exception in that wait makes it move on to them.
    signal.signal(signal.SIGALRM, abandon_threads)
    signal.setitimer(signal.ITIMER_REAL, patience)
    atexit.register(signal.setitimer, signal.ITIMER_REAL, 0)
    if "multiprocessing.util" in sys.modules:
        threading.Thread(target=_end_leftover_children, args=[patience], daemon=True).start()


def _end_leftover_children(patience: float) -> None:
    """multiprocessing's own exit hook waits for its children for ever. The hooks before it may still need them."""
    while not sys.modules["multiprocessing.util"].is_exiting():
        time.sleep(0.05)
    time.sleep(patience)
    for child in sys.modules["multiprocessing.process"].active_children():
        child.kill()
