"""Scores card payments from Kafka, with features for each card: python card_alerts.py BROKER_HOST:PORT [--login]"""

import contextlib
import math
import sys
from typing import Any

import numpy
from sklearn.linear_model import LogisticRegression

import jetsnake

Row = dict[str, Any]

# Each member reads the user and the password from its own environment, so the job holds neither.
LOGIN = {
    "security.protocol": "SASL_SSL",
    "sasl.mechanism": "SCRAM-SHA-256",
    "sasl.jaas.config": "org.apache.kafka.common.security.scram.ScramLoginModule required"
    ' username="${env:KAFKA_USER}" password="${env:KAFKA_PASSWORD}";',
}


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


def start(jet: jetsnake.Jet, servers: str, login: dict[str, str]) -> jetsnake.Job:
    dead_letters = jetsnake.sinks.kafka("dead-letters", servers, properties=login)
    alerts = jetsnake.sinks.kafka("alerts", servers, key="card", properties=login)
    return (
        jet.read_kafka("payments", servers, properties=login, on_error=dead_letters)
        .key_by("card", on_error=dead_letters)
        .map_stateful(features, on_error=dead_letters)
        .map_batches(Scorer, args=[3], updatable=True, version="v1", on_error=dead_letters)
        .filter(lambda row: row["risk"] > 0.5)
        .start("card-alerts", to=alerts, snapshot_interval=1)
    )


if __name__ == "__main__":
    with jetsnake.connect() as connection, contextlib.suppress(KeyboardInterrupt):
        job = start(connection, sys.argv[1], LOGIN if "--login" in sys.argv else {})
        print("The job is running. Ctrl-C ends it.", flush=True)
        job.wait()
