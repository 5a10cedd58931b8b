"""Turns promotions on, with campaigns of each kind running."""

from datetime import timedelta
from typing import Any

from accounts.models import Account
from benchmarks import dataset
from promotions import actions, ledger
from promotions.models import Policy, today
from promotions.terms import Terms
from tweets.actions import posting

CAMPAIGNS = 20
BUDGET = 10_000


def start_campaigns() -> None:
    # A reader opens home more often here than the usual cap would let every page have one.
    Policy.objects.create(is_on=True, views_a_day=100)
    best_known = Account.objects.order_by("-followers_count").values_list("pk", flat=True)
    promoters = Account.objects.filter(pk__in=dataset.make_accounts("promoter", CAMPAIGNS))
    for number, (account, text) in enumerate(zip(promoters, dataset.texts(), strict=False)):
        audiences: list[dict[str, Any]] = [
            {},
            {"keywords": ["health care", "#jobs"]},
            {"language": "en"},
            {"seed_ids": [best_known[number]]},
        ]
        ledger.grant(account=account, credits=BUDGET)
        bid, last_day = 1 + number % 5, today() + timedelta(days=7)
        terms = Terms(today(), last_day, BUDGET, BUDGET, bid, **audiences[number % len(audiences)])
        tweet = posting.post(author=account, text=text)
        actions.approve(id=actions.create(account=account, tweet_id=tweet.pk, terms=terms).pk)
