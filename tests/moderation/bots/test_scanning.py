import json
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from accounts.models import Account, Follow
from core.ids import IDS_IN_A_DAY, next_id
from moderation.bots import scanning
from moderation.models import BotCheck, Case, Unfollow
from ops.evaluation.scripted_bots import Scripts
from tests.moderation.bots.steps import (
    DAY,
    HOUR,
    decide,
    is_suspected,
    members,
    now_and_then,
    on_the_clock,
    scan,
    words,
    write,
)
from tests.moderation.steps import QUEUE, appeal, moderator, undo
from tests.people import Person
from tests.recommendations.suggested import import_follows, imported
from tests.transfer.steps import bring, job_at, js, tweet


@pytest.mark.parametrize(
    ("kind", "reason"),
    [
        ("timer", "Posts by the clock"),
        ("copy-paste ring", "Posts in a ring"),
        ("link spammer", "Posts little but links"),
        ("mention spammer", "Mentions strangers"),
    ],
)
def test_scripted_bots_go_to_the_queue_with_reasons_and_no_penalty(ana, kind, reason):
    ana.tweet()
    script = Scripts(0, [one.username for one in members(60)]).kinds()[kind]
    bots = [bot for _ in range(3) for bot in script()][:10]
    for account, bot in zip(members(len(bots)), bots, strict=True):
        write(account, bot.tweets, ago=6 * DAY + HOUR)
    queue = scan()
    assert len(queue) >= 0.9 * len(bots)
    assert all(reason in reasons for reasons in queue.values())
    marked = Account.objects.exclude(suspected_at=None)
    assert set(marked.values_list("username", flat=True)) == set(queue) - {"ana"}
    assert not Account.objects.exclude(suspended_at=None, limited_at=None).exists()
    assert ana.ids(f"accounts/{marked[0].pk}/statuses")


def test_a_churner_is_caught_without_a_tweet_and_the_record_is_pruned(ana):
    for other in map(Person, members(20)):
        ana.follow(other)
        ana.relate("unfollow", other)
        ana.relate("unfollow", other)
    assert "it undid 20 of the 20 follows" in scan()["ana"]
    scanning.prune(next_id() + 6 * IDS_IN_A_DAY)
    assert Unfollow.objects.count() == 20
    scanning.prune(next_id() + 8 * IDS_IN_A_DAY)
    assert not Unfollow.objects.exists()


def test_only_ones_own_undoing_of_a_young_follow_is_churn(ana, ben, cy, tmp_path):
    ana.follow(ben, cy)
    ben.relate("remove_from_followers", ana)
    cy.relate("block", ana)
    ana.follow(ben)
    Follow.objects.update(created_at=timezone.now() - timedelta(days=8))
    ana.relate("unfollow", ben)
    assert (scan(), Unfollow.objects.count()) == ({}, 0)
    import_follows(tmp_path, [("ana", f"old{number}") for number in range(20)])
    for number in range(20):
        ana.relate("unfollow", imported(f"old{number}"))
    assert (scan(), Unfollow.objects.count()) == ({}, 1)


def test_a_ring_is_seen_through_its_disguises_and_its_first_member_is_not_forgotten(db):
    texts = [words(), words(), "今すぐ登録して毎日たくさんのお金を手に入れましょう本当に簡単です"]
    first, *others = members(3, days_old=0)
    write(first, now_and_then(texts))
    assert scan() == {}
    write(others[0], now_and_then(f"@nobody {text.upper()} 123" for text in texts), ago=HOUR)
    write(others[1], now_and_then(f"{text} https://a.example/x" for text in texts), ago=HOUR)
    assert len(scan()) == 2
    assert "Posts in a ring" in scan()[first.username]


def test_copying_a_member_does_not_make_them_a_suspect(db):
    victim, *copiers = members(4)
    texts = now_and_then(words() for _ in range(5))
    write(victim, texts)
    for copier in copiers:
        write(copier, texts, ago=HOUR)
    scan()
    assert set(scan()) == {copier.username for copier in copiers}


def test_what_people_do_is_not_suspected(db, tmp_path):
    threader, greeter, friend, answerer, *others = members(24)
    [root] = write(threader, [(0, "A thread")], ago=2 * DAY)
    write(threader, on_the_clock(), reply_to=root, reply_to_account_id=threader.pk)
    write(greeter, now_and_then(["Good morning!"] * 20))
    import_follows(tmp_path, [(other.username, friend.username) for other in others])
    calls = [f"{other} {words()}" for other in others]
    write(friend, now_and_then(calls))
    write(answerer, now_and_then(calls), reply_to=root, reply_to_account_id=threader.pk)
    for other in others:
        write(other, [(0, "Everybody is posting this very same joke today")])
    assert scan() == {}
    assert BotCheck.objects.count() == 24


def test_messages_and_tweets_for_followers_are_not_read(db):
    for account, visibility in zip(members(2), ("direct", "private"), strict=True):
        write(account, on_the_clock(), visibility=visibility)
    assert scan() == {}


def test_imported_history_is_not_suspected_for_how_it_was_imported(db, tmp_path):
    now = timezone.now()
    tweets = [
        *(("old", now - timedelta(days=30, hours=n), words()) for n in range(30)),
        *(("undated", (now - timedelta(days=n % 6)).date(), words()) for n in range(30)),
        *(("one_stamp", now - timedelta(hours=1), words()) for _ in range(30)),
        *(
            ("photos", now - timedelta(seconds=n**3), f"{words()} https://pics.example/{n}.jpg")
            for n in range(30)
        ),
    ]
    rows = (
        {"id": id, "author": author, "created_at": moment.isoformat(), "text": text}
        for id, (author, moment, text) in enumerate(tweets)
    )
    (path := tmp_path / "tweets.jsonl").write_text("\n".join(map(json.dumps, rows)))
    call_command("import_tweets", path)
    assert scan() == {}
    assert BotCheck.objects.count() == 3


def test_moving_in_makes_nobody_a_suspect(ana):
    moments = (timezone.now() - timedelta(hours=hour) for hour in range(1, 16))
    hourly = [tweet(id, words(), created_at=at.isoformat()) for id, at in enumerate(moments, 1)]
    assert job_at(bring(ana, js(hourly))).added == 15
    names = [one.username for one in members(21)]
    bring(ana, "\n".join(names), "follows")
    assert job_at(
        bring(ana, "nobody\n" + members(1)[0].username, "follows", mode="overwrite")
    ).facts == {"removed": 21}
    assert (scan(), Follow.objects.count()) == ({}, 1)


def test_an_account_that_says_it_is_automated_is_labelled_instead(ana, nobody):
    write(ana.account, on_the_clock())
    ana.update(bot=True)
    assert scan() == {}
    assert nobody.page("/@ana").count(">Automated<") == 1 + 15  # the profile, and each card
    ana.update(bot=False)
    assert "14 of 14 gaps between its tweets are about 10 minutes" in scan()["ana"]
    assert ">Automated<" not in nobody.page("/@ana")


def test_a_dismissal_sticks_for_that_behaviour_until_it_is_undone(boss):
    [timer] = members(1)
    write(timer, on_the_clock(), ago=3 * DAY)
    scan()
    write(timer, on_the_clock(), ago=2 * DAY)
    assert "of 29 gaps" in scan()[timer.username]
    decide(boss, "dismiss", timer)
    assert not is_suspected(timer)
    undo(boss)
    assert is_suspected(timer)
    decide(boss, "dismiss", timer)

    scanning.prune(next_id() + 400 * IDS_IN_A_DAY)
    write(timer, on_the_clock())
    assert (scan(), is_suspected(timer)) == ({}, False)
    write(timer, [(n * 60, "Buy my wonderful cheese today") for n in range(100)], ago=3 * HOUR)
    reasons = scan()[timer.username]
    assert "Repeats itself" in reasons
    assert "clock" not in reasons


def test_a_confirmed_bot_stays_marked_and_is_not_queued_again(boss):
    [timer] = members(1)
    write(timer, on_the_clock(), ago=2 * DAY)
    scan()
    decide(boss, "uphold", timer)
    write(timer, on_the_clock())
    assert (scan(), is_suspected(timer), Case.objects.count()) == ({}, True, 1)


def test_a_granted_appeal_clears_the_mark_for_good(ana):
    mod = moderator()
    write(ana.account, on_the_clock(), ago=2 * DAY)
    scan()
    assert "Posts by the clock" in mod.page(QUEUE)
    decide(mod, "limit", ana.account)
    appeal(ana)
    decide(mod, "grant", ana.account)
    write(ana.account, on_the_clock())
    assert (scan(), is_suspected(ana.account)) == ({}, False)


def test_a_scan_is_bounded_and_an_idle_one_is_one_statement(
    db, monkeypatch, django_assert_num_queries
):
    for account in members(3):
        write(account, on_the_clock())
    monkeypatch.setattr(scanning, "ACCOUNTS_AT_ONCE", 2)
    monkeypatch.setattr(scanning, "SCAN_SECONDS", 0)
    assert [len(scan()), len(scan())] == [2, 3]
    now = next_id()
    with django_assert_num_queries(1):
        scanning.scan(now)


def test_the_admin_shows_scores_and_old_ones_are_pruned(boss):
    timer, person = members(2)
    write(timer, on_the_clock())
    write(person, [(0, "hello")])
    scan()
    assert "Posts by the clock" in boss.page(f"/admin/moderation/botcheck/?q={timer.username}")
    assert "even gaps: 14" in boss.page(f"/admin/moderation/botcheck/{timer.pk}/change/")
    call_command("run_task", "prune_bot_records")
    assert BotCheck.objects.count() == 2
    scanning.prune(next_id() + 31 * IDS_IN_A_DAY)
    assert BotCheck.objects.get().pk == timer.pk
