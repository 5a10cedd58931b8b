import re
from datetime import UTC, datetime

import pytest

FAMILY = "👨‍👩‍👧‍👦"


def test_a_status_has_mastodons_shape(ana, ben, settings):
    status = ana.post(
        "statuses", {"status": "Hi @Ben & @ben, @nobody\n\n#Tea example.org", "language": "pt-BR"}
    )
    site = settings.SITE_URL
    assert status["url"] == f"{site}/@ana/{status['id']}"
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", status["created_at"])
    posted_at = datetime.fromisoformat(status["created_at"])
    assert int(status["id"]) // 65536 == round(posted_at.timestamp() * 1000)
    assert abs(datetime.now(UTC) - posted_at).total_seconds() < 600
    assert status["mentions"] == [
        {"id": ben.id, "username": "ben", "acct": "ben", "url": f"{site}/@ben"}
    ]
    assert status["tags"] == [{"name": "tea", "url": f"{site}/tags/tea"}]
    assert status["content"].startswith(f'<p>Hi <span class="h-card"><a href="{site}/@ben"')
    assert ", @nobody</p><p>" in status["content"]
    [link] = ana.get("links")
    assert 'href="https://example.org"' in status["content"]
    assert ana.app.get(link["short_url"])["Location"] == "https://example.org"
    assert (status["language"], status["visibility"], status["reblog"]) == ("pt", "public", None)
    assert status["account"] == ana.get(f"accounts/{ana.id}")
    assert status["account"]["last_status_at"] == status["created_at"][:10]
    assert status == ana.get(f"statuses/{status['id']}/")


def test_a_retweet_wraps_its_original_with_the_readers_own_marks(ana, ben):
    id = ana.tweet("original")
    ben.post(f"statuses/{id}/favourite")
    retweet = ben.post(f"statuses/{id}/reblog")
    assert (retweet["account"]["acct"], retweet["content"]) == ("ben", "")
    assert retweet["reblog"] == ben.get(f"statuses/{id}")
    assert (retweet["reblog"]["favourited"], retweet["reblog"]["reblogged"]) == (True, True)
    assert ben.retweet(id) == retweet["id"]
    seen_by_ana = ana.get(f"statuses/{id}")
    assert (seen_by_ana["favourited"], seen_by_ana["reblogged"]) == (False, False)
    assert (
        ana.ids(f"statuses/{id}/favourited_by")
        == ana.ids(f"statuses/{id}/reblogged_by")
        == [ben.id]
    )


def test_a_cached_status_shows_its_authors_new_name_at_once(ana, ben):
    id = ana.tweet()
    ben.get(f"statuses/{id}")
    ben.page(f"/@ana/{id}")
    ana.update(display_name="Ana Anew")
    assert ben.get(f"statuses/{id}")["account"]["display_name"] == "Ana Anew"
    assert "Tweet by Ana Anew" in ben.page("/public")


@pytest.mark.parametrize("content_type", ["application/x-www-form-urlencoded", "multipart"])
def test_forms_work_as_json_does(ana, content_type):
    fields = {
        "status": "hi",
        "visibility": "unlisted",
        "sensitive": "0",
        "in_reply_to_id": "",
        "spoiler_text": "",
    }
    if content_type == "multipart":
        response = ana.app.post("/api/v1/statuses/", fields)
    else:
        response = ana.app.post(
            "/api/v1/statuses/", "&".join(map("=".join, fields.items())), content_type
        )
    assert (response.json()["content"], response.json()["visibility"]) == ("<p>hi</p>", "unlisted")


@pytest.mark.parametrize(
    "text",
    [FAMILY * 280, "a\r\n" * 140 + " ", "x" * 256 + " https://example.org/" + "y" * 500],
    ids=["emoji", "crlf", "link"],
)
def test_the_length_limit_counts_as_people_do(ana, text):
    ana.tweet(text)
    assert "280 characters" in ana.post("statuses", {"status": "xx" + text}, expect=422)["error"]


def test_the_length_is_a_setting(ana, settings):
    settings.TWEET_LENGTH = 140
    ana.tweet("x" * 140)
    assert "140 characters" in ana.post("statuses", {"status": "x" * 141}, expect=422)["error"]


def test_only_the_author_can_delete(ana, ben):
    id = ana.tweet()
    ben.call("delete", f"statuses/{id}", expect=404)
    ana.delete(id)
    ana.call("delete", f"statuses/{id}", expect=404)


def test_sharing_gives_the_link_and_counts_once(ana, ben):
    id = ana.tweet()
    for _ in range(2):
        shared = ben.post(f"statuses/{id}/share")
        assert shared["shares_count"] == 1
        assert shared["url"].endswith(ben.app.get(shared["share_url"])["Location"])


def test_links_put_next_first_and_keep_the_filters(ana, settings):
    ids = [ana.tweet() for _ in range(3)]
    path = f"/api/v1/accounts/{ana.id}/statuses"
    start = f"{settings.SITE_URL}{path}?limit=2&exclude_replies=true"
    response = ana.app.get(path, {"limit": 2, "exclude_replies": "true", "since_id": 1})
    assert (
        response["Link"]
        == f'<{start}&max_id={ids[1]}>; rel="next", <{start}&min_id={ids[2]}>; rel="prev"'
    )
    assert "Link" not in ana.app.get(path, {"max_id": ids[0]})


def test_a_large_limit_is_clamped(ana):
    for _ in range(41):
        ana.tweet()
    assert [len(ana.home(**query)) for query in ({}, {"limit": 500})] == [20, 40]
