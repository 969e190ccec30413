"""A step's keyword arguments, and the ``PythonServiceConfig`` that they stand for."""

from __future__ import annotations

import difflib
import os
import re
from datetime import timedelta
from typing import Any, Callable, Literal, Mapping, Sequence, TypedDict, Union

PathLike = Union[str, os.PathLike[str]]


class Settings(TypedDict, total=False):
    """What a step, or :func:`connect` for all steps, takes as keyword arguments. Times are in seconds."""

    parallelism: int
    project: PathLike
    handler: str
    parameters: Mapping[str, Any]
    env: Mapping[str, str]
    files: Mapping[str, PathLike]
    python_path: Sequence[PathLike]
    lookup_maps: Mapping[str, Literal["str", "int", "long"]]
    python: PathLike
    prebuilt: PathLike
    installer: Literal["pip", "uv"]
    wheel_dir: str
    cache: Literal["use", "refresh", "bypass"]
    gpus_per_worker: int
    max_batch_size: int
    max_item_size: int
    max_upload_size: int
    max_retries: int
    worker_memory_limit: int
    fork_after_import: bool
    latency_target: float | timedelta
    linger_time: float | timedelta
    call_timeout: float | timedelta
    slow_call_warning: float | timedelta
    setup_timeout: float | timedelta
    cleanup_timeout: float | timedelta


_SETTERS = {
    "python": "setPythonExecutable",
    "prebuilt": "setPrebuiltEnvironment",
    "installer": "setInstaller",
    "wheel_dir": "setWheelDir",
    "cache": "setCacheMode",
    "gpus_per_worker": "setGpusPerWorker",
    "max_batch_size": "setMaxBatchSize",
    "max_item_size": "setMaxItemSize",
    "max_upload_size": "setMaxUploadSize",
    "max_retries": "setMaxRetries",
    "worker_memory_limit": "setWorkerMemoryLimit",
    "fork_after_import": "setForkAfterImport",
    "latency_target": "setLatencyTarget",
    "linger_time": "setLingerTime",
    "call_timeout": "setCallTimeout",
    "slow_call_warning": "setSlowCallWarning",
    "setup_timeout": "setSetupTimeout",
    "cleanup_timeout": "setCleanupTimeout",
}

NAMES_IN_PYTHON = {
    **{setter: name for name, setter in _SETTERS.items()},
    **{setter[3].lower() + setter[4:]: name for name, setter in _SETTERS.items() if "_" in name},
    "addFile": "files",
    "addLookupMap": "lookup_maps",
    "pythonPath": "python_path",
    "baseDir": "project",
    "setHandlerFunction": "handler",
}

_ENUMS = {"installer": "Installer", "cache": "CacheMode"}
_KEY_TYPES = {"str": "java.lang.String", "int": "java.lang.Integer", "long": "java.lang.Long"}


def combine(defaults: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Checks the given settings, and brings them into one form. Mappings and paths add to the defaults."""
    combined = dict(defaults)
    for name, value in given.items():
        if name not in _FORMS:
            close = difflib.get_close_matches(name, _FORMS, 1)
            raise TypeError(f"there is no setting {name!r}" + (f". Did you mean {close[0]!r}?" if close else ""))
        try:
            value = _FORMS[name](value)
        except (TypeError, ValueError) as error:
            raise type(error)(f"{name}={value!r:.100} is not valid: {error}") from None
        if name in defaults and isinstance(value, (dict, list)):
            value = {**defaults[name], **value} if isinstance(value, dict) else value + defaults[name]
        combined[name] = value
    return combined


def configure(jvm: Any, config: Any, settings: Mapping[str, Any]) -> None:
    """Applies the settings that Java has a setter for, but for the search path."""
    for name, value in settings.items():
        if name in _ENUMS:
            value = getattr(jvm.io.jetsnake, _ENUMS[name]).valueOf(value.upper())
        elif isinstance(value, timedelta):
            value = jvm.java.time.Duration.ofNanos(min(value // timedelta(microseconds=1) * 1000, 2**63 - 1))
        if name in _SETTERS:
            getattr(config, _SETTERS[name])(value)
    for name, value in settings.get("env", {}).items():
        config.setEnv(name, value)
    for name, uri in settings.get("files", {}).items():
        config.addFile(name, *uri.split("#sha256=", 1))
    for name, key_type in settings.get("lookup_maps", {}).items():
        config.addLookupMap(name, jvm.java.lang.Class.forName(_KEY_TYPES[key_type]))


def location(path: PathLike) -> str:
    """The JVM's working directory need not be ours."""
    text = os.fspath(path)
    return text if re.match("(local|classpath|https?):", text) else os.path.abspath(text)


def _of(kind: type) -> Callable[[Any], Any]:
    def check(value: Any) -> Any:
        if not isinstance(value, kind) or (isinstance(value, bool) and kind is int):
            raise TypeError(f"it must be of type {kind.__name__}")
        return value

    return check


def _between(low: int, high: int) -> Callable[[Any], int]:
    def check(value: int) -> int:
        if not low <= _of(int)(value) <= high:
            raise ValueError(f"it must be from {low} to {high}")
        return value

    return check


def _one_of(*choices: str) -> Callable[[Any], str]:
    def check(value: str) -> str:
        if value not in choices:
            raise ValueError(f"it must be one of {', '.join(map(repr, choices))}")
        return value

    return check


def _names_to(form: Callable[[Any], Any]) -> Callable[[Any], dict[str, Any]]:
    return lambda mapping: {_of(str)(name): form(value) for name, value in _of(Mapping)(mapping).items()}


def _time(value: float | timedelta) -> timedelta:
    return value if isinstance(value, timedelta) else timedelta(seconds=value)


def _paths(paths: PathLike | Sequence[PathLike]) -> list[str]:
    return [location(path) for path in ([paths] if isinstance(paths, (str, os.PathLike)) else paths)]


_INT, _LONG = 2**31 - 1, 2**63 - 1

_FORMS: dict[str, Callable[[Any], Any]] = {
    "parallelism": _between(1, _INT),
    "project": location,
    "handler": _of(str),
    "parameters": _names_to(lambda value: value),
    "env": _names_to(_of(str)),
    "files": _names_to(location),
    "python_path": _paths,
    "lookup_maps": _names_to(_one_of(*_KEY_TYPES)),
    "python": os.fspath,
    "prebuilt": os.fspath,
    "installer": _one_of("pip", "uv"),
    "wheel_dir": _of(str),
    "cache": _one_of("use", "refresh", "bypass"),
    "gpus_per_worker": _between(0, _INT),
    "max_batch_size": _between(1, _INT),
    "max_item_size": _between(1, _LONG),
    "max_upload_size": _between(1, _LONG),
    "max_retries": _between(0, _INT),
    "worker_memory_limit": _between(1, _LONG),
    "fork_after_import": _of(bool),
    "latency_target": _time,
    "linger_time": _time,
    "call_timeout": _time,
    "slow_call_warning": _time,
    "setup_timeout": _time,
    "cleanup_timeout": _time,
}
