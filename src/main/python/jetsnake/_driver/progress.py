"""Shows how far a blocking action is."""

from __future__ import annotations

import contextlib
import importlib.util
import sys
from typing import Any, Iterator

_DELAY = 1.0  # Most actions are over by then, and show nothing.


@contextlib.contextmanager
def bar(wanted: bool | None, total: int | None) -> Iterator[Any]:
    """A tqdm, or None. By default there is one on a terminal and in a notebook."""
    if wanted is None:
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        wanted = is_watched and importlib.util.find_spec("tqdm") is not None  # A checkout may run without it.
    if not wanted:
        yield None
        return
    # Without the widgets, tqdm.auto would warn in every notebook.
    flavour = importlib.import_module("tqdm.auto" if importlib.util.find_spec("ipywidgets") else "tqdm")
    with flavour.tqdm(total=total, unit=" items", unit_scale=True, delay=_DELAY, miniters=0, leave=False) as shown:
        yield shown
