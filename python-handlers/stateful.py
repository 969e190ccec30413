"""Handlers with a state for each key."""

from __future__ import annotations

from typing import Any, Iterator

import jetsnake

GAP = 30 * 60 * 1000  # milliseconds


def running_total(payments: list[dict[str, Any]], states: jetsnake.States) -> list[float]:
    totals = []
    for payment, state in zip(payments, states):
        state.value = (state.value or 0) + payment["amount"]
        totals.append(state.value)
    return totals


class Sessions:
    """Counts each key's items between gaps of half an hour, in whatever order they arrive."""

    @jetsnake.per_item
    def __call__(self, item: Any, state: jetsnake.State) -> list[Any]:
        assert state.timestamp is not None
        state.value = [*(state.value or []), state.timestamp]
        state.set_timer(state.timestamp + GAP)
        return []

    def on_timer(self, timer: jetsnake.Timer, state: jetsnake.State) -> Iterator[dict[str, Any]]:
        session = [time for time in state.value if time < timer.time]
        if max(session) + GAP == timer.time:  # Otherwise a later item has extended it.
            state.value = [time for time in state.value if time >= timer.time] or None
            yield {"key": state.key, "start": min(session), "items": len(session)}


class Averages:
    """Version 0 kept only the total."""

    STATE_VERSION = 1

    def migrate(self, value: float, version: int) -> dict[str, float]:
        return {"total": value, "count": 1}

    @jetsnake.per_item
    def __call__(self, payment: dict[str, Any], state: jetsnake.State) -> Any:
        state.value = state.value or {"total": 0, "count": 0}
        state.value["total"] += payment["amount"]
        state.value["count"] += 1
        return state.value["total"] / state.value["count"]
