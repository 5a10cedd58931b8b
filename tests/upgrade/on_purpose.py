"""What migrations change on purpose. Each is made here too, in what an old site stored and said.

Every other stored value and answer must come through as it was.
"""

import re
from collections import Counter
from urllib.parse import urlsplit


def apply(tables, answers):
    for event in tables["core_event"]:
        event.pop("payload_version", None)  # it was always 1
    if "voices" not in tables["trends_happening"][0]:
        _count_terms_again(tables)
    if "counts_for_author" not in tables["tweets_tweet"][0]:
        _uncount_held_and_hidden_tweets(tables, answers)
    _give_apps_real_addresses(tables, answers)


def _give_apps_real_addresses(tables, answers):
    """No migration does this: it is how links are rendered."""
    blocked = {row["domain"] for row in tables["links_blockeddomain"]}

    def link(found):
        through, real, rest, words = found.groups()
        if urlsplit(real).hostname not in blocked:
            return f'<a href="{real}"{rest}{words}</a>'
        scheme, address = through.split("//")
        words = f'<span class="invisible">{scheme}//</span><span class="">{address}</span>'
        return f'<a href="{through}"{rest}{words}</a>'

    for shape in _objects_in(answers):
        if isinstance(shape.get("content"), str):
            anchor = r'<a href="([^"]+)" title="([^"]+)"( [^>]+>)(.*?)</a>'
            shape["content"] = re.sub(anchor, link, shape["content"])
        if quote := shape.get("quote"):
            name = quote["quoted_status"]["account"]["acct"] if quote.get("quoted_status") else "_"
            shape["content"] = shape["content"].replace("/tweets/", f"/@{name}/", 2)


def _count_terms_again(tables):
    for day in tables["trends_countedday"]:
        day["tweets"] = -1
    for trend in tables["trends_trend"]:
        if trend["kind"] == "word":
            trend["tweet_ids"] = []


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
