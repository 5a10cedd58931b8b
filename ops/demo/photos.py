"""The demo's tweets with photos, uploaded and posted as anyone's are."""

from random import Random

from django.core.files.base import ContentFile

from accounts.models import Account
from ops.demo import scenery
from ops.demo.scenery import DAWN, DUSK, NIGHT, NOON
from tweets.actions import posting
from tweets.media import uploading
from tweets.media.attaching import Choice
from tweets.media.details import Details

WIDE, TALL = (1200, 750), (750, 1000)
ALBUMS = (
    ("Stayed up far too late for this one. #astronomy", [(NIGHT, WIDE)]),
    ("The same walk, there and back again.", [(DAWN, TALL), (DUSK, TALL)]),
    ("Three reasons to leave the burrow this week.", [(NOON, TALL), (DUSK, WIDE), (DAWN, WIDE)]),
    ("One whole day on the ridge.", [(DAWN, WIDE), (NOON, WIDE), (DUSK, WIDE), (NIGHT, WIDE)]),
)


def post_photos(authors: list[Account], random: Random) -> None:
    def uploaded(author: Account, content: bytes, description: str) -> Choice:
        file = ContentFile(content)
        attachment = uploading.upload(owner=author, file=file, details=Details(description))
        uploading.convert(attachment.pk)  # no worker is running yet
        return Choice(attachment.pk)

    def photo(author: Account, light: scenery.Light, size: tuple[int, int]) -> Choice:
        content = scenery.photo(light, size, random.randrange(1000))
        return uploaded(author, content, f"A drawing of hills and fir trees {light.name}.")

    owl, filmer, *walkers = random.sample(authors, 2 + len(ALBUMS))
    text = "Owl country. Mice may prefer not to look."
    posting.post(author=owl, text=text, media=[photo(owl, NIGHT, WIDE)], sensitive=True)
    film = uploaded(filmer, scenery.sunset(3), "The sun sinks behind purple hills.")
    posting.post(author=filmer, text="Tonight’s sunset, for those who slept.", media=[film])
    for author, (text, views) in zip(walkers, ALBUMS, strict=True):
        posting.post(author=author, text=text, media=[photo(author, *view) for view in views])
