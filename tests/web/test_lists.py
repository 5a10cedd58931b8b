import re

from tests.people import cards_in


def make(owner, title="Friends"):
    response = owner.browser.post("/lists", {"title": title, "replies_policy": "list"})
    return response.url.removesuffix("/members")


def test_a_list_from_start_to_end_without_javascript(ana, ben, cy):
    tweets = [ben.tweet(), cy.tweet()]
    path, other = make(ana, "<b>Tea</b>"), make(ana)
    assert "&lt;b&gt;Tea" in ana.page("/lists")
    assert "<b>Tea" not in ana.page(path)
    ana.browser.post(f"{path}/members", {"username": "@Ben"})
    assert 'href="/@cy/lists"' in ana.page("/@cy")
    ana.browser.post("/@cy/lists", {"lists": [path.split("/")[-1], other.split("/")[-1]]})
    assert ana.page("/@cy/lists").count(" checked") == 2
    assert cards_in(ana.page(path)) == tweets[::-1]

    ana.browser.post("/@cy/lists", {"lists": [other.split("/")[-1]]})
    ana.browser.post(f"{path}/remove", {"account": ben.id})
    assert (cards_in(ana.page(path)), cards_in(ana.page(other))) == ([], tweets[1:])
    ana.browser.post(f"{path}/edit", {"title": "Coffee", "replies_policy": "none"})
    assert ana.get(path[1:])["title"] == "Coffee"
    assert "Delete this list?" in ana.page(f"{path}/delete")
    ana.browser.post(f"{path}/delete")
    ana.page(path, expect=404)


def test_a_refusal_is_shown_beside_its_form(ana, ben):
    path = make(ana)
    ana.browser.post(f"{path}/members", {"username": "ben"})
    for where, fields, words in [
        ("/lists", {"title": "x" * 101, "replies_policy": "list"}, "at most 100"),
        (f"{path}/edit", {"title": "a\0", "replies_policy": "list"}, "Null"),
        (f"{path}/members", {"username": "nobody"}, "Nobody here"),
        (f"{path}/members", {"username": "ben"}, "already in the list"),
    ]:
        response = ana.browser.post(where, fields)
        assert response.status_code == 422
        assert words in response.text
    assert ana.browser.post("/@ben/lists", {"lists": "x"}).status_code == 400
    assert ana.browser.post(f"{path}/remove").status_code == 400


def test_only_its_owner_can_open_or_change_a_list(ana, ben, nobody, boss):
    path = make(ana, "Secret crushes")
    id = path.split("/")[-1]
    ana.browser.post(f"{path}/members", {"username": "boss"})
    fields = {"title": "A", "replies_policy": "list", "username": "ben", "account": boss.id}
    for end in ("", "/members", "/edit", "/delete"):
        ben.page(path + end, expect=404)
        assert nobody.browser.get(path + end).url.startswith("/auth/login/")
    for end in ("/members", "/remove", "/edit", "/delete"):
        assert ben.browser.post(path + end, fields).status_code == 404
    assert ben.browser.post("/@ana/lists", {"lists": id}).status_code == 404
    assert ana.ids(f"lists/{id}/accounts") == [boss.id]
    for page in ("list/?q=ana", f"list/{id}/change/", "listmember/?q=ana"):
        html = boss.page(f"/admin/accounts/{page}")
        assert "@ana" in html
        assert "crushes" not in html


def link(html, words):
    found = re.search(rf'<a class="position" href="([^"]+)".*?{words}', html)
    return found and found[1]


def test_latest_offers_the_way_back_to_where_an_app_or_a_page_left_off(ana):
    ids = [ana.tweet()]
    for _ in range(44):
        ids.insert(0, ana.tweet())
    assert not link(ana.page("/home/latest"), "Back")
    ana.post("markers", {"home": {"last_read_id": ids[42]}})
    resumed = ana.page(link(ana.page("/home/latest"), "Back"))
    assert cards_in(resumed) == ids[42:]
    for expected in (ids[22:42], ids[2:22], ids[:20]):
        resumed = ana.page(link(resumed, "Newer"))
        assert cards_in(resumed) == expected

    assert ana.browser.post("/home/position", {"id": ids[3]}).status_code == 204
    assert ana.get("markers", timeline="home")["home"]["last_read_id"] == ids[3]
    assert link(ana.page("/home/latest"), "Back") == f"#tweet-{ids[3]}"
    ana.browser.post("/home/position", {"id": ids[0]})
    assert not link(ana.page("/home/latest"), "Back")
    assert ana.browser.post("/home/position", {"id": "9" * 30}).status_code == 400
