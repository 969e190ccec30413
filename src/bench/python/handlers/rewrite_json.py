from __future__ import annotations

import json

_encode = json.JSONEncoder(separators=(",", ":")).encode


def transform_list(items: list[str]) -> list[str]:
    orders = [json.loads(item) for item in items]
    for order in orders:
        order["total"] = order["units"] * order["cents"]
    return [_encode(order) for order in orders]
