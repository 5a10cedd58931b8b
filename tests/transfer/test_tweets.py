import json

import pytest

from core.models import Event
from transfer import tweets
from tweets.actions.backdating import BackdatedIds
from tweets.models import Activity, Tweet


def row(id, author="ada", second=0, **fields):
    return {"id": id, "author": author, "created_at": f"2020-10-01T04:00:{second:02}Z", **fields}


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def imported(source_id):
    return Tweet.objects.get(source_id=source_id)


CONVERSATION = [
    row("1", text="Hello @bo #tea " + "x" * 1000),
    row("2", "bo", 1, text="A reply", reply_to="1"),
    row("3", "ada", 1, text="In the same second", reply_to="2"),
    row("4", "bo", 2, retweet_of="1"),
    row("5", "cat", 3, retweet_of="4"),
    row("6", "bo", 4, retweet_of="1"),
    row("7", "bo", 5, retweet_of="unknown"),
    row("8", "bo", 6, text="Alone", reply_to="unknown"),
    row("9", "bo", 7, text="A quote", quote_of="1"),
]


@pytest.mark.parametrize("batch", [2, 100])
@pytest.mark.parametrize("order", [1, -1])
def test_a_conversation_imports_whole_in_any_order_and_only_once(
    run_import, nobody, monkeypatch, order, batch
):
    monkeypatch.setattr(tweets, "BATCH", batch)
    summary, _ = run_import("import_tweets", lines(*CONVERSATION[::order]))
    assert summary == [
        "7 tweets imported",
        "3 accounts made",
        "1 retweets made more than once, skipped",
        "1 retweets of an unknown tweet, skipped",
        "1 replies to an unknown or later tweet, which stand alone",
    ]
    assert "7 already there" in run_import("import_tweets", lines(*CONVERSATION))[0]

    first = imported("1")
    status = nobody.get(f"statuses/{first.pk}")
    assert status["created_at"] == "2020-10-01T04:00:00.000Z"
    assert (
        status["replies_count"],
        status["reblogs_count"],
        status["account"]["statuses_count"],
    ) == (1, 2, 2)
    assert [mention["acct"] for mention in status["mentions"]] == ["bo"]
    assert first.text == CONVERSATION[0]["text"]
    assert nobody.ids("timelines/tag/tea") == [str(first.pk)]
    assert len(nobody.get(f"statuses/{first.pk}/context")["descendants"]) == 2
    assert (imported("3").conversation_id, imported("9").quote_of, imported("8").reply_to) == (
        first.pk,
        first,
        None,
    )
    assert Activity.objects.count() == 4
    assert {event.handler for event in Event.objects.all()} == {"offensive.imports"}


@pytest.mark.parametrize(
    "date",
    [
        "2020-10-01T04:02:16Z",
        "2020-10-01 06:02:16+02:00",
        "2020-10-01 04:02:16",
        "2020/10/01 04:02:16",
        "Thu Oct 01 04:02:16 +0000 2020",
    ],
)
def test_a_spreadsheets_csv_imports(run_import, date):
    content = f'\ufeffID;Author;Created At;Text\r\n1;ada;{date};"One; ""two""\r\nthree"\r\n;;;\r\n'
    run_import("import_tweets", content)
    tweet = Tweet.objects.get()
    assert (tweet.text, tweet.created_at.isoformat()) == (
        'One; "two"\nthree',
        "2020-10-01T04:02:16+00:00",
    )


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (row("", text="x"), "id is empty"),
        (row("1.31152E+18", text="x"), "id 1.31152E+18 has lost digits"),
        (row("2", "no way", text="x"), "author 'no way' is not a username"),
        (row("2", text="x", created_at="01/02/2020"), "created_at '01/02/2020' is not a date"),
        (row("2", text="x", created_at="2999-01-01"), "created_at 2999-01-01 is in the future"),
        (row("2", text="x", created_at="1960-01-01"), "created_at 1960-01-01 is not after"),
        (row("2"), "it has neither text nor retweet_of"),
        (row("2", text="x" * 25_001), "text is over 25,000 characters"),
        (row("2", text="a\0"), "text holds a NUL"),
        (row("1", "bo", 1, text="x"), "id 1 already belongs to another tweet"),
        (row("1", "ada", 9, text="x"), "id 1 already belongs to another tweet"),
        ([1], "it is not a JSON object"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_row_is_named_and_the_rest_import(run_import, bad, cause):
    _, warnings = run_import("import_tweets", lines(row("1", text="good"), bad) + "{broken\n")
    assert f"Line 2: {cause}" in warnings
    assert "Line 3: it is not JSON" in warnings
    assert Tweet.objects.get().text == "good"


@pytest.mark.parametrize("nothing", ["NULL", "NaN", "\\N", "n/a"])
def test_a_databases_word_for_nothing_is_an_empty_cell(run_import, nothing):
    content = f"id,author,created_at,text,retweet_of\n1,ada,2020-10-01,Hello,{nothing}\n"
    assert run_import("import_tweets", content)[0][0] == "1 tweets imported"


def test_ids_are_apart_for_each_source(run_import):
    run_import("import_tweets", lines(row(1, text="one")))
    run_import("import_tweets", lines(row(1, text="two")), "--source", "other")
    assert list(Tweet.objects.order_by("pk").values_list("text", flat=True)) == ["one", "two"]


def test_imported_tweets_reach_cached_timelines_and_page_across_one_millisecond(
    run_import, ana, ben
):
    ben.follow(ana)
    today = ana.tweet()
    assert ben.home() == ben.ids(f"accounts/{ana.id}/statuses") == [today]
    run_import(
        "import_tweets",
        lines(*(row(str(id), "ana", text="old") for id in range(5))),
        "--as-members",
    )
    expected = [today, *(str(imported(id).pk) for id in "43210")]
    for path in ("timelines/home", f"accounts/{ana.id}/statuses"):
        assert [id for page in ben.pages(path, limit=2) for id in page] == expected


def test_a_deleted_tweet_does_not_come_back(run_import, ana):
    content = lines(row("1", "ana", text="regret"))
    run_import("import_tweets", content, "--as-members")
    ana.delete(imported("1").pk)
    run_import("import_tweets", content, "--as-members")
    assert ana.home() == []


def test_a_full_millisecond_spills_into_the_next(db):
    ids = BackdatedIds([65536])
    assert [ids.take(65536) for _ in range(65538)] == list(range(65536, 65536 + 65538))
