"""Columns of text that stay in Arrow, since making Python's strings of them and back costs more than most models do."""

from __future__ import annotations

import sys
from typing import Any, Iterator

_MIN_ROWS = 256  # Fewer are quicker as a list.
_MAX_BYTES = 1 << 30  # Arrow's plain strings have offsets of 32 bits.
_ROWS_AT_ONCE = 1024


class Texts:
    """Strings without gaps, which read as a list's do."""

    def __init__(self, chunks: list[Any]) -> None:
        self._chunks = chunks

    @staticmethod
    def of(column: Any) -> Texts | None:
        """A copy of a column of pyarrow's, whose buffers its maker may use again. None unless it is such text."""
        pyarrow = sys.modules.get("pyarrow")
        if pyarrow is None or len(column) < _MIN_ROWS or not isinstance(column, (pyarrow.Array, pyarrow.ChunkedArray)):
            return None
        if str(column.type) not in ("string", "large_string") or column.null_count or column.nbytes > _MAX_BYTES:
            return None
        copy = pyarrow.concat_arrays(getattr(column, "chunks", [column])).cast(pyarrow.string())
        try:
            copy.validate(full=True)
        except pyarrow.ArrowInvalid:  # It is not UTF-8, which decoding it reports.
            return None
        return Texts([copy])

    def arrow(self) -> Any:
        import pyarrow

        return pyarrow.chunked_array(self._chunks, pyarrow.string())

    def __len__(self) -> int:
        return sum(map(len, self._chunks))

    def __getitem__(self, index: Any) -> Any:
        picked = (self._chunks[0] if len(self._chunks) == 1 else self.arrow())[index]
        return Texts(getattr(picked, "chunks", [picked])) if isinstance(index, slice) else picked.as_py()

    def __iter__(self) -> Iterator[str]:
        for chunk in self._chunks:
            for start in range(0, len(chunk), _ROWS_AT_ONCE):
                yield from chunk.slice(start, _ROWS_AT_ONCE).to_numpy(zero_copy_only=False).tolist()

    def tolist(self) -> list[str]:
        return self.arrow().to_numpy().tolist()  # type: ignore[no-any-return]


def extended(column: Any, more: Any) -> Any:
    """The first column with the second after it. A short list among long runs does not turn them into a list."""
    if Texts in (type(column), type(more)):
        chunks, others = _chunks_of(column), _chunks_of(more)
        if chunks is not None and others is not None:
            chunks += others
            return Texts(chunks)
        column = column.tolist() if type(column) is Texts else column
    column.extend(more)
    return column


def _chunks_of(column: Texts | list[Any]) -> list[Any] | None:
    import pyarrow

    if isinstance(column, Texts):
        return column._chunks
    if len(column) >= _MIN_ROWS or set(map(type, column)) != {str}:
        return None
    try:
        return pyarrow.chunked_array([column], pyarrow.string()).chunks  # type: ignore[no-any-return]
    except UnicodeEncodeError:  # The writer names the column.
        return None
