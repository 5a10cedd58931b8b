"""A quarrel in the demo: one tweet goes behind a warning, and one is held for review."""

from collections.abc import Sequence

from accounts.models import Account, Follow
from tweets.actions import posting

WARNED = "My wheelbarrow was left in the rain again, and now it looks like shit."
HELD = "Shut up about your marrows, you stupid, pathetic idiot."


def quarrel(residents: Sequence[Account]) -> None:
    for author, text in zip(residents, [WARNED, HELD], strict=False):
        # The scorer acts only on what is aimed at someone who does not follow its author.
        followers = set(Follow.objects.filter(followee=author).values_list("follower", flat=True))
        stranger = next(one for one in residents[2:] if one.pk not in followers)
        posting.post(author=author, text=f"{stranger} {text}")
