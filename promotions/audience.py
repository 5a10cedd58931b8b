"""Whether a reader is in an audience.

    fits = speaks its language AND (wrote a keyword OR is like the followers of its accounts)

A part that the promoter left empty is left out, so an empty audience is everyone.
"""

from collections.abc import Sequence, Set
from functools import lru_cache
from typing import NamedTuple

from search import marks
from search.words import words_of


class Audience(NamedTuple):
    keywords: Sequence[str] = ()  # words, phrases and hashtags, as typed
    language: str = ""
    seed_ids: Sequence[int] = ()  # the accounts whose followers it is like
    kindred_ids: Sequence[int] = ()  # whom those followers follow more than others do
    kindred_needed: int = 0  # how many of these make a reader like them


class Size(NamedTuple):
    """About so many accounts or, if `is_smaller`, fewer than so many."""

    accounts: int
    is_smaller: bool = False


class Profile(NamedTuple):
    """What a reader has made public. It is read when it is needed, and never stored."""

    words: str  # as the search index writes them: each between spaces
    languages: Set[str]
    followee_ids: Set[int]  # only those that an audience names


class Fit(NamedTuple):
    """The parts of an audience that a reader meets."""

    keywords: Sequence[str]
    language: str
    followed_ids: Sequence[int]
    is_alike: bool


@lru_cache(maxsize=4096)
def term_of(keyword: str) -> str:
    """How a keyword stands in `Profile.words`. It is empty if the keyword holds no word."""
    if not (words := words_of(keyword)):
        return ""
    return f" {marks.hashtag(keyword[1:]) if keyword[0] in '#＃' else ' '.join(words)} "


def fit(audience: Audience, profile: Profile) -> Fit | None:
    if audience.language and audience.language not in profile.languages:
        return None
    keywords = [keyword for keyword in audience.keywords if term_of(keyword) in profile.words]
    followed_ids = [id for id in audience.seed_ids if id in profile.followee_ids]
    shared = sum(id in profile.followee_ids for id in audience.kindred_ids)
    is_alike = not followed_ids and 0 < audience.kindred_needed <= shared
    if (audience.keywords or audience.seed_ids) and not (keywords or followed_ids or is_alike):
        return None
    return Fit(keywords, audience.language, followed_ids, is_alike)
