"""Measures what checkpoints cost, and how soon a program goes on from them. Its arguments are ``stream_referee``'s."""

from __future__ import annotations

import collections
import functools
import itertools
import sys
import tempfile
import time
from typing import Iterator

import stream_events
from contender import Figures, answer_each
from stream_referee import PATIENCE, PROGRAMS, check, scratch, send, started, topic, trial

MIN_COMMITS = 3


def rate(form: str, keys: int, count: int) -> Figures:
    figures = trial("totals", "Jetsnake", form, count, accounts=keys)
    if figures["commits"] < MIN_COMMITS:
        raise AssertionError(f"the run has spanned only {figures['commits']} snapshots. Raise -Dkeys")
    return figures


def runs(engine: str, keys: int) -> Iterator[Figures]:
    """The first run opens the accounts. Each later one finds one more payment to an old account waiting."""
    source, target, directory, offset = topic(4), topic(1), tempfile.mkdtemp(dir=scratch), 0
    payments, copies = itertools.tee(stream_events.payments(sys.maxsize, keys))
    totals = stream_events.totals(copies)
    for count in itertools.chain([keys], itertools.repeat(1)):
        send(source, itertools.islice(payments, count))
        wanted = collections.Counter(itertools.islice(totals, count))
        began = time.monotonic()
        with started(engine, "totals", PROGRAMS[engine][2][0], source, target, directory) as program:
            offset = check(target, wanted, began + PATIENCE, offset)
            seconds = time.monotonic() - began
            # Jetsnake's program stops cleanly at the end of its standard input, and Bytewax's at the end of the topic.
            if engine == "Quix Streams":
                program.terminate()
            program.communicate(timeout=PATIENCE)
            if program.returncode:
                raise ChildProcessError(f"{engine} has not stopped cleanly")
        yield {"seconds": seconds}


@functools.lru_cache(maxsize=None)
def restarts(engine: str, keys: int) -> Iterator[Figures]:
    return itertools.islice(runs(engine, keys), 1, None)


def measure(part: str, contender: str, *sizes: str) -> Figures:
    return rate(contender, *map(int, sizes)) if part == "rate" else next(restarts(contender, *map(int, sizes)))


if __name__ == "__main__":
    answer_each(measure)
