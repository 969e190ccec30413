import json
import os
import signal
import socket
import subprocess
import sys
import textwrap

import pytest
from driving import COMMAND, PATIENCE, descendants, environment, is_running, pid_in, run, until
from py4j.java_gateway import GatewayParameters, JavaGateway
from py4j.protocol import Py4JError

import jetsnake
from jetsnake._driver import planning

BLOCKED = """
    import ctypes, os, pathlib, signal, sys, time, jetsnake
    signal.signal(signal.SIGINT, signal.default_int_handler)
    out = pathlib.Path(sys.argv[1])
    jet = jetsnake.connect()
    stuck = jet.items(1).map(lambda n: ((out / "worker").write_text(str(os.getpid())), time.sleep(3600)))
    (out / "program").write_text(str(os.getpid()))
"""


@pytest.fixture
def launch(tmp_path):
    """Starts a program whose job is stuck, and returns it once that is so, with all its processes."""
    started = []

    def start(way, rest):
        (tmp_path / "app.py").write_text(textwrap.dedent(BLOCKED) + textwrap.dedent(rest))
        (tmp_path / "tmp").mkdir()
        options = f"{os.environ['JAVA_OPTS']} -Djava.io.tmpdir={tmp_path / 'tmp'}"
        process = subprocess.Popen(
            [*([COMMAND, "submit"] if way == "submit" else [sys.executable]), tmp_path / "app.py", tmp_path],
            env=environment(JAVA_OPTS=options),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        started.append(process)
        pid_in(tmp_path / "worker")
        return process, {process.pid: "", **descendants(process.pid)}

    yield start
    for process in started:
        process.kill()
        process.communicate(timeout=PATIENCE)


@pytest.mark.slow
def test_submit_gives_the_program_its_arguments_and_environment_and_exits_with_its_code(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/helper.py").write_text("def double(n): return 2 * n")
    (tmp_path / "app.py").write_text(
        "import json, os, sys, helper, jetsnake\n"
        "results = jetsnake.connect().items(2).map(helper.double).map(lambda n: [n, hash('a') == HASH]).collect()\n"
        "lines = open(f'/proc/{os.getppid()}/cmdline').read() + open('/proc/self/cmdline').read()\n"
        "print(json.dumps([results, sys.argv[1:], dict(os.environ), lines]))\n"
        "sys.exit(42)".replace("results =", "HASH = hash('a'); results =")
    )
    variables = environment(PYTHONPATH="/was/there", JETSNAKE_DRIVER_PYTHON=sys.executable, OMP_NUM_THREADS="3")
    own = ["a b", "-x", "--config", "its own"]
    done = run(COMMAND, "submit", "app.py", "--py-files", "lib/helper.py", *own, cwd=tmp_path, env=variables)
    assert (done.returncode, done.stderr) == (42, "")
    results, arguments, seen, command_lines = json.loads(done.stdout)
    assert (results, arguments) == ([[4, True]], own)
    extra, package, earlier = seen["PYTHONPATH"].split(os.pathsep)
    assert (extra, earlier) == (str(tmp_path / "lib"), "/was/there")
    assert not os.path.exists(package)
    assert (seen["PYTHONUNBUFFERED"], seen["OMP_NUM_THREADS"]) == ("1", "3")
    assert len(seen["JETSNAKE_GATEWAY_SECRET"]) == 64 and seen["JETSNAKE_GATEWAY_SECRET"] not in command_lines


@pytest.mark.slow
def test_the_programs_interpreter_is_the_first_that_is_named(tmp_path):
    (tmp_path / "app.py").write_text("import os, sys; print(os.path.basename(sys.executable))")
    for name in "abcd":
        (tmp_path / name).symlink_to(os.path.realpath(sys.executable))
    flags = [f"--driver-python={tmp_path}/a", f"--python={tmp_path}/b"]
    variables = [("JETSNAKE_DRIVER_PYTHON", f"{tmp_path}/c"), ("JETSNAKE_PYTHON", f"{tmp_path}/d")]
    chosen = [
        run(COMMAND, "submit", tmp_path / "app.py", *flags[n:], env=environment(**dict(variables[max(0, n - 2) :])))
        for n in range(5)
    ]
    assert [done.stdout.strip() for done in chosen] == ["a", "b", "c", "d", "python3"]
    missing = run(COMMAND, "submit", tmp_path / "app.py", "--python", tmp_path / "e")
    assert missing.returncode == 2 and f"cannot run the interpreter {tmp_path}/e" in missing.stderr


@pytest.mark.parametrize(
    ("way", "victim", "rest"),
    [
        ("python", "program", "os.fork() or (os.setsid(), os.close(1), os.close(2), time.sleep(20), os._exit(0))\n"),
        ("python", "jvm", ""),
        ("submit", "program", ""),
        ("submit", "jvm", "future = stuck.collect_async()\nwhile not (out / 'worker').exists(): time.sleep(0.01)\n"),
    ],
)
@pytest.mark.slow
def test_nothing_outlives_a_killed_side(launch, tmp_path, way, victim, rest):
    deaf = "signal.signal(signal.SIGTERM, signal.SIG_IGN); ctypes.PyDLL(None).sleep(3600)"
    process, everything = launch(way, rest + (deaf if "async" in rest else "stuck.collect()"))
    program = pid_in(tmp_path / "program")
    forked = [pid for pid, command in everything.items() if "fork" in rest and "app.py" in command]
    jvm = process.pid if way == "submit" else next(pid for pid, line in everything.items() if " gateway" in line)
    os.kill(program if victim == "program" else jvm, signal.SIGKILL)
    until(lambda: not any(is_running(pid) for pid in everything if pid not in forked))
    for pid in forked:  # It had a copy of the pipe that ties the JVM to the program.
        assert is_running(pid)
        os.kill(pid, signal.SIGKILL)
    output = process.communicate(timeout=PATIENCE)[0]
    assert not list((tmp_path / "tmp").glob("jetsnake-[rd]*"))
    if (way, victim) == ("python", "jvm"):
        assert output.endswith("jetsnake.JetError: the JVM has ended. Start another with jetsnake.connect()\n")
        assert "py4j" not in output


@pytest.mark.slow
def test_ctrl_c_cancels_a_blocking_action_and_the_connection_goes_on(launch, tmp_path):
    process, _ = launch(
        "python",
        """
        try:
            stuck.collect()
        except KeyboardInterrupt:
            print(os.path.exists("/proc/" + (out / "worker").read_text()), jet.items(5).collect())
        """,
    )
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=PATIENCE)[0] == "False [5]\n"


def test_java_exceptions_can_be_printed_after_the_connection_has_closed():
    with pytest.raises(Py4JError) as last, jetsnake.connect() as jet:
        with pytest.raises(Py4JError) as first:
            jet.jvm.java.lang.Integer.parseInt("one")
        jet.jvm.java.lang.Integer.parseInt("two")
    assert 'NumberFormatException: For input string: "one"' in str(first.value)
    assert 'NumberFormatException: For input string: "two"' in str(last.value)


def test_the_gateway_and_the_data_socket_listen_on_loopback_and_refuse_a_wrong_secret(jet):
    session = jet._session
    port = session.gateway.py4j.gateway_parameters.port
    for secret in (None, "0" * 64):
        stranger = JavaGateway(gateway_parameters=GatewayParameters("127.0.0.1", port, auth_token=secret))
        with pytest.raises(Py4JError):
            stranger.jvm.java.lang.System.getProperty("user.name")
        stranger.close()
    data_port = session.driver.run(planning.document_of(nodes=[], has_batches=False, is_stream=False, is_ordered=False))
    for number in (port, data_port):
        sockets = [line.split() for table in ("tcp", "tcp6") for line in open(f"/proc/net/{table}")]  # noqa: SIM115
        listening = [fields[1] for fields in sockets if fields[1].endswith(f":{number:04X}") and fields[3] == "0A"]
        assert listening and all(address.endswith(f"0100007F:{number:04X}") for address in listening)
    with socket.create_connection(("127.0.0.1", data_port), PATIENCE) as stranger:
        stranger.sendall(b"0" * 64)
        assert stranger.recv(1) == b""


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (None, "there is no java under JAVA_HOME"),
        ("echo 'java version \"1.8.0_402\"' >&2", "is Java 8. Jetsnake needs Java 17 or newer"),
        ("echo 'openjdk version \"11.0.2\" 2019-01-15' >&2", "is Java 11"),
        ("echo 'No Java runtime present' >&2; exit 1", "does not run .No Java runtime present"),
    ],
)
def test_a_missing_or_old_java_is_explained(tmp_path, monkeypatch, script, expected):
    if script is not None:
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin/java").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin/java").chmod(0o700)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(jetsnake.JetError, match=expected):
        jetsnake.connect()
