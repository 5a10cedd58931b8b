"""A poll as one viewer sees it."""

from datetime import UTC, datetime
from typing import NamedTuple

# For the card's statement, whose names it uses. Hidden totals never leave PostgreSQL.
POLL_STATE = """
SELECT json_build_array(
    options, CASE WHEN NOT hide_totals OR ends_at <= statement_timestamp() THEN tallies END,
    voters_count, multiple, date_part('epoch', ends_at), ends_at <= statement_timestamp(),
    coalesce(original.author_id, tweet.author_id) = viewer.id,
    (SELECT choices FROM tweets_vote WHERE poll_id = tweet_id AND account_id = viewer.id))
FROM tweets_poll WHERE tweet_id = coalesce(original.id, tweet.id)"""


class Result(NamedTuple):
    title: str
    percent: int | None
    is_chosen: bool


class PollState(NamedTuple):
    options: list[str]
    tallies: list[int] | None  # none while they are hidden
    voters: int
    multiple: bool
    end_seconds: float
    has_ended: bool
    is_own: bool
    choices: list[int] | None  # the viewer's

    @property
    def ends_at(self) -> datetime:
        return datetime.fromtimestamp(self.end_seconds, UTC)

    @property
    def takes_vote(self) -> bool:
        return not (self.has_ended or self.is_own or self.choices)

    @property
    def results(self) -> list[Result]:
        return [
            Result(
                title,
                round(100 * self.tallies[n] / max(self.voters, 1)) if self.tallies else None,
                n in (self.choices or ()),
            )
            for n, title in enumerate(self.options)
        ]
