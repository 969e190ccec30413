from __future__ import annotations

from typing import Any


def transform_list(payments: list[dict[str, Any]]) -> list[float]:
    return [min(payment["amount"] / 1000, 1.0) for payment in payments]
