"""How a download writes a person's dealings with moderators, and their promoted tweets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from accounts.models import Account
from moderation import notices as wording
from moderation.models import Notice, Report
from promotions.models import Campaign, Day, Entry
from promotions.terms import Terms
from transfer.csvs.format import address_of
from transfer.download.tweet_shapes import Shape


def reports(account: Account, made: Sequence[Report]) -> Iterator[Shape]:
    """Without the copies, which are someone else's words and may be hidden now."""
    for report in made:
        yield {
            "created_at": report.created_at,
            "about": address_of(report.case.account),
            "tweets": list(map(str, report.tweet_ids)),
            "category": report.category,
            "rules": list(report.rules.values()),
            "comment": report.comment,
            "decided": report.case.closed_at is not None,
        }


def notices(account: Account, given: Sequence[Notice]) -> Iterator[Shape]:
    for notice in given:
        appeal = wording.appeal_of(notice)
        yield {
            "created_at": notice.created_at,
            "title": wording.headline(notice),
            "reason": wording.reason_in(notice),
            "effect": wording.effect_of(notice),
            "appeal": appeal
            and {"created_at": appeal.created_at, "text": appeal.text, "state": appeal.state},
        }


def campaigns(account: Account, own: Sequence[Campaign]) -> Iterator[Shape]:
    days = defaultdict(list)
    for one in Day.objects.filter(campaign__in=own).order_by("day"):
        named = ("day", "impressions", "clicks", "spend")
        days[one.campaign_id].append({name: getattr(one, name) for name in named})
    seeds = Account.objects.in_bulk({id for campaign in own for id in campaign.seed_ids})
    for campaign in own:
        terms = vars(Terms.of(campaign)).copy()
        terms["like_followers_of"] = [address_of(seeds[id]) for id in terms.pop("seed_ids")]
        yield {
            "id": str(campaign.pk),
            "tweet": str(campaign.tweet_id),
            "created_at": campaign.created_at,
            "state": campaign.status.value,
            "note": campaign.note,
            **terms,
            "spent": campaign.spent,
            "days": days[campaign.pk],
        }


def ledger(account: Account, entries: Sequence[Entry]) -> Iterator[Shape]:
    for entry in entries:
        plain = {name: getattr(entry, name) for name in ("day", "kind", "credits", "balance")}
        yield plain | {"campaign": entry.campaign_id and str(entry.campaign_id), "note": entry.note}
