"""A running total for each account in Quix Streams, exactly once, with a commit every second."""

from __future__ import annotations

from typing import Any

import stream_work as work
from quixstreams import Application


def total(payment: dict[str, Any], state: Any) -> dict[str, Any]:
    value, output = work.add_amount(state.get("total"), payment)
    state.set("total", value)
    return output


if __name__ == "__main__":
    given = work.arguments()
    application = Application(
        broker_address=given.servers,
        consumer_group=given.target,
        auto_offset_reset="earliest",
        processing_guarantee="exactly-once",
        commit_interval=1,
        state_dir=given.directory,
        # A static member skips the three seconds that a broker waits before it starts an empty group.
        consumer_extra_config={
            "group.instance.id": "only",
            "session.timeout.ms": 600_000,
            "max.poll.interval.ms": 600_000,
        },
        loglevel="WARNING",
    )
    payments = application.dataframe(application.topic(given.source))
    payments.apply(total, stateful=True).to_topic(application.topic(given.target))
    application.run()
