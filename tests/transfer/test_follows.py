import gzip
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from accounts.models import Account, Follow
from tests.factories import picture
from tests.real_site import eventually
from transfer import follows
from transfer.staging import IMPORT_LOCK

CLEAN = "follower,followee\nAda,bo\nbo,Ada\nAda,cat\n"


def pairs():
    return set(Follow.objects.values_list("follower__username", "followee__username"))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("follower,followee", " Follower , FOLLOWEE"),
        "\n" + CLEAN.replace("\n", "\n,\n\n"),
        "My follows\n\n" + CLEAN.rstrip(),
        'followee,note,follower,\n"bo",hi,"Ada",\n@ada,"a, b", bo \ncat,,ADA\n',
    ],
)
def test_a_file_as_people_save_it_gives_the_same_follows(run_import, content):
    summary, warnings = run_import("import_follows", content)
    assert (summary, warnings.strip()) == (["3 follows imported", "3 accounts made"], "")
    assert pairs() == {("Ada", "bo"), ("bo", "Ada"), ("Ada", "cat")}


def test_running_twice_doubles_nothing(run_import, monkeypatch):
    monkeypatch.setattr(follows, "BATCH", 2)
    run_import("import_follows", gzip.compress((CLEAN + "ada,BO\n").encode()), name="file.csv.gz")
    assert "3 already there" in run_import("import_follows", CLEAN)[0]
    counts = Account.objects.order_by("pk").values_list("following_count", "followers_count")
    assert list(counts) == [(2, 1), (1, 1), (0, 1)]


def test_bad_rows_are_named_and_the_rest_import(run_import, ana, ben):
    ana.relate("block", ben)
    rows = [
        "a,b",
        "a,",
        "a,b@elsewhere.example",
        "a b,c",
        "a,A",
        "a,b,c",
        "ben,ana",
        "a,c\0",
        "b,a",
    ]
    summary, warnings = run_import("import_follows", "\n".join(["follower,followee", *rows]))
    for expected in [
        "Line 3: followee is empty",
        "Line 4: followee 'b@elsewhere.example' names another server",
        "Line 5: follower 'a b' is not a username",
        "Line 6: a cannot follow themselves",
        "Line 7: it has 3 cells",
        "Line 8: one of the two has blocked the other",
        "Line 9: followee 'c\\x00' is not a username",
    ]:
        assert expected in warnings
    assert "7 bad rows, named above" in summary
    assert pairs() == {("a", "b"), ("b", "a")}


@pytest.mark.parametrize("stray", ['a,"b', '"a"x,b', '"a,b'])
@pytest.mark.parametrize("after", ["c,d\ne,f", '"c",d\ne,"f"'])
def test_a_stray_quote_costs_only_its_own_row(run_import, stray, after):
    content = f'follower,followee,note\ng,h,"two\nlines"\n{stray}\n{after}\n!,i\n'
    summary, warnings = run_import("import_follows", content)
    assert "Line 4: it has a quote out of place" in warnings
    assert "Line 7: follower '!'" in warnings
    assert "2 bad rows, named above" in summary
    assert pairs() == {("g", "h"), ("c", "d"), ("e", "f")}


def test_the_following_limit_holds(run_import, ana):
    Account.objects.filter(pk=ana.id).update(following_count=9999)
    _, warnings = run_import("import_follows", "follower,followee\nana,a\nana,b\n")
    assert "Line 3: the follower already follows 10,000" in warnings
    assert pairs() == {("ana", "a")}


def test_an_imported_follow_counts_on_the_next_read_and_asks_a_locked_account(
    run_import, ana, ben, cy
):
    id = ben.tweet()
    cy.update(locked=True)
    assert ana.home() == []
    run_import("import_follows", "follower,followee\nana,ben\nana,cy\n")
    assert (ana.home(), cy.ids("follow_requests")) == ([id], [ana.id])


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "f.csv", "is empty"),
        ("a,b\nc,d\n", "f.csv", "No header names the columns follower, followee"),
        ("follower,followee,Follower\n", "f.csv", "names the column follower twice"),
        ("window.YTD.following.part0 = [\n]", "following.js", "by their numbers .* no names"),
        (CLEAN.encode("utf-16"), "f.csv", "not a UTF-8 text file"),
        (picture().read(), "f.csv", "a picture, not a UTF-8 text file"),
        (gzip.compress(CLEAN.encode()), "f.csv", "This is a gzip file"),
        (gzip.compress((CLEAN * 9000).encode())[:-9], "f.csv.gz", "not a whole gzip file"),
        (CLEAN + "x" * 2_000_000, "f.csv", "Line 5 is longer than 1 MB"),
        ("follower,followee\n!,?\n", "f.csv", "No row could be imported"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
@pytest.mark.django_db(transaction=True)
def test_a_file_that_cannot_be_read_says_why_and_changes_nothing(run_import, content, name, cause):
    with pytest.raises(CommandError, match=cause):
        run_import("import_follows", content, name=name)
    assert not Account.objects.exists()


def test_a_missing_file_is_named():
    with pytest.raises(CommandError, match=r"Cannot read nope\.csv: No such file"):
        call_command("import_follows", "nope.csv")


def test_a_second_import_says_that_it_waits_and_then_runs(run_import):
    def end_once_awaited(first):
        with first:
            eventually(lambda: first.execute("SELECT FROM pg_locks WHERE NOT granted").rowcount)

    first = psycopg.connect(**connection.get_connection_params())
    first.execute(f"SELECT pg_advisory_lock({IMPORT_LOCK})")
    with ThreadPoolExecutor() as pool:
        ending = pool.submit(end_once_awaited, first)
        summary, warnings = run_import("import_follows", CLEAN)
    ending.result()
    assert warnings.strip() == "Waiting for another import to end..."
    assert "3 follows imported" in summary
