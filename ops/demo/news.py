"""The demo's burst: the river floods, and the village talks of it."""

from collections.abc import Sequence
from datetime import timedelta
from random import Random

from django.utils import timezone

from accounts.models import Account
from core.ids import first_id_at, next_id
from trends import watching
from trends.rising import picking
from tweets.actions import posting, reactions
from tweets.actions.backdating import add_backdated
from tweets.models import Tweet

FLOOD = (
    "The millpond is over its banks. Flood water in the lane! #MillpondFlood",
    "Flood at the millpond, and the footbridge is under. Stay safe. #MillpondFlood",
    "Our burrow is dry, and has room for six. #MillpondFlood",
    "The otters have rescued everyone from the footbridge. #MillpondFlood",
    "Flood map, for anyone near the millpond: https://example.org/flood-map #MillpondFlood",
    "Sandbags at the footbridge, please. The flood is still rising.",
)
PARADE = (
    "The lantern parade starts at dusk. #LanternNight",
    "My lantern is a turnip, and I am proud of it. #LanternNight",
    "Who is leading the parade this year? #LanternNight",
)
ENDINGS = ("", " Pass it on.", " More soon.", " Tell the moles.", " Goodness.")


def break_news(residents: Sequence[Account], random: Random) -> None:
    voices, now, tweets = iter(random.sample(residents, 42)), timezone.now(), []
    for texts, count, minutes in ((PARADE, 12, 240), (FLOOD, 30, 100)):
        for number in range(count):
            id = first_id_at(now - timedelta(minutes=1 + minutes * random.random() ** 1.6))
            id += 40_000 + len(tweets)  # clear of any other tweet of that millisecond
            text = texts[number % len(texts)] + ENDINGS[number // len(texts)]
            author = next(voices)
            tweets.append(
                Tweet(id=id, conversation_id=id, author=author, text=text, visibility="public")
            )
    add_backdated(tweets)
    rising = posting.post(
        author=residents[0], text="The ducks would like it known that they are fine."
    )
    for resident in residents[1:9]:
        reactions.like(account=resident, id=rising.pk)
    watching.look(next_id())
    picking.pick(next_id())
