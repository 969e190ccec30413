"""Runs a pipeline in the calling thread."""

from __future__ import annotations

import contextlib
import pickle
from dataclasses import dataclass
from typing import Any, Callable, Generator, Generic, Iterable, Iterator, TypeVar

from jetsnake import _parcels
from jetsnake._driver.gateway import Gateway
from jetsnake._driver.planning import Plan
from jetsnake._driver.transfer import Transfer

R = TypeVar("R")


@dataclass(frozen=True)
class Action(Generic[R]):
    """``finish`` makes the result from the items and from the text that the action ended with."""

    gateway: Gateway
    driver: Any
    plan: Plan
    finish: Callable[[list[Any], str], R]
    limit: int | None = None
    lasting: tuple[str, str] | None = None
    """The name and the guarantee of a job that stays."""

    def parcels(self) -> Iterator[bytes]:
        try:
            yield from _parcels.split(self.plan.source.items or [], self.plan.parcel_size)
        except (TypeError, pickle.PicklingError) as error:
            raise TypeError(f"an item cannot be sent to the workers: {error}") from None

    def begin(self) -> Transfer:
        with self.gateway.calling():
            plan = self.driver.newPlan()
            self.plan.build(self.gateway, plan, self.lasting is not None)
            port = self.driver.run(plan) if self.lasting is None else self.driver.start(plan, *self.lasting)
        return Transfer(port, self.gateway.secret)

    def is_complete(self, transfer: Transfer, items: list[Any]) -> bool:
        return transfer.outcome is not None or (self.limit is not None and len(items) >= self.limit)

    def result(self, transfer: Transfer, items: list[Any]) -> R:
        return self.finish(items if self.limit is None else items[: self.limit], transfer.outcome or "")

    def run(self) -> R:
        items: list[Any] = []
        with self._running(self.parcels()) as transfer:
            while not self.is_complete(transfer, items):
                items += transfer.receive()
        return self.result(transfer, items)

    def iterate(self) -> Generator[Any, None, None]:
        with self._running(self.parcels()) as transfer:
            while transfer.outcome is None:
                yield from transfer.receive()

    @contextlib.contextmanager
    def _running(self, parcels: Iterable[bytes]) -> Iterator[Transfer]:
        """However the block ends, Ctrl-C included, so does the job."""
        transfer = self.begin()
        try:
            transfer.send(parcels)
            yield transfer
        finally:
            transfer.end()
