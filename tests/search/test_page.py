import html
import re
from datetime import UTC, datetime

from core.ids import first_id_at
from core.paging import Window
from links.actions import shorten
from links.models import ShortLink
from links.queries import links_of
from search.models import Entry
from tests.factories import PastTweetFactory
from tests.people import cards_in, set_site
from tests.search.steps import tweets


def test_each_tab_shows_its_results(ana, ben):
    ben.update(display_name="Tea Lover")
    liked, newer = ana.tweet("#tea"), ana.tweet("tea")
    ben.post(f"statuses/{liked}/favourite")
    latest = ana.page("/search?q=tea")
    assert cards_in(latest) == [newer, liked]
    assert "Tea Lover" in latest
    assert cards_in(ana.page("/search?q=tea&tab=top")) == [liked, newer]
    assert "Tea Lover" in ana.page("/search?q=lovr&tab=people")
    assert 'href="/tags/tea"' in ana.page("/search?q=te&tab=hashtags")
    assert "No tweets found" in ana.page("/search?q=coffee")
    assert "min_likes:" in ana.page("/search")


def test_the_next_page_keeps_the_query(ana):
    ids = [ana.tweet("tea & #cake") for _ in range(21)][::-1]
    for tab in ("latest", "top"):
        first = ana.page(f"/search?q=tea+%26+%23cake&tab={tab}")
        address = html.unescape(re.search(r'href="([^"]+)" rel="next"', first)[1])
        piece = ana.browser.get(address, headers={"X-Requested-With": "fetch"}).text
        assert cards_in(first) + cards_in(piece) == ids
        assert "<html" not in piece


def test_a_pasted_address_leads_to_what_it_names(ana, ben):
    public, private = (
        ana.post("statuses", {"status": "x", "visibility": v}) for v in ("public", "private")
    )
    assert ben.browser.get("/search", {"q": public["url"]}).url == f"/@ana/{public['id']}"
    assert ben.browser.get("/search", {"q": public["account"]["url"]}).url == "/@ana"
    assert "No tweets found" in ben.browser.get("/search", {"q": private["url"]}).text


def test_a_query_stays_text_and_bad_input_is_refused(ana):
    assert "<b>" not in ana.page('/search?q="><b>x"')
    for bad in ("q=%00", "q=%00&tab=people", "q=a&tab=x", "q=a&max_id=x", "q=a&tab=top&cursor=x"):
        assert ana.browser.get(f"/search?{bad}").status_code in (400, 422)
    for tab in ("people", "hashtags"):
        assert "no more" in ana.page(f"/search?q=a&tab={tab}&offset={2**63 - 1}")


def test_muted_words_apply(ana, ben):
    ben.tweet("tea with a slug")
    words = {"title": "x", "context": ["public"], "filter_action": "hide"}
    words["keywords_attributes"] = [{"keyword": "slug"}]
    ana.app.post("/api/v2/filters", words, content_type="application/json")
    assert "hide the tweets here" in ana.page("/search?q=tea")


def test_a_members_only_site_has_no_search_for_others(ana, nobody):
    set_site(members_only=True)
    assert nobody.browser.get("/search?q=ana").status_code == 302
    assert nobody.app.get("/api/v2/search?q=ana").status_code == 401


def test_the_admin_shows_no_words_and_can_index_again(ana, boss):
    id = ana.tweet("secret", visibility="private")
    for path in ("", f"?q={id}", f"{id}/change/"):
        page = boss.page(f"/admin/search/entry/{path}")
        assert id in page
        assert "secret" not in page
    Entry.objects.update(words="", keys=[])
    boss.browser.post("/admin/search/entry/", {"action": "index_again", "_selected_action": id})
    assert tweets(ana, "secret") == [id]


def test_every_address_of_a_tweet_opens_it(ana, ben, settings):
    id = ana.tweet()
    shared = ben.browser.post(f"/tweets/{id}/link").text
    site = settings.SITE_URL
    paths = [f"/tweets/{id}", f"/api/v1/statuses/{id}", f"/@ANA/{id}/?a=b#c"]
    paths += [f"/@ana/{id}/{tab}" for tab in ("likes", "retweets", "quotes", "history")]
    addresses = [shared, f" {shared}?utm_source=x ", shared.partition("//")[2]]
    addresses += [site.upper() + paths[0], *(site + path for path in paths)]
    addresses += [shorten(owner=ben.account, url=site + paths[0]).short_url]
    for address in addresses:
        assert ben.browser.get("/search", {"q": address}).url == f"/@ana/{id}", address
        assert tweets(ben, address) == [id], address
    assert ben.browser.get("/search", {"q": f"{site}/@ana/media"}).url == "/@ana"
    assert [link.clicks for link in links_of(owner=ben.account, window=Window(9)).items] == [0, 0]


def test_a_short_link_opens_nothing_that_following_it_would_not(ana, ben, settings):
    private, public = (ana.tweet(visibility=one) for one in ("private", "public"))
    secret, deleted = (ana.browser.post(f"/tweets/{id}/link").text for id in (private, public))
    assert tweets(ana, secret) == [private]
    ana.browser.post(f"/links/{ShortLink.objects.latest('pk').pk}/delete")
    outside = shorten(owner=ana.account, url=f"https://example.org/tweets/{public}").short_url
    for address in (secret, deleted, outside, f"{settings.SITE_URL}/l/x", "http://[/tweets/1"):
        assert "No tweets found" in ben.browser.get("/search", {"q": address}).text
        assert tweets(ben, address) == []


def test_days_are_the_readers_on_the_page_and_utc_for_apps(ana):
    late = first_id_at(datetime(2024, 3, 1, 20, tzinfo=UTC))
    id = str(PastTweetFactory(author=ana.account, text="tea", id=late).pk)
    days = {"UTC": 1, "Asia/Tokyo": 2, "America/Los_Angeles": 1}
    for zone, day in days.items():
        ana.browser.cookies["zone"] = ana.app.cookies["zone"] = zone
        for start in (1, 2):
            q = f"tea since:2024-03-0{start} until:2024-03-0{start + 1}"
            for tab in ("latest", "top"):
                assert cards_in(ana.page(f"/search?q={q}&tab={tab}")) == [id] * (start == day)
            assert tweets(ana, q) == [id] * (start == 1)
        assert cards_in(ana.page("/search?q=tea since:0001-01-01 until:9999-12-31")) == [id]
