"""Scores Java records with the iris model. The petal width is a feature that is kept in a Hazelcast map."""

from __future__ import annotations

from typing import Any

import joblib

import jetsnake


class Scorer:
    def __init__(self) -> None:
        self.model = joblib.load("model.joblib")

    def __call__(self, flowers: list[dict[str, Any]]) -> list[dict[str, Any]]:
        widths = jetsnake.context().lookup("petal-widths", [flower["id"] for flower in flowers])
        if None in widths:
            raise LookupError("the flower's petal width is not known")
        features = [
            [flower["sepalLength"], flower["sepalWidth"], flower["petalLength"], width]
            for flower, width in zip(flowers, widths)
        ]
        return [
            {"species": self.model.classes_[chances.argmax()], "confidence": chances.max()}
            for chances in self.model.predict_proba(features)
        ]
