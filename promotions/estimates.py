"""How large an audience is.

It counts from what anyone may see, so no choice of keywords can draw out anything else: not who
has blocked the promoter, nor who has turned targeting off. The count is rounded as well.
"""

from math import ceil

from django.db.models import Max, Min

from accounts.models import Account
from promotions.audience import Audience, Size, fit
from promotions.profiles import public_profiles

SAMPLE = 1000
SMALLEST_TOLD = 10


def size_of(audience: Audience) -> Size:
    """On a large site it looks at accounts whose ids are evenly spaced."""
    span = Account.objects.aggregate(first=Min("pk"), last=Max("pk"))
    step = ceil((span["last"] - span["first"] + 1) / SAMPLE)
    readers = Account.objects.in_good_standing().filter(
        pk__in=range(span["first"], span["last"] + 1, step), domain="", bot=False
    )
    profiles = public_profiles(readers.values_list("pk", flat=True), [audience])
    count = step * sum(fit(audience, profile) is not None for profile in profiles)
    smallest = _rounded(max(SMALLEST_TOLD, 3 * step))  # a sample can miss a small audience
    return Size(smallest, is_smaller=True) if count < smallest else Size(_rounded(count))


def _rounded(count: int) -> int:
    """To two figures, and at least to tens."""
    return round(count, min(-1, 2 - len(str(count))))
