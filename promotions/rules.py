"""When a campaign may be shown and charged, as SQL about a row named `campaign`."""

from timelines.rules import ORIGINAL
from tweets.screening import SITE_WARNING
from tweets.visibility import IS_LISTED

SPENT_TODAY = "CASE WHEN campaign.last_day = current_date THEN campaign.spent_last_day ELSE 0 END"

CAN_PAY = f"""EXISTS (SELECT FROM promotions_policy WHERE is_on)
    AND campaign.state = 'approved' AND NOT campaign.is_paused
    AND current_date BETWEEN campaign.starts_on AND campaign.ends_on
    AND campaign.spent + campaign.bid <= campaign.budget
    AND {SPENT_TODAY} + campaign.bid <= campaign.daily_cap"""

IS_TARGETED = "(campaign.keywords <> '{}' OR campaign.language <> '' OR campaign.seed_ids <> '{}')"

# On top of Rule 1, with the names of `tweets.visibility`. Being judged on each read, a moderator's
# decision stops a campaign at once, and to reverse it starts the campaign again.
MAY_BE_PROMOTED = f"{IS_LISTED} AND {ORIGINAL} AND tweet.warning <> '{SITE_WARNING}'"
