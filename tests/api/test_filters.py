import pytest
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from accounts import tokens
from accounts.muted_words import actions

FORM = "application/x-www-form-urlencoded"


def v2(person, method, path="", body=None, *, expect=200, type="application/json"):
    options = {} if method == "get" else {"data": body or {}, "content_type": type}
    response = getattr(person.app, method)(f"/api/v2/filters{path}", **options)
    assert response.status_code == expect, response.content
    return response.json()


def make(person, *words, **fields):
    keywords = [word if isinstance(word, dict) else {"keyword": word} for word in words]
    body = {"title": "Spoilers", "context": ["home"], "keywords_attributes": keywords}
    return v2(person, "post", body=body | fields)


def words_of(filter):
    return [(word["keyword"], word["whole_word"]) for word in filter["keywords"]]


def test_a_filter_is_made_changed_and_deleted(ana):
    made = make(ana, "foo", {"keyword": "bar", "whole_word": False}, expires_in=60)
    assert (made["filter_action"], words_of(made)) == ("warn", [("foo", True), ("bar", False)])
    path = f"/{made['id']}"
    assert v2(ana, "get") == [v2(ana, "get", path)] == [made]

    foo, bar = (word["id"] for word in made["keywords"])
    words = [{"id": foo, "_destroy": True}, {"id": bar, "keyword": "baz"}, {"keyword": "new"}]
    changed = v2(ana, "put", path, {"filter_action": "hide", "keywords_attributes": words})
    assert words_of(changed) == [("baz", False), ("new", True)]
    assert (changed["filter_action"], changed["expires_at"]) == ("hide", made["expires_at"])
    assert v2(ana, "put", path, {"expires_in": None})["expires_at"] is None
    assert (v2(ana, "delete", path), v2(ana, "get")) == ({}, [])


def test_keywords_come_in_every_kind_of_body(ana):
    start, field = "title=t&context[]=home&expires_in=&", "keywords_attributes[{}][{}]".format
    for one, two in [("", ""), (0, 1)]:
        body = f"{start}{field(one, 'keyword')}=a&{field(two, 'keyword')}=b"
        body += f"&{field(two, 'whole_word')}=false"
        made = v2(ana, "post", body=body, type=FORM)
        assert words_of(made) == [("a", True), ("b", False)]

    a, b = (word["id"] for word in made["keywords"])
    query = f"{field('', 'id')}={a}&{field('', '_destroy')}=true"
    query += f"&{field('', 'id')}={b}&{field('', 'keyword')}=c"
    assert words_of(v2(ana, "put", f"/{made['id']}?{query}")) == [("c", False)]

    parts = {field("", "keyword"): ["d", "e"], field("", "whole_word"): ["0", "1"]}
    body = encode_multipart(BOUNDARY, parts)
    changed = v2(ana, "put", f"/{made['id']}", body, type=MULTIPART_CONTENT)
    assert words_of(changed) == [("c", False), ("d", False), ("e", True)]


def test_keywords_and_statuses_have_endpoints_of_their_own(ana, ben):
    id, tweet = make(ana)["id"], ben.tweet()
    word = v2(ana, "post", f"/{id}/keywords", {"keyword": "some", "whole_word": False})
    word = v2(ana, "put", f"/keywords/{word['id']}", {"keyword": "other"})
    assert v2(ana, "get", f"/{id}/keywords") == [word | {"keyword": "other", "whole_word": False}]
    status = v2(ana, "post", f"/{id}/statuses", {"status_id": tweet})
    assert v2(ana, "get", f"/{id}/statuses") == [v2(ana, "get", f"/statuses/{status['id']}")]
    [result] = ana.get(f"statuses/{tweet}")["filtered"]
    assert (result["status_matches"], result["keyword_matches"]) == ([tweet], None)

    secret = ben.tweet(visibility="private")
    v2(ana, "post", f"/{id}/statuses", {"status_id": secret}, expect=404)
    v2(ana, "delete", f"/keywords/{word['id']}")
    v2(ana, "delete", f"/statuses/{status['id']}")
    assert v2(ana, "get", f"/{id}").items() >= {"keywords": [], "statuses": []}.items()


def test_the_first_version_sees_each_keyword_as_a_filter(ana):
    made = ana.post("filters", {"phrase": "tea", "context": ["home"], "irreversible": True})
    assert made.items() >= {"whole_word": False, "irreversible": True, "expires_at": None}.items()
    path = f"filters/{made['id']}"
    changed = ana.call("put", path, {"phrase": "coffee", "context": ["public"]})
    assert [ana.get(path)] == ana.get("filters") == [changed]
    [parent] = v2(ana, "get")
    assert (parent["title"], parent["filter_action"]) == ("coffee", "hide")

    v2(ana, "post", f"/{parent['id']}/keywords", {"keyword": "cocoa"})
    ana.call("put", path, {"phrase": "milk", "context": ["home"]}, expect=422)
    assert ana.get(path)["phrase"] == "coffee"
    assert ana.call("put", path, {"phrase": "milk", "context": ["public"]})["phrase"] == "milk"
    ana.call("delete", path)
    assert [one["phrase"] for one in ana.get("filters")] == ["cocoa"]
    assert "phrase" in ana.post("filters", {"context": ["home"]}, expect=422)["error"]


def test_only_the_owner_with_the_scope_reaches_a_filter(ana, ben, nobody):
    id, tweet = make(ana, "foo")["id"], ben.tweet()
    status = v2(ana, "post", f"/{id}/statuses", {"status_id": tweet})["id"]
    before = v2(ana, "get")
    word = before[0]["keywords"][0]["id"]
    body = {"keyword": "x", "phrase": "x", "status_id": tweet}
    for path, methods in {
        f"/{id}": "get put delete",
        f"/{id}/keywords": "get post",
        f"/{id}/statuses": "get post",
        f"/keywords/{word}": "get put delete",
        f"/statuses/{status}": "get delete",
    }.items():
        for method in methods.split():
            v2(ben, method, path, body, expect=404)
            v2(nobody, method, path, body, expect=401)
    for method in ("get", "put", "delete"):
        ben.call(method, f"filters/{word}", body, expect=404)
    stolen = {"keywords_attributes": [{"id": word, "_destroy": True}]}
    v2(ben, "put", f"/{make(ben)['id']}", stolen, expect=404)

    token = tokens.issue(account=ana.account, scope="read:filters")
    ana.app = Client(headers={"Authorization": f"Bearer {token}"})
    v2(ana, "delete", f"/{id}", expect=403)
    assert v2(ana, "get") == before


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *[("title", bad) for bad in (None, " ", "a\0", "a" * 201, {})],
        *[("context", bad) for bad in (None, [], ["work"], "home", [["home"]])],
        *[("expires_in", bad) for bad in (-1, 10**15, "soon", [])],
        ("filter_action", "shout"),
        *[("keywords_attributes", bad) for bad in ("a", ["a"], [None], [{"id": 10**19}])],
        *[("keywords_attributes", [{"keyword": bad}]) for bad in ("", "\u200b", "a" * 201, [])],
    ],
)
def test_a_bad_value_is_named_and_nothing_is_made(ana, field, value):
    refusal = v2(ana, "post", body={"title": "t", "context": ["home"], field: value}, expect=422)
    assert field.removesuffix("s_attributes") in refusal["error"]
    assert v2(ana, "get") == []


def test_the_limits_hold_over_all_of_an_accounts_filters(ana, ben, monkeypatch):
    for limit in ("MOST_FILTERS", "MOST_WORDS", "MOST_TWEETS"):
        monkeypatch.setattr(actions, limit, 2)
    one, two = make(ana, "a")["id"], make(ana, "b")["id"]
    for id in (one, two):
        v2(ana, "post", f"/{id}/statuses", {"status_id": ben.tweet()})
    before = v2(ana, "get")
    for path, body in {
        "": {"title": "t", "context": ["home"]},
        f"/{one}/keywords": {"keyword": "c"},
        f"/{one}/statuses": {"status_id": ben.tweet()},
    }.items():
        assert "at most 2" in v2(ana, "post", path, body, expect=422)["error"]
    assert v2(ana, "get") == before
