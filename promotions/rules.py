"""When a campaign may be shown and charged. The SQL is about a row named `campaign`."""

from timelines.filters import is_wanted
from tweets.relations import Viewer
from tweets.rows import Post
from tweets.visibility import is_listed

SPENT_TODAY = "CASE WHEN campaign.last_day = current_date THEN campaign.spent_last_day ELSE 0 END"

CAN_PAY = f"""EXISTS (SELECT FROM promotions_policy WHERE is_on)
    AND campaign.state = 'approved' AND NOT campaign.is_paused
    AND current_date BETWEEN campaign.starts_on AND campaign.ends_on
    AND campaign.spent + campaign.bid <= campaign.budget
    AND {SPENT_TODAY} + campaign.bid <= campaign.daily_cap"""

IS_TARGETED = "(campaign.keywords <> '{}' OR campaign.language <> '' OR campaign.seed_ids <> '{}')"


def may_be_promoted(viewer: Viewer, post: Post) -> bool:
    """Asked on each read, so a moderator's decision, or its reversal, counts at once."""
    return is_listed(post) and is_wanted(viewer, post) and not post.tweet.has_site_warning
