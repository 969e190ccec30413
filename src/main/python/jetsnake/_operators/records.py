"""The public values that steps give and take."""

from __future__ import annotations

from datetime import datetime
from typing import Any, NamedTuple, Sequence

from jetsnake._handler.naming import public


@public
class Result(NamedTuple):
    """What :meth:`Stage.try_map` has made of an item: a value, or an error.

    >>> [result.value if result.ok else result.error for result in jet.items(4, 0).try_map(lambda n: 8 // n)]
    [2, 'ZeroDivisionError: integer division or modulo by zero']
    """

    item: Any
    value: Any = None
    error: str | None = None
    details: str | None = None
    """The traceback."""
    origin: str | None = None
    """The item's file and line, or its place in Kafka."""

    @property
    def ok(self) -> bool:
        return self.error is None


@public
class KafkaRecord(NamedTuple):
    """A record with all its parts. A sink takes the first four; ``read_kafka(records=True)`` gives all.

    >>> record = jetsnake.KafkaRecord({"amount": 5}, key="card 1", headers=[("origin", b"shop")])
    >>> jet.items([record]).write_kafka("transfers", servers)
    >>> [read] = jet.read_kafka("transfers", servers, records=True).take(1)
    >>> read.key, read.value, read.headers, read.offset
    ('card 1', {'amount': 5}, [('origin', b'shop')], 0)
    """

    value: Any
    key: Any = None
    headers: Sequence[tuple[str, Any]] = ()
    timestamp: datetime | None = None
    topic: str | None = None
    partition: int | None = None
    offset: int | None = None
