"""The keyword arguments of a step. ``SettingTest`` writes this file from the Java class ``Setting``."""

from __future__ import annotations

import os
from datetime import timedelta
from typing import Any, Literal, Mapping, NamedTuple, Sequence, TypedDict, Union

PathLike = Union[str, os.PathLike[str]]


class Settings(TypedDict, total=False):
    """What a step, or :func:`connect` for all steps, takes as keyword arguments. Times are in seconds.

    >>> settings = jetsnake.Settings(parallelism=2, call_timeout=60)
    >>> jet.items(1, 2).map(str, **settings).collect()
    ['1', '2']
    """

    parallelism: int
    project: PathLike
    handler: str
    requirements: Sequence[str]
    parameters: Mapping[str, Any]
    env: Mapping[str, str]
    files: Mapping[str, PathLike]
    python_path: Sequence[PathLike]
    lookup_maps: Mapping[str, Literal["str", "int", "long"]]
    python: PathLike
    prebuilt: PathLike
    installer: Literal["pip", "uv"]
    wheel_dir: PathLike
    cache: Literal["use", "refresh", "bypass"]
    workers: int | tuple[int, int]
    gpus_per_worker: int
    max_upload_size: int
    max_batch_size: int
    max_item_size: int
    latency_target: float | timedelta
    linger_time: float | timedelta
    fork_after_import: bool
    call_timeout: float | timedelta
    slow_call_warning: float | timedelta
    setup_timeout: float | timedelta
    cleanup_timeout: float | timedelta
    max_retries: int
    max_consecutive_failures: int
    worker_memory_limit: int
    updatable: bool
    version: str


class Entry(NamedTuple):
    kind: str
    name: str
    setter: str
    default: int | None = None


TABLE = {
    "parameters": Entry("PARAMETERS", "parameters", "setParameter"),
    "env": Entry("VARIABLES", "variables", "setEnv"),
    "files": Entry("FILES", "files", "addFile"),
    "python_path": Entry("PATHS", "pythonPath", "addPythonPath"),
    "lookup_maps": Entry("KEY_TYPES", "lookupMaps", "addLookupMap"),
    "python": Entry("PATH", "pythonExecutable", "setPythonExecutable"),
    "prebuilt": Entry("PATH", "prebuiltEnvironment", "setPrebuiltEnvironment"),
    "installer": Entry("CHOICE", "installer", "setInstaller"),
    "wheel_dir": Entry("PATH", "wheelDir", "setWheelDir"),
    "cache": Entry("CHOICE", "cacheMode", "setCacheMode"),
    "workers": Entry("RANGE", "workers", "setWorkers"),
    "gpus_per_worker": Entry("COUNT", "gpusPerWorker", "setGpusPerWorker", 0),
    "max_upload_size": Entry("SIZE", "maxUploadSize", "setMaxUploadSize", 2147483648),
    "max_batch_size": Entry("COUNT", "maxBatchSize", "setMaxBatchSize"),
    "max_item_size": Entry("SIZE", "maxItemSize", "setMaxItemSize", 268435456),
    "latency_target": Entry("TIME", "latencyTarget", "setLatencyTarget"),
    "linger_time": Entry("TIME", "lingerTime", "setLingerTime"),
    "fork_after_import": Entry("SWITCH", "forkAfterImport", "setForkAfterImport"),
    "call_timeout": Entry("TIME", "callTimeout", "setCallTimeout"),
    "slow_call_warning": Entry("TIME", "slowCallWarning", "setSlowCallWarning"),
    "setup_timeout": Entry("TIME", "setupTimeout", "setSetupTimeout"),
    "cleanup_timeout": Entry("TIME", "cleanupTimeout", "setCleanupTimeout"),
    "max_retries": Entry("COUNT", "maxRetries", "setMaxRetries", 0),
    "max_consecutive_failures": Entry("COUNT", "maxConsecutiveFailures", "setMaxConsecutiveFailures", 1000),
    "worker_memory_limit": Entry("SIZE", "workerMemoryLimit", "setWorkerMemoryLimit"),
    "updatable": Entry("SWITCH", "updatable", "setUpdatable"),
    "version": Entry("TEXT", "version", "setVersion"),
}
