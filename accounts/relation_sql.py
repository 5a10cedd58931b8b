"""Conditions for statements that list accounts, about a row named `viewer`.

Tweets are not filtered this way: see `tweets.visibility`.
"""

from accounts.endings import IN_FORCE_SQL


def follows(account: str) -> str:
    # Given EXISTS, the planner reads all of the viewer's follows first, which may be thousands.
    return f"""(SELECT true FROM accounts_follow
        WHERE follower_id = viewer.id AND followee_id = {account}) IS NOT NULL"""


def mutes(account: str) -> str:
    return f"""EXISTS (SELECT FROM accounts_mute
        WHERE account_id = viewer.id AND target_id = {account} AND {IN_FORCE_SQL})"""


def mutes_notifications_from(account: str) -> str:
    return f"""EXISTS (SELECT FROM accounts_mute WHERE account_id = viewer.id
        AND target_id = {account} AND hides_notifications AND {IN_FORCE_SQL})"""
