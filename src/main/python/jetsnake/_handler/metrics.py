"""A handler's own counters, gauges and histograms."""

from __future__ import annotations

import math
import operator
import re
import threading
from bisect import bisect_right
from typing import Iterable, TypeVar

from jetsnake._handler.naming import public

M = TypeVar("M", bound="_Metric")
_BILLIONTHS = ".billionths"  # Java's Meter has the same.
_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0)
_MAX_METRICS = 1000  # Jet keeps and publishes each one for the life of the job.
_NAME = re.compile(r"(?!python[A-Z])[A-Za-z][A-Za-z0-9_]{0,99}")


class _Metric:
    def __init__(self, name: str, registry: Registry) -> None:
        self._name = name
        self._registry = registry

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

    _value = 0

    @property
    def value(self) -> int:
        """As this process knows it.

        >>> with jetsnake.testing.fake_context() as context:
        ...     context.counter("units").increment(3)
        ...     context.counter("units").value
        3
        """
        return self._value

    def increment(self, amount: int = 1) -> None:
        amount = operator.index(amount)
        with self._registry.lock:
            self._value = self._checked(self._value + amount)
            self._registry.increments[self._name] = self._registry.increments.get(self._name, 0) + amount


@public
class Gauge(_Metric):
    """A number of which the last value counts, to nine decimal places. NaN and floats beyond 9e18 are passed over.

    >>> jet.items(3, 0.37).foreach(lambda n: jetsnake.context().gauge("latest").set(n))
    >>> jet.last_job.counters()["latest"]
    0.37
    """

    _value: float = 0
    _has_fraction = False

    @property
    def value(self) -> float:
        """As this process knows it.

        >>> with jetsnake.testing.fake_context() as context:
        ...     context.gauge("load").set(0.5)
        ...     context.gauge("load").value
        0.5
        """
        return self._value

    def set(self, value: float) -> None:
        if not isinstance(value, int) and not _fits(value):
            return
        whole, billionths = _split(value)
        with self._registry.lock:
            self._registry.settings[self._name] = self._checked(whole)
            self._value = float(value) if billionths else whole
            if billionths or self._has_fraction:
                self._has_fraction = True
                self._registry.settings[self._name + _BILLIONTHS] = billionths


@public
class Histogram(_Metric):
    """Counts how many values were at most each bound, as Prometheus does. NaN and floats beyond 9e18 are passed over.

    >>> jet.items(0.2, 0.9).foreach(lambda p: jetsnake.context().histogram("score", [0.5]).observe(p))
    >>> jet.last_job.counters()
    {'score.count': 2, 'score.le.+Inf': 2, 'score.le.0.5': 1, 'score.sum': 1.1}
    """

    _bounds: tuple[float, ...] = ()
    _billionths = 0  # Of the sum. What passes a whole number is carried over, or the member's counter would overflow.

    def observe(self, *values: float) -> None:
        """Takes one value, or those of a whole batch, which is quicker.

        >>> jet.items(1).foreach(lambda _: jetsnake.context().histogram("score").observe(*[0.2, 0.9]))
        >>> jet.last_job.counters()["score.count"]
        2
        """
        ordered = sorted(float(value) for value in values if _fits(value))
        whole, billionths = _split(sum(ordered))
        amounts = {f"le.{bound!r}": bisect_right(ordered, bound) for bound in self._bounds}
        amounts.update({"le.+Inf": len(ordered), "count": len(ordered)})
        with self._registry.lock:
            carried, rest = divmod(self._billionths + billionths, 10**9)
            amounts["sum" + _BILLIONTHS], self._billionths = rest - self._billionths, rest
            increments, total = self._registry.increments, self._name + ".sum"
            increments[total] = max(-(2**63), min(2**63 - 1, increments.get(total, 0) + whole + carried))
            for part, amount in amounts.items():
                name = f"{self._name}.{part}"
                increments[name] = increments.get(name, 0) + amount

    def _bound_by(self, buckets: Iterable[float] | None) -> None:
        if buckets is None and self._bounds:
            return
        bounds = tuple(sorted({float(bound) for bound in (_BUCKETS if buckets is None else buckets)} - {math.inf}))
        if not bounds or not all(map(math.isfinite, bounds)):
            raise ValueError(f"the histogram {self._name} needs finite numbers as its buckets, and at least one")
        if not self._bounds:
            self._registry.reserve(self._name, len(bounds))
            self._bounds = bounds
        elif bounds != self._bounds:
            raise ValueError(f"the histogram {self._name} already has the buckets {list(self._bounds)}")


def _fits(value: float) -> bool:
    """A loss that diverges must not end the job."""
    return math.isfinite(value) and abs(float(value)) < 2**63


def _split(value: float) -> tuple[int, int]:
    """Jet's metrics are whole numbers, so a fraction goes apart, in billionths."""
    whole = int(value)
    return whole, round(float(value - whole) * 1e9)


class Registry:
    """The metrics of one process, and their changes since the member last heard of them."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.increments: dict[str, int] = {}
        self.settings: dict[str, int] = {}
        self._metrics: dict[str, _Metric] = {}
        self._count = 0
        self._lookup_nanos = 0

    def get(self, name: str, kind: type[M]) -> M:
        metric = self._metrics.get(name)
        if metric is None:
            if not _NAME.fullmatch(name):
                raise ValueError(
                    f"{name!r} is not a metric name: use up to 100 letters, digits and underscores, start with a "
                    "letter, and leave names like 'pythonItems' to Jetsnake"
                )
            self.reserve(name, 1)
            metric = self._metrics.setdefault(name, kind(name, self))
        if not isinstance(metric, kind):
            raise ValueError(f"the metric {name} is already a {type(metric).__name__}")
        return metric

    def reserve(self, name: str, count: int) -> None:
        """A histogram's buckets count as metrics."""
        if self._count + count > _MAX_METRICS:
            raise ValueError(f"a worker may have {_MAX_METRICS} metrics, and {name!r} is one too many")
        self._count += count

    def looked_up(self, nanos: int) -> None:
        with self.lock:
            millis, self._lookup_nanos = divmod(self._lookup_nanos + nanos, 1_000_000)
        self.add_own("pythonLookups", 1)
        self.add_own("pythonLookupTime", millis)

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
