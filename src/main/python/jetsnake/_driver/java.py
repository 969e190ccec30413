"""Finds Java and our jars."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import zlib
from pathlib import Path

from jetsnake._driver.errors import JetError

PACKAGE = Path(__file__).resolve().parent.parent

LOOPBACK = "127.0.0.1"
_OLDEST = 17
_OWN_HAZELCAST = "JETSNAKE_HAZELCAST_JAR"
_ADVICE = f"Jetsnake needs Java {_OLDEST} or newer. Install a JDK or JRE, and put it on PATH or point JAVA_HOME at it"


def command(is_member: bool = False) -> list[str]:
    """What runs the command line's jar, once its arguments are added."""
    java = _executable()
    # Hazelcast uses Unsafe, of which Java warns from 24 on.
    # Most code that starts a member never runs again, so compiling waits longer than usual.
    options = ["-Dsun.misc.unsafe.memory.access=allow", "-XX:CompileThresholdScaling=5", *_class_archive(java)]
    if is_member:  # Out of memory, it would neither answer nor exit.
        options.append("-XX:+ExitOnOutOfMemoryError")
    return [java, *options, *shlex.split(os.environ.get("JAVA_OPTS", ""))]


def check_version() -> None:
    """Raises if that Java is too old, or does not run. It takes a start of the JVM."""
    java = _executable()
    try:
        said = subprocess.run([java, "-version"], capture_output=True, text=True, errors="replace", timeout=60).stderr
    except (OSError, subprocess.TimeoutExpired) as error:
        raise JetError(f"{java} does not run ({error}). {_ADVICE}") from None
    version = re.search(r'version "(?:1\.)?(\d+)', said)
    if version is None:
        raise JetError(f"{java} does not run ({said.strip()}). {_ADVICE}")
    if int(version[1]) < _OLDEST:
        raise JetError(f"{java} is Java {version[1]}. {_ADVICE}")


def jar() -> str:
    """In the wheel, or else where Maven puts it in the checkout that holds this file."""
    name = "jetsnake-cli.jar" if os.environ.get(_OWN_HAZELCAST) else "jetsnake-start.jar"
    for directory in (PACKAGE / "_jars", PACKAGE.parent.parent.parent.parent / "target"):
        if (directory / name).is_file():
            return str(directory / name)
    raise JetError(f"{PACKAGE} has no jars. Install Jetsnake with pip, or run 'mvn package' in its checkout")


def _executable() -> str:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=os.path.join(home, "bin") if home else None)
    if java is None:
        raise JetError(f"there is no java {f'under JAVA_HOME ({home})' if home else 'on PATH'}. {_ADVICE}")
    return java


def _class_archive(java: str) -> list[str]:
    """The options for class-data sharing. The JVM makes the archive when it finds none."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    is_wanted = os.environ.get("JETSNAKE_CLASS_ARCHIVE") != "off" and not os.environ.get(_OWN_HAZELCAST)
    if not (is_wanted and os.name == "posix" and os.path.isabs(cache)):
        return []
    key = zlib.crc32(os.fsencode(f"{os.path.realpath(java)} {jar()}"))
    archive = os.path.join(cache, "jetsnake", "class-archives", f"{key}.jsa")
    # The JVM ignores an archive that is out of date, and would say so on standard output.
    sharing = [f"-XX:SharedArchiveFile={archive}", "-Xlog:disable"] if _is_whole(archive) else []
    return [f"-Djetsnake.class.archive={archive}", *sharing]


def _is_whole(archive: str) -> bool:
    """One that was cut short would crash the JVM. Its stamp has its size."""
    try:
        return b".jsa %d " % os.path.getsize(archive) in Path(archive + ".stamp").read_bytes()
    except OSError:
        return False
