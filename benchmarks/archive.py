"""The memory and time that `import_archive` takes for 100,000 tweets."""

import zipfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import orjson

from accounts.models import Account
from benchmarks import alone
from benchmarks.results import Result
from transfer.tweet_rows import TWITTER_DATE
from tweets.models import Tweet

TWEETS = 100_000
FIRST_ID = 10**18
WORDS = [f"word{number}" for number in range(5000)]


def _tweet(number: int, random: Random) -> dict[str, Any]:
    """With the fields of a real one, as they are most of what must be parsed."""
    id, link = str(FIRST_ID + number), f"https://t.co/{number:010}"
    moment = datetime(2012, 1, 1, tzinfo=UTC) + timedelta(hours=number)
    url = {"url": link, "expanded_url": f"https://example.org/{number}", "indices": ["0", "23"]}
    edits = {"editTweetIds": [id], "editableUntil": moment, "editsRemaining": "5"}
    tweet = {
        "edit_info": {"initial": edits | {"isEditEligible": True}},
        "retweeted": False,
        "source": '<a href="https://mobile.twitter.com" rel="nofollow">Twitter Web App</a>',
        "entities": {"hashtags": [], "symbols": [], "user_mentions": [], "urls": [url]},
        "display_text_range": ["0", "200"],
        "favorite_count": "3",
        "id_str": id,
        "truncated": False,
        "retweet_count": "1",
        "id": id,
        "created_at": moment.strftime(TWITTER_DATE),
        "favorited": False,
        "full_text": f"{' '.join(random.choices(WORDS, k=16))} &amp; #tag{number % 500} {link}",
        "lang": "en",
    }
    if number % 5 == 4:
        tweet |= {"in_reply_to_status_id_str": str(int(id) - 1), "in_reply_to_user_id_str": "7"}
    return {"tweet": tweet}


def _write(path: Path) -> int:
    """Returns its unpacked size."""
    random = Random(1)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zip:
        with zip.open("data/tweets.js", "w") as file:
            file.write(b"window.YTD.tweets.part0 = [")
            for number in reversed(range(TWEETS)):
                file.write(orjson.dumps(_tweet(number, random), option=orjson.OPT_INDENT_2))
                file.write(b"," if number else b"]")
        return zip.getinfo("data/tweets.js").file_size


def memory() -> Iterator[Result]:
    account = Account.objects.create(username="bench_archive")
    with TemporaryDirectory() as folder:
        size = _write(path := Path(folder, "archive.zip"))
        command = ["import_archive", account.username, str(path), "--visibility=public"]
        used = alone.run(
            "import io; from django.core.management import call_command",
            f"call_command(*{command!r}, stderr=io.StringIO())",
        )
    if (imported := Tweet.objects.filter(author=account).count()) != TWEETS:
        raise RuntimeError(f"import_archive ended after {imported:,} tweets.")
    detail = (
        f"a tweets.js of {size / 1024**2:.0f} MB, in {used.seconds:.0f} s, "
        f"with {used.cpu_seconds:.0f} s of the command's CPU"
    )
    yield Result("Peak memory of importing 100,000 tweets", used.peak_megabytes, " MB", detail, 500)
