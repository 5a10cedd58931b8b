import re

import pytest

from tests.browser.steps import card, expect, follow, open_live, tweet, was_not_reloaded
from tests.factories import PASSWORD
from tests.real_site import eventually


def test_actions_and_replies_reload_nothing(join, site):
    author, reader = join(), join(permissions=["clipboard-read", "clipboard-write"])
    tweet(author, "act on me")
    follow(reader, author)
    open_live(reader, "/home")
    target = card(reader, "act on me")
    for name in ("Like", "Retweet"):
        target.get_by_role("button", name=name).click()
        expect(target.get_by_role("button", name=f"{name} 1", pressed=True)).to_be_focused()
    target.get_by_role("button", name="Like").click()
    expect(target.get_by_role("button", name="Like", exact=True, pressed=False)).to_be_visible()
    target.get_by_role("button", name="Share").click()
    expect(target.get_by_role("button", name="Share 1")).to_be_visible()
    link = reader.evaluate("navigator.clipboard.readText()")
    assert link.startswith(f"{site.url}/l/")
    assert re.fullmatch(rf"{site.url}/@{author.name}/\d+", reader.request.get(link).url)

    target.get_by_role("link", name="Reply").click()
    expect(reader.get_by_label("Your reply")).to_be_focused()
    reader.keyboard.type("from the dialog")
    reader.keyboard.press("Control+Enter")
    expect(target.get_by_role("link", name="Reply 1")).to_be_visible()
    assert was_not_reloaded(reader)

    open_live(author, link)
    expect(card(author, f"@{author.name} from the dialog")).to_be_visible()
    author.get_by_label("Your reply").fill("from the thread")
    author.get_by_role("button", name="Reply").click()
    expect(author.get_by_label("Replies").get_by_text("from the thread")).to_be_visible()
    assert was_not_reloaded(author)


def test_the_counter_agrees_with_the_server_and_a_refusal_keeps_the_text(join):
    page = join()
    box, counter = page.get_by_label("Your tweet"), page.locator("[data-counter]")
    for text, left in [
        ("👨‍👩‍👧‍👦\nb", "277"),
        ("https://example.org/" + "x" * 99, "257"),
        ("x" * 281, "-1"),
    ]:
        box.fill(text)
        expect(counter).to_have_text(left)
    page.get_by_role("button", name="Tweet", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("at most 280 characters")
    page.reload()
    expect(box).to_have_value("x" * 281)


def test_scrolling_loads_every_older_tweet_once(join, site):
    page = join()
    token = site.tokens(page.name)[page.name]
    ids = [site.api(token, "statuses", {"status": f"number {n}"})["id"] for n in range(45)]
    site.api(token, f"statuses/{ids[0]}/reblog", {})
    open_live(page, "/home/latest")

    def has_reached_the_end():
        page.keyboard.press("End")
        return page.locator("next-page").count() == 0

    eventually(has_reached_the_end)
    expect(page.locator("tweet-feed .card .text")).to_have_text(
        [f"number {n}" for n in [0, *range(44, 0, -1)]]
    )
    assert was_not_reloaded(page)


def test_everything_works_without_javascript(join):
    author, reader = join(java_script_enabled=False), join(java_script_enabled=False)
    tweet(author, "plain forms")
    follow(reader, author)
    reader.get_by_role("link", name="Home").click()
    card(reader, "plain forms").get_by_role("button", name="Like").click()
    expect(
        card(reader, "plain forms").get_by_role("button", name="Like 1", pressed=True)
    ).to_be_visible()
    card(reader, "plain forms").get_by_role("link", name="Reply").click()
    reader.get_by_label("Your reply").fill("so they are")
    reader.get_by_role("button", name="Reply").click()
    expect(reader.locator(".card .text")).to_have_text(["plain forms", "so they are"])


def test_a_reset_mail_goes_to_the_console_and_its_link_works(join, site):
    page = join()
    page.goto("/settings")
    page.get_by_role("button", name="Sign out").click()
    page.get_by_role("link", name="Sign in").click()
    page.get_by_role("link", name="Forgot your password?").click()
    page.get_by_label("Email").fill(f"{page.name}@example.org")
    page.get_by_role("button", name="Send the link").click()
    page.goto(eventually(lambda: re.search(r"http://\S+/reset/key/\S+", site.output()))[0])
    for box in page.get_by_label("New Password").all():
        box.fill(PASSWORD + "!")
    page.get_by_role("button", name="Change my password").click()
    expect(page.get_by_text("Your password is now changed")).to_be_visible()


@pytest.mark.parametrize("width", [360, 1440])
def test_no_page_overflows_with_long_names_and_a_deep_thread(join, site, width):
    page = join(viewport={"width": width, "height": 800})
    token = site.tokens(page.name)[page.name]
    profile = {"display_name": "W" * 50, "note": "w" * 500}
    site.api(token, "accounts/update_credentials", profile, method="PATCH")
    ids = [None]
    for _ in range(8):
        status = {"status": "w" * 250 + " #wide", "in_reply_to_id": ids[-1]}
        ids.append(site.api(token, "statuses", status)["id"])
    site.api(token, f"statuses/{ids[1]}/reblog", {})
    thread = f"/@{page.name}/{ids[1]}"
    settings = [
        "/settings",
        "/settings/muted",
        "/auth/email/",
        "/auth/password/change/",
        "/auth/2fa/",
    ]
    for path in [
        "/home",
        "/tags/wide",
        f"/@{page.name}",
        thread,
        f"{thread}/retweets",
        "/about",
        "/nope",
        *settings,
    ]:
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
