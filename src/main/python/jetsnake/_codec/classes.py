"""Classes that were pickled by value: those of a driving program's ``__main__``, and those made within functions."""

from __future__ import annotations

import io
import pickle
import sys
from typing import Any, Mapping


class NotInMainError(AttributeError):
    """The program has offered nothing of that name."""


class Unpickler(pickle.Unpickler):
    """cloudpickle finds a class that this process already has, but then overwrites it with the copy in the pickle.

    The copy's methods have globals of their own, and its attributes are as they were when it was pickled.
    """

    def __init__(self, data: bytes) -> None:
        super().__init__(io.BytesIO(data))
        self._known: list[type] = []

    def find_class(self, module: str, name: str) -> Any:
        try:
            found = super().find_class(module, name)
        except AttributeError as error:
            if module == "__main__":
                raise NotInMainError(*error.args) from None
            raise
        if not module.startswith("cloudpickle"):
            return found
        known = self._known  # Not self, or the unpickler's memo would hold it in a cycle.

        def make(*arguments: Any) -> Any:
            from cloudpickle import cloudpickle

            was_known = arguments[-2] in cloudpickle._DYNAMIC_CLASS_TRACKER_BY_ID
            made = found(*arguments)
            known.extend([made] if was_known else [])
            return made

        def fill(made: type, state: Any) -> Any:
            return made if any(made is each for each in known) else found(made, state)

        return {"_make_skeleton_class": make, "_make_skeleton_enum": make, "_class_setstate": fill}.get(name, found)


def loads(data: bytes) -> Any:
    return pickle.loads(data) if _is_plain(data) else Unpickler(data).load()


def loads_each(pickles: list[bytes]) -> list[Any]:
    return list(map(pickle.loads if _is_plain(b"".join(pickles)) else loads, pickles))


def _is_plain(data: bytes) -> bool:
    return b"cloudpickle" not in data and b"__main__" not in data


def dumps(value: Any) -> bytes:
    """By name where its classes have one, since that is far smaller, and lets later code take their place."""
    try:
        return pickle.dumps(value, 4)
    except (pickle.PicklingError, AttributeError):
        import cloudpickle

        return cloudpickle.dumps(value, 4)  # type: ignore[no-any-return]


def offer_in_main(definitions: Mapping[str, bytes | str]) -> None:
    """Lets a file that the program pickled find its classes and functions. Each is a pickle, or why there is none."""
    main: Any = sys.modules["__main__"]

    def find(name: str) -> Any:
        definition = definitions.get(name)
        if isinstance(definition, str):
            raise ImportError(
                f"the program's {name} is not in the worker: {definition}. Move it to a module that you ship"
            )
        if definition is None:
            raise AttributeError(f"module '__main__' has no attribute {name!r}")
        setattr(main, name, loads(definition))
        return getattr(main, name)

    for name in definitions:
        vars(main).pop(name, None)
    main.__getattr__ = find
