"""Pages as a browser without JavaScript uses them."""

import re

import pytest
from django.db import OperationalError
from django.test import Client

from tests.factories import picture
from tests.people import cards_in, set_site
from tests.transfer.steps import as_file

SCRIPT = '<script>alert("x")</script>'


def test_tweet_like_retweet_share_reply_and_delete(ana, ben):
    [id] = cards_in(ana.browser.post("/compose", {"text": "first"}, follow=True).text)
    for action in ("like", "like", "retweet"):
        response = ben.browser.post(f"/tweets/{id}/{action}", {"was": "false", "next": "/public"})
        assert response.url == f"/public#tweet-{id}"
    told = ben.browser.post(f"/tweets/{id}/share", follow=True).text
    link = told.partition("Copy this link: ")[2].partition("<")[0]
    assert ben.browser.get(link)["Location"] == f"/@ana/{id}"
    thread = ben.browser.post("/compose", {"text": "second", "reply_to": id}, follow=True)
    assert cards_in(thread.text)[0] == id
    status = ana.get(f"statuses/{id}")
    assert [status[f"{name}_count"] for name in ("favourites", "reblogs", "replies", "shares")] == [
        1
    ] * 4
    assert thread.text.count('aria-pressed="true"') == 2

    ben.browser.post(f"/tweets/{id}/like", {"was": "true"})
    assert ana.get(f"statuses/{id}")["favourites_count"] == 0
    assert f"/tweets/{id}/delete" not in ben.page("/public")
    assert f"/tweets/{id}/delete" in ana.page("/public")
    ben.page(f"/tweets/{id}/delete", expect=404)
    assert ben.browser.post(f"/tweets/{id}/delete").status_code == 404
    assert "cannot be undone" in ana.page(f"/tweets/{id}/delete")
    assert cards_in(ana.browser.post(f"/tweets/{id}/delete", follow=True).text) == []


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        (
            {"text": "long " * 60, "visibility": "private"},
            "at most 280 characters, and this one has 299",
        ),
        ({"text": "orphan", "visibility": "direct", "reply_to": "1"}, "is not there"),
        ({"text": "nul\0", "visibility": "unlisted"}, "NUL"),
    ],
)
def test_a_refused_tweet_keeps_what_was_typed(ana, form, cause):
    response = ana.browser.post("/compose", form)
    assert 400 <= response.status_code < 500
    assert cause in response.text
    assert f"{form['text']}</textarea>" in response.text
    assert f'value="{form["visibility"]}" selected' in response.text


def test_older_tweets_are_a_link_away(ana):
    ids = [ana.tweet() for _ in range(22)][::-1]
    first = ana.page("/home/latest")
    second = ana.page(re.search(r'href="([^"]+)" rel="next"', first)[1])
    assert (cards_in(first), cards_in(second)) == (ids[:20], ids[20:])
    assert 'rel="next"' not in second


def test_each_button_on_a_profile_does_what_it_says(ana, ben):
    def press(person, other, label):
        path = other.account.get_absolute_url()
        change = re.search(rf'value="(\w+)">{label}</button>', person.page(path))[1]
        assert person.browser.post(f"{path}/relation", {"change": change, "next": path}).url == path
        return person.get("accounts/relationships", id=other.id)[0]

    ben.update(locked=True)
    assert press(ana, ben, "Ask to follow")["requested"]
    assert "@ana" in ben.page("/requests").partition('class="person"')[2]
    assert not press(ben, ana, "Decline")["requested_by"]
    press(ana, ben, "Ask to follow")
    assert press(ben, ana, "Accept")["followed_by"]
    assert not press(ana, ben, "Turn off their retweets")["showing_reblogs"]
    assert press(ana, ben, "Turn on their retweets")["showing_reblogs"]
    assert not press(ben, ana, "Remove this follower")["followed_by"]
    assert press(ben, ana, "Follow")["following"]
    assert not press(ben, ana, "Unfollow")["following"]
    assert press(ana, ben, "Mute")["muting"]
    assert not press(ana, ben, "Unmute")["muting"]
    assert press(ana, ben, "Block")["blocking"]
    assert not press(ana, ben, "Unblock")["blocking"]


def test_settings_save_a_profile_or_keep_what_was_typed(ana):
    form = {"name": "Ana", "bio": "b" * 501, "default_visibility": "unlisted", "locked": "on"}
    refused = ana.browser.post("/settings", form)
    assert (refused.status_code, form["bio"] in refused.text, "at most 500" in refused.text) == (
        422,
        True,
        True,
    )

    form["bio"] = "Hello"
    ana.browser.post("/settings", form | {"avatar": picture()})
    ana.browser.post("/settings", form)
    account = ana.get("accounts/verify_credentials")
    assert (account["display_name"], account["locked"], account["source"]["privacy"]) == (
        "Ana",
        True,
        "unlisted",
    )
    assert ana.browser.get(account["avatar"])["Content-Type"] == "image/webp"
    ana.browser.post("/settings", form | {"remove_avatar": "on"})
    assert "/static/" in ana.get("accounts/verify_credentials")["avatar"]


def test_what_people_write_stays_text(ana, ben):
    set_site(name=SCRIPT, tagline=SCRIPT, about=SCRIPT, rules=SCRIPT, privacy=SCRIPT)
    ana.update(display_name=SCRIPT, note=SCRIPT)
    ben.follow(ana)
    id = ana.tweet(f'{SCRIPT} 100% %(likes)s {{{{ 7 }}}} https://example.org/"onclick="x')
    ana.retweet(id)
    for path in (
        "/home",
        "/@ana",
        f"/@ana/{id}",
        "/@ben/following",
        "/about",
        "/privacy",
        "/tags/<script>alert",
    ):
        page = ben.page(path)
        assert "<script>alert" not in page
        assert '"onclick' not in page
    assert "100% %(likes)s {{ 7 }}" in ben.page("/home")


@pytest.mark.parametrize(
    "path",
    ["/", "/public", "/about", "/auth/login/", "/auth/signup/", "/auth/password/reset/", "/nope"],
)
def test_pages_have_a_strict_content_security_policy(nobody, path):
    policy = nobody.browser.get(path)["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_a_members_only_site_shows_visitors_only_its_front(ana, nobody):
    id = ana.tweet()
    set_site(members_only=True)
    for path in ("/public", "/tags/x", "/@ana", "/@ana/followers", f"/@ana/{id}", "/@unknown"):
        assert nobody.browser.get(path).url.startswith("/auth/login/")
    assert "Only members can read" in nobody.page("/")
    nobody.page("/about")


def test_a_form_never_returns_to_another_site(ana):
    id = ana.tweet()
    for elsewhere in ("https://elsewhere.example/", "//elsewhere.example", "javascript:x"):
        assert (
            ana.browser.post(f"/tweets/{id}/like", {"next": elsewhere}).url == f"/home#tweet-{id}"
        )


def test_errors_are_pages_that_give_the_cause(ana, monkeypatch):
    assert "Nothing here" in ana.page("/@nobody", expect=404)
    assert "Nothing here" in ana.page("/@ana/" + "9" * 30, expect=404)
    assert "max_id" in ana.page("/home?max_id=...", expect=400)
    assert "NUL" in ana.page("/tags/%00", expect=400)
    assert "cannot open this page" in ana.page("/admin/", expect=403)
    assert "1 MB" in ana.browser.post("/compose", {"text": "x" * 1024 * 1024}).text
    assert "form has expired" in Client(enforce_csrf_checks=True).post("/compose").text

    for error, status, says in [
        (OperationalError, 503, "Back in a moment"),
        (KeyError, 500, "Something broke"),
    ]:

        def fail(*, error=error, **arguments):
            raise error

        monkeypatch.setattr("timelines.queries.home", fail)
        ana.browser.raise_request_exception = False
        assert says in ana.page("/home/latest", expect=status)


@pytest.mark.parametrize(
    ("typed", "page"), [("/admin", "/admin/"), ("/@ana/", "/@ana"), ("/home/", "/home")]
)
def test_a_last_slash_does_not_matter(ana, typed, page):
    assert ana.browser.get(typed).url == page


def test_back_never_shows_a_progress_bar_in_place_of_its_page(ana):
    job = ana.browser.post("/settings/import", {"kind": "mutes", "file": as_file("cy")}).url
    for path in (job, "/settings/export/archive"):
        piece = ana.browser.get(path, headers={"X-Requested-With": "fetch"})
        assert "no-store" in piece["Cache-Control"]
        assert "no-store" not in ana.browser.get(path)["Cache-Control"]


@pytest.mark.parametrize(
    ("path", "place"),
    [("/settings/top", "/settings"), ("/links", "/settings"), ("/lists", "/lists")],
)
def test_the_navigation_marks_the_one_place_that_a_page_belongs_to(ana, path, place):
    navigation = ana.page(path).partition('<nav class="nav"')[2].partition("</nav>")[0]
    assert re.findall(r'href="([^"]+)" aria-current', navigation) == [place]
