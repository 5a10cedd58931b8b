"""The main flows with no mouse, and the site as an installed app."""

import re

from tests.browser.steps import card, expect, open_live, tweet, was_not_reloaded


def tab_to(page, locator):
    for _ in range(60):
        page.keyboard.press("Tab")
        if locator.evaluate("element => element === document.activeElement"):
            return
    raise AssertionError("Tab never reaches it")


def test_following_reading_and_writing_by_keys_alone(join):
    author, page = join(), join()
    tweet(author, "The first, on #keyboards")
    tweet(author, "The second")
    keys = page.keyboard

    page.goto(f"/@{author.name}")
    tab_to(page, page.get_by_role("main").get_by_role("button", name="Follow", exact=True))
    keys.press("Enter")
    expect(page.get_by_role("button", name="Unfollow")).to_be_visible()
    keys.type("gh")
    page.wait_for_url("/home")
    open_live(page, "/home/latest")

    keys.type("jjk")
    expect(card(page, "The second")).to_be_focused()
    for key, name in (("l", "Like"), ("t", "Retweet")):
        keys.press(key)
        button = card(page, "The second").get_by_role("button", name=name)
        expect(button).to_have_attribute("aria-pressed", "true")

    keys.press("n")
    box = page.get_by_role("dialog").get_by_label("Your tweet")
    expect(box).to_be_focused()
    keys.type(f"jk? @{author.name}")
    expect(page.get_by_role("option", name=f"@{author.name}").first).to_be_visible()
    keys.press("Enter")
    keys.type("#keyb")
    expect(page.get_by_role("option", name="#keyboards")).to_be_visible()
    keys.press("Tab")
    expect(box).to_have_value(f"jk? @{author.name} #keyboards ")
    keys.press("Control+Enter")
    expect(card(page, "jk?")).to_be_visible()

    tweet(author, "The third")
    expect(page.get_by_role("button", name="1 new tweet")).to_be_visible()
    keys.press(".")
    expect(card(page, "The third")).to_be_visible()
    assert was_not_reloaded(page)

    open_live(page, "/home/latest")
    keys.type("jr")
    expect(page.get_by_role("dialog").get_by_label("Your reply")).to_be_focused()
    keys.type("Agreed")
    keys.press("Control+Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()
    keys.press("Enter")
    page.wait_for_url(re.compile(rf"/@{author.name}/\d+"))
    expect(card(page, "Agreed")).to_be_visible()

    page.wait_for_selector("body[data-live]")
    keys.press("?")
    tab_to(page, page.get_by_label("Use these keys"))
    keys.press("Space")
    keys.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    keys.press("j")
    assert page.evaluate("!document.activeElement.matches('.card')")


def test_chromium_would_install_it_and_times_are_local(join):
    page = join(timezone_id="Asia/Tokyo")
    tweet(page, "Good morning")
    card(page, "Good morning").locator("[data-permalink]").click()
    expect(page.locator(".facts time")).to_contain_text("JST")
    tools = page.context.new_cdp_session(page)
    assert tools.send("Page.getAppManifest")["errors"] == []
    faults = tools.send("Page.getInstallabilityErrors")["installabilityErrors"]
    assert {fault["errorId"] for fault in faults} <= {"in-incognito"}
