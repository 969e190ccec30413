"""Doubles each vector of floats."""

from __future__ import annotations

import base64
from typing import Any

import numpy


def transform_list(vectors: list[Any]) -> Any:
    return numpy.frombuffer(b"".join(vectors), numpy.float32).reshape(len(vectors), -1) * 2


def as_bytes(vectors: list[bytes]) -> list[bytes]:
    return [row.tobytes() for row in transform_list(vectors)]


def as_text(vectors: list[str]) -> list[str]:
    return [base64.b64encode(row).decode() for row in transform_list([base64.b64decode(text) for text in vectors])]
