"""Gets a program's functions to the workers."""

from __future__ import annotations

import functools
import io
import os
import pickle
import sys
import zipfile
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, Mapping, Sequence

import cloudpickle

from jetsnake._handler.naming import recipe_of

_MAX_DEFINITION = 1 << 20


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, CodeType):
            reduced = super().reducer_override(value)  # It has none for what can be imported.
            recipe = recipe_of(value) if isinstance(value, FunctionType) and reduced is not NotImplemented else None
            return reduced if recipe is None else _decorated_again(value, *recipe)
        # cloudpickle drops the names of source files, without which a traceback says little.
        make, parts = self.dispatch_table[CodeType](value)
        return make, tuple(value.co_filename if type(p) is str and p == "<dynamic-code>" else p for p in parts)


def _decorated_again(wrapper: FunctionType, decorator: str, options: dict[str, Any], function: Any) -> Any:
    """Applies the decorator by its public name, so that the job gets the wrapper of whichever release runs it."""
    decorate = functools.partial(getattr(sys.modules["jetsnake"], decorator), **options)
    added = {name: value for name, value in vars(wrapper).items() if not name.startswith(("_jetsnake", "__wrapped__"))}
    return decorate, (function,), added or None


def pickled(value: object, name: str) -> bytes:
    output = io.BytesIO()
    try:
        _Pickler(output, 4).dump(value)
    except (TypeError, pickle.PicklingError) as error:
        raise TypeError(
            f"{name} cannot be sent to the workers: {error}. Create such objects in the worker, "
            "for example in the __init__ of a class with a __call__ method"
        ) from None
    return output.getvalue()


def pickled_arguments(code: object, args: Sequence[Any], kwargs: Mapping[str, Any]) -> bytes | None:
    """For the ``__init__`` of a step's class."""
    if not isinstance(args, (list, tuple)) or not isinstance(kwargs, Mapping):
        raise TypeError("args= takes a list or a tuple, and kwargs= a dict")
    if not args and not kwargs:
        return None
    is_a_steps_class = isinstance(code, type) and any("__call__" in vars(base) for base in code.__mro__)
    if not is_a_steps_class and not isinstance(code, (str, os.PathLike)):
        raise TypeError("args= and kwargs= are for a class with __call__. For a function, use functools.partial")
    return pickled((tuple(args), dict(kwargs)), "args= and kwargs=")


class _Bounded(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + memoryview(data).nbytes > _MAX_DEFINITION:
            raise ValueError(f"with the globals that it uses, it has more than {_MAX_DEFINITION} bytes")
        return super().write(data)


def main_definitions() -> dict[str, bytes | str]:
    """The program's own classes and functions, which a model file may name. Each is a pickle, or why there is none."""
    definitions: dict[str, bytes | str] = {}
    # The program goes on in another thread meanwhile. Unlike listing the items, copying gives it no turn.
    for name, value in vars(sys.modules["__main__"]).copy().items():
        if issubclass(type(value), (type, FunctionType)) and (value.__module__, value.__qualname__) == (
            "__main__",
            name,
        ):
            output = _Bounded()
            try:
                _Pickler(output, 5).dump(value)  # This protocol shows an array's size without copying it.
                definitions[name] = output.getvalue()
            except Exception as error:  # No step may ever need it.
                definitions[name] = str(error)
    return definitions


def zip_cloudpickle(target: str) -> None:
    """With no dates in it, because what init.sh keeps in the cache is tied to the content of all that a job ships."""
    with zipfile.ZipFile(target, "w") as archive:
        for module in sorted(Path(cloudpickle.__path__[0]).glob("*.py")):
            archive.writestr(zipfile.ZipInfo("cloudpickle/" + module.name), module.read_bytes())
