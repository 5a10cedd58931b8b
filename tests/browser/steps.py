import pytest

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect


def card(page, text):
    """Not in a newcomer's welcome, which shows whatever other tests have tweeted on the site."""
    return (
        page.get_by_role("main")
        .get_by_role("article")
        .and_(page.locator(".card:not(.welcome *)"))
        .filter(has_text=text)
    )


def tweet(page, text):
    page.get_by_label("Your tweet").fill(text)
    page.get_by_role("button", name="Tweet", exact=True).click()
    expect(card(page, text)).to_be_visible()


def follow(page, other):
    page.goto(f"/@{other.name}")
    page.get_by_role("main").get_by_role("button", name="Follow", exact=True).click()
    expect(page.get_by_role("button", name="Unfollow")).to_be_visible()


def open_live(page, path):
    """Opens a page, waits for its socket, and marks it so that a reload would show."""
    page.goto(path)
    page.wait_for_selector("body[data-live]")
    page.evaluate("window.wasNotReloaded = true")


def was_not_reloaded(page):
    return page.evaluate("window.wasNotReloaded === true")
