"""What every engine does with a table of orders, or with images. It is little, so that the engine is measured."""

from __future__ import annotations

from typing import Any

import pyarrow.compute

SHAPE = 224, 224, 3


def of_frame(frame: Any) -> Any:
    return frame["i1"] * frame["d0"] + frame["d8"]


def of_table(table: Any) -> Any:
    return pyarrow.compute.add(pyarrow.compute.multiply(table["i1"], table["d0"]), table["d8"])


def of_images(matrix: Any) -> Any:
    """The brightness of a thumbnail."""
    return matrix.reshape(-1, *SHAPE)[:, ::16, ::16].mean(axis=(1, 2, 3), dtype="float64")
