"""What the member needs to know about this interpreter in order to lay out a virtual environment for it."""

from __future__ import annotations

import os
import site
import sys

_DEBIAN_WHEELS = "/usr/share/python-wheels"


def describe_interpreter() -> dict[str, object]:
    release = "{}.{}".format(*sys.version_info)
    library = "python" + release + ("t" if "t" in sys.abiflags else "")
    binary = os.path.realpath(sys.executable)
    home = os.path.dirname(binary)

    # This process runs without the site module, which is what would notice a virtual environment.
    prefix = os.path.dirname(os.path.dirname(sys.executable))
    settings = _read_settings(os.path.join(prefix, "pyvenv.cfg"))
    venv_packages = [os.path.join(prefix, "lib", library, "site-packages")] if settings else []
    system_packages = [site.getusersitepackages(), *site.getsitepackages([sys.base_prefix, sys.base_exec_prefix])]

    return {
        "binary": binary,
        "home": settings.get("home", home),
        "version": "{}.{}.{}".format(*sys.version_info),
        "build": " ".join([sys.version, sys.platform, os.uname().machine, sys.abiflags]),
        "library": library,
        "venv_packages": venv_packages,
        "system_packages": system_packages,
        "pip_wheel": _bundled_pip(),
    }


def _read_settings(path: str) -> dict[str, str]:
    if not os.path.isfile(path):
        return {}
    with open(path, encoding="utf-8") as lines:
        return {key.strip(): value.strip() for key, _, value in (line.partition("=") for line in lines)}


def _bundled_pip() -> str | None:
    """The wheel that ensurepip would install. pip can run straight from it."""
    for directory in (os.path.join(os.path.dirname(os.__file__), "ensurepip", "_bundled"), _DEBIAN_WHEELS):
        for name in os.listdir(directory) if os.path.isdir(directory) else []:
            if name.startswith("pip-") and name.endswith(".whl"):
                return os.path.join(directory, name)
    return None
