"""The visitor's notifications. The demo's history is backdated, and so has notified nobody."""

from collections.abc import Sequence

from accounts.actions import relations
from accounts.models import Account, Follow
from tweets.actions import posting, reactions


def greet(visitor: Account, residents: Sequence[Account]) -> None:
    """Residents answer the visitor's first words, through the same actions as anyone else."""
    hello = posting.post(author=visitor, text="Hello, Hollow Oak! I have just moved in.")
    follower_ids = set(Follow.objects.filter(followee=visitor).values_list("follower", flat=True))
    for resident in [one for one in residents if one.pk not in follower_ids][:3]:
        relations.follow(account=resident, target=visitor)
    for resident in residents[2:4]:
        posting.retweet(account=resident, id=hello.pk)
    posting.post(
        author=residents[0], text=f"{visitor} Welcome! Mind the roots.", reply_to_id=hello.pk
    )
    for resident in residents[:13]:
        reactions.like(account=resident, id=hello.pk)
    posting.post(author=residents[5], text=f"Has anyone shown {visitor} the library yet?")
    relations.follow(account=visitor, target=residents[6], notify=True)
