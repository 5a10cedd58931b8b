from tests.browser.steps import card, expect, follow, open_live, tweet, was_not_reloaded


def test_the_badge_follows_likes_and_bells_without_a_reload(join):
    ana, ben = join(), join()
    follow(ana, ben)
    bell = ana.get_by_role("button", name=f"Notify me when @{ben.name} tweets")
    bell.click()
    expect(bell).to_have_attribute("aria-pressed", "true")
    open_live(ana, "/home")
    tweet(ana, "Worth a like")
    badge = ana.locator('.nav a[href="/notifications"] .count')
    expect(badge).to_have_count(0)

    tweet(ben, "Ring ring")
    expect(badge).to_have_text("1")
    ben.goto(f"/@{ana.name}")
    like = card(ben, "Worth a like").get_by_role("button", name="Like")
    like.click()
    expect(badge).to_have_text("2")
    like.click()
    expect(badge).to_have_text("1")
    assert was_not_reloaded(ana)

    ana.goto("/about")
    expect(badge).to_have_text("1")
    badge.click()
    expect(card(ana, "Ring ring")).to_be_visible()
    expect(badge).to_have_count(0)
