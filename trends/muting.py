"""A reader's muted words keep trends and events off their pages."""

from collections.abc import Sequence
from typing import TypeVar

from accounts.endings import IN_FORCE
from accounts.models import Account
from accounts.muted_words.matching import fold, holds
from accounts.muted_words.models import MutedWord, Place, WordFilter
from trends.models import Happening, Trend

T = TypeVar("T", Trend, Happening)


def unmuted(rows: Sequence[T], viewer: Account | None) -> list[T]:
    if not (viewer and rows):
        return list(rows)
    filters = WordFilter.objects.filter(IN_FORCE, account=viewer, places__contains=[Place.PUBLIC])
    typed = MutedWord.objects.filter(filter__in=filters).values_list("text", "whole_word")
    words = [(word, whole) for text, whole in typed if (word := fold(text))]
    return [
        row
        for row in rows
        if not any(holds(fold(str(row)), word, whole_word=whole) for word, whole in words)
    ]
