"""The readable rules. Each behaviour is clear, faint or absent, and an account's points add up:

    score = (60 · clear behaviours + 12 · faint behaviours + 10 · traits of its profile) / 100

It is suspected from 0.5. So one clear behaviour is enough, and a profile alone never is.
"""

from collections.abc import Iterator
from typing import NamedTuple

from django.utils.translation import gettext as _

from moderation.bots.conduct import Conduct, Profile

CLEAR, FAINT, TRAIT = 60, 12, 10
SUSPECTED_FROM = 0.5
BEHAVIOURS = ("timing", "repeats", "copies", "links", "churn", "mentions")


class Sign(NamedTuple):
    name: str  # stored with a dismissal
    points: int
    reason: str


def score(signs: list[Sign]) -> float:
    return min(1, sum(sign.points for sign in signs) / 100)


def behaviours(did: Conduct) -> list[Sign]:
    """The strongest first."""
    found = (rule(did) for rule in (_timing, _repeats, _copies, _links, _churn, _mentions))
    return sorted((sign for sign in found if sign), key=lambda sign: -sign.points)


def _reaches(part: float, whole: float, *, count: int, share: float) -> bool:
    return part >= count and part >= share * whole


def _sign(name: str, reason: str, figures: Conduct, *, clear: bool) -> Sign:
    return Sign(name, CLEAR if clear else FAINT, reason % figures._asdict())


def _timing(did: Conduct) -> Sign | None:
    even = did.even_gaps, did.gaps
    if not _reaches(*even, count=8, share=0.6):
        return None
    reason = _(
        "Posts by the clock: %(even_gaps)d of %(gaps)d gaps between its tweets are about %(gap)s."
    ).replace("%(gap)s", _length(did.usual_gap))
    clear = _reaches(*even, count=10, share=0.85) or _reaches(*even, count=20, share=0.7)
    return _sign("timing", reason, did, clear=clear)


def _length(seconds: float) -> str:
    if seconds < 120:
        return _("%(number).3g s") % {"number": seconds}
    if seconds < 7200:
        return _("%(number).0f minutes") % {"number": seconds / 60}
    return _("%(number).0f hours") % {"number": seconds / 3600}


def _repeats(did: Conduct) -> Sign | None:
    repeated = did.repeated, did.written
    if not _reaches(*repeated, count=3, share=0.3):
        return None
    reason = _("Repeats itself: %(repeated)d of %(written)d tweets say what an earlier one said.")
    return _sign("repeats", reason, did, clear=_reaches(*repeated, count=7, share=0.65))


def _copies(did: Conduct) -> Sign | None:
    copied = did.copied, did.written
    if not _reaches(*copied, count=3, share=0.25):
        return None
    reason = _(
        "Posts in a ring: %(copied)d of %(written)d tweets were also posted by some of the same "
        "%(partners)d accounts."
    )
    return _sign("copies", reason, did, clear=_reaches(*copied, count=3, share=0.55))


def _links(did: Conduct) -> Sign | None:
    linking = did.linking, did.written
    if not _reaches(*linking, count=10, share=0.7):
        return None
    reason = _(
        "Posts little but links: %(linking)d of %(written)d tweets have one, and %(one_domain)d "
        "lead to one domain. It wrote %(busiest_day)d tweets within a day."
    )
    clear = (
        _reaches(did.one_domain, did.written, count=10, share=0.8)
        or (_reaches(*linking, count=12, share=0.8) and did.busiest_day >= 15)
        or _reaches(*linking, count=20, share=0.97)
        or _reaches(*linking, count=35, share=0.85)
    )
    return _sign("links", reason, did, clear=clear)


def _churn(did: Conduct) -> Sign | None:
    undone = did.undone, did.follows
    if not _reaches(*undone, count=10, share=0.25):
        return None
    reason = _("Follows and unfollows: it undid %(undone)d of the %(follows)d follows of its week.")
    return _sign("churn", reason, did, clear=_reaches(*undone, count=20, share=0.4))


def _mentions(did: Conduct) -> Sign | None:
    cold = did.cold, did.written
    if did.strangers < 8 or not _reaches(*cold, count=3, share=0.5):
        return None
    reason = _(
        "Mentions strangers: %(cold)d of %(written)d tweets call on %(strangers)d accounts that "
        "have nothing to do with it."
    )
    clear = did.strangers >= 15 and _reaches(*cold, count=5, share=0.65)
    return _sign("mentions", reason, did, clear=clear)


def traits(profile: Profile) -> Iterator[Sign]:
    if profile.age_days < 7:
        yield Sign("new", TRAIT, _("The account is less than a week old."))
    if profile.following >= 100 and profile.following >= 10 * profile.followers:
        reason = _("It follows %(following)d accounts, and is followed by %(followers)d.")
        yield Sign("lopsided", TRAIT, reason % profile._asdict())
    if profile.username_has_digit and not profile.bio_words:
        yield Sign("bare", TRAIT, _("It has no bio, and has digits in its username."))
