"""Finds Java and our jars."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from jetsnake._driver.errors import JetError

PACKAGE = Path(__file__).resolve().parent.parent

_OLDEST = 17
_ADVICE = f"Jetsnake needs Java {_OLDEST} or newer. Install a JDK or JRE, and put it on PATH or point JAVA_HOME at it"


def command() -> list[str]:
    """What runs the command line's jar, once its arguments are added."""
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=os.path.join(home, "bin") if home else None)
    if java is None:
        raise JetError(f"there is no java {f'under JAVA_HOME ({home})' if home else 'on PATH'}. {_ADVICE}")
    try:
        said = subprocess.run([java, "-version"], capture_output=True, text=True, errors="replace", timeout=60).stderr
    except (OSError, subprocess.TimeoutExpired) as error:
        raise JetError(f"{java} does not run ({error}). {_ADVICE}") from None
    version = re.search(r'version "(?:1\.)?(\d+)', said)
    if version is None:
        raise JetError(f"{java} does not run ({said.strip()}). {_ADVICE}")
    if int(version[1]) < _OLDEST:
        raise JetError(f"{java} is Java {version[1]}. {_ADVICE}")
    # Hazelcast uses Unsafe, of which Java warns from 24 on.
    return [java, "-Dsun.misc.unsafe.memory.access=allow", *shlex.split(os.environ.get("JAVA_OPTS", ""))]


def jar() -> str:
    """In the wheel, or else where Maven puts it in the checkout that holds this file."""
    for directory in (PACKAGE / "_jars", PACKAGE.parent.parent.parent.parent / "target"):
        if (directory / "jetsnake-cli.jar").is_file():
            return str(directory / "jetsnake-cli.jar")
    raise JetError(f"{PACKAGE} has no jars. Install Jetsnake with pip, or run 'mvn package' in its checkout")
