"""The models that every engine runs on a table, and how its program reports its time."""

from __future__ import annotations

import contextlib
import json
import sys
import time
from pathlib import Path
from typing import Any, Iterator

import numpy
import pyarrow
from contender import busy_seconds, handler_of
from workloads import WORKLOADS

COLUMNS = {"forest": ["a", "b", "c", "d"], "embeddings": ["text"]}
BATCH_SIZES = {"forest": 65_536, "embeddings": 16}


class Model:
    """Loading it is part of the job, in every engine."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._module = sys.modules[handler_of(WORKLOADS[name]).__module__]

    def results(self, *columns: Any) -> Any:
        """An Arrow array, for one of each input column."""
        if self._name == "forest":
            return pyarrow.array(self._module.model.predict(numpy.column_stack(columns)), pyarrow.string())
        return pyarrow.array(
            list(self._module.transform_list(columns[0].to_pylist())), pyarrow.list_(pyarrow.float32())
        )

    def __call__(self, table: Any) -> Any:
        return table.append_column("result", self.results(*(table[name] for name in COLUMNS[self._name])))


def arguments() -> tuple[str, int, Path, Path]:
    """The model, the number of workers, and the folders of the input and the output."""
    return sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]), Path(sys.argv[4])


@contextlib.contextmanager
def timed() -> Iterator[None]:
    """Around the job, once the engine has started."""
    began, busy = time.perf_counter(), busy_seconds()
    yield
    arguments()[3].with_name("times").write_text(json.dumps([time.perf_counter() - began, busy_seconds() - busy]))
