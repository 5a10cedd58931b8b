"""The demo's polls, quotes, edits, warnings, pins, bookmarks and messages."""

from collections.abc import Sequence

from accounts.models import Account
from tweets.actions import editing, posting, reactions, voting
from tweets.chats import People
from tweets.models import Tweet


def add_everyday_things(visitor: Account, residents: Sequence[Account]) -> None:
    """`residents` are best known first."""
    first, second, third, fourth = residents[:4]
    question = voting.NewPoll(["The orchard", "The old bridge", "Indoors, please"], 7 * 86400)
    poll = posting.post(author=first, text="Where shall we hold the spring picnic?", poll=question)
    for number, voter in enumerate(residents[5:40]):
        voting.vote(account=voter, id=poll.pk, choices=[number % 7 // 3])
    editing.pin(account=first, id=poll.pk)

    secret = "It was the lighthouse keeper all along, and I never suspected."
    posting.post(author=second, text=secret, warning="The ending of this month’s book")
    notice = posting.post(author=third, text="The seed swap starts at tow. Bring jars!")
    editing.edit(account=third, id=notice.pk, text="The seed swap starts at two. Bring jars!")
    posting.post(author=fourth, text="I have forty jars and no shame.", quote_of_id=notice.pk)

    for id in Tweet.objects.order_by("-likes_count").values_list("pk", flat=True)[:3]:
        reactions.bookmark(account=visitor, id=id)

    _talk(visitor, first, "Welcome! Do you need anything?", "Only a map.", "I will draw you one.")
    _talk(visitor, third, "Could you bring the big teapot on Saturday?")


def _talk(visitor: Account, resident: Account, *lines: str) -> None:
    speaker, listener = resident, visitor
    for line in lines:
        posting.post(author=speaker, text=line, chat=People(speaker.pk, [listener.pk]))
        speaker, listener = listener, speaker
