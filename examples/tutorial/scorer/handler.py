"""Scores card payments with a logistic model."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy

MODEL = json.loads(Path("model.json").read_text())


def transform_list(payments: list[dict[str, Any]]) -> list[dict[str, Any]]:
    rows = [{**payment, "usual": payment.get("usual", 50.0)} for payment in payments]
    ratios = numpy.array([row["amount"] / row["usual"] for row in rows])
    risks = 1 / (1 + numpy.exp(-(MODEL["weight"] * ratios + MODEL["bias"])))
    return [{**row, "risk": round(risk, 2), "model": MODEL["name"]} for row, risk in zip(rows, risks)]
