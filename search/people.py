"""People: those whose names start as typed, and then those whose names nearly do."""

from django.db import transaction

from accounts import search as by_start
from accounts.models import LONGEST_NAME, Account
from accounts.queries import block_between_sql
from core import db
from search import typos
from search.words import words_of
from tweets.visibility import ANONYMOUS, follows

MOST_READ = 2000
MOST_COMPARED = 100
# The share of the query's trigrams that a name must have. The second is for typos. On a large site
# it lets in more than are read, so it cannot replace the first.
LIKENESSES = ("0.6", "0.25")

LIKENESS = "SELECT set_config('pg_trgm.word_similarity_threshold', %(likeness)s, true)"

# The expression is that of the index `search_people`. OFFSET keeps the planner from giving up the
# index in the hope of reaching the limit early.
ALIKE = f"""
SELECT account.id, account.username, account.name
FROM (SELECT %(viewer)s AS id) viewer, (
    SELECT * FROM (
        SELECT id, username, name, followers_count, limited_at FROM accounts_account
        WHERE search_fold(%(typed)s) <%% search_fold(username || ' ' || name)
          AND approved AND suspended_at IS NULL
        OFFSET 0
    ) alike LIMIT {MOST_READ}
) account
WHERE (account.limited_at IS NULL AND NOT %(followed_only)s OR {follows("account.id")})
  AND NOT {block_between_sql("viewer.id", "account.id")}
ORDER BY word_similarity(search_fold(%(typed)s), search_fold(username || ' ' || name)) DESC,
         account.followers_count DESC, account.id
LIMIT {MOST_COMPARED}
"""


def find(
    *, viewer: Account | None, text: str, limit: int, offset: int = 0, followed_only: bool = False
) -> list[Account]:
    typed = text.strip().removeprefix("@")
    end = min(offset, MOST_READ) + limit
    found = by_start.search(viewer=viewer, start=typed, limit=end, followed_only=followed_only)
    if len(found) < end and 2 <= len(typed) <= LONGEST_NAME:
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
    """Those with a word in their names that starts so or nearly so, the nearest first."""
    wanted = " ".join(words_of(typed))
    allowed = typos.allowed(wanted) if with_typos else 0
    asker = viewer.pk if viewer else ANONYMOUS
    asked = {"viewer": asker, "typed": typed, "followed_only": followed_only}
    names: dict[int, list[str]] = {}
    for likeness in LIKENESSES[: 2 if allowed else 1] if wanted else ():
        db.execute(LIKENESS, {"likeness": likeness})
        names |= {id: both for id, *both in db.rows(ALIKE, asked)}
    slips = {id: _slips(wanted, both) for id, both in names.items()}
    return sorted((id for id in slips if slips[id] <= allowed), key=slips.__getitem__)


def _slips(wanted: str, names: list[str]) -> int:
    tails = (" ".join(words[n:]) for words in map(words_of, names) for n in range(len(words)))
    return min((typos.slips(wanted, tail) for tail in tails), default=len(wanted))
