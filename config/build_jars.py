"""The wheel's build hook: has Maven build the jars unless they are up to date, and puts them into the package."""

from __future__ import annotations

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

JARS = ("jetsnake.jar", "jetsnake-cli.jar", "jetsnake-start.jar", "lib/hazelcast.jar", "lib/kafka", "lib/s3")


class Jars(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if is_stale(root):
            maven = shutil.which("mvn")
            if maven is None:
                raise SystemExit(
                    "Building Jetsnake from source needs Maven and a JDK (17 or newer), and mvn is not on PATH"
                )
            command = [maven, "--batch-mode", "--quiet", "-DskipTests", "-Dmaven.test.skip=true", "package"]
            if subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, timeout=1800).returncode:
                raise SystemExit("Maven could not build Jetsnake's jars. It needs a JDK, 17 or newer")
        if version != "editable":  # That finds the jars where they are.
            for name in JARS:
                build_data["force_include"][str(root / "target" / name)] = f"jetsnake/_jars/{name}"


def is_stale(root: Path) -> bool:
    if not all((root / "target" / name).exists() for name in JARS):
        return True
    sources = [*root.glob("src/main/**/*.java"), *root.glob("src/main/**/*.py"), *root.glob("src/legacy/**/*.java")]
    newest = max(path.stat().st_mtime for path in [root / "pom.xml", *sources])
    return newest > (root / "target" / "jetsnake-cli.jar").stat().st_mtime
