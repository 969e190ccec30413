"""Gets a program's functions to the workers."""

from __future__ import annotations

import io
import pickle
import zipfile
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """cloudpickle drops the names of source files, without which a traceback says little."""
        if not isinstance(value, CodeType):
            return super().reducer_override(value)
        make, parts = self.dispatch_table[CodeType](value)
        return make, tuple(value.co_filename if type(p) is str and p == "<dynamic-code>" else p for p in parts)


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


def zip_cloudpickle(target: str) -> None:
    """With no dates in it, because what init.sh keeps in the cache is tied to the content of all that a job ships."""
    with zipfile.ZipFile(target, "w") as archive:
        for module in sorted(Path(cloudpickle.__path__[0]).glob("*.py")):
            archive.writestr(zipfile.ZipInfo("cloudpickle/" + module.name), module.read_bytes())
