"""Attachments for the benchmark's tweets. They have no files: a timeline never opens one."""

from collections.abc import Sequence
from dataclasses import fields

from django.db import transaction

from core import db
from tweets.media.models import Item

DESCRIPTION = "A crowd listens to a speaker on the steps of a town hall, under a clear sky."
BLURHASH = "UFBWY:8_0Jxv4mx]t8t64.%M-:IUWGWAt6M}"
BLUR_LENGTH = 160

# A tenth get a video, a tenth four photos, a tenth two, and the rest one.
ADD = f"""
WITH added AS (
    INSERT INTO tweets_attachment (
        owner_id, tweet_id, key, kind, state, error, file, preview, file_bytes, preview_bytes,
        width, height, duration, preview_width, preview_height, blurhash, blur, description,
        focus_x, focus_y)
    SELECT author_id, id, md5(id || '-' || n), CASE lot WHEN 0 THEN 'video' ELSE 'image' END,
           'ready', '', '', '', 300000, 40000, 1280, 720, CASE lot WHEN 0 THEN 30 END, 960, 540,
           %(blurhash)s, repeat('A', {BLUR_LENGTH}), %(description)s, 0, 0
    FROM (SELECT id, author_id, abs(hashint8(id) %% 10) AS lot FROM tweets_tweet
          WHERE id = ANY(%(ids)s::bigint[]) AND retweet_of_id IS NULL AND NOT has_poll) tweet,
         generate_series(1, CASE lot WHEN 1 THEN 4 WHEN 2 THEN 2 ELSE 1 END) n
    RETURNING *
)
UPDATE tweets_tweet SET media = items, medium = grouped.medium, version = version + 1
FROM (
    SELECT tweet_id, CASE max(kind) WHEN 'video' THEN 'video' ELSE 'photo' END AS medium,
           jsonb_agg(jsonb_build_object({", ".join(f"'{f.name}', {f.name}" for f in fields(Item))})
                     ORDER BY id) AS items
    FROM added GROUP BY tweet_id
) grouped
WHERE id = tweet_id
"""


@transaction.atomic
def add_attachments(tweet_ids: Sequence[int]) -> None:
    """Retweets and polls among them are left as they are."""
    params = {"ids": db.id_array(tweet_ids), "blurhash": BLURHASH, "description": DESCRIPTION}
    db.execute(ADD, params)
