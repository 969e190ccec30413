"""Names the species of iris flowers, each given as four measurements in centimetres."""

from __future__ import annotations

import joblib

# Loaded once per worker, and kept for all its batches.
model = joblib.load("model.joblib")


def transform_list(flowers: list[str]) -> list[str]:
    measurements = [[float(value) for value in flower.split(",")] for flower in flowers]
    return [f"{flower} {species}" for flower, species in zip(flowers, model.predict(measurements))]
