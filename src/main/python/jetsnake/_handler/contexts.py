"""Makes the handler's context from the member's settings, in a worker and in the processes that it starts."""

from __future__ import annotations

import os
import pickle
import sys
from typing import TYPE_CHECKING, Any, Callable

from jetsnake._handler.context import CallbackError, Context, install as make_current

if TYPE_CHECKING:
    from jetsnake._handler.callbacks import Callbacks

WORKER_VARIABLE = "JETSNAKE_WORKER"

_shared: dict[str, Any] = {"completions": []}


def callbacks_for(settings: dict[str, Any]) -> Callbacks | None:
    if "callback_socket" not in settings:
        return None
    from jetsnake._handler.callbacks import Callbacks

    return Callbacks(settings["callback_socket"], settings["has_plugin"], settings["max_item_size"])


def install(settings: dict[str, Any], callbacks: Callbacks | None) -> Context:
    def nobody(operation: str, argument: Any) -> Any:
        setter = "addLookupMap" if operation == "lookup" else "setPlugin"
        raise CallbackError(f"this stage has nothing to {operation}. Call {setter} on its config")

    parameters = {name: pickle.loads(value) for name, value in settings["parameters"].items()}
    if "jetsnake._codec.from_java" in sys.modules:
        sys.modules["jetsnake._codec.from_java"].raise_if_unreadable(parameters)
    facts = {
        **settings["context"],
        "host": os.uname().nodename,
        "local_worker_index": settings["worker_index"],
        "worker_index": settings["first_worker_index"] + settings["worker_index"],
        "parameters": parameters,
        "files": {name: os.path.join(settings["project"], name) for name in settings["files"]},
    }
    context = Context(callbacks or nobody, facts)
    context._keeps_failures = settings["keeps_failures"]
    context._step_handler = settings["step_handler"]
    context._can_agree = callbacks is not None
    context._max_item_size, context._memory_limit = settings["max_item_size"], settings["memory_limit"]
    make_current(context)
    return context


def share_with_children(settings: dict[str, Any]) -> None:
    """A child that ``multiprocessing`` does not fork imports the handler anew, and with it may ask for the context."""
    _shared.update(settings)
    with open(settings["context_file"], "wb") as file:
        pickle.dump(_shared, file, 4)
    os.environ[WORKER_VARIABLE] = settings["context_file"]


def complete_in_children(completion: Callable[[Context], object]) -> None:
    """Has such a child call a function that it can import, once it has its context."""
    _shared["completions"].append(completion)
    share_with_children(_shared)


def inherit(path: str) -> Context:
    with open(path, "rb") as file:
        settings = pickle.load(file)
    context = install(settings, callbacks_for(settings))
    for completion in settings["completions"]:
        completion(context)
    return context
