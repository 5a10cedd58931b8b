"""Judges a tweet as it is written. If that fails, the tweet goes out and `later` scores it."""

import logging
from collections.abc import Sequence
from functools import partial

from django.utils.translation import gettext as _

from accounts.models import Account
from moderation import flagging
from moderation.flagging import Mark
from moderation.models import Flag
from moderation.offensive import later, reasons, scoring
from moderation.offensive.scoring import Finding
from syndication.models import Feed
from tweets.actions import editing, posting
from tweets.models import OPEN_VISIBILITIES, Restriction, Tweet
from tweets.queries import get_card, tweet_of
from tweets.screening import Verdict, Wording

logger = logging.getLogger(__name__)


def screen(tweet: Tweet, wording: Wording) -> Verdict:
    """One of `TWEET_SCREENS`. A tweet that has an id is being edited."""
    finding = _try_to_read(wording)
    if finding is None:
        return Verdict(record=later.retry)
    if tweet.restriction == Restriction.HIDDEN:
        return Verdict(warns=finding.objects)  # in case it is shown again
    if tweet.restriction == Restriction.HELD:
        more = [_("It was held, and then edited. Releasing it shows its earlier versions too.")]
        return Verdict(record=partial(_flag, finding, wording, Mark.HELD, more=more))
    if not finding.objects:
        return Verdict(record=_withdraw) if tweet.pk else Verdict()
    if Feed.objects.filter(pk=tweet.author_id).exists():
        return Verdict(warns=True, record=partial(later.flag_sparingly, finding, wording))
    mark = Mark.HELD if finding.holds else Mark.WARNED
    return Verdict(not finding.holds, finding.holds, partial(_flag, finding, wording, mark))


def should_ask(
    wordings: Sequence[Wording], *, author: Account, visibility: str, reply_to_id: int | None
) -> bool:
    """Whether the composer asks "Post this anyway?". What will not be public is not read."""
    if reply_to_id and not visibility:
        parent = tweet_of(get_card(viewer=author, id=reply_to_id))
        visibility = posting.reply_visibility(author=author, parent=parent)
    if (visibility or author.default_visibility) not in OPEN_VISIBILITIES:
        return False
    return any(finding and finding.asks for finding in map(_try_to_read, wordings))


def _try_to_read(wording: Wording) -> Finding | None:
    try:
        return scoring.judge().read(wording)
    except Exception:  # whatever is wrong with the scorer must not stop people writing
        logger.exception("A text could not be scored")
        return None


def _flag(
    finding: Finding, wording: Wording, mark: Mark, tweet: Tweet, more: Sequence[str] = ()
) -> None:
    why = [*reasons.of_public_text(finding, wording), *more]
    flagging.flag_tweet(tweet=tweet, mark=mark, severity=finding.score, reasons=why)


def _withdraw(tweet: Tweet) -> None:
    flagging.withdraw_tweet(tweet=tweet)


@flagging.on_verdict(Mark.WARNED)
def follow_verdict(flag: Flag) -> None:
    """A verdict is on the words that were flagged, and not on what an edit has put there since."""
    tweet = Tweet.objects.get(pk=flag.case.tweet_id or 0)
    if not tweet.deleted_at and flag.case.copies.filter(text=tweet.text).exists():
        editing.set_site_warning(id=tweet.pk, is_on=flag.upheld is not False)
