"""How many of an event's people still count, once tweets are deleted or hidden.

An event keeps the ids of their tweets, in a list for each author. A large one keeps an even sample
of its authors, so that reading it costs no more, and its count falls in proportion.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable

from trends.models import Happening
from trends.sources import still_counted
from trends.terms import Post

MOST_AUTHORS = 300
MOST_TWEETS = 5  # of one author


def of(posts: Iterable[Post]) -> list[list[int]]:
    by_author: defaultdict[int, list[int]] = defaultdict(list)
    for post in sorted(posts, key=lambda post: -post.id):
        by_author[post.author].append(post.id)
    step = -(-len(by_author) // MOST_AUTHORS)
    return [ids[:MOST_TWEETS] for ids in list(by_author.values())[::step]]


def count(events: Collection[Happening]) -> dict[int, int]:
    """The people of each, by its id."""
    ids = {id for event in events for voice in event.voices for id in voice}
    counted = still_counted(ids) if ids else set()
    return {event.pk: round(event.authors * _share(event.voices, counted)) for event in events}


def _share(voices: list[list[int]], counted: set[int]) -> float:
    return sum(not counted.isdisjoint(voice) for voice in voices) / max(1, len(voices))
