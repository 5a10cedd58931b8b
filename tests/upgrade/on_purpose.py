"""What migrations change on purpose. Each is made here too, in what an old site stored and said.

Every other stored value and answer must come through as it was.
"""

from collections import Counter


def apply(tables, answers):
    for event in tables["core_event"]:
        event.pop("payload_version", None)  # it was always 1
    if "counts_for_author" not in tables["tweets_tweet"][0]:
        _uncount_held_and_hidden_tweets(tables, answers)


def _uncount_held_and_hidden_tweets(tables, answers):
    unseen = Counter(tweet["author_id"] for tweet in tables["tweets_tweet"] if tweet["restriction"])
    for account in tables["accounts_account"]:
        account["tweets_count"] -= unseen[account["id"]]
    for shape in _objects_in(answers):
        if "statuses_count" in shape and "username" in shape:
            shape["statuses_count"] -= unseen[int(shape["id"])]


def _objects_in(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _objects_in(inner)
