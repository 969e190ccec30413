"""What a handler can know about its job, and ask of it."""

from __future__ import annotations

from time import perf_counter_ns
from typing import Any, Callable, Iterable, Mapping

from jetsnake._handler.metrics import Counter, Gauge, Histogram, Registry
from jetsnake._handler.naming import public


@public
class CallbackError(Exception):
    """The plugin or a look-up failed on the Java side, or the job has none.

    >>> jetsnake.context().ask("limit")
    Traceback (most recent call last):
    jetsnake.CallbackError: ...
    """


@public
class Context:
    """Get it from :func:`context`, or in tests from :func:`jetsnake.testing.fake_context`.

    >>> jet.items(2).map(lambda n: n * jetsnake.context().parameters["rate"], parameters={"rate": 3}).collect()
    [6]
    """

    job_name: str = "test"
    """The job's name, or its id if it has none."""
    job_id: str = "0000-0000-0000-0000"
    stage_name: str = "test"
    member: str = "127.0.0.1:5701"
    """The member's address."""
    host: str = "localhost"
    """The name of the member's machine."""
    user: str = "test"
    """The account that built the pipeline, as its JVM reports it. Not authenticated."""
    worker_index: int = 0
    """From 0, among the stage's workers in the whole cluster."""
    worker_count: int = 1
    local_worker_index: int = 0
    """From 0, among the stage's workers on this member."""
    local_worker_count: int = 1
    version: str | None = None
    """The name of this version of the code, in a stage that is updatable or has one from ``setVersion``."""
    is_shadow: bool = False
    """Whether this worker's results go nowhere. Such a worker should change nothing outside itself either."""
    parameters: Mapping[str, Any]
    """The values from ``setParameter``."""
    files: Mapping[str, str]
    """The path of each file from ``addFile``, by name."""
    plugin_settings: Mapping[str, str]
    """What the plugin's ``init`` returned."""

    def __init__(self, call: Callable[[str, Any], Any], facts: Mapping[str, Any]) -> None:
        self.parameters, self.files, self.plugin_settings = {}, {}, {}
        for name, value in facts.items():
            if name not in Context.__annotations__:
                raise TypeError(f"a context has no attribute {name!r}")
            setattr(self, name, value)
        self._call = call
        self._metrics = Registry()
        self._keeps_failures = False  # Whether the stage takes an exception in an item's place.
        self._orders: dict[str, str] = {}  # Of the columns of tables.
        self._can_agree = False  # Whether the member keeps what the stage's workers agree on.
        self._max_item_size = self._memory_limit = 0
        self._step_handler = ""  # What an update has put in the place of a program's step.

    def ask(self, message: Any) -> Any:
        """Waits for the plugin's answer. Raises :class:`CallbackError` if the plugin throws.

        >>> with jetsnake.testing.fake_context(plugin=str.upper) as context:
        ...     context.ask("limit")
        'LIMIT'
        """
        return self._call("ask", message)

    def send(self, message: Any) -> None:
        """Tells the plugin something without waiting. If the plugin throws, that is logged.

        >>> with jetsnake.testing.fake_context(plugin=print) as context:
        ...     context.send("model loaded")
        model loaded
        """
        self._call("send", message)

    def lookup(self, map_name: str, keys: Iterable[Any]) -> list[Any]:
        """Reads a map from ``addLookupMap`` in one round trip: a value for each key, or ``None`` where it has none.

        >>> with jetsnake.testing.fake_context(maps={"prices": {"tea": 3}}) as context:
        ...     context.lookup("prices", ["tea", "jam"])
        [3, None]
        """
        if isinstance(keys, (str, bytes)):
            raise TypeError("lookup takes several keys; put a single one in a list")
        question, started = [map_name, list(keys)], perf_counter_ns()
        values: list[Any] = self._call("lookup", question)
        self._metrics.looked_up(perf_counter_ns() - started)
        return values

    def counter(self, name: str) -> Counter:
        """The stage's :class:`Counter` of this name.

        >>> with jetsnake.testing.fake_context() as context:
        ...     context.counter("orders").value
        0
        """
        return self._metrics.get(name, Counter)

    def gauge(self, name: str) -> Gauge:
        """The stage's :class:`Gauge` of this name.

        >>> with jetsnake.testing.fake_context() as context:
        ...     context.gauge("orders").value
        0
        """
        return self._metrics.get(name, Gauge)

    def histogram(self, name: str, buckets: Iterable[float] | None = None) -> Histogram:
        """The stage's :class:`Histogram` of this name. The buckets are upper bounds, by default from 0.005 to 10.

        >>> with jetsnake.testing.fake_context() as context:
        ...     context.histogram("amount", [10, 100, 1000]).observe(25)
        """
        metric = self._metrics.get(name, Histogram)
        metric._bound_by(buckets)
        return metric


_current: Context | None = None


def installed() -> Context | None:
    return _current


def install(new: Context | None) -> Context | None:
    """Returns the context that it replaces."""
    global _current
    previous, _current = _current, new
    return previous


def keeps_failures() -> bool:
    return _current is not None and _current._keeps_failures
