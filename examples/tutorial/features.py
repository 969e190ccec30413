"""Adds to each payment the mean of its card's earlier ones."""

from __future__ import annotations

from typing import Any

import jetsnake


@jetsnake.per_item
def add_usual(payment: dict[str, Any], state: jetsnake.State) -> dict[str, Any]:
    count, total = state.value or (0, 0.0)
    state.value = count + 1, total + payment["amount"]
    return {**payment, "usual": total / count if count else payment["amount"]}
