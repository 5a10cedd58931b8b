"""Imports follows, in batches that each leave the counts and the timelines right."""

from collections.abc import Iterable

from django.db import transaction

from accounts.actions import follow_counts
from accounts.actions.relations import MOST_FOLLOWING
from accounts.usernames import EVERY_NAME
from core import db
from transfer.report import ALREADY_THERE, BadRow, Report
from transfer.staging import drop_deleted, make_accounts, staged, username_in
from transfer.tables import Row

COLUMNS = ("follower", "followee")
BATCH = 50_000

NAMES = "SELECT follower, line * 2 FROM staged UNION ALL SELECT followee, line * 2 + 1 FROM staged"

# Sorted by follower, so that a batch touches few pages of the largest index.
QUEUE = f"""
CREATE TEMPORARY TABLE queued AS
SELECT row_number() OVER (ORDER BY follower_id, line) AS place, * FROM (
    SELECT follower.id AS follower_id, followee.id AS followee_id, min(line) AS line
    FROM staged
    JOIN {EVERY_NAME} follower ON follower.name = lower(staged.follower)
    JOIN {EVERY_NAME} followee ON followee.name = lower(staged.followee)
    GROUP BY 1, 2
) pairs
"""

IN_BATCH = "place > %(after)s AND place <= %(after)s + %(size)s"

LOCK_ACCOUNTS = f"""
SELECT count(*) FROM (
    SELECT FROM accounts_account
    WHERE id IN (SELECT unnest(ARRAY[follower_id, followee_id]) FROM queued WHERE {IN_BATCH})
    ORDER BY id FOR NO KEY UPDATE
) locked
"""

# Gives a row for each line that was refused, and one for each other outcome with its count.
IMPORT_BATCH = f"""
WITH checked AS (
    SELECT queued.*, CASE
        WHEN follower_id = followee_id THEN 'same'
        WHEN EXISTS (SELECT FROM accounts_follow f WHERE f.follower_id = queued.follower_id
                     AND f.followee_id = queued.followee_id OFFSET 0) THEN 'known'
        WHEN EXISTS (SELECT FROM accounts_block WHERE (account_id, target_id)
                     IN ((follower_id, followee_id), (followee_id, follower_id))) THEN 'blocked'
        WHEN followee.locked THEN 'asked'
        ELSE 'new' END AS kind
    FROM queued JOIN accounts_account followee ON followee.id = followee_id
    WHERE {IN_BATCH}
), judged AS (
    SELECT checked.*, CASE
        WHEN kind = 'new' AND following_count + count(*) FILTER (WHERE kind = 'new')
             OVER (PARTITION BY follower_id ORDER BY place) > {MOST_FOLLOWING} THEN 'too_many'
        ELSE kind END AS outcome
    FROM checked JOIN accounts_account follower ON follower.id = follower_id
), asked AS (
    INSERT INTO accounts_followrequest (follower_id, followee_id)
    SELECT follower_id, followee_id FROM judged WHERE outcome = 'asked'
    ON CONFLICT DO NOTHING
), added AS (
    INSERT INTO accounts_follow (follower_id, followee_id)
    SELECT follower_id, followee_id FROM judged WHERE outcome = 'new' ORDER BY place
    RETURNING follower_id, followee_id
), counted AS (
    UPDATE accounts_account SET
        following_count = following_count + gained.following,
        followers_count = followers_count + gained.followers,
        timeline_version = CASE WHEN gained.following > 0 THEN next_id() ELSE timeline_version END
    FROM (
        SELECT id, sum(following) AS following, sum(1 - following) AS followers
        FROM added, LATERAL (VALUES (follower_id, 1), (followee_id, 0)) ends(id, following)
        GROUP BY id
    ) gained
    WHERE accounts_account.id = gained.id
)
SELECT outcome, CASE WHEN outcome IN ('same', 'blocked', 'too_many') THEN line END, count(*)
FROM judged GROUP BY 1, 2 ORDER BY 2
"""

REFUSALS = {
    "same": "the two names are one account's, which cannot follow itself",
    "blocked": "one of the two has blocked the other",
    "too_many": f"the follower already follows {MOST_FOLLOWING:,} accounts, which is the limit",
}
NOTES = {"known": ALREADY_THERE, "asked": "left as requests, as the account is locked"}


def import_follows(rows: Iterable[Row], report: Report) -> None:
    with staged(rows, _parse, dict.fromkeys(COLUMNS, "text"), report):
        for column in COLUMNS:
            drop_deleted(column, report)
        report.new_accounts += make_accounts(NAMES)
        total = db.execute(QUEUE)
        report.notes["repeated in the file"] += db.column("SELECT count(*) FROM staged")[0] - total
        db.execute("CREATE INDEX ON queued (place)")
        db.execute("ANALYZE queued, accounts_account")
        for after in range(0, total, BATCH):
            _import_batch(after, report)
            report.on_progress(min(after + BATCH, total), total)
        db.execute("ANALYZE accounts_follow, accounts_account")
    follow_counts.recount_suspended()  # the file may name them


def _parse(values: dict[str, str]) -> tuple[str, str]:
    follower, followee = username_in(values, "follower"), username_in(values, "followee")
    if follower.lower() == followee.lower():
        raise BadRow(f"{follower} cannot follow themselves")
    return follower, followee


@transaction.atomic
def _import_batch(after: int, report: Report) -> None:
    batch = {"after": after, "size": BATCH}
    db.execute(LOCK_ACCOUNTS, batch)
    for outcome, line, count in db.rows(IMPORT_BATCH, batch):
        if outcome in REFUSALS:
            report.bad_row(line, REFUSALS[outcome])
        elif outcome in NOTES:
            report.notes[NOTES[outcome]] += count
        else:
            report.imported += count
