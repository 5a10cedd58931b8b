"""A person's own filters. Another's is refused just as a missing one is."""

from collections.abc import Collection
from typing import TypeVar

from django.db.models import Model, QuerySet

from accounts.endings import IN_FORCE, IN_FORCE_SQL
from accounts.models import Account
from accounts.muted_words.models import MutedTweet, MutedWord, WordFilter
from core.errors import NotFound

M = TypeVar("M", bound=Model)

# The id of `viewer` if any of their filters is in force. It is decided once for a statement.
VIEWER_WITH_FILTERS = f"""(
    SELECT account_id FROM accounts_wordfilter WHERE account_id = viewer.id AND {IN_FORCE_SQL}
    LIMIT 1)"""


def with_filters(ids: Collection[int]) -> QuerySet[Account]:
    in_force = WordFilter.objects.filter(IN_FORCE, account__in=ids)
    return Account.objects.filter(pk__in=in_force.values("account"))


def filters(account: Account) -> QuerySet[WordFilter]:
    own = WordFilter.objects.filter(account=account)
    return own.prefetch_related("words", "tweets").order_by("pk")


def words(account: Account) -> QuerySet[MutedWord]:
    return MutedWord.objects.filter(filter__account=account).select_related("filter")


def tweets(account: Account) -> QuerySet[MutedTweet]:
    return MutedTweet.objects.filter(filter__account=account)


def get_filter(*, account: Account, id: int) -> WordFilter:
    return _get(filters(account), id)


def get_word(*, account: Account, id: int) -> MutedWord:
    return _get(words(account), id)


def get_tweet(*, account: Account, id: int) -> MutedTweet:
    return _get(tweets(account), id)


def _get(rows: QuerySet[M], id: int) -> M:
    if row := rows.filter(pk=id).first():
        return row
    raise NotFound
