"""The process that an ``Understudy`` starts. It answers lists of items until it gets None."""

from __future__ import annotations

import os
import sys
import time
from itertools import takewhile
from multiprocessing.connection import Connection
from typing import Any

from jetsnake._codec import classes
from jetsnake._handler.current import context
from jetsnake._handler.outages import Backoff
from jetsnake._operators import description, serialized
from jetsnake._operators.batch import Batch
from jetsnake._operators.failures import Rejected, plain_error
from jetsnake._operators.operators import operator_of
from jetsnake._worker import logs
from jetsnake._worker.errors import explain
from jetsnake._worker.imports import Imports


def main() -> None:
    connection = Connection(int(sys.argv[2]))
    path, index, stage = connection.recv()
    logs.configure()
    Imports(os.getcwd(), path[1:], set(sys.modules))
    Backoff.install(lambda seconds, reason: time.sleep(seconds))
    metrics, own, step = context()._metrics, stage.steps[index], None
    while True:
        message, fault, answer = connection.recv_bytes(), None, None
        items = classes.loads(message)
        try:
            step = step or operator_of(index, own, description.load(own, stage), stage).function
            if items is None:
                step.close()
            else:
                values, are_sure = step.values_here(Batch.of(None, items, None))
                answer = list(map(_plain, values if are_sure else takewhile(_is_good, values)))
            reply = serialized.dumps((fault, answer, metrics.take_changes() or ({}, {})))
        except Exception as error:
            reply = serialized.dumps((explain(error, own.name, None), None, ({}, {})))
        connection.send_bytes(reply)
        if items is None:
            return


def _is_good(value: Any) -> bool:
    return type(value) is not Rejected


def _plain(value: Any) -> tuple[bool, Any]:
    return (True, plain_error(value.error)) if type(value) is Rejected else (False, value)
