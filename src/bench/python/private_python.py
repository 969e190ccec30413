"""Makes an installation of the running Python that may be changed or deleted: ``private_python.py DIRECTORY``.

It has its own binary and an empty site-packages, and links to the standard library.
"""

import os
import shutil
import sys
from pathlib import Path


def make(prefix: Path) -> None:
    standard = Path(os.__file__).parent
    library = prefix / "lib" / standard.name
    (library / "site-packages").mkdir(parents=True)
    for entry in standard.iterdir():
        if entry.name not in ("site-packages", "EXTERNALLY-MANAGED"):
            (library / entry.name).symlink_to(entry)
    for entry in standard.parent.glob("libpython*"):
        (prefix / "lib" / entry.name).symlink_to(entry)
    (prefix / "bin").mkdir()
    shutil.copy(os.path.realpath(sys.executable), prefix / "bin" / "python3")


if __name__ == "__main__":
    make(Path(sys.argv[1]))
