"""Chooses the one promoted tweet of a page.

The offers come with a statement that the page runs anyway. After that, a warm choice costs one
statement, which is Rule 1 on the winner, and two calls to Redis.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from random import Random
from typing import Any, NamedTuple
from zlib import crc32

from redis import RedisError

from accounts.models import Account
from core import db
from core.ids import LARGEST_ID
from promotions import auction, rules, store, tickets
from promotions.auction import Offer
from promotions.audience import fit
from promotions.models import Campaign
from promotions.profiles import profile_of
from tweets import muted_words
from tweets.queries import Card, walk_cards

# Two columns for a row named `account`: the frequency cap, and an `Offer` for each campaign.
OFFERS = f"""
(SELECT views_a_day FROM promotions_policy),
ARRAY(
    SELECT ARRAY[id, bid, impressions, clicks, version, tweet_id, {rules.IS_TARGETED}::integer]
    FROM promotions_campaign campaign
    WHERE {rules.CAN_PAY} AND account_id <> account.id AND NOT account.bot
      AND id NOT IN (SELECT campaign_id FROM promotions_finished WHERE reader_id = account.id)
      AND NOT ({rules.IS_TARGETED}
               AND EXISTS (SELECT FROM promotions_untargeted WHERE reader_id = account.id)))"""

_random = Random()


class Promotion(NamedTuple):
    campaign_id: int
    card: Card
    ticket: str


def choose(
    *, reader: Account, offered: Sequence[Any], beside: Iterable[Card] = ()
) -> Promotion | None:
    """It counts as shown. `offered` is `OFFERS`, and `beside` the tweets already on the page."""
    cap, rows = offered
    if not rows:
        return None
    on_page = {card.shown_id for card in beside}
    try:
        offers = _open_to(reader, list(map(Offer._make, rows)), cap)
        ranked = auction.ranked((one for one in offers if one.tweet_id not in on_page), _random)
        for offer, card in _welcome(reader, ranked):
            if store.count_view(reader.pk, offer.id, cap=cap):
                ticket = tickets.issue(
                    reader_id=reader.pk, campaign_id=offer.id, version=offer.version
                )
                return Promotion(offer.id, card, ticket)
    except RedisError:
        pass  # the cap cannot be kept, so the page goes without
    return None


def _open_to(reader: Account, offers: Sequence[Offer], cap: int) -> list[Offer]:
    """Those whose audience the reader is in, and that they have not seen too often today."""
    targeted = {offer.id: offer.version for offer in offers if offer.is_targeted}
    stamp = _stamp(reader, targeted)
    capped_ids, fitting_ids = store.recall(reader.pk, cap=cap, stamp=stamp)
    if fitting_ids is None and targeted:
        fitting_ids = _fitting(reader, targeted)
        store.keep_fits(reader.pk, fitting_ids, stamp=stamp)
    closed = capped_ids | (targeted.keys() - (fitting_ids or ()))
    return [offer for offer in offers if offer.id not in closed]


def _stamp(reader: Account, versions: dict[int, int]) -> int:
    """Changes when the reader tweets, follows or edits their profile, or the campaigns change."""
    written = reader.last_tweet_id, reader.tweets_count, reader.profile_version
    followed = reader.timeline_version, reader.following_count
    return crc32(f"{written}{followed}{reader.default_language}{sorted(versions.items())}".encode())


def _fitting(reader: Account, campaign_ids: Collection[int]) -> set[int]:
    audiences = {one.pk: one.audience for one in Campaign.objects.filter(pk__in=campaign_ids)}
    profile = profile_of(reader, list(audiences.values()))
    return {id for id, audience in audiences.items() if fit(audience, profile)}


def _welcome(reader: Account, ranked: Sequence[Offer]) -> Iterator[tuple[Offer, Card]]:
    """In order, those that the reader may see and has muted in no way. Mostly the first will do."""
    for some in filter(None, (ranked[:1], ranked[1:5], ranked[5:])):
        found = promotable_cards(reader, [offer.tweet_id for offer in some])
        caught = muted_words.matches(found.values())
        for offer in some:
            card = found.get(offer.tweet_id)
            if card and not card.is_muted and not muted_words.of(card, caught):
                yield offer, card


def promotable_cards(reader: Account, tweet_ids: Iterable[int]) -> dict[int, Card]:
    found, _ = walk_cards(
        viewer=reader,
        # The subquery hides how few the ids are. Seeing one, PostgreSQL would plan the statement
        # afresh on each run, which costs eight times what running it does.
        ids_sql="(SELECT %(ids)s::bigint[])",
        params={"ids": db.id_array(tweet_ids)},
        where=rules.MAY_BE_PROMOTED,
        most_ids=0,
        most_cards=LARGEST_ID,
    )
    return {card.id: card for card in found}
