import os
import signal

from tests.browser.steps import card, expect, follow, open_live, tweet, was_not_reloaded


def test_a_followers_open_page_gets_tweets_and_deletions_also_after_an_idle_minute(join):
    author, reader = join(), join()
    follow(reader, author)
    sockets = []
    reader.on("websocket", lambda socket: sockets.append(socket))
    open_live(reader, "/home")

    tweet(author, "the earliest")
    # An empty timeline has nothing to push aside.
    expect(card(reader, "the earliest")).to_be_visible()

    reader.wait_for_timeout(62_000)
    place = card(reader, "the earliest").bounding_box()
    tweet(author, "the second")
    tweet(author, "the third")
    pill = reader.get_by_role("button", name="2 new tweets")
    expect(pill).to_be_visible()
    assert card(reader, "the earliest").bounding_box() == place
    pill.click()
    expect(reader.locator("tweet-feed .card .text")).to_have_text(
        ["the third", "the second", "the earliest"]
    )
    expect(reader.locator(".pill")).to_be_hidden()

    author.once("dialog", lambda dialog: dialog.accept())
    card(author, "the second").get_by_role("link", name="Delete").click()
    expect(reader.locator("tweet-feed .card .text")).to_have_text(["the third", "the earliest"])
    assert was_not_reloaded(reader)
    assert [socket.is_closed() for socket in sockets] == [False]


def test_a_page_catches_up_on_what_it_missed_while_its_socket_was_down(join, site):
    author, reader = join(), join()
    tweet(author, "before")
    follow(reader, author)
    open_live(reader, "/home")
    os.kill(site.child("daphne"), signal.SIGKILL)
    tweet(author, "meanwhile")
    reader.get_by_role("button", name="1 new tweet").click()
    expect(reader.locator("tweet-feed .card .text")).to_have_text(["meanwhile", "before"])
    assert was_not_reloaded(reader)


def test_an_undone_retweet_leaves_the_pill_and_the_page(join, site):
    stranger, friend, reader = join(), join(), join()
    tweet(reader, "already here")
    follow(reader, friend)
    open_live(reader, "/home")
    tokens = site.tokens(stranger.name, friend.name)
    id = site.api(tokens[stranger.name], "statuses", {"status": "passed on"})["id"]
    for is_revealed in (False, True):
        site.api(tokens[friend.name], f"statuses/{id}/reblog", {})
        expect(reader.locator(".pill")).to_be_visible()
        if is_revealed:
            reader.locator(".pill").click()
            expect(card(reader, "passed on")).to_be_visible()
        site.api(tokens[friend.name], f"statuses/{id}/unreblog", {})
        expect(reader.locator(".pill")).to_be_hidden()
        expect(reader.locator("tweet-feed .card .text")).to_have_text(["already here"])
