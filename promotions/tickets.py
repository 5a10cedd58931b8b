"""Proof that a reader was shown a campaign. It is signed, so nothing is stored for it."""

import time
from typing import NamedTuple

from django.utils.crypto import constant_time_compare, salted_hmac

LIFE_SECONDS = 24 * 3600
LONGEST_TICKET = 100


class Ticket(NamedTuple):
    version: int  # the campaign's, as it was shown
    has_expired: bool


def issue(*, reader_id: int, campaign_id: int, version: int) -> str:
    claim = f"{version}.{int(time.time()) + LIFE_SECONDS}"
    return f"{claim}.{_signature(reader_id, campaign_id, claim)}"


def read(text: str, *, reader_id: int, campaign_id: int) -> Ticket | None:
    """None, unless it was issued to this reader for this campaign."""
    claim, _, signature = text.rpartition(".")
    if not (
        text.isascii()
        and constant_time_compare(signature, _signature(reader_id, campaign_id, claim))
    ):
        return None
    version, expires = map(int, claim.split("."))
    return Ticket(version, expires < time.time())


def _signature(reader_id: int, campaign_id: int, claim: str) -> str:
    signed = f"{reader_id}.{campaign_id}.{claim}"
    return salted_hmac("promotions.ticket", signed, algorithm="sha256").hexdigest()[:32]
