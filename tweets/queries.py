from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import Q

from accounts.models import Account
from accounts.muted_words.queries import VIEWER_WITH_FILTERS
from accounts.queries import account_page
from core import db
from core.errors import NotFound
from core.ids import LARGEST_ID
from core.paging import Page, Window
from tweets.models import OPEN_VISIBILITIES, Hold, Like, Tweet
from tweets.polls import POLL_STATE, PollState
from tweets.visibility import ANONYMOUS, MAY_QUOTE, MAY_SEE, QUOTE_POLICY, TWEETS, mutes


class Card(NamedTuple):
    """All that can change about a tweet, fresh from SQL, as one viewer sees it.

    The rest comes from a fragment, found by the versions. For a retweet, `id` and `author` are
    the retweet's own, and everything else is about the tweet that it shows.
    """

    id: int
    author: "Author"
    shown_id: int
    shown_author: "Author"
    version: int
    likes: int
    retweets: int
    replies: int
    shares: int
    quotes: int
    liked: bool
    retweeted: bool
    bookmarked: bool
    is_muted: bool  # its conversation is
    quote_policy: str
    may_quote: bool
    viewer_id: int
    filtered_for: int | None  # the viewer's id, if they have muted words
    reply_to_id: int | None  # a retweet answers nothing
    quote_of_id: int | None
    poll: PollState | None
    quoted: "Card | None" = None  # if the viewer may see it. It holds no quote of its own

    @property
    def is_retweet(self) -> bool:
        return self.id != self.shown_id

    def shown(self) -> "Card":
        """The card of the tweet that this one shows."""
        return self._replace(id=self.shown_id, author=self.shown_author)


class Author(NamedTuple):
    id: int
    version: int
    name: str
    followers: int
    following: int
    tweets: int
    last_tweet_id: int


@dataclass
class Rider:
    """One more tweet for a walk to judge, by a condition of its own, which spares a statement."""

    id: int
    where: str
    found: dict[int, Card] | None = None  # as `cards` would give it, once a walk has taken it


def _author_columns(account: str) -> str:
    return f"""{account}.id, {account}.profile_version,
        coalesce(nullif({account}.name, ''), {account}.username), {account}.followers_count,
        {account}.following_count, {account}.tweets_count, {account}.last_tweet_id"""


# A fragment names the accounts that its tweet mentions and answers, so it ages when they rename.
_RENAMED = """(
    SELECT max(username_version) FROM accounts_account WHERE username_version > 0 AND id = ANY(
        coalesce(original.mentioned_ids, tweet.mentioned_ids)
        || coalesce(original.reply_to_account_id, tweet.reply_to_account_id)))"""

# It also holds the URLs of its media, which name their reader on a members-only site.
_FOR_MEMBERS = f"""CASE WHEN coalesce(original.medium, tweet.medium) = 'text' THEN 0
    WHEN EXISTS (SELECT FROM core_site WHERE members_only) THEN {2**61} ELSE 0 END"""

# And its links depend on which domains are blocked.
_BLOCKLIST = "coalesce((SELECT blocklist_version FROM core_site), 0)"

CARD = f"""
SELECT {_author_columns("author")},
       coalesce(original.id, tweet.id) AS shown_id, {_author_columns("original_author")},
       coalesce(original.version, tweet.version) + {_FOR_MEMBERS} + {_BLOCKLIST} + CASE
           WHEN coalesce(original.mentioned_ids, tweet.mentioned_ids) = '{{}}'
            AND coalesce(original.reply_to_id, tweet.reply_to_id) IS NULL THEN 0
           ELSE coalesce({_RENAMED}, 0) END,
       coalesce(original.likes_count, tweet.likes_count),
       coalesce(original.retweets_count, tweet.retweets_count),
       coalesce(original.replies_count, tweet.replies_count),
       coalesce(original.shares_count, tweet.shares_count),
       coalesce(original.quotes_count, tweet.quotes_count),
       EXISTS (SELECT FROM tweets_like
               WHERE account_id = viewer.id AND tweet_id = coalesce(original.id, tweet.id)),
       EXISTS (SELECT FROM tweets_tweet mine
               WHERE mine.retweet_of_id = coalesce(original.id, tweet.id)
                 AND mine.author_id = viewer.id AND mine.deleted_at IS NULL),
       EXISTS (SELECT FROM tweets_bookmark
               WHERE account_id = viewer.id AND tweet_id = coalesce(original.id, tweet.id)),
       EXISTS (SELECT FROM tweets_conversationmute WHERE account_id = viewer.id
               AND conversation_id = coalesce(original.conversation_id, tweet.conversation_id)),
       {QUOTE_POLICY}, {MAY_QUOTE},
       viewer.id AS viewer_id, {VIEWER_WITH_FILTERS},
       tweet.reply_to_id, coalesce(original.quote_of_id, tweet.quote_of_id),
       CASE WHEN coalesce(original.has_poll, tweet.has_poll) THEN ({POLL_STATE}) END
FROM {TWEETS}
WHERE tweet.id = wanted.id AND {MAY_SEE}"""


ITSELF_AND_QUOTED = """
SELECT unnest(array_remove(ARRAY[given.id, (
    SELECT coalesce(quote_of_id, (SELECT quote_of_id FROM tweets_tweet WHERE id = it.retweet_of_id))
    FROM tweets_tweet it WHERE id = given.id)], NULL))"""


@lru_cache(maxsize=256)
def _walk_sql(ids_sql: str, where: str, rider_where: str = "") -> str:
    given_id = "given.id"
    if rider_where:  # it goes first, and with a null for its id it counts towards nothing
        given_id = "CASE WHEN given.place > 1 THEN given.id END"
        ids_sql = f"%(rider)s || {ids_sql}"
        where = f"CASE WHEN given.place > 1 THEN {where} ELSE {rider_where} END"
    # The SELECT around the ids hides how many they are. Otherwise a plan for a few would always
    # look cheaper than the prepared one, and be made again on every run.
    # The inner LIMIT makes PostgreSQL judge one id at a time, so it stops when it has enough.
    # What a tweet quotes is judged in a row of its own, which has the same place.
    rule = f"CASE WHEN wanted.id = given.id THEN {where} ELSE NOT {mutes('tweet.author_id')} END"
    return f"""
    SELECT * FROM (
        SELECT {given_id}, card.*, wanted.id, given.place = %(most_ids)s,
               count(*) FILTER (WHERE card.shown_id = {given_id})
                   OVER (ORDER BY given.place ROWS UNBOUNDED PRECEDING) AS number
        FROM (SELECT %(viewer)s AS id) viewer
        CROSS JOIN unnest((SELECT {ids_sql})) WITH ORDINALITY given(id, place)
        CROSS JOIN LATERAL ({ITSELF_AND_QUOTED}) wanted(id)
        LEFT JOIN LATERAL ({CARD} AND {rule} LIMIT 1) card ON true
        WHERE card.shown_id IS NOT NULL OR given.place = %(most_ids)s
    ) judged WHERE number <= %(most_cards)s"""


def walk_cards(
    *,
    viewer: Account | None,
    ids_sql: str,
    params: Mapping[str, Any],
    where: str,
    most_ids: int,
    most_cards: int,
    rider: Rider | None = None,
) -> tuple[list[Card], int | None]:
    """Cards, in the order of an SQL array of ids, for those that may be seen and meet a condition.

    Retweets do not count towards `most_cards`, as any number of them may fold into one.
    If it stopped at either limit, so that there may be more, it also returns the last id looked at.
    """
    limits = {"most_ids": most_ids, "most_cards": most_cards}
    asker = {"viewer": viewer.pk if viewer else ANONYMOUS}
    if rider and rider.found is None:
        limits |= {"rider": rider.id, "most_ids": most_ids + 1}
        rows = db.rows(_walk_sql(ids_sql, where, rider.where), {**params, **asker, **limits})
        ridden = {row[-3]: row for row in rows if row[0] is None}
        rows, own = rows[len(ridden) :], ridden.pop(rider.id, None)
        its_quote = next((_card(row, None) for row in ridden.values()), None)
        rider.found = {rider.id: _card(own, its_quote)} if own else {}
    else:
        rows = db.rows(_walk_sql(ids_sql, where), {**params, **asker, **limits})
    has_stopped = rows and (rows[-1][-2] or rows[-1][-1] == most_cards)
    quoted = {row[0]: _card(row, None) for row in rows if row[1] and row[0] != row[-3]}
    found = [_card(row, quoted.get(row[0])) for row in rows if row[1] and row[0] == row[-3]]
    return found, rows[-1][0] if has_stopped else None


def cards(
    *, viewer: Account | None, ids: Iterable[int], where: str = "true", **params: str
) -> dict[int, Card]:
    """Cards for those of the ids that the viewer may see, and that meet an SQL condition."""
    found, _ = walk_cards(
        viewer=viewer,
        ids_sql="%(ids)s::bigint[]",
        params={"ids": db.id_array(ids), **params},
        where=where,
        most_ids=0,
        most_cards=LARGEST_ID,
    )
    return {card.id: card for card in found}


def _card(row: tuple[Any, ...], quoted: Card | None) -> Card:
    author = Author._make(row[1:8])
    shown_author = Author._make(row[9:16]) if row[9] else author
    poll = row[-4] and PollState(*row[-4])
    return Card._make((row[-3], author, row[8], shown_author, *row[16:-4], poll, quoted))


def get_card(*, viewer: Account | None, id: int) -> Card:
    """A tweet that is hidden from the viewer is refused just as a missing one is."""
    if card := cards(viewer=viewer, ids=[id]).get(id):
        return card
    if new_id := Hold.objects.filter(pk=id).values_list("released_as", flat=True).first():
        return get_card(viewer=viewer, id=new_id)
    raise NotFound


def load(ids: Iterable[int]) -> dict[int, Tweet]:
    """Whole tweets, to render those whose cards the caller holds. It checks no permission."""
    tweets = Tweet.objects.select_related("author", "reply_to_account").in_bulk(ids)
    with_media = [tweet for tweet in tweets.values() if tweet.media]
    for tweet in with_media:
        tweet.is_for_members = with_media[0].is_for_members  # one statement for them all
    return tweets


def tweet_of(card: Card) -> Tweet:
    """The whole of the tweet that a card shows."""
    return load([card.shown_id])[card.shown_id]


def author_of(card: Card) -> Account:
    return Account.objects.get(pk=card.shown_author.id)


def likers(*, viewer: Account | None, card: Card, window: Window) -> Page[Account]:
    likes = Like.objects.filter(tweet_id=card.shown_id)
    return account_page(likes, "account", viewer=viewer, window=window)


def retweeters(*, viewer: Account | None, card: Card, window: Window) -> Page[Account]:
    retweets = Tweet.objects.filter(retweet_of_id=card.shown_id, deleted_at=None).filter(
        Q(visibility__in=OPEN_VISIBILITIES, restriction="") | Q(author=viewer)
    )
    return account_page(retweets, "author", viewer=viewer, window=window)
