"""The operator and the sink that ``docs/development.md`` shows. A worker registers them as it imports this module."""
# ruff: noqa: B905, SIM115

import sys

from jetsnake import context
from jetsnake._operators import builtins, operators
from jetsnake._operators.operators import StepOperator


class Repeat(StepOperator):
    def apply(self, batch, values):
        copies = [[item] * count for item, count in zip(batch.items, values)]
        batch.replace([item for own in copies for item in own], map(len, copies))


class ReprWriter:
    def __init__(self, users_code, path):
        self._file = open(f"{path}.{context().worker_index}", "a")

    def __call__(self, item):
        print(repr(item), file=self._file)

    def close(self):
        self._file.close()


def times(item):
    return int(item)


operators._OPERATORS["repeat"] = Repeat
builtins._HOMES["write_repr"] = ("extension", "ReprWriter")
sys.modules["jetsnake._operators.extension"] = sys.modules[__name__]
