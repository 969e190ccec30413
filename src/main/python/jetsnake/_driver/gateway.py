"""The Py4J connection to a JVM, and that JVM if this program started it."""

from __future__ import annotations

import collections
import contextlib
import os
import queue
import subprocess
import sys
import threading
from typing import IO, Any, Callable, Iterator

from py4j import protocol
from py4j.java_gateway import GatewayClient, GatewayParameters, JavaGateway
from py4j.protocol import Py4JJavaError, Py4JNetworkError

from jetsnake._driver import java
from jetsnake._driver.errors import GONE, JetError, from_java
from jetsnake._driver.java import LOOPBACK

_GREETING = "jetsnake-gateway "
_KEPT_TRACES = 100
_START_SECONDS = 120
_EXIT_SECONDS = 400  # It waits for cleanup.sh, which by default may take five minutes.


class Gateway:
    def __init__(self, meanwhile: Callable[[], object]) -> None:
        self._jvm: _Jvm | None = None
        if "JETSNAKE_GATEWAY_PORT" in os.environ:
            port, self.secret = int(os.environ["JETSNAKE_GATEWAY_PORT"]), os.environ["JETSNAKE_GATEWAY_SECRET"]
        else:
            self._jvm = _Jvm()
            port, self.secret = self._jvm.await_greeting(meanwhile)
        self.py4j = JavaGateway(gateway_parameters=GatewayParameters(LOOPBACK, port, auth_token=self.secret))
        self._client = _Client(self.py4j.gateway_parameters)
        self.py4j.set_gateway_client(self._client)

    @contextlib.contextmanager
    def calling(self, failure: type[Exception] = JetError) -> Iterator[None]:
        """Around calls to Java: turns Py4J's exceptions into ours."""
        if not self._client.is_connected:
            raise JetError("this connection is closed")
        try:
            yield
        except Py4JJavaError as error:
            raise from_java(self.py4j.entry_point.explain(error.java_exception), failure) from None
        except Py4JNetworkError:
            raise JetError(GONE) from None

    def close(self) -> None:
        self._client.is_connected = False
        self.py4j.close()
        if self._jvm is not None:
            self._jvm.end()


class _Client(GatewayClient):  # type: ignore[misc]
    """Py4J asks the JVM whenever it prints a Java exception. This keeps the latest answers for after its end."""

    def __init__(self, parameters: GatewayParameters) -> None:
        super().__init__(gateway_parameters=parameters)
        self._traces: collections.deque[tuple[str, str]] = collections.deque(maxlen=_KEPT_TRACES)

    def send_command(self, command: str, retry: bool = True, binary: bool = False) -> Any:
        """Py4J's own would send a broken call again, and log that and every Ctrl-C with a traceback."""
        if binary:
            return super().send_command(command, retry, binary)
        if command.startswith(protocol.EXCEPTION_COMMAND_NAME) and (trace := dict(self._traces).get(command)):
            return trace
        connection = self._get_connection()
        try:
            response = connection.send_command(command)
            if response.startswith(protocol.ERROR + protocol.REFERENCE_TYPE):
                question = protocol.EXCEPTION_COMMAND_NAME + response[1:] + "\n" + protocol.END_COMMAND_PART
                self._traces.append((question, connection.send_command(question)))
        except BaseException:
            connection.close(True)
            raise
        self._give_back_connection(connection)
        return response


class _Jvm:
    """It ends when its standard input closes, which the system sees to even if this process is killed."""

    def __init__(self) -> None:
        # In a session of its own, Ctrl-C interrupts the program's action and not the JVM.
        try:
            self._process = subprocess.Popen(
                [*java.command(), "-jar", java.jar(), "gateway"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError:
            java.check_version()
            raise
        assert self._process.stdin is not None
        self._lifeline = self._process.stdin
        if os.name == "posix":
            os.register_at_fork(after_in_child=self._lifeline.close)
        self._greetings: queue.Queue[str] = queue.Queue()
        self._relay = threading.Thread(target=self._read, args=[self._process.stdout], name="jetsnake log", daemon=True)
        self._relay.start()

    def await_greeting(self, meanwhile: Callable[[], object]) -> tuple[int, str]:
        try:
            meanwhile()
            port, secret = self._greetings.get(timeout=_START_SECONDS).split()
        except BaseException as error:
            self._process.kill()
            self.end()
            if isinstance(error, (ValueError, queue.Empty)):
                java.check_version()
                raise JetError("the JVM did not start. What it said is on standard error") from None
            raise
        return int(port), secret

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
