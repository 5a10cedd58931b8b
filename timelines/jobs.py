from collections import defaultdict

from accounts.models import Visibility
from core import db
from core.events import handles
from core.models import Event
from timelines import lists
from tweets.actions.posting import POSTED

FAN_OUT = "timelines.fan_out"
FOLLOWERS_AT_ONCE = 2000

FOLLOWERS = """
SELECT id, follower_id FROM accounts_follow
WHERE followee_id = %(author)s AND id > %(after)s ORDER BY id LIMIT %(most)s
"""


@handles(POSTED, name=FAN_OUT)
def fan_out(events: list[Event]) -> None:
    """Push along the follow edge alone. Everything else is decided when a page is read."""
    by_author: defaultdict[int, list[Event]] = defaultdict(list)
    for event in events:
        by_author[event.actor_id].append(event)
    for author_id, posted in by_author.items():
        lists.push([lists.author_key(author_id)], [event.subject_id for event in posted])
        ids = [e.subject_id for e in posted if e.payload["visibility"] != Visibility.DIRECT]
        if not ids:
            continue
        lists.push([lists.home_key(author_id)], ids)
        params = {"author": author_id, "after": 0, "most": FOLLOWERS_AT_ONCE}
        while follows := db.rows(FOLLOWERS, params):
            lists.push([lists.home_key(follower_id) for _, follower_id in follows], ids)
            params["after"] = follows[-1][0]
