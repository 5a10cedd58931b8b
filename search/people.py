"""People: those whose names start as typed, then those whose names hold the typed words in any
order, and then those whose names nearly do."""

from math import inf

from django.db import transaction

from accounts import search as by_start
from accounts.models import LONGEST_NAME, Account
from accounts.queries import block_between_sql
from accounts.relation_sql import follows
from accounts.usernames import without_own_domain
from core import db
from search import typos
from search.words import words_of
from tweets.relations import ANONYMOUS

MOST_READ = 2000
MOST_COMPARED = 100
# The share of the query's trigrams that a name must have. The second is for typos. On a large site
# it lets in more than are read, so it cannot replace the first.
LIKENESSES = ("0.6", "0.25")

LIKENESS = "SELECT set_config('pg_trgm.word_similarity_threshold', %(likeness)s, true)"


def _people(where: str, best_first: str) -> str:
    # OFFSET keeps the planner from giving up the index in the hope of reaching the limit early.
    return f"""
SELECT account.id, account.username, account.name
FROM (SELECT %(viewer)s AS id) viewer, (
    SELECT * FROM (
        SELECT id, username, name, followers_count, limited_at FROM accounts_account
        WHERE {where} AND approved AND suspended_at IS NULL
        OFFSET 0
    ) alike LIMIT {MOST_READ}
) account
WHERE (account.limited_at IS NULL AND NOT %(followed_only)s OR {follows("account.id")})
  AND NOT {block_between_sql("viewer.id", "account.id")}
ORDER BY {best_first} DESC, account.followers_count DESC, account.id
LIMIT {MOST_COMPARED}
"""


# The expressions are those of the indexes `search_names` and `search_people`.
WITH_WORDS = _people(
    "array_to_tsvector(search_words(username || ' ' || name)) @@ search_starts(%(typed)s)",
    best_first=follows("account.id"),
)
ALIKE = _people(
    "search_fold(%(typed)s) <%% search_fold(username || ' ' || name)",
    best_first="word_similarity(search_fold(%(typed)s), search_fold(username || ' ' || name))",
)


def find(
    *, viewer: Account | None, text: str, limit: int, offset: int = 0, followed_only: bool = False
) -> list[Account]:
    typed = without_own_domain(text.strip())
    end = min(offset, MOST_READ) + limit
    found = by_start.search(viewer=viewer, start=typed, limit=end, followed_only=followed_only)
    # One Latin letter starts a word in too many names, but one Chinese character is a word.
    shortest = 2 if typed.isascii() else 1
    if len(found) < end and shortest <= len(typed) <= LONGEST_NAME:
        # A whole username is not a mistake for another.
        is_exact = bool(found) and found[0].username.lower() == typed.lower()
        known = {account.pk for account in found}
        ids = _alike(viewer, typed, followed_only=followed_only, with_typos=not is_exact)
        found += by_start.in_order(viewer, [id for id in ids if id not in known])
    return found[offset:end]


@transaction.atomic
def _alike(
    viewer: Account | None, typed: str, *, followed_only: bool, with_typos: bool
) -> list[int]:
    """Those with words in their names that start so or nearly so, the nearest first."""
    pieces = [" ".join(words) for words in map(words_of, typed.split()) if words]
    if not pieces:
        return []
    allowed = typos.allowed(" ".join(pieces)) if with_typos else 0
    asker = viewer.pk if viewer else ANONYMOUS
    asked = {"viewer": asker, "typed": typed, "followed_only": followed_only}
    names = {id: both for id, *both in db.rows(WITH_WORDS, asked)}
    for likeness in LIKENESSES if allowed else ():
        db.execute(LIKENESS, {"likeness": likeness})
        names |= {id: both for id, *both in db.rows(ALIKE, asked)}
    slips = {id: _slips(pieces, both) for id, both in names.items()}
    return sorted((id for id in slips if slips[id] <= allowed), key=slips.__getitem__)


def _slips(pieces: list[str], names: list[str]) -> float:
    """For the pieces as one phrase or each by itself, whichever has fewer."""
    tails = [" ".join(words[n:]) for words in map(words_of, names) for n in range(len(words))]

    def nearest(wanted: str) -> float:
        if any(tail.startswith(wanted) for tail in tails):
            return 0
        fewest = min((typos.slips(wanted, tail) for tail in tails), default=inf)
        return fewest if fewest <= typos.allowed(wanted) else inf

    apart = sum(map(nearest, pieces))
    return min(apart, nearest(" ".join(pieces))) if apart and len(pieces) > 1 else apart
