"""The URL of a file that not everyone may see works for as long as its reader may see it."""

import re

import pytest
from django.test import Client

from accounts import roles
from accounts.actions import membership
from accounts.models import User
from api import conversations, statuses
from moderation.models import Case
from tests.media.samples import fetch, post_photo, upload
from tests.media.test_links import answers, urls_of
from tests.people import Person, set_site


def urls_in(text):
    return re.findall(r"/media/\d[^\"]+", text)


def given_to(person, id):
    """By the API, pages, and what streams send."""
    texts = [
        person.app.get(f"/api/v1/statuses/{id}").text,
        person.app.get(f"/api/v1/statuses/{id}/history").text,
        person.page(f"/@ana/{id}"),
        person.page(f"/@ana/{id}/history"),
        statuses.by_id(person.account, [int(id)])[int(id)].decode(),
    ]
    assert all(len(urls_in(text)) == 2 for text in texts)
    urls = [url for text in texts for url in urls_in(text)]
    assert answers(urls) == {200}
    return urls


ENDINGS = {
    "blocked": lambda ana, ben: ana.relate("block", ben),
    "blocks": lambda ana, ben: ben.relate("block", ana),
    "removed": lambda ana, ben: ana.relate("remove_from_followers", ben),
    "unfollows": lambda ana, ben: ben.relate("unfollow", ana),
    "suspended": lambda ana, ben: membership.set_suspended(account=ben.account, suspended=True),
    "shut out": lambda ana, ben: User.objects.filter(account=ben.account).update(is_active=False),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_followers_urls_end_with_their_access(ana, ben, cy, ending):
    ben.follow(ana)
    cy.follow(ana)
    id = post_photo(ana, visibility="private")["id"]
    bens, others = given_to(ben, id), given_to(cy, id) + given_to(ana, id)
    ENDINGS[ending](ana, ben)
    assert (answers(bens), answers(others)) == ({404}, {200})


def test_a_messages_urls_end_with_a_block(ana, ben):
    id = post_photo(ana, "@ben look", visibility="direct")["id"]
    streamed = dict(conversations.for_stream([int(id)]))
    bens = given_to(ben, id) + urls_in(streamed[ben.account.pk].decode())
    ana.relate("block", ben)
    assert (answers(bens), answers(urls_in(streamed[ana.account.pk].decode()))) == ({404}, {200})


@pytest.mark.parametrize("ending", ["blocked", "suspended"])
def test_on_a_members_only_site_every_url_has_a_reader(ana, ben, cy, ending):
    unlisted = urls_of(post_photo(ana, visibility="unlisted"))
    set_site(members_only=True)
    assert answers(unlisted) == {404}
    id = post_photo(ana)["id"]
    quote, retweet = cy.tweet(quoted_status_id=id), cy.retweet(id)
    bens = given_to(ben, id) + urls_in(ben.page("/@cy"))
    bens += urls_of(ben.get(f"statuses/{quote}")["quote"]["quoted_status"])
    bens += urls_of(ben.get(f"statuses/{retweet}")["reblog"])
    assert answers(bens) == {200}
    ENDINGS[ending](ana, ben)
    assert answers(bens) == {404}


def test_a_reader_needs_no_password(ana):
    script = Person.join("script", imported=True)
    id = post_photo(ana, "@script look", visibility="direct")["id"]
    assert answers(urls_of(script.get(f"statuses/{id}"))) == {200}


def test_a_url_cannot_be_made_anothers(ana, ben, cy):
    ben.follow(ana)
    cy.follow(ana)
    url = given_to(ben, post_photo(ana, visibility="private")["id"])[0]
    others = [f"/{cy.id}-", "/own-", "/staff-", "/0-", f"/{'9' * 30}-", "/-", "/"]
    assert answers(url.replace(f"/{ben.id}-", other) for other in others) == {404}


def test_text_cannot_pass_for_a_url_that_awaits_its_reader(ana):
    text = f"/\\u0000{'a' * 32}/"
    assert text in post_photo(ana, text, visibility="private")["content"]


def test_an_uploads_url_is_its_owners_whatever_the_tweet(ana):
    made = upload(ana)
    id = ana.tweet(media_ids=[made["id"]], visibility="direct")
    assert answers([made["url"], *urls_in(ana.page(f"/tweets/{id}/edit"))]) == {200}


def test_a_cache_must_ask_again_for_what_has_a_reader(ana):
    private, public = (urls_of(post_photo(ana, visibility=v))[0] for v in ("private", "public"))
    assert fetch(private)["Cache-Control"] == "private, no-cache"
    assert fetch(private, X_Sends_Files="yes")["Cache-Control"] == "private, no-cache"
    assert fetch(public)["Cache-Control"] == "private, max-age=3600"
    assert fetch(f"{private}x")["Cache-Control"] == "no-store"


def test_a_moderators_urls_end_with_the_role(ana, ben):
    mod = Person.join("mod", moderator=True)
    id = post_photo(ana, "@ben look", visibility="direct")["id"]
    ben.post("reports", {"account_id": ana.id, "status_ids": [id]})
    [url, *_] = urls_in(mod.page(f"/admin/moderation/case/{Case.objects.get().pk}/change/"))
    assert (mod.browser.get(url).status_code, Client().get(url).status_code) == (200, 404)
    roles.set_moderator(user=mod.account.user, moderator=False)
    assert mod.browser.get(url).status_code == 404
