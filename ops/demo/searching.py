"""Tweets that show what search can find: accents, scripts without spaces, emoji and small words."""

from collections.abc import Sequence

from accounts.models import Account
from tweets.actions import posting

TEXTS = (
    "Crème brûlée at the café by the bridge ☕ Search for creme brulee and you will find it.",
    "今日は図書館で猫の本を読みました 🐈",
    "วันนี้อากาศดีมาก ไปเดินเล่นกันไหม",
    "To be or not to be at the seed swap, that is the question.",
)


def post_things_to_find(residents: Sequence[Account]) -> None:
    for author, text in zip(residents, TEXTS, strict=False):
        posting.post(author=author, text=text)
