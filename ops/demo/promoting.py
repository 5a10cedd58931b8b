"""The demo's promoted tweets: some for the visitor to see, one to approve, and one of their own."""

from collections.abc import Sequence
from datetime import timedelta
from random import Random
from typing import Any

from accounts.models import Account, Follow
from promotions import actions, ledger
from promotions.models import Campaign, Day, Entry, Policy, today
from promotions.terms import Terms
from tweets.actions import posting
from tweets.models import Tweet

GRANT = 2000
DAYS_SO_FAR = 11

FOR_EVERYONE = [
    "The mill is grinding again! Rye, spelt and oats, by the sack or by the pawful. "
    "https://example.org/old-mill",
    "Burrow too draughty? We line it with the best moss, and are gone by teatime.",
]
FOR_READERS = "The barge bookshop moors at the old bridge all week. Bring one book, take two."
FOR_THE_SOCIABLE = "Lantern-making at the village hall, every evening until the glue runs out 🏮"
WAITING = "Acorn insurance: because you will forget where you buried them."


def start_campaigns(visitor: Account, residents: Sequence[Account]) -> None:
    """`residents` are best known first."""
    Policy.objects.create(is_on=True)
    followed = set(Follow.objects.filter(follower=visitor).values_list("followee", flat=True))
    strangers = (one for one in residents if one.pk not in followed)
    seed_id = next(one.pk for one in residents[10:] if one.pk in followed)
    approved: list[tuple[str, dict[str, Any]]] = [
        *((text, {}) for text in FOR_EVERYONE),
        (FOR_READERS, {"keywords": ["#books", "library"]}),
        (FOR_THE_SOCIABLE, {"seed_ids": [seed_id], "language": "en"}),
    ]
    for text, audience in approved:
        actions.approve(id=_propose(posting.post(author=next(strangers), text=text), **audience).pk)
    _propose(posting.post(author=next(strangers), text=WAITING))

    own = Tweet.objects.filter(author=visitor, visibility="public", retweet_of=None, reply_to=None)
    campaign = _propose(own.earliest("pk"), keywords=["#books", "tea"])
    actions.approve(id=campaign.pk)
    _make_up_history(campaign)


def _propose(tweet: Tweet, **audience: Any) -> Campaign:
    ledger.grant(account=tweet.author, credits=GRANT, note="For helping at the harvest fair")
    terms = Terms(today(), today() + timedelta(days=60), 1200, 60, 4, **audience)
    return actions.create(account=tweet.author, tweet_id=tweet.pk, terms=terms)


def _make_up_history(campaign: Campaign) -> None:
    random, wallet = Random(1), ledger.lock_wallet(campaign.account_id)
    first = today() - timedelta(days=DAYS_SO_FAR)
    Entry.objects.filter(account_id=campaign.account_id).update(day=first)
    days = []
    for number in range(DAYS_SO_FAR):
        impressions = random.randint(60, 110) + 9 * number
        clicks = round(impressions * random.uniform(0.015, 0.05))
        day = first + timedelta(days=number)
        counts = {"impressions": impressions, "clicks": clicks, "spend": clicks * campaign.bid}
        days.append(Day(campaign=campaign, day=day, **counts))
        for _ in range(clicks):
            ledger.record(wallet, Entry.Kind.CLICK, -campaign.bid, day=day, campaign_id=campaign.pk)
    Day.objects.bulk_create(days)
    Campaign.objects.filter(pk=campaign.pk).update(
        starts_on=first,
        impressions=sum(day.impressions for day in days),
        clicks=sum(day.clicks for day in days),
        spent=sum(day.spend for day in days),
    )
