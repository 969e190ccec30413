"""The inputs of the stream benchmarks, and the outputs that are right, worked out with no engine.

Nexmark is an online auction. Of every 50 events, one is a new person, three are new auctions and 46 are bids. Half of
the bids are for a hot auction, and the others for one of the latest hundred. Three in four come from a hot bidder, and
the others from one of the latest thousand people. Which is hot changes with every hundred new ones.
"""

from __future__ import annotations

import collections
import itertools
import random
from typing import Any, Dict, Iterable, Iterator, Tuple

from stream_work import GAP, SIZE, STEP, in_euros, is_watched, offer_of

Event = Dict[str, Any]
Output = Tuple[Any, ...]

_START = 1_700_000_000_000
_EVENTS_PER_MILLISECOND = 2
ACCOUNTS = 10_000


def nexmark(count: int) -> Iterator[Event]:
    """The last event is a bid an hour after the others, which closes their windows."""
    dice, people, auctions = random.Random(0), 0, 0

    def recent(total: int, latest: int, hot_share: float) -> int:
        if dice.random() < hot_share:
            return (total - 1) // 100 * 100
        return total - 1 - int(dice.random() * min(total, latest))

    for number in range(count):
        event: Event = {"id": number, "time": _START + number // _EVENTS_PER_MILLISECOND}
        price = round(100 * 10 ** (6 * dice.random()))
        if number % 50 == 0:
            event.update(kind="person", person=people, name=f"person {people}", city=f"city {people % 10}")
            event.update(email=f"{people}@example.com", card=f"{dice.getrandbits(53):016}", extra="p" * 100)
            people += 1
        elif number % 50 <= 3:
            event.update(kind="auction", auction=auctions, seller=recent(people, 1000, 0.75), reserve=price)
            event.update(category=auctions % 5, expires=event["time"] + 1000, description="a" * 400)
            auctions += 1
        else:
            event.update(kind="bid", auction=recent(auctions, 100, 0.5), bidder=recent(people, 1000, 0.75), price=price)
        yield event
    yield {"id": count, "time": event["time"] + 3_600_000, "kind": "bid", "auction": 1, "bidder": -1, "price": 1}


def payments(count: int, accounts: int) -> Iterator[Event]:
    """The first ones open each account in turn."""
    dice = random.Random(0)
    for number in range(count):
        account = number if number < accounts else dice.randrange(accounts)
        yield {"id": number, "account": f"account-{account}", "amount": dice.randrange(1, 1000)}


def expected(workload: str, count: int, accounts: int) -> list[Output]:
    """Without the windows that the last event opens."""
    if workload == "totals":
        return list(totals(payments(count, accounts)))
    bids = [event for event in nexmark(count) if event["kind"] == "bid"]
    if workload == "q1":
        return [tuple(in_euros(bid).values()) for bid in bids]
    if workload == "q2":
        return [(bid["auction"], bid["price"]) for bid in bids if is_watched(bid)]
    return list({"q5": _hot_items, "q7": _highest_bids, "q11": _sessions}[workload](bids[:-1]))


def is_of_last_event(output: Output) -> bool:
    """Whether it is that of a window with nothing else."""
    return output[1:] in ((1, 1), (1, 1, -1)) or output[0] == -1


def totals(events: Iterable[Event]) -> Iterator[Output]:
    sums: dict[str, int] = collections.Counter()
    for event in events:
        sums[event["account"]] += event["amount"]
        yield event["id"], event["account"], sums[event["account"]]


def _hot_items(bids: list[Event]) -> Iterator[Output]:
    panes = {
        pane: collections.Counter(bid["auction"] for bid in group)
        for pane, group in itertools.groupby(bids, lambda bid: bid["time"] // STEP)
    }
    for end in range(min(panes) + 1, max(panes) + 1 + SIZE // STEP):
        counts = sum(
            (panes[pane] for pane in range(end - SIZE // STEP, end) if pane in panes), collections.Counter[int]()
        )
        yield (end * STEP, *max((count, auction) for auction, count in counts.items()))


def _highest_bids(bids: list[Event]) -> Iterator[Output]:
    for window, group in itertools.groupby(bids, lambda bid: bid["time"] // SIZE):
        yield ((window + 1) * SIZE, *max(map(offer_of, group)))


def _sessions(bids: list[Event]) -> Iterator[Output]:
    sessions: dict[int, list[list[int]]] = collections.defaultdict(list)
    for bid in bids:
        own = sessions[bid["bidder"]]
        if not own or bid["time"] - own[-1][-1] >= GAP:
            own.append([])
        own[-1].append(bid["time"])
    return ((bidder, times[0], len(times)) for bidder, own in sessions.items() for times in own)
