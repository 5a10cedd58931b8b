"""A quarrel in the demo: one tweet goes behind a warning, and one is held for review."""

from collections.abc import Sequence

from accounts.models import Account
from tweets.actions import posting

WARNED = "My wheelbarrow was left in the rain again, and now it looks like shit."
HELD = "Shut up about your marrows, you stupid, pathetic idiot."


def quarrel(residents: Sequence[Account]) -> None:
    posting.post(author=residents[0], text=WARNED)
    posting.post(author=residents[1], text=HELD)
