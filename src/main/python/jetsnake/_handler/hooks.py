"""What a handler's module wants done in each worker."""

from __future__ import annotations

from typing import Callable, TypeVar

from jetsnake._handler.naming import public

Hook = TypeVar("Hook", bound=Callable[[], object])

pending: list[Callable[[], object]] = []


@public
def after_fork(function: Hook) -> Hook:
    """Has the function called in each worker, after the import and before the first batch.

    With ``setForkAfterImport``, this is the place for connections, threads and GPU contexts, which a fork breaks.
    Without, it runs all the same, so that one project works both ways.

    >>> _ = pathlib.Path("handler.py").write_text('''import jetsnake
    ... connections = []
    ... jetsnake.after_fork(lambda: connections.append("open"))
    ... transform_list = lambda items: connections * len(items)''')
    >>> jet.items(1).map("handler.py", fork_after_import=True).collect()
    ['open']
    """
    pending.append(function)
    return function
