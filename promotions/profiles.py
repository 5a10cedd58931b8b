"""Reads what `promotions.audience` judges: a bio, the latest public tweets, and follows."""

from collections.abc import Iterable, Sequence

from django.conf import settings

from accounts.models import Account
from core import db
from promotions.audience import Audience, Profile
from search import marks
from search.words import words_of
from tweets.entities import find_entities

LATEST_TWEETS = 30

PROFILES = f"""
SELECT bio, coalesce(words, ''), coalesce(languages, '{{}}'), ARRAY(
    SELECT followee_id FROM accounts_follow
    WHERE follower_id = reader.id AND followee_id = ANY(%(named)s::bigint[]))
FROM accounts_account reader, LATERAL (
    SELECT string_agg((SELECT words FROM search_entry WHERE id = latest.id), '|') AS words,
           array_agg(DISTINCT language::text) FILTER (WHERE language <> '') AS languages
    FROM (
        SELECT * FROM tweets_tweet WHERE author_id = ANY(ARRAY[reader.id]) AND deleted_at IS NULL
        ORDER BY author_id DESC, id DESC LIMIT {LATEST_TWEETS}) latest
    WHERE visibility = 'public' AND restriction = '' AND retweet_of_id IS NULL
) written
WHERE reader.id = ANY(%(ids)s::bigint[])"""


def public_profiles(ids: Iterable[int], audiences: Sequence[Audience]) -> list[Profile]:
    """Someone whose tweets name no language is taken to read the site's."""
    named = {id for one in audiences for id in (*one.seed_ids, *one.kindred_ids)}
    rows = db.rows(PROFILES, {"ids": db.id_array(ids), "named": db.id_array(named)})
    usual = {settings.LANGUAGE_CODE.partition("-")[0]}
    return [
        Profile(f"{_words_in(bio)}|{words}", set(languages) or usual, set(followee_ids))
        for bio, words, languages, followee_ids in rows
    ]


def profile_of(reader: Account, audiences: Sequence[Audience]) -> Profile:
    """A language that the reader has chosen outweighs those of their tweets."""
    [profile] = public_profiles([reader.pk], audiences)
    chosen = reader.default_language
    return profile._replace(languages={chosen}) if chosen else profile


def _words_in(bio: str) -> str:
    tags = (marks.hashtag(one.name(bio)) for one in find_entities(bio) if one.kind == "hashtag")
    return f" {' '.join([*words_of(bio), '|', *tags])} " if bio else ""
