from tests.browser.steps import card, expect, follow, open_live, tweet, was_not_reloaded


def test_from_a_report_to_a_suspension_to_an_appeal(join, site):
    author, reporter, moderator = join(), join(), join()
    with site.database() as database:
        database.execute(
            "UPDATE accounts_user SET is_moderator = true, is_staff = true WHERE username = %s",
            [moderator.name],
        )
    tweet(author, "You are next on the menu")
    follow(reporter, author)
    card(reporter, "on the menu").get_by_role("link", name="More").click()
    reporter.get_by_role("link", name="Report", exact=True).click()
    reporter.get_by_label("Abuse, or something else").check()
    reporter.get_by_label("Anything else").fill("This is a threat")
    reporter.get_by_role("button", name="Send the report").click()
    expect(reporter.get_by_text("You will hear what a moderator decides")).to_be_visible()
    open_live(reporter, "/home/latest")
    expect(card(reporter, "on the menu")).to_be_visible()

    moderator.reload()
    moderator.get_by_role("link", name="Queue").click()
    case = moderator.get_by_role("article").filter(has_text=author.name)
    expect(case).to_contain_text("This is a threat")
    case.get_by_label("Reason").fill("No threats here")
    case.get_by_role("button", name="Suspend 1 week").click()
    expect(moderator.get_by_text("Suspended: 1.")).to_be_visible()

    expect(card(reporter, "on the menu")).to_have_count(0)
    assert was_not_reloaded(reporter)
    expect(reporter.locator('.nav a[href="/notifications"] .count')).to_have_text("1")
    reporter.get_by_role("link", name="Notifications").click()
    expect(reporter.get_by_text("A moderator acted on your report")).to_be_visible()

    author.goto("/home")
    expect(author.get_by_role("heading", name="Your account is suspended")).to_be_visible()
    expect(author.get_by_text("No threats here")).to_be_visible()
    author.get_by_label("Why should this be undone?").fill("I meant the guest list")
    author.get_by_role("button", name="Send the appeal").click()
    expect(author.get_by_text("Your appeal is waiting")).to_be_visible()

    moderator.get_by_role("link", name="All").click()
    expect(case).to_contain_text("I meant the guest list")
    case.get_by_role("button", name="Grant the appeal").click()
    expect(moderator.get_by_text("Appeal granted: 1.")).to_be_visible()
    author.goto("/notices")
    expect(author.get_by_role("heading", name="Your appeal was granted")).to_be_visible()
    reporter.goto("/home/latest")
    expect(card(reporter, "on the menu")).to_be_visible()
