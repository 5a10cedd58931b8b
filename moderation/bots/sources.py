"""Reads from PostgreSQL what the rules are shown. Only public and unlisted tweets are read."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import orjson

from accounts.models import Account
from core import db
from core.ids import time_of
from moderation.bots.conduct import (
    LONGEST_READ,
    MOST_HEARD,
    MOST_TWEETS,
    WEEK,
    Post,
    Profile,
    Week,
    post_of,
)
from moderation.bots.wording import Chorus
from tweets.entities import Entity, find_entities

HEARD_AT_ONCE = 2000
MOST_LIKES = 2000  # counted
MOST_RESPONSES = 200  # read

# What a member's archive holds was done on another site, and says nothing of the account here.
IS_READ = """tweet.deleted_at IS NULL AND tweet.visibility IN ('public', 'unlisted')
    AND NOT starts_with(tweet.source, 'archive:')"""
COLUMNS = f"""tweet.author_id, tweet.id, left(tweet.text, {LONGEST_READ}), tweet.entities,
    tweet.mentioned_ids, tweet.reply_to_account_id, tweet.retweet_of_id, tweet.source"""

# People share the headlines that feeds post, so those make nobody a copier.
HEARD = f"""
SELECT tweet.id FROM tweets_tweet tweet JOIN accounts_account author ON author.id = tweet.author_id
WHERE tweet.id > %(start)s AND tweet.retweet_of_id IS NULL AND NOT author.bot AND {IS_READ}
ORDER BY tweet.id DESC LIMIT {MOST_HEARD}"""

BY_ID = f"SELECT {COLUMNS} FROM tweets_tweet tweet WHERE id = ANY(%(ids)s::bigint[]) ORDER BY id"

LATEST = f"""
SELECT {COLUMNS} FROM unnest(%(ids)s::bigint[]) author(id), LATERAL (
    SELECT * FROM tweets_tweet tweet
    WHERE author_id = ANY(ARRAY[author.id]) AND tweet.id > %(start)s AND {IS_READ}
    ORDER BY author_id DESC, tweet.id DESC LIMIT {MOST_TWEETS}
) tweet ORDER BY tweet.id"""

DEALINGS = f"""
SELECT me,
    (SELECT count(*) FROM (SELECT FROM tweets_like WHERE account_id = me LIMIT {MOST_LIKES}) likes),
    (SELECT count(*) FROM accounts_follow WHERE follower_id = me AND created_at > %(since)s),
    (SELECT count(*) FROM moderation_unfollow WHERE account_id = me AND made_at > %(since)s),
    ARRAY(SELECT actor_id FROM tweets_activity
          WHERE owner_id = me AND actor_id <> me AND created_at > %(since)s
          ORDER BY created_at DESC LIMIT {MOST_RESPONSES})
FROM unnest(%(ids)s::bigint[]) me"""

TIED_BY_A_FOLLOW = """
SELECT me, other FROM unnest(%(mine)s::bigint[], %(others)s::bigint[]) pair(me, other)
WHERE (SELECT true FROM accounts_follow WHERE follower_id = me AND followee_id = other)
   OR (SELECT true FROM accounts_follow WHERE follower_id = other AND followee_id = me)"""


def chorus(now: int) -> Chorus:
    heard, ids = Chorus(), db.column(HEARD, {"start": now - WEEK})[::-1]
    for start in range(0, len(ids), HEARD_AT_ONCE):
        for row in db.rows(BY_ID, {"ids": db.id_array(ids[start : start + HEARD_AT_ONCE])}):
            heard.hear(row[0], _post(row).prints)
    return heard


def weeks(accounts: Sequence[Account], now: int) -> list[Week]:
    params = {
        "ids": db.id_array(account.pk for account in accounts),
        "start": now - WEEK,
        "since": time_of(now - WEEK),
    }
    posts: defaultdict[int, list[Post]] = defaultdict(list)
    for row in db.rows(LATEST, params):
        posts[row[0]].append(_post(row))
    dealings = {me: rest for me, *rest in db.rows(DEALINGS, params)}
    tied = _tied(posts)
    found = []
    for account in accounts:
        likes, kept, undone, responders = dealings[account.pk]
        week = Week(
            account.pk,
            _profile(account, likes, time_of(now)),
            posts[account.pk],
            acquaintances={*tied[account.pk], *responders},
            kept_follows=kept,
            undone_follows=undone,
            responders=len(set(responders)),
        )
        found.append(week)
    return found


def _post(row: tuple[Any, ...]) -> Post:
    author_id, id, text, entities, mentioned, answered_id, retweet_of_id, source = row
    if retweet_of_id:
        return post_of(id, "", [])._replace(is_retweet=True)
    return post_of(
        id,
        text,
        [Entity(*stored) for stored in orjson.loads(entities)],
        mentioned=mentioned,
        is_reply=answered_id is not None,
        is_in_own_thread=answered_id == author_id,
        is_imported=bool(source),
    )


def _tied(posts: dict[int, list[Post]]) -> defaultdict[int, list[int]]:
    pairs = list({(me, id) for me, mine in posts.items() for one in mine for id in one.addressed})
    params = {
        "mine": db.id_array(pair[0] for pair in pairs),
        "others": db.id_array(pair[1] for pair in pairs),
    }
    tied: defaultdict[int, list[int]] = defaultdict(list)
    for me, other in db.rows(TIED_BY_A_FOLLOW, params):
        tied[me].append(other)
    return tied


def _profile(account: Account, likes: int, now: datetime) -> Profile:
    return Profile(
        followers=account.followers_count,
        following=account.following_count,
        tweets=account.tweets_count,
        likes=likes,
        age_days=max(0, (now - account.created_at).days),
        name_length=len(account.name),
        username_length=len(account.username),
        username_has_digit=int(any(map(str.isdigit, account.username))),
        bio_words=len(account.bio.split()),
        has_url=int(any(entity.kind == "link" for entity in find_entities(account.bio))),
    )
