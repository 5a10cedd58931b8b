"""Finds, for each account that has written lately, those whose public words are most like its."""

from collections.abc import Iterator

import numpy as np

from core import db
from recommendations.suggestions.graph import Ids
from recommendations.suggestions.tables import IS_IN_GOOD_STANDING, replace_rows
from recommendations.suggestions.text_similarity import closest_texts

MOST_WRITERS = 50_000
WRITERS_AT_ONCE = 500
TWEETS_A_WRITER = 30

WRITERS = f"""
SELECT id FROM accounts_account WHERE {IS_IN_GOOD_STANDING} AND (tweets_count > 0 OR bio <> '')
ORDER BY last_tweet_id DESC, id LIMIT {MOST_WRITERS}"""

PUBLIC_WORDS = f"""
SELECT concat_ws(' ', bio, (
    SELECT string_agg(left(text, 500), ' ') FROM (
        SELECT * FROM tweets_tweet WHERE author_id = ANY(ARRAY[account.id]) AND deleted_at IS NULL
        ORDER BY author_id DESC, id DESC LIMIT {TWEETS_A_WRITER}) latest
    WHERE visibility = 'public' AND restriction = ''))
FROM unnest(%(ids)s::bigint[]) WITH ORDINALITY wanted(id, place)
JOIN accounts_account account USING (id) ORDER BY place"""


def refresh() -> None:
    ids = np.array(db.column(WRITERS), np.int64)
    rows = [
        (int(ids[place]), db.id_array(ids[others].tolist()), similarities.round(3).tolist())
        for place, others, similarities in (closest_texts(_texts(ids)) if len(ids) else ())
    ]
    replace_rows("recommendations_textmatches", ["account_id", "other_ids", "similarities"], rows)


def _texts(ids: Ids) -> Iterator[str]:
    for start in range(0, len(ids), WRITERS_AT_ONCE):
        batch = ids[start : start + WRITERS_AT_ONCE].tolist()
        yield from db.column(PUBLIC_WORDS, {"ids": db.id_array(batch)})
