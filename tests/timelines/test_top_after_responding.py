"""Responding to someone never lowers their unread tweets in Top."""

from random import Random

import numpy as np
import pytest

from recommendations.models import Impression
from recommendations.ranking import features, versions
from recommendations.ranking.network import Network
from tests.people import Person, cards_in
from tests.top import backdate, rankings, run_task, top

RESPONSES = {
    "reply": lambda reader, id: reader.reply(id),
    "like": lambda reader, id: reader.post(f"statuses/{id}/favourite"),
    "retweet": lambda reader, id: reader.retweet(id),
    "quote": lambda reader, id: reader.tweet("look", quoted_status_id=id),
}


@pytest.fixture
def others(ana, ben):
    people = [Person.join(f"other{number}") for number in range(4)]
    ana.follow(ben, *people)
    return people


def unread(reader):
    return [id for id, ranking in rankings(reader).items() if not ranking["seen"]]


def test_after_three_answers_a_friends_fourth_tweet_is_first(ana, ben, others):
    for other in others * 3:
        backdate(other, hours=5)
    *newest, fourth = (backdate(ben, hours=hours) for hours in (1, 2, 3, 4))
    for id in newest:
        ana.reply(id)
    assert top(ana)[0] == fourth
    new, seen = map(cards_in, ana.page("/home/top").split("You’re all caught up"))
    assert new[0] == fourth
    assert set(newest) <= set(seen)


@pytest.mark.parametrize("is_learned", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_no_response_lowers_them_whatever_the_ranker(
    ana, ben, others, is_learned, seed, monkeypatch
):
    random = Random(seed)
    if is_learned:
        # Its weights are random, so it is as likely to hold a response against an author as not.
        rows = np.zeros((1, len(features.NAMES)), np.float16)
        network = Network.untrained(rows, np.random.default_rng(seed))
        monkeypatch.setattr(versions, "network", lambda id: network)
    theirs = [backdate(other, hours=random.uniform(1, 30)) for other in others * 3]
    bens = [backdate(ben, hours=random.uniform(1, 60)) for _ in range(8)]
    for id in random.sample(theirs, 4):
        ben.post(f"statuses/{id}/favourite")
    for id in random.sample(bens, 2):
        others[0].post(f"statuses/{id}/favourite")
    bens.append(ben.reply(theirs[0]))

    before = unread(ana)
    for kind in random.sample(sorted(RESPONSES), len(RESPONSES)):
        id = bens.pop(random.randrange(len(bens) - 1))
        RESPONSES[kind](ana, id)
        for _ in range(2):
            after = unread(ana)
            assert id not in after, kind
            assert [id for id in bens if after.index(id) > before.index(id)] == [], kind
            before = after
            run_task("rank_feeds")


def test_less_still_lowers_someone_who_was_answered(ana, ben, others):
    answered, bens = (backdate(ben, hours=hours) for hours in (1, 2))
    theirs = backdate(others[0], hours=3)
    top(ana)
    ana.reply(answered)
    assert unread(ana) == [bens, theirs]
    for _ in range(3):
        ana.browser.post("/@ben/prefer", {"change": "less"})
    assert unread(ana) == [theirs, bens]


def test_a_new_thread_of_ones_own_is_new_and_so_is_a_friends_answer(ana, ben, others):
    first = ana.tweet()
    second = ana.reply(first)
    assert unread(ana) == [first, second]
    question = backdate(ben, hours=1)
    answer = ana.reply(question)
    afterthought = ana.reply(answer)
    assert unread(ana) == [first, second]
    thanks = ben.reply(afterthought)
    assert {question, answer, afterthought, thanks} <= set(unread(ana))


def test_answers_push_no_old_tweet_out_of_a_quiet_feed(ana, ben, monkeypatch):
    monkeypatch.setattr("timelines.top.sources.FEWEST", 2)
    ana.follow(ben)
    answered, oldest = (backdate(ben, hours=hours) for hours in (100, 200))
    ana.reply(answered)
    assert unread(ana) == [oldest]


def test_a_quoted_tweet_is_no_example_of_one_passed_over(ana, ben, others):
    quoted = backdate(ben, hours=1)
    top(ana)
    ana.tweet("look", quoted_status_id=quoted)
    run_task("rank_feeds")
    assert unread(ana) == []
    assert not Impression.objects.exists()
