"""``connect``, which imports little, so that the rest of the package loads while the JVM starts."""

from __future__ import annotations

import importlib
import os
from typing import TYPE_CHECKING, Any, Sequence

from jetsnake._driver.arguments import checkpoint_root, text
from jetsnake._driver.keywords import PathLike
from jetsnake._driver.settings import combine

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from jetsnake._driver.connection import Jet
    from jetsnake._driver.keywords import Settings


def connect(
    cluster: str | Sequence[str] | None = None,
    *,
    cluster_name: str | None = None,
    max_async_jobs: int = 8,
    verbose: bool = False,
    progress: bool | None = None,
    config: PathLike | None = None,
    checkpoint_dir: PathLike | None = None,
    **settings: Unpack[Settings],
) -> Jet:
    """Starts a JVM with an embedded member, or with a client of the members at ``"host:port"``.

    ``config`` is the path of a ``hazelcast-client.yaml`` or ``.xml``, for credentials, TLS and discovery.

    Under ``jetsnake submit`` it uses that command's JVM, and by default its ``--cluster``. The settings are the
    defaults of every step. Further ``_async`` actions wait while ``max_async_jobs`` are running. ``verbose`` shows what
    workers print on an embedded member. ``progress`` turns the bar on or off that a terminal or a notebook gets.

    Named streams keep their checkpoints in ``checkpoint_dir``: a directory that all members share, an ``s3://`` URL, or
    ``"memory"`` for none. The default is ``JETSNAKE_CHECKPOINT_DIR``, or else the members' own directory.

    >>> with jetsnake.connect(parallelism=2) as jet:
    ...     jet.items("a", "b").map(str.upper).collect()
    ['A', 'B']
    """
    if max_async_jobs < 1:
        raise ValueError(f"max_async_jobs must be at least 1, but is {max_async_jobs}")
    if cluster is None:
        addresses = os.environ.get("JETSNAKE_CLUSTER", "") if config is None else ""
    else:
        addresses = text(cluster if isinstance(cluster, str) else ",".join(cluster), "the cluster's address")
    if config is None:
        name = cluster_name or os.environ.get("JETSNAKE_CLUSTER_NAME", "")
        file = os.environ.get("JETSNAKE_CLIENT_CONFIG", "")
    else:
        name, file = cluster_name or "", os.path.abspath(text(os.fspath(config), "config"))
    defaults = combine(_inherited_settings(), settings)
    root = checkpoint_root(checkpoint_dir)
    from jetsnake._driver.gateway import Gateway  # A step's module may import connect, and workers lack Py4J.

    gateway = Gateway(meanwhile=lambda: importlib.import_module("jetsnake._driver.connection"))
    from jetsnake._driver.connection import Jet
    from jetsnake._driver.session import Session

    return Jet(Session(gateway, addresses, name, file, max_async_jobs, verbose, progress, root, defaults))


def _inherited_settings() -> dict[str, Any]:
    """What ``jetsnake submit`` was told, and a hash seed, so that ``hash`` gives the same here and in the workers."""
    variables = os.environ
    settings: dict[str, Any] = {}
    if variables.get("JETSNAKE_PY_FILES"):
        settings["python_path"] = variables["JETSNAKE_PY_FILES"].split(os.pathsep)
    if "JETSNAKE_WORKER_PYTHON" in variables:
        settings["python"] = variables["JETSNAKE_WORKER_PYTHON"]
    if variables.get("PYTHONHASHSEED", "").isdigit():
        settings["env"] = {"PYTHONHASHSEED": variables["PYTHONHASHSEED"]}
    return settings
