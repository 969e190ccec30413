"""Runs a pipeline in the calling thread."""

from __future__ import annotations

import contextlib
import pickle
import tempfile
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Callable, Generator, Generic, Iterator, TypeVar

from jetsnake._driver import progress
from jetsnake._driver.errors import JobError
from jetsnake._driver.planning import Plan
from jetsnake._driver.transfer import Transfer
from jetsnake._operators import serialized

if TYPE_CHECKING:
    from jetsnake._driver.gateway import Gateway

R = TypeVar("R")
_SPOOL_BYTES = 32 << 20  # The rest of a snapshot goes into a temporary file.
_REFRESH_SECONDS = 0.5


@dataclass(frozen=True)
class Action(Generic[R]):
    """``finish`` makes the result from the items and from the text that the action ended with."""

    gateway: Gateway
    driver: Any
    plan: Plan
    finish: Callable[[list[Any], str], R]
    shows_progress: bool | None = False
    limit: int | None = None
    launch: bytes | None = None
    """For a job that stays, the document that says how it starts."""
    gets_counts: bool = False
    """Whether what comes back are numbers of items."""

    def batches(self, snapshot: bool) -> Iterator[tuple[int, bytes]]:
        """Made as the job takes them. A snapshot, for a program that goes on, has the items as they are now."""
        packed = self._packed()
        if snapshot:
            packed = _spooled(packed)
            next(packed)
        return ((index, self._within_limit(index, batch)) for index, batch in packed)

    def begin(self) -> Transfer:
        with tempfile.TemporaryDirectory(prefix="jetsnake-steps-") as scratch:
            document = self.plan.document(scratch)
            with self.gateway.calling():
                port = self.driver.run(document) if self.launch is None else self.driver.start(document, self.launch)
        return Transfer(port, self.gateway.secret)

    def is_complete(self, transfer: Transfer, items: list[Any]) -> bool:
        return transfer.outcome is not None or (self.limit is not None and len(items) >= self.limit)

    def result(self, transfer: Transfer, items: list[Any]) -> R:
        return self.finish(items if self.limit is None else items[: self.limit], transfer.outcome or "")

    def run(self) -> R:
        items: list[Any] = []
        total = len(self.plan.items) if self.plan.items else self.limit
        with progress.bar(self.shows_progress, total) as bar, self._running(self.batches(snapshot=False)) as transfer:
            while not self.is_complete(transfer, items):
                before = len(items)
                if bar is None or transfer.has_news_within(_REFRESH_SECONDS):
                    items += transfer.receive()
                if self.gets_counts and items[before:]:
                    items[:] = [sum(items)]
                if bar is not None:
                    received = sum(items) if self.gets_counts else len(items)
                    bar.update((transfer.items_taken if self.plan.items else received) - bar.n)
        return self.result(transfer, items)

    def iterate(self) -> Generator[Any, None, None]:
        with self._running(self.batches(snapshot=True)) as transfer:
            while transfer.outcome is None:
                yield from transfer.receive()
        self.result(transfer, [])

    @contextlib.contextmanager
    def _running(self, outgoing: Iterator[tuple[int, bytes]]) -> Iterator[Transfer]:
        """However the block ends, Ctrl-C included, so does the job."""
        transfer = self.begin()
        try:
            transfer.send(outgoing)
            yield transfer
        finally:
            transfer.end()

    def _packed(self) -> Iterator[tuple[int, bytes]]:
        try:
            yield from serialized.split(
                self.plan.items or [], self.plan.inputs_per_envelope, self.plan.max_envelope_bytes
            )
        except (TypeError, pickle.PicklingError) as error:
            raise TypeError(f"an item cannot be sent to the workers: {error}") from None

    def _within_limit(self, index: int, batch: bytes) -> bytes:
        if len(batch) > self.plan.max_item_size:
            raise JobError(
                f"the item at index {index} has {len(batch)} bytes when pickled, over the limit of "
                f"{self.plan.max_item_size} bytes for one item. Raise the limit with max_item_size=, up to 1 GiB"
            )
        return batch


def _spooled(values: Iterator[Any]) -> Iterator[Any]:
    """Yields None once it has read all the values, and then those."""
    with tempfile.SpooledTemporaryFile(_SPOOL_BYTES) as spool:
        for value in values:
            pickle.dump(value, spool, 4)
        end = spool.tell()
        spool.seek(0)
        yield None
        while spool.tell() < end:
            yield pickle.load(spool)
