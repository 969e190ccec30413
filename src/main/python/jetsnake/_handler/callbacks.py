"""A handler's calls to the member. They have a socket of their own, so no answer queues behind batches."""

from __future__ import annotations

import os
import threading
from typing import Any

from jetsnake._codec.frames import MESSAGE, Channel, Disconnected, connect, encode
from jetsnake._codec.from_java import raise_if_unreadable
from jetsnake._codec.to_java import REDUCERS
from jetsnake._handler.context import CallbackError
from jetsnake._handler.outages import Fatal


class Unreachable(CallbackError, Fatal):
    """The call did not get to the plugin, which is no item's fault."""


class Callbacks:
    """Threads take turns. A forked child makes its own connection."""

    _channel: Channel | None

    def __init__(self, path: str, has_plugin: bool, max_size: int) -> None:
        self._path = path
        self._has_plugin = has_plugin
        self._max_size = max_size
        self._start_afresh()
        os.register_at_fork(after_in_child=self._start_afresh)

    def __call__(self, operation: str, argument: Any) -> Any:
        if operation in ("ask", "send") and not self._has_plugin:
            raise CallbackError(f"there is no plugin to {operation}. Give the config one with setPlugin")
        message = b"".join(encode(argument, REDUCERS))
        if len(message) > self._max_size and operation != "agree":
            raise CallbackError(f"{len(message)} bytes are over the limit of {self._max_size}. See setMaxItemSize")
        return self._exchange(operation, message)

    def flush(self) -> None:
        """Returns once the plugin has had every one-way message."""
        if self._channel is not None:
            self._exchange("flush", b"")

    def _exchange(self, operation: str, message: bytes) -> Any:
        with self._lock:
            # Taken out while in use: after an interruption, the next answer on it might be to this question.
            channel, self._channel = self._channel, None
            try:
                channel = channel or connect(self._path)
                channel.send_value(MESSAGE, [operation, message])
                succeeded, answer = (True, None) if operation == "send" else channel.receive_value()
            except OSError as error:
                raise Disconnected from error
            self._channel = channel
        if not succeeded:
            raise (Unreachable if succeeded is None else CallbackError)(answer)
        raise_if_unreadable(answer)
        return answer

    def _start_afresh(self) -> None:
        self._lock = threading.Lock()
        self._channel = None
