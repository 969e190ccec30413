"""A running sum for each key, alone or beside 100 KB that change with it."""

from __future__ import annotations

from typing import Any, Sequence

import jetsnake


def sum_of_list(amounts: Sequence[int], states: jetsnake.States) -> list[int]:
    totals = []
    for amount, state in zip(amounts, states):
        state.value = total = (state.value or 0) + amount
        totals.append(total)
    return totals


@jetsnake.per_item
def sum_of_item(amount: int, state: jetsnake.State) -> Any:
    state.value = (state.value or 0) + amount
    return state.value


def large_of_list(amounts: Sequence[int], states: jetsnake.States) -> list[int]:
    return list(map(_large, amounts, states))


def _large(amount: int, state: jetsnake.State) -> Any:
    state.value = state.value or [0, bytearray(100_000)]
    state.value[0] += amount
    state.value[1][0] = state.value[0] % 256
    return state.value[0]


large_of_item = jetsnake.per_item(_large)
