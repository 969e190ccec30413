"""What a job's workers agree on through their member. Of each topic, the first proposal stands.

A topic holds for one stage, or for all if it begins with "job". Those of an updated stage are its version's own.
"""

from __future__ import annotations

from jetsnake._handler.current import context


def agreed(topic: str, proposal: str | None = None) -> str | None:
    """Without a proposal, it only asks."""
    return agreed_on_all({topic: proposal})[topic]


def agreed_on_all(proposals: dict[str, str | None]) -> dict[str, str | None]:
    answers: dict[str, str | None] = context()._call("agree", proposals)
    return answers
