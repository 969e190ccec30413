"""A handler's own counters and gauges."""

from __future__ import annotations

import operator
import re
import threading

from jetsnake._handler.naming import public

_MAX_METRICS = 1000  # Jet keeps and publishes each one for the life of the job.
_NAME = re.compile(r"(?!python[A-Z])[A-Za-z][A-Za-z0-9_]{0,99}")


class _Metric:
    def __init__(self, name: str, registry: Registry) -> None:
        self._name = name
        self._registry = registry
        self._value = 0

    @property
    def value(self) -> int:
        """As this process knows it."""
        return self._value

    def _checked(self, value: int) -> int:
        if not -(2**63) <= value < 2**63:
            raise OverflowError(f"the metric {self._name} holds 64 bits, and {value} needs more")
        return value


@public
class Counter(_Metric):
    """A whole number that adds up, also across workers that replace each other.

    >>> jet.items(3, 4).foreach(lambda n: jetsnake.context().counter("units").increment(n))
    >>> jet.last_job.counters()["units"]
    7
    """

    def increment(self, amount: int = 1) -> None:
        amount = operator.index(amount)
        with self._registry.lock:
            self._value = self._checked(self._value + amount)
            self._registry.increments[self._name] = self._registry.increments.get(self._name, 0) + amount


@public
class Gauge(_Metric):
    """A whole number of which the last value counts.

    >>> jet.items(3, 4).foreach(lambda n: jetsnake.context().gauge("latest").set(n))
    >>> jet.last_job.counters()["latest"]
    4
    """

    def set(self, value: int) -> None:
        with self._registry.lock:
            self._value = self._registry.settings[self._name] = self._checked(operator.index(value))


class Registry:
    """The metrics of one process, and their changes since the member last heard of them."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.increments: dict[str, int] = {}
        self.settings: dict[str, int] = {}
        self._metrics: dict[str, _Metric] = {}

    def get(self, name: str, kind: type[_Metric]) -> _Metric:
        metric = self._metrics.get(name)
        if metric is None:
            if not _NAME.fullmatch(name):
                raise ValueError(
                    f"{name!r} is not a metric name: use up to 100 letters, digits and underscores, start with a "
                    "letter, and leave names like 'pythonItems' to Jetsnake"
                )
            if len(self._metrics) >= _MAX_METRICS:
                raise ValueError(f"a worker may have {_MAX_METRICS} metrics, and {name!r} is one too many")
            metric = self._metrics.setdefault(name, kind(name, self))
        if not isinstance(metric, kind):
            raise ValueError(f"the metric {name} is already a {type(metric).__name__}")
        return metric

    def correct_items(self, difference: int) -> None:
        """For a handler whose inputs are not the user's items, which are what ``pythonItems`` is to count."""
        if difference:
            self.add_own("pythonItems", difference)

    def add_own(self, name: str, amount: int) -> None:
        """To a counter of Jetsnake's."""
        with self.lock:
            self.increments[name] = self.increments.get(name, 0) + amount

    def take_changes(self) -> list[dict[str, int]] | None:
        if not self.increments and not self.settings:
            return None
        with self.lock:
            changes = [self.increments, self.settings]
            self.increments, self.settings = {}, {}
        return changes
