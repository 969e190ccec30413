"""Makes the handler's context from the member's settings, in a worker and in the processes that it starts."""

from __future__ import annotations

import os
import pickle
import sys

from jetsnake import _context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from jetsnake._worker.callbacks import Callbacks


def callbacks_for(settings: dict[str, Any]) -> Callbacks | None:
    if "callback_socket" not in settings:
        return None
    from jetsnake._worker.callbacks import Callbacks

    return Callbacks(settings["callback_socket"], settings["has_plugin"], settings["max_item_size"])


def install(settings: dict[str, Any], callbacks: Callbacks | None) -> _context.Context:
    def nobody(operation: str, argument: Any) -> Any:
        setter = "addLookupMap" if operation == "lookup" else "setPlugin"
        raise _context.CallbackError(f"this stage has nothing to {operation}. Call {setter} on its config")

    parameters = {name: pickle.loads(value) for name, value in settings["parameters"].items()}
    if "jetsnake._from_java" in sys.modules:
        sys.modules["jetsnake._from_java"].raise_if_unreadable(parameters)
    facts = {
        **settings["context"],
        "host": os.uname().nodename,
        "local_worker_index": settings["worker_index"],
        "worker_index": settings["first_worker_index"] + settings["worker_index"],
        "parameters": parameters,
        "files": {name: os.path.join(settings["project"], name) for name in settings["files"]},
    }
    context = _context.Context(callbacks or nobody, facts)
    context._keeps_failures = settings["kind"] == "TRY_MAP"
    context._can_agree = callbacks is not None
    context._max_item_size, context._memory_limit = settings["max_item_size"], settings["memory_limit"]
    _context.install(context)
    return context


def share_with_children(settings: dict[str, Any]) -> None:
    """A child that ``multiprocessing`` does not fork imports the handler anew, and with it may ask for the context."""
    with open(settings["context_file"], "wb") as file:
        pickle.dump(settings, file, 4)
    os.environ[_context.WORKER_VARIABLE] = settings["context_file"]


def inherit(path: str) -> _context.Context:
    with open(path, "rb") as file:
        settings = pickle.load(file)
    context = install(settings, callbacks_for(settings))
    if settings["module"] == "jetsnake._steps":
        from jetsnake import _steps

        _steps.read_plan(context)
    return context
