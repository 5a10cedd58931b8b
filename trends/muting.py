"""A reader's muted words keep trends and events off their pages."""

from collections.abc import Sequence
from typing import TypeVar

from accounts.endings import IN_FORCE
from accounts.models import Account
from accounts.muted_words.matching import fold
from accounts.muted_words.models import MutedWord, Place, WordFilter
from search import words as search_words
from trends.models import Happening, Trend
from tweets.muted_text import MutedText

T = TypeVar("T", Trend, Happening)


def unmuted(rows: Sequence[T], viewer: Account | None) -> list[T]:
    if not (viewer and rows):
        return list(rows)
    filters = WordFilter.objects.filter(IN_FORCE, account=viewer, places__contains=[Place.PUBLIC])
    typed = MutedWord.objects.filter(filter__in=filters).values_list("text", "whole_word")
    # A trend stands for all its spellings, so here accents do not count.
    words = [(word, whole) for text, whole in typed if (word := search_words.fold(fold(text)))]

    def is_caught(row: T) -> bool:
        text = MutedText([search_words.fold(str(row))])
        return any(text.holds(word, whole_word=whole) for word, whole in words)

    return [row for row in rows if not (words and is_caught(row))]
