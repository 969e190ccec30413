"""The ``jetsnake`` command that pip installs. It hands over to the JVM."""

from __future__ import annotations

import os
import subprocess
import sys

import cloudpickle
import py4j
import tqdm

from jetsnake._driver import java
from jetsnake._driver.errors import JetError


def main() -> int:
    packages = [str(java.PACKAGE), *py4j.__path__, *cloudpickle.__path__, *tqdm.__path__]
    _activate_own_environment()
    terminals = "".join(str(fd) for fd in (1, 2) if os.isatty(fd))
    try:
        java.check_version()
        command = [
            *java.command(is_member=sys.argv[1:2] == ["member"]),
            f"-Djetsnake.terminals={terminals}",
            f"-Djetsnake.python.packages={os.pathsep.join(packages)}",
            *("-jar", java.jar(), *sys.argv[1:]),
        ]
    except JetError as error:
        print(f"jetsnake: {error}", file=sys.stderr)
        return 1
    if os.name == "posix":
        os.execv(command[0], command)
    return subprocess.call(command)


def _activate_own_environment() -> None:
    """Handlers and programs expect the packages that stand next to this command, unless it was installed as a tool."""
    is_tool = any(os.path.exists(os.path.join(sys.prefix, mark)) for mark in ("pipx_metadata.json", "uv-receipt.toml"))
    if sys.prefix != sys.base_prefix and not is_tool and not os.environ.get("VIRTUAL_ENV"):
        os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
