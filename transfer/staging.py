"""What both importers do: check the whole file into a temporary table, and make its accounts.

A file that turns out to be unreadable half-way has therefore changed nothing, and rows can be
sorted and matched in PostgreSQL in place of memory.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from accounts.usernames import EVERY_NAME, USERNAME, USERNAME_RULE
from core import db
from transfer.report import BadRow, Report
from transfer.tables import Row

# One import at a time: two could pick the same ids, or wait for each other's accounts.
IMPORT_LOCK = "hashtext('feedsite.import')"


@contextmanager
def staged(
    rows: Iterable[Row],
    parse: Callable[[dict[str, str]], tuple[Any, ...]],
    columns: Mapping[str, str],
    report: Report,
) -> Iterator[None]:
    """Fill the table `staged` with each good row's `line` and what `parse` makes of it."""
    definition = ", ".join(f"{name} {type}" for name, type in columns.items())
    if not db.column(f"SELECT pg_try_advisory_lock({IMPORT_LOCK})")[0]:
        report.on_wait()
        db.execute(f"SELECT pg_advisory_lock({IMPORT_LOCK})")
    try:
        db.execute(f"CREATE TEMPORARY TABLE staged (line bigint, {definition})")
        db.copy("staged", ["line", *columns], _parsed(rows, parse, report))
        db.execute("ANALYZE staged")
        yield
    finally:
        db.execute("DROP TABLE IF EXISTS pg_temp.staged, pg_temp.queued")
        db.execute(f"SELECT pg_advisory_unlock({IMPORT_LOCK})")


def _parsed(
    rows: Iterable[Row], parse: Callable[[dict[str, str]], tuple[Any, ...]], report: Report
) -> Iterator[tuple[Any, ...]]:
    for row in rows:
        try:
            if row.fault:
                raise BadRow(row.fault)
            yield (row.line, *parse(row.values))
        except BadRow as cause:
            report.bad_row(row.line, str(cause))


def username_in(values: dict[str, str], column: str) -> str:
    name = values.get(column, "").strip().removeprefix("@")
    if USERNAME.match(name):
        return name
    if not name:
        raise BadRow(f"{column} is empty")
    if "@" in name:
        raise BadRow(f"{column} {name[:80]!r} names another server")
    raise BadRow(f"{column} {name[:80]!r} is not a username. {USERNAME_RULE[:-1]}")


def drop_deleted(column: str, report: Report) -> None:
    """A deleted account keeps its name, and must gain nothing by it."""
    is_deleted = "NOT account.approved AND account.deleted_at IS NOT NULL"
    _drop(column, is_deleted, "has deleted their account", report)


def drop_members(column: str, report: Report) -> None:
    """A name in a file may be someone other than the member who has it here."""
    cause = "is a member here. If it is the same person, add --as-members"
    _drop(column, "account.user_id IS NOT NULL", cause, report)


def _drop(column: str, condition: str, cause: str, report: Report) -> None:
    sql = f"""DELETE FROM staged WHERE lower({column}) IN (
                  SELECT known.name FROM {EVERY_NAME} known JOIN accounts_account account USING (id)
                  WHERE {condition})
              RETURNING line, {column}"""
    for line, name in sorted(db.rows(sql)):
        report.bad_row(line, f"{column} {name} {cause}")


def make_accounts(names_sql: str) -> int:
    """Make the missing accounts among rows of (name, line). The first spelling of a name wins."""
    return db.execute(f"""
        INSERT INTO accounts_account (username)
        SELECT name FROM (
            SELECT DISTINCT ON (lower(name)) name, line
            FROM (SELECT name, min(line) AS line FROM ({names_sql}) names(name, line)
                  GROUP BY name) spellings
            ORDER BY lower(name), line
        ) firsts
        WHERE NOT EXISTS (SELECT FROM {EVERY_NAME} known WHERE known.name = lower(firsts.name))
        ORDER BY line
        ON CONFLICT DO NOTHING
    """)
