"""The example's classifier."""

from __future__ import annotations

from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier

iris = load_iris()
model = RandomForestClassifier(n_estimators=50, random_state=0).fit(iris.data, iris.target_names[iris.target])


def transform_list(flowers: list[str]) -> list[str]:
    measurements = [[float(value) for value in flower.split(",")] for flower in flowers]
    return [f"{flower} {species}" for flower, species in zip(flowers, model.predict(measurements))]
