"""For testing handlers without a JVM."""

from __future__ import annotations

import contextlib
from typing import Any, Callable, Iterator, Mapping

from jetsnake._handler.context import CallbackError, Context, install
from jetsnake._state.harness import DeadLetter, StatefulStage

__all__ = ["DeadLetter", "StatefulStage", "fake_context"]


@contextlib.contextmanager
def fake_context(
    *,
    maps: Mapping[str, Mapping[Any, Any]] | None = None,
    plugin: Callable[[Any], Any] | None = None,
    **attributes: Any,
) -> Iterator[Context]:
    """Within the ``with`` block, ``jetsnake.context()`` has these attributes, these maps to look up and this plugin.

    >>> with jetsnake.testing.fake_context(parameters={"rate": 3}):
    ...     jetsnake.context().parameters["rate"]
    3
    """

    def call(operation: str, argument: Any) -> Any:
        if operation == "lookup":
            name, keys = argument
            if maps is None or name not in maps:
                raise CallbackError(f"there is no map {name!r}. Pass it to fake_context in maps")
            return [maps[name].get(key) for key in keys]
        if plugin is None:
            raise CallbackError("there is no plugin. Pass a function to fake_context as plugin")
        try:
            return plugin(argument)
        except Exception as error:
            raise CallbackError(f"the plugin threw {error!r}") from error

    fake = Context(call, attributes)
    previous = install(fake)
    try:
        yield fake
    finally:
        install(previous)
