"""The composer's form, as a browser sends it with or without JavaScript."""

import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F

from core.ids import IDS_IN_A_DAY, next_id
from tests.media.samples import still, upload
from tests.moderation.offensive.steps import ASKED
from tweets.jobs import prune_post_keys
from tweets.media.jobs import sweep_attachments
from tweets.models import Attachment, Tweet

SCRIPTED = {"X-Requested-With": "fetch"}


def selected(page):
    return re.search(r'value="([a-z]+)"( selected|>\s*<button[^>]*data-attach)', page)[1]


def send(person, form, path="/compose"):
    return person.browser.post(path, form, headers=SCRIPTED)


@pytest.mark.parametrize("button", ["add_part", "describe", "expand", "remove_poll"])
def test_a_form_that_comes_back_keeps_its_audience(ana, button):
    form = {"text": "hello", "visibility": "private", "offered": "public", button: ""}
    assert selected(ana.browser.post("/compose", form).text) == "private"
    assert not Tweet.objects.exists()


def test_a_refused_form_that_named_no_audience_does_not_show_the_widest(ana, ben):
    message = ben.tweet("@ana psst", visibility="direct")
    ana.update(source={"privacy": "private"})
    for form, shown in [
        ({}, "private"),
        ({"reply_to": message}, "direct"),
        ({"reply_to": "1"}, "direct"),
        ({"visibility": "friends"}, "direct"),
    ]:
        assert selected(ana.browser.post("/compose", form | {"text": "x" * 281}).text) == shown


def test_a_page_older_than_a_narrower_default_obeys_it_unless_its_writer_chose(ana):
    assert 'name="offered" value="public"' in ana.page("/home")
    ana.update(source={"privacy": "private"})
    form = {"text": "hello", "visibility": "public", "offered": "public"}
    assert "now your default" in ana.browser.post("/compose", form, follow=True).text
    ana.browser.post("/compose", form | {"offered": "private"})
    assert [one["visibility"] for one in ana.get("timelines/home")] == ["public", "private"]


def test_a_quote_starts_no_wider_than_what_it_quotes(ana, ben):
    id = ben.tweet(visibility="unlisted")
    assert selected(ana.page(f"/compose?quote={id}")) == "unlisted"


def test_a_resend_is_neither_asked_about_again_nor_refused_for_its_photo(ana):
    form = {"text": ASKED, "visibility": "unlisted", "key": "k", "media": upload(ana)["id"]}
    assert "Post this anyway?" in send(ana, form).text
    send(ana, form | {"anyway": "1"})
    [tweet] = Tweet.objects.all()
    assert f'data-tweet="{tweet.pk}"' in send(ana, form).text
    assert ana.browser.post("/compose", form).status_code == 302
    assert (Tweet.objects.count(), tweet.visibility) == (1, "unlisted")


def test_a_resend_of_a_deleted_tweet_says_so(ana):
    form = {"text": "hello", "key": "k"}
    send(ana, form)
    ana.delete(Tweet.objects.get().pk)
    assert "deleted since" in send(ana, form).text


@pytest.mark.parametrize(("days", "tweets"), [(29, 1), (31, 2)])
def test_a_drafts_key_is_known_for_as_long_as_a_draft_is_kept(ana, monkeypatch, days, tweets):
    form = {"text": "hello", "key": "k"}
    send(ana, form)
    monkeypatch.setattr("tweets.jobs.next_id", lambda: next_id() + days * IDS_IN_A_DAY)
    prune_post_keys()
    send(ana, form)
    assert Tweet.objects.count() == tweets


def test_a_drafts_upload_is_kept_for_as_long_as_the_draft(ana):
    def left_after(days):
        Attachment.objects.update(loose_since=F("loose_since") - timedelta(days=days))
        sweep_attachments()
        return list(Attachment.objects.values_list("pk", flat=True))

    upload(ana)  # an app's goes after a day
    send(ana, {"file": SimpleUploadedFile("flag.jpg", still())}, "/compose/media")
    [id] = left_after(29)
    ana.page(f"/compose/media/{id}")  # the draft is opened again
    assert left_after(29) == [id]
    assert left_after(2) == []


def test_an_edit_replaces_a_later_one_only_once_its_writer_is_told(ana):
    path = f"/tweets/{ana.tweet('one')}/edit"
    for _ in range(2):
        assert send(ana, {"text": "two", "base": 0}, path).status_code == 200
    refused = ana.browser.post(path, {"text": "three", "base": 0})
    assert (refused.status_code, Tweet.objects.get().text) == (409, "two")
    base = re.search(r'name="base" value="(\d+)"', refused.text)[1]
    ana.browser.post(path, {"text": "three", "base": base})
    assert Tweet.objects.get().text == "three"


@pytest.mark.parametrize("text", ["\u200b", "\u2060 \ufeff\n\u200d", "\u3164", "\u2800"])
def test_what_cannot_be_seen_is_blank(ana, text):
    assert "cannot be blank" in send(ana, {"text": text}).text
    assert "cannot be blank" in ana.post("statuses", {"status": text}, expect=422)["error"]
    assert "2 to 4 options" in send(ana, {"text": "which?", "option": ["tea", text]}).text
    send(ana, {"text": f"a{text}b", "part": text, "warning": text})
    assert [(one.text, one.warning) for one in Tweet.objects.all()] == [(f"a{text}b", "")]
