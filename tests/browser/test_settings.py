from tests.browser.steps import expect


def test_an_old_tab_keeps_the_lock_and_unlocking_asks_first(join):
    page, asker = join(), join()
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto("/settings")
    page.get_by_label("Approve each new follower").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Your profile was saved.")).to_be_visible()
    asker.goto(f"/@{page.name}")
    asker.get_by_role("main").locator("[name=change][value=follow]").click()
    expect(asker.get_by_role("main").locator("[name=change][value=unfollow]")).to_be_visible()

    other.get_by_label("Bio").fill("Tea\nand toast")
    other.get_by_role("button", name="Save").click()
    expect(other.get_by_text("Your profile was saved.")).to_be_visible()
    expect(other.get_by_label("Approve each new follower")).to_be_checked()

    other.get_by_label("Approve each new follower").uncheck()
    other.get_by_role("button", name="Save").click()
    expect(other.get_by_role("main").get_by_text(f"@{asker.name}")).to_be_visible()
    other.get_by_role("button", name="Unlock, and let them in").click()
    expect(other.get_by_label("Approve each new follower")).not_to_be_checked()
