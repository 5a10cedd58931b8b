"""A tweet with 100,000 likes, and an author with 100,000 bells, on throw-away servers.

Run it with `.venv/bin/python -m benchmarks.notifications`. Requests are made in this process,
and the times are the wall clock's, PostgreSQL's share included.
"""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from statistics import median

import django

from feedsite.datadir import DataDir
from feedsite.launcher import stores
from feedsite.launcher.processes import run_django
from feedsite.launcher.supervisor import Supervisor

FANS = 100_000
REPEATS = 21  # enough for PostgreSQL to settle on a prepared plan
PATHS = (
    "/notifications",
    "/notifications/mentions",
    "/notifications/unread",
    "/api/v1/notifications",
    "/api/v2/notifications",
    "/api/v2/notifications/unread_count",
)

MAKE_FANS = """
INSERT INTO accounts_account (username)
SELECT 'fan' || number FROM generate_series(1, %(count)s) number RETURNING id"""
LIKE = """
INSERT INTO tweets_like (account_id, tweet_id)
SELECT unnest(%(fans)s::bigint[]), %(tweet)s RETURNING id"""
FOLLOW = """
INSERT INTO accounts_follow (follower_id, followee_id, notify)
SELECT unnest(%(fans)s::bigint[]), %(author)s, true"""


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def measure() -> None:
    from django.test import Client

    from accounts import tokens
    from accounts.markers import Marker
    from accounts.models import Account, User
    from core import db, runner
    from core.models import Event
    from notifications import causes, store
    from tweets.actions import posting, reactions

    star = User.objects.create_superuser("star", "star@example.org").account
    client = Client(headers={"Authorization": f"Bearer {tokens.issue(account=star)}"})
    client.force_login(User.objects.get())
    fans = db.column(MAKE_FANS, {"count": FANS})

    def like(id: int, fans: list[int]) -> None:
        for start in range(0, len(fans), store.SLICE):
            some = db.id_array(fans[start : start + store.SLICE])
            causes.likes(db.column(LIKE, {"fans": some, "tweet": id}))

    def read(path: str) -> float:
        Marker.objects.all().delete()  # all are unread, which is the most work
        started = time.perf_counter()
        response = client.get(path, SERVER_NAME="localhost")
        assert response.status_code == 200
        assert len(response.content) > (5 if "unread" in path else 10_000)
        return (time.perf_counter() - started) * 1000

    def report(state: str) -> None:
        db.execute("VACUUM ANALYZE")
        print(state)
        for path in PATHS:
            print(f"  {path:<36}{median(read(path) for _ in range(REPEATS)):7.1f} ms", flush=True)

    for fan in Account.objects.filter(pk__in=fans[:30]):
        tweet = posting.post(author=star, text="An ordinary tweet")
        like(tweet.pk, fans[:5])
        posting.post(author=fan, text="@star Hello", reply_to_id=tweet.pk)
        runner.drain()
    report("30 tweets with 5 likes and a reply each")
    viral = posting.post(author=star, text="This one takes off")
    like(viral.pk, fans)
    report(f"And one with {FANS:,} likes")
    reactions.mute_conversation(account=star, id=viral.pk)
    report("With that one muted")

    db.execute(FOLLOW, {"fans": db.id_array(fans), "author": star.pk})
    db.execute("ANALYZE")
    runner.drain()
    posting.post(author=star, text="Ring")
    Event.objects.filter(handler__startswith="timelines.").delete()
    rounds = []
    while Event.objects.exists():
        rounds.append(milliseconds(partial(runner.run_round, "default")))
    print(f"{FANS:,} bells: {len(rounds)} rounds of the worker, {sum(rounds) / 1000:.1f} s in all")
    print(f"  A round: median {median(rounds):.0f} ms, longest {max(rounds):.0f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, Supervisor() as supervisor:
        for name in ("DATABASE_URL", "REDIS_URL", "TIMELINE_REDIS_URL"):
            os.environ.pop(name, None)
        os.environ["DJANGO_SETTINGS_MODULE"] = "feedsite.settings"
        os.environ.update(FEEDSITE_DATA_DIR=folder, FEEDSITE_RATE_LIMITS="off")
        data = DataDir.from_environment()
        stores.make_folders(data)
        stores.start(supervisor, data)
        run_django("migrate", "--verbosity=0")
        django.setup()
        measure()


if __name__ == "__main__":
    main()
