"""Starting child processes, and ending them together with everything they started or left on disk."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import time

_PR_SET_CHILD_SUBREAPER = 36
_TERM_GRACE_SECONDS = 0.5  # Short: it counts against the five seconds that a cancel may take.
_KILL_WAIT_SECONDS = 2.0


def adopt_orphans() -> None:
    """Has Linux hand us every orphaned descendant, so that a daemon cannot escape by leaving its process group."""
    if sys.platform == "linux":
        with contextlib.suppress(ImportError):  # Python can be built without ctypes; process groups remain.
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def spawn(argv: list[str], cwd: str, variables: dict[str, str | None]) -> tuple[int, int]:
    """Starts a session leader with empty input. Returns its pid and the pipe that carries both its outputs."""
    environment = dict(os.environb)
    for name, value in variables.items():
        if value is None:
            environment.pop(name.encode(), None)
        else:
            environment[name.encode()] = value.encode()
    output, output_writer = os.pipe()
    pid = os.fork()
    if pid == 0:
        try:
            os.setsid()
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(output_writer, 1)
            os.dup2(output_writer, 2)
            for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and exec would keep that.
                signal.signal(number, signal.SIG_DFL)
            os.chdir(cwd.encode())
            os.execvpe(argv[0].encode(), [argument.encode() for argument in argv], environment)
        except BaseException as error:
            os.write(2, f"cannot run {argv[0]}: {error}\n".encode(errors="replace"))
        finally:
            os._exit(127)
    os.close(output_writer)
    os.set_blocking(output, False)
    return pid, output


def is_child(pid: int) -> bool:
    """Whether we have yet to reap it."""
    try:
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def reap() -> list[tuple[int, int]]:
    """Collects the pid and wait status of each child that has ended."""
    ended = []
    with contextlib.suppress(ChildProcessError):
        while True:
            pid, status = os.waitpid(-1, os.WNOHANG)
            if pid == 0:
                break
            ended.append((pid, status))
    return ended


def decode_status(status: int) -> tuple[int, str | None]:
    """Returns the exit code and, if a signal ended the process, the signal's name."""
    if not os.WIFSIGNALED(status):
        return os.WEXITSTATUS(status), None
    number = os.WTERMSIG(status)
    names = {known.value: known.name for known in signal.Signals}
    return 128 + number, names.get(number, f"signal {number}")


def signal_group(group: int, number: int) -> bool:
    """Returns whether the group has a member that we may signal."""
    try:
        os.killpg(group, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


def kill_tree(leader: int) -> None:
    _signal_each([leader, *_descendants(leader)], signal.SIGKILL)
    signal_group(leader, signal.SIGKILL)


def end_everything(groups: set[int]) -> None:
    """Terminates all our descendants, waits a moment, and kills those that remain."""
    for number, patience in ((signal.SIGTERM, _TERM_GRACE_SECONDS), (signal.SIGKILL, _KILL_WAIT_SECONDS)):
        deadline = time.monotonic() + patience
        signalled = False
        while time.monotonic() < deadline:
            reap()
            groups = {group for group in groups if signal_group(group, 0)}
            remaining = _descendants(os.getpid())
            if not groups and not remaining:
                return
            if number == signal.SIGKILL or not signalled:  # Killing repeats, to catch what forked meanwhile.
                _signal_each(remaining, number)
                for group in groups:
                    signal_group(group, number)
                signalled = True
            time.sleep(0.01)


def remove_directory(path: str) -> None:
    """Removes what it can of a tree, read-only directories included, without following links."""
    with contextlib.suppress(OSError):
        os.chmod(path, 0o700)
        for entry in list(os.scandir(path)):
            if entry.is_dir(follow_symlinks=False):
                remove_directory(entry.path)
            else:
                os.unlink(entry.path)
        os.rmdir(path)


def _signal_each(pids: list[int], number: int) -> None:
    for pid in pids:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)


def _descendants(root: int) -> list[int]:
    if sys.platform != "linux":
        return []
    children: dict[int, list[int]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as stat:
            parent = int(stat.read().rpartition(b")")[2].split()[1])
            children.setdefault(parent, []).append(int(name))
    found = children.pop(root, [])
    for pid in found:
        found.extend(children.pop(pid, []))
    return found
