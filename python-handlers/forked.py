"""The classifier for ``setForkAfterImport``: the workers share the model, and each has its own connection."""

from __future__ import annotations

import sqlite3

import joblib

import jetsnake

model = joblib.load("model.joblib")  # Loaded once on each member.
log: sqlite3.Connection


@jetsnake.after_fork
def connect() -> None:  # Runs in each worker, with or without forking.
    global log
    log = sqlite3.connect(f"predictions-{jetsnake.context().worker_index}.db")
    log.execute("CREATE TABLE IF NOT EXISTS batches (size)")


def transform_list(flowers: list[str]) -> list[str]:
    with log:
        log.execute("INSERT INTO batches VALUES (?)", [len(flowers)])
    return list(model.predict([[float(value) for value in flower.split(",")] for flower in flowers]))
