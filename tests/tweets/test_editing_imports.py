"""An edit gives a tweet no reader whom its author did not add."""

import pytest
from django.conf import settings

from tests.factories import PastTweetFactory
from tests.people import Person
from tests.web.forms import Tab
from tweets.actions.backdating import add_backdated


def from_an_archive(person, text, visibility="private"):
    tweet = PastTweetFactory.build(
        author=person.account, text=text, visibility=visibility, source="archive:1", source_id="1"
    )
    add_backdated([tweet], with_mentions=False)
    return tweet.pk


def edit(person, id, text, **options):
    return person.call("put", f"statuses/{id}", {"status": text}, **options)


@pytest.mark.parametrize("visibility", ["private", "direct"])
@pytest.mark.parametrize("before", ["Lunhc with @Ben", "Lunch with@ben"])
def test_an_old_name_stays_plain_text(ana, ben, visibility, before):
    id = from_an_archive(ana, before, visibility)
    assert edit(ana, id, "Lunch with @ben")["mentions"] == []
    Tab(ana, f"/tweets/{id}/edit").save(text="Lunch with @BEN!")
    assert "Lunch with @BEN!" in ana.get(f"statuses/{id}")["content"]
    ben.get(f"statuses/{id}", expect=404)


def test_a_name_that_the_edit_adds_is_a_mention(ana, ben, cy):
    id = from_an_archive(ana, "Lunch with @ben")
    assert [m["acct"] for m in edit(ana, id, "Lunch with @ben and @cy")["mentions"]] == ["cy"]
    assert [m["acct"] for m in edit(ana, id, "Tea with @ben and @cy")["mentions"]] == ["cy"]


def test_whoever_has_taken_a_name_since_gains_nothing(ana):
    id = ana.tweet("Lunhc with @dee", visibility="private")
    dee = Person.join("dee")
    edit(ana, id, "Lunch with @dee")
    dee.get(f"statuses/{id}", expect=404)


@pytest.mark.parametrize("words", [100, 4000])
def test_a_long_tweet_can_be_edited(ana, words):
    text = "Tea " + "thé … " * words
    id = from_an_archive(ana, text)
    assert "Green Tea" in edit(ana, id, f"Green {text}")["content"]
    Tab(ana, f"/tweets/{id}/edit").save(text=f"Black {text}")
    assert "Black Tea" in ana.get(f"statuses/{id}")["content"]
    assert f'data-limit="{len(text) + 5 + settings.TWEET_LENGTH}"' in ana.page(f"/tweets/{id}/edit")
    assert "at most" in edit(ana, id, text + "x" * 300, expect=422)["error"]


def test_a_short_tweet_cannot_grow_long(ana):
    edit(ana, from_an_archive(ana, "x" * 280), "x" * 281, expect=422)


def test_the_composer_names_no_reader_whom_the_edit_leaves_out(ana, ben, cy):
    id = from_an_archive(ana, "Lunch with @ben")
    answer = ana.browser.post(f"/compose/length?edit={id}", {"text": "Tea with @ben and @cy"})
    assert answer.json()["audience"]["private"] == "Only your followers and @cy will see this."
