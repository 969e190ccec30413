"""The Py4J connection to a JVM, and that JVM if this program started it."""

from __future__ import annotations

import contextlib
import os
import queue
import subprocess
import sys
import threading
from typing import IO, Iterator

from py4j.java_gateway import GatewayParameters, JavaGateway
from py4j.protocol import Py4JError, Py4JJavaError, Py4JNetworkError

from jetsnake._driver import java
from jetsnake._driver.errors import JetError, from_java

LOOPBACK = "127.0.0.1"
GONE = "the JVM has ended. Start another with jetsnake.connect()"

_GREETING = "jetsnake-gateway "
_START_SECONDS = 120
_EXIT_SECONDS = 400  # It waits for cleanup.sh, which by default may take five minutes.


class Gateway:
    def __init__(self) -> None:
        self._jvm: _Jvm | None = None
        if "JETSNAKE_GATEWAY_PORT" in os.environ:
            port, self.secret = int(os.environ["JETSNAKE_GATEWAY_PORT"]), os.environ["JETSNAKE_GATEWAY_SECRET"]
        else:
            self._jvm = _Jvm()
            port, self.secret = self._jvm.await_greeting()
        self.py4j = JavaGateway(gateway_parameters=GatewayParameters(LOOPBACK, port, auth_token=self.secret))
        self._closed = False

    @contextlib.contextmanager
    def calling(self, failure: type[Exception] = JetError) -> Iterator[None]:
        """Around calls to Java: turns Py4J's exceptions into ours."""
        if self._closed:
            raise JetError("this connection is closed")
        if self._jvm is not None and self._jvm.has_ended():
            raise JetError(GONE)
        try:
            yield
        except Py4JJavaError as error:
            raise from_java(self.py4j.entry_point.explain(error.java_exception), failure) from None
        except Py4JError as error:
            if isinstance(error, Py4JNetworkError) or isinstance(error.__cause__ or error.cause, Py4JNetworkError):
                raise JetError(GONE) from None
            raise

    def close(self) -> None:
        self._closed = True
        # Otherwise every Java object that Python lets go of would make Py4J try to connect again.
        self.py4j._gateway_client.is_connected = False
        self.py4j.close()
        if self._jvm is not None:
            self._jvm.end()


class _Jvm:
    """It ends when its standard input closes, which the system sees to even if this process is killed."""

    def __init__(self) -> None:
        # In a session of its own, Ctrl-C interrupts the program's action and not the JVM.
        self._process = subprocess.Popen(
            [*java.command(), "-jar", java.jar(), "gateway"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        assert self._process.stdin is not None
        self._lifeline = self._process.stdin
        if os.name == "posix":
            os.register_at_fork(after_in_child=self._lifeline.close)
        self._greetings: queue.Queue[str] = queue.Queue()
        self._relay = threading.Thread(target=self._read, args=[self._process.stdout], name="jetsnake log", daemon=True)
        self._relay.start()

    def await_greeting(self) -> tuple[int, str]:
        try:
            port, secret = self._greetings.get(timeout=_START_SECONDS).split()
        except BaseException as error:
            self._process.kill()
            self.end()
            if isinstance(error, (ValueError, queue.Empty)):
                raise JetError("the JVM did not start. What it said is on standard error") from None
            raise
        return int(port), secret

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def end(self) -> None:
        self._lifeline.close()
        try:
            self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._relay.join(1)

    def _read(self, output: IO[bytes]) -> None:
        """Through ``sys.stderr``, so that a notebook shows it."""
        with output:
            for line in output:
                text = line.decode(errors="replace")
                if text.startswith(_GREETING):
                    self._greetings.put(text[len(_GREETING) :])
                else:
                    with contextlib.suppress(OSError, ValueError):
                        print(text, end="", file=sys.stderr)
        self._greetings.put("")
