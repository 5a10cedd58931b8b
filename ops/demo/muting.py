"""The demo's muted words, a timed mute, and a resident who has changed their username."""

from collections.abc import Sequence

from accounts.actions import relations, renaming
from accounts.models import Account
from accounts.muted_words.actions import WordChange, save_filter
from accounts.muted_words.models import Place
from tweets.actions import posting

WEEK = 7 * 86400


def add_muting(visitor: Account, residents: Sequence[Account]) -> None:
    """`residents` are best known first."""
    save_filter(
        account=visitor,
        changes={"title": "Garden pests", "places": Place.values},
        words=[WordChange("slug", whole_word=False), WordChange("aphids")],
    )
    save_filter(
        account=visitor,
        changes={"title": "Gales", "places": [Place.HOME], "action": "hide", "expires_in": WEEK},
        words=[WordChange("blowing a gale")],
    )
    posting.post(author=residents[1], text="There was a slug in my boot. Past tense, sadly.")
    relations.mute(account=visitor, target=residents[-4], seconds=WEEK)

    mover = residents[6]
    old_name = str(mover)
    renaming.change_username(account=mover, username=f"just_{mover.username.partition('_')[0]}")
    posting.post(author=mover, text=f"A new username for a new season. {old_name} still finds me.")
