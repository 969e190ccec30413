"""Sentence embeddings. ``bin/benchmark`` downloads the model, and says where it is."""

from __future__ import annotations

import base64
import os
from typing import Any

import numpy
import onnxruntime
from tokenizers import Tokenizer

_directory = os.environ["BENCHMARK_MODEL"]
_session = onnxruntime.InferenceSession(f"{_directory}/onnx/model.onnx")
_tokenizer = Tokenizer.from_file(f"{_directory}/tokenizer.json")
_tokenizer.enable_padding()


def transform_list(sentences: list[str]) -> Any:
    ids = numpy.array([encoding.ids for encoding in _tokenizer.encode_batch(sentences)])
    mask = (ids != 0).astype(numpy.int64)
    [tokens] = _session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": numpy.zeros_like(ids)})
    pooled = (tokens * mask[:, :, None].astype(numpy.float32)).sum(axis=1)
    return pooled / numpy.linalg.norm(pooled, axis=1, keepdims=True)


def as_bytes(sentences: list[str]) -> list[bytes]:
    return [row.tobytes() for row in transform_list(sentences)]


def as_text(sentences: list[str]) -> list[str]:
    return [base64.b64encode(row).decode() for row in as_bytes(sentences)]
