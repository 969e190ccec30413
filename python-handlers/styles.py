"""One handler in each of the forms that the ``jetsnake`` package offers."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import Any

import jetsnake


@jetsnake.per_item
def parse(text: str) -> float:
    return float(text) * float(jetsnake.context().parameters.get("scale", 1))


@jetsnake.per_item(concurrency=100)
async def enrich(order: dict[str, Any]) -> dict[str, Any]:
    await asyncio.sleep(0.01)  # Stands for a call to another service.
    return {**order, "checked": True}


@jetsnake.pandas_batch
def add_total(orders: Any) -> Any:
    return orders.assign(total=orders.price * orders.quantity)


@jetsnake.numpy_batch(fields=["price", "quantity"])
def total(matrix: Any) -> Any:
    return matrix.prod(axis=1)


@jetsnake.per_item
def read_features(name: str) -> str:
    try:
        return Path(jetsnake.context().parameters["store"], name).read_text()
    except PermissionError as error:
        raise jetsnake.Fatal("the job may not read the feature store") from error
    except TimeoutError as error:
        raise jetsnake.Retry("the feature store does not answer", after=2) from error
