from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.utils import timezone

from tests.people import Person
from tests.top import run_task
from tweets.models import Poll

POLL = {"options": ["tea", "coffee", "water"], "expires_in": 600}


def tallies(poll):
    return [option["votes_count"] for option in poll["options"]]


def vote(person, id, *choices, expect=200):
    return person.post(f"polls/{id}/votes", {"choices": choices}, expect=expect)


def test_a_vote_counts_once_and_shows_wherever_the_tweet_does(ana, ben, cy, nobody):
    ben.follow(cy)
    id = ana.tweet(poll=POLL)
    cy.retweet(id)
    assert f'name="choice-{id}"' in ben.page("/home/latest")
    poll = vote(ben, id, 1)
    assert (tallies(poll), poll["voted"], poll["own_votes"]) == ([0, 1, 0], True, [1])
    assert "already voted" in vote(ben, id, 0, expect=422)["error"]
    assert ben.get("timelines/home")[0]["reblog"]["poll"] == poll
    assert "<b>100%</b>" in ben.page("/home/latest")
    assert nobody.get(f"polls/{id}") == poll | {"voted": False, "own_votes": []}
    cy.browser.post(f"/tweets/{id}/vote", {f"choice-{id}": "0"})
    assert tallies(ana.get(f"polls/{id}")) == [1, 1, 0]


@pytest.mark.parametrize("choices", [[], [3], [-1], [0, 1], ["x"], [10**30]])
def test_a_bad_vote_is_refused(ana, ben, choices):
    assert "choices" in vote(ben, ana.tweet(poll=POLL), *choices, expect=422)["error"]


@pytest.mark.parametrize(
    "change",
    [
        {"options": ["one"]},
        {"options": list("abcde")},
        {"options": ["same", "same"]},
        {"options": ["a", "x" * 51]},
        {"options": ["a", "\0"]},
        {"options": "ab"},
        {"expires_in": 299},
        {"expires_in": 10**30},
        {"expires_in": None},
    ],
)
def test_a_bad_poll_is_refused(ana, change):
    body = {"status": "well?", "poll": POLL | change}
    assert "poll" in ana.post("statuses", body, expect=422)["error"]


def test_hidden_totals_show_when_the_poll_ends(ana, ben, cy):
    form = {"status": "well?", "poll[options][]": ["a", "b"], "poll[expires_in]": "600"}
    form |= {"poll[multiple]": "true", "poll[hide_totals]": "1"}
    id = ana.app.post("/api/v1/statuses", form).json()["id"]
    assert "own polls" in vote(ana, id, 0, expect=422)["error"]
    assert tallies(vote(ben, id, 0, 1)) == [None, None]
    assert "%</b>" not in ben.page(f"/@ana/{id}")
    Poll.objects.update(ends_at=timezone.now())
    assert "already ended" in vote(cy, id, 0, expect=422)["error"]
    poll = cy.get(f"polls/{id}")
    assert (tallies(poll), poll["votes_count"], poll["voters_count"]) == ([1, 1], 2, 1)
    run_task("close_polls")
    assert Poll.objects.get().is_closed


def test_an_edit_keeps_the_votes_only_with_the_options(ana, ben):
    id = ana.tweet("again", poll=POLL)
    vote(ben, id, 0)

    def edited(**fields):
        return ana.call("put", f"statuses/{id}", {"status": "again", **fields})["poll"]

    assert tallies(edited(poll=POLL)) == [1, 0, 0]
    assert tallies(edited(poll=POLL | {"multiple": True})) == [0, 0, 0]
    assert len(ana.get(f"statuses/{id}/history")) == 2
    assert tallies(edited(poll=POLL | {"options": ["yes", "no"]})) == [0, 0]
    vote(ben, id, 1)
    assert edited() is None
    ben.get(f"polls/{id}", expect=404)


@pytest.mark.parametrize(
    ("change", "left"),
    [
        ({"status": "Coffee?"}, 0),
        ({"spoiler_text": "Do you hate it?"}, 0),
        ({"status": " Tea? ", "language": "de"}, 1),
    ],
)
def test_an_edit_of_the_question_clears_the_votes(ana, ben, change, left):
    id = ana.tweet("Tea?", poll=POLL)
    vote(ben, id, 0)
    ana.call("put", f"statuses/{id}", {"status": "Tea?", "poll": POLL} | change)
    poll = ben.get(f"polls/{id}")
    assert (tallies(poll), poll["voters_count"], poll["voted"]) == ([left, 0, 0], left, bool(left))
    vote(ben, id, 1, expect=422 if left else 200)


def test_the_edit_page_says_first_that_votes_go_and_does_not_reopen_an_ended_poll(ana, ben):
    id = ana.tweet("Tea?", poll=POLL)
    vote(ben, id, 0)
    Poll.objects.update(ends_at=timezone.now())
    assert "clears the poll’s votes" in ana.page(f"/tweets/{id}/edit")
    assert "clears the poll’s votes" not in ana.page(f"/tweets/{ana.tweet()}/edit")
    ana.browser.post(f"/tweets/{id}/edit", {"text": "Coffee?"})
    poll = ben.get(f"polls/{id}")
    assert (tallies(poll), poll["expired"]) == ([0, 0, 0], True)


@pytest.mark.django_db(transaction=True)
def test_votes_that_race_are_each_counted_once():
    id = Person.join("ana").tweet(poll=POLL)
    voters = [Person.join(f"voter{number}").app for number in range(4)]

    def send(app):
        app.post(f"/api/v1/polls/{id}/votes", {"choices[]": "2"})
        connection.close()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(send, voters * 2))
    assert Poll.objects.values_list("tallies", "voters_count").get() == ([0, 0, 4], 4)
