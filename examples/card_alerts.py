"""Scores card payments from Kafka, with features for each card: python card_alerts.py BROKER_HOST:PORT"""

import contextlib
import math
import sys
from typing import Any

import numpy
from sklearn.linear_model import LogisticRegression

import jetsnake

Row = dict[str, Any]


def features(payment: Row, state: jetsnake.State) -> Row:
    """Compares the amount with the card's last ten."""
    amount, earlier = float(payment["amount"]), state.value or []
    if not 0 < amount < math.inf:
        raise ValueError("the amount is not a positive number")
    state.value = [*earlier[-9:], amount]
    usual = sum(earlier) / len(earlier) if earlier else amount
    return {**payment, "ratio": amount / usual}


class Scorer:
    """A stand-in for your model, which learns that a payment above ``limit`` times the usual one is a fraud."""

    def __init__(self, limit: float) -> None:
        ratios = numpy.linspace(0, 2 * limit, 100)
        self.model = LogisticRegression().fit(ratios[:, None], ratios > limit)

    def __call__(self, rows: list[Row]) -> list[Row]:
        risks = self.model.predict_proba([[row["ratio"]] for row in rows])[:, 1]
        return [{**row, "risk": float(risk), "model": jetsnake.context().version} for row, risk in zip(rows, risks)]


def start(jet: jetsnake.Jet, servers: str) -> jetsnake.Job:
    dead_letters = jetsnake.sinks.kafka("dead-letters", servers)
    return (
        jet.read_kafka("payments", servers, on_error=dead_letters)
        .key_by("card", on_error=dead_letters)
        .map_stateful(features, on_error=dead_letters)
        .map_batches(Scorer, args=[3], updatable=True, version="v1", on_error=dead_letters)
        .filter(lambda row: row["risk"] > 0.5)
        .start("card-alerts", to=jetsnake.sinks.kafka("alerts", servers, key="card"), snapshot_interval=1)
    )


if __name__ == "__main__":
    with jetsnake.connect() as connection, contextlib.suppress(KeyboardInterrupt):
        job = start(connection, sys.argv[1])
        print("The job is running. Ctrl-C ends it.", flush=True)
        job.wait()
