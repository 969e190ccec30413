"""Where a stream can go, through ``start(to=...)``, and the items of ``on_error=`` and ``late=``."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Callable, Sequence

from jetsnake._driver import ends
from jetsnake._driver.keywords import PathLike
from jetsnake._driver.options import Sink, StepOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["foreach", "foreach_batch", "json", "kafka"]


def kafka(topic: str, servers: str | Sequence[str], **options: Unpack[ends.KafkaOptions]) -> Sink:
    """A Kafka topic. With the guarantee of exactly once, each snapshot commits a transaction.

    An item is the record's value, unless it is a :class:`KafkaRecord`. ``key`` is a field or a function of the value.

    >>> jet.items(2, 0).map(lambda n: 6 // n, on_error=jetsnake.sinks.kafka("mistakes", servers)).collect()
    [3]
    >>> jet.read_kafka("mistakes", servers).take(1)[0]["item"]
    0
    """
    end = ends.to_kafka(topic, servers, options)
    return Sink(lambda _: end)


def json(directory: PathLike, *, mode: ends.Mode = "error") -> Sink:
    """Files of JSON lines in a folder on the members. ``mode`` says what to do if it has output already.

    >>> jet.items(2, 0).map(lambda n: 6 // n, on_error=jetsnake.sinks.json("rejected")).collect()
    [3]
    >>> [(letter["item"], letter["step"]) for letter in jet.read_json("rejected")]
    [(0, 'map(<lambda>)')]
    """
    end = ends.to_json(directory, mode)
    return Sink(lambda _: end)


def foreach(function: Callable[[Any], object] | type | PathLike, **options: Unpack[StepOptions]) -> Sink:
    """Calls the function in a worker for each item. After a restart, it may get an item again.

    >>> folder = pathlib.Path.cwd()
    >>> touch = jetsnake.sinks.foreach(lambda letter: (folder / letter["item"]).touch())
    >>> jet.items("1", "one").map(int, on_error=touch).collect(), (folder / "one").exists()
    ([1], True)
    """
    return Sink(lambda make: ends.in_workers(make("foreach", function, options)))


def foreach_batch(function: Callable[[Any], object] | type | PathLike, **options: Unpack[StepOptions]) -> Sink:
    """The same with a list of items in each call.

    >>> log = pathlib.Path("count").absolute()
    >>> note = jetsnake.sinks.foreach_batch(lambda letters: log.write_text(str(len(letters))))
    >>> jet.items("1", "one").map(int, on_error=note).collect(), log.read_text()
    ([1], '1')
    """
    return Sink(lambda make: ends.in_workers(make("foreach_batch", function, options)))
