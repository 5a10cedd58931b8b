"""The edges that tweets travel along: a follow leads to a home, and a membership to a list.

Fan-outs, plans and caches do not tell the two apart. To them each is a **reader**: a home has its
account's id, and a list has its own id with a minus sign.
"""

from typing import NamedTuple

# One cursor runs through an author's follows and then their memberships, which start here.
MEMBERSHIPS = 1 << 48


class Edges(NamedTuple):
    """The names of one kind of edge in SQL."""

    table: str
    timeline: str  # the column for the account whose home it is, or for the list
    author: str

    def join(self, timeline: str) -> str:
        """Keeps the rows whose `author_id` has an edge to this timeline."""
        return f"JOIN {self.table} ON {self.timeline} = {timeline} AND {self.author} = author_id"


TO_HOMES = Edges("accounts_follow", "follower_id", "followee_id")
TO_LISTS = Edges("accounts_listmember", "list_id", "account_id")


def reader_of_list(list_id: int) -> int:
    return -list_id


def readers_after(*, author: str, after: str, where: str = "true") -> str:
    """SQL for the author's next `most` readers, with spaces between, and the cursor after them."""
    return f"""
    SELECT max(id) AS last, string_agg(reader::text, ' ') AS readers FROM (
        (SELECT id, follower_id AS reader FROM accounts_follow
         WHERE {where} AND followee_id = {author} AND id > {after} ORDER BY id LIMIT %(most)s)
        UNION ALL
        (SELECT id + {MEMBERSHIPS}, -list_id FROM accounts_listmember
         WHERE {where} AND account_id = {author} AND id > {after} - {MEMBERSHIPS}
         ORDER BY id LIMIT %(most)s)
        ORDER BY id LIMIT %(most)s
    ) slice"""
