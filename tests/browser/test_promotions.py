import pytest

from tests.browser.steps import card, expect, tweet

SHIFTS = """() => new Promise((resolve) => {
  new PerformanceObserver((list) => resolve(list.getEntries().flatMap((shift) => shift.sources)
    .filter(({ node }) => node?.closest?.("main")).length)).observe({ type: "layout-shift", buffered: true });
  setTimeout(resolve, 300, 0);
})"""  # noqa: E501


@pytest.fixture
def admin(join, site):
    page = join()
    with site.database() as database:
        sql = "UPDATE accounts_user SET is_staff = true, is_superuser = true WHERE username = %s"
        database.execute(sql, [page.name])
        yield page
        database.execute("UPDATE promotions_policy SET is_on = false")  # the site is shared


def test_from_a_campaign_to_a_click_to_its_ledger(join, admin):
    promoter, reader = join(), join()
    admin.goto("/admin/promotions/policy/")
    admin.get_by_label("Show promoted tweets").check()
    admin.get_by_role("button", name="Save", exact=True).click()
    admin.goto("/admin/promotions/entry/add/")
    admin.get_by_label("Username").fill(promoter.name)
    admin.get_by_label("Credits").fill("100")
    admin.get_by_role("button", name="Save", exact=True).click()
    expect(admin.get_by_text("was added successfully")).to_be_visible()

    tweet(reader, "Thinking about #sourdough")
    tweet(promoter, "Fresh loaves at the mill")
    card(promoter, "Fresh loaves").get_by_role("link", name="More").click()
    promoter.get_by_role("link", name="Promote", exact=True).click()
    typed = {"Budget": "60", "Daily cap": "20", "Bid": "7", "Keywords and hashtags": "#sourdough"}
    for label, value in typed.items():
        promoter.get_by_label(label).fill(value)
    promoter.get_by_role("button", name="Estimate its size").click()
    expect(promoter.get_by_text("Fewer than 10 accounts")).to_be_visible()
    promoter.get_by_role("button", name="Send for approval").click()
    expect(promoter.get_by_text("Waiting for approval")).to_be_visible()

    admin.goto("/admin/promotions/campaign/")
    admin.get_by_role("row").filter(has_text="Fresh loaves").get_by_role("checkbox").check()
    admin.get_by_label("Action:").select_option("approve")
    admin.get_by_role("button", name="Go").click()
    expect(admin.get_by_text("Approved: 1.")).to_be_visible()

    reader.goto("/home/latest")
    promoted = reader.get_by_role("article", name="Promoted tweet")
    expect(promoted).to_have_count(1)
    assert reader.evaluate(SHIFTS) == 0
    promoted.get_by_role("link", name="Why this?").click()
    expect(promoted.get_by_text("mention “#sourdough”")).to_be_visible()
    promoted.get_by_text("Fresh loaves").click()
    reader.wait_for_url(f"/@{promoter.name}/*")

    promoter.reload()
    expect(promoter.get_by_text("7 of 60 credits spent")).to_be_visible()
    expect(promoter.get_by_role("img", name="Clicks by day").locator("rect")).to_have_count(1)
    promoter.get_by_role("link", name="Ledger").click()
    expect(promoter.locator(".ledger-row").first).to_contain_text("Click on campaign")
    expect(promoter.locator(".ledger-row").first).to_contain_text("Balance 93")

    admin.goto("/home/latest")
    tweet(admin, "More #sourdough")
    admin.reload()
    admin.get_by_role("button", name="Hide").click()
    expect(admin.get_by_text("You will not see that promotion again.")).to_be_visible()
    expect(admin.get_by_role("article", name="Promoted tweet")).to_have_count(0)
