"""Sums the odd and the even numbers into the folder "sums". End it in any way, and run it again: it goes on."""

import contextlib
import itertools
import time
from collections.abc import Iterator
from typing import Any

import jetsnake


def numbers(position: Any) -> Iterator[tuple[int, int]]:
    for number in itertools.count(position or 1):
        yield number, number + 1  # An item, and the position to go on from.
        time.sleep(0.1)


def add(number: int, state: jetsnake.State) -> dict[str, int]:
    state.value = (state.value or 0) + number
    return {"number": number, "sum": state.value}


with jetsnake.connect() as jet, contextlib.suppress(KeyboardInterrupt):
    sums = jet.source(numbers).key_by(lambda number: number % 2).map_stateful(add)
    sums.start("sums", to=jetsnake.sinks.json("sums"), snapshot_interval=1).wait()
