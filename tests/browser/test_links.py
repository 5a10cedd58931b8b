from tests.browser.steps import expect, tweet
from tests.own_server import ADDRESS, own_server


def test_following_a_tweets_link_counts_a_click_and_tells_the_ranking(join, monkeypatch):
    author, reader = join(), join()
    with own_server(monkeypatch) as server:
        url = f"http://{ADDRESS}:{server.server_port}/story"
        tweet(author, url)
        reader.goto(f"/@{author.name}")
        with reader.expect_response("**/click") as beacon, reader.expect_popup() as opened:
            reader.get_by_role("link", name=ADDRESS).click()
        opened.value.wait_for_url(url)
        assert beacon.value.status == 204
        assert "Referer" not in server.requests[0].headers
    author.goto("/links")
    expect(author.get_by_text("1 click", exact=True)).to_be_visible()
