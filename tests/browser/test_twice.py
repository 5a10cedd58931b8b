"""A double click, an impatient second press and a second try each do a thing once."""

from tests.browser.drafting import hold
from tests.browser.steps import card, expect, follow, open_live, tweet
from tests.factories import PASSWORD


def click_twice(page, button, until):
    """A double click whose first half has had its effect before the second comes."""
    button.hover()
    page.mouse.down()
    page.mouse.up()
    until()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)


def test_a_sign_up_whose_answer_was_lost_works_when_it_is_sent_again(chromium, site):
    with chromium.new_context(base_url=site.url, java_script_enabled=False) as context:
        page = context.new_page()
        page.goto("/auth/signup/")
        page.get_by_label("Username").fill("hasty")
        page.get_by_label("Email").fill("hasty@example.org")
        page.get_by_label("Password").fill(PASSWORD)
        cookies = context.cookies()

        def lose_the_answer(route):
            assert route.fetch(max_redirects=0).status == 302
            context.clear_cookies()
            context.add_cookies(cookies)
            route.fulfill(status=204)

        page.route("**/auth/signup/", lose_the_answer, times=1)
        with page.expect_response("**/auth/signup/"):
            page.get_by_role("button", name="Create my account").click()
        page.get_by_role("button", name="Create my account").click()
        expect(page.get_by_label("Your tweet")).to_be_visible()


def test_a_double_click_dismisses_one_suggestion_and_it_can_be_undone(join):
    friend, reader = join(), join()
    for other in (join(), join()):
        follow(friend, other)
    follow(reader, friend)
    reader.goto("/suggestions")
    rows = reader.get_by_role("main").locator(".suggestion .handle")
    before = rows.all_inner_texts()
    sent = []
    reader.on("request", lambda request: request.method == "POST" and sent.append(request.url))
    first = reader.get_by_role("button", name="Stop suggesting").first
    click_twice(reader, first, until=lambda: expect(rows).to_have_text(before[1:]))
    expect(reader.get_by_role("status")).to_contain_text(f"{before[0]} will not be suggested")
    reader.get_by_role("button", name="Undo").click()
    expect(rows).to_have_text(before)
    assert sent == [f"{reader.url.removesuffix('suggestions')}{before[0]}/dismiss"] * 2
    reader.reload()
    expect(rows.filter(has_text=before[0])).to_have_count(1)


def test_less_counts_once_on_a_slow_and_then_cut_connection(join, site):
    author, reader = join(), join()
    tweet(author, "once is enough")
    follow(reader, author)
    open_live(reader, "/home")
    card(reader, "once is enough").get_by_role("link", name="Why this tweet?").dblclick()
    less, status = reader.get_by_role("button", name="Less from"), reader.get_by_role("status")
    held = hold(reader, "/prefer")
    less.click()
    less.press("Enter")
    expect(status).to_contain_text("Still working")
    assert held().fetch().ok
    held().abort()
    expect(status).to_contain_text("cannot be reached")
    click_twice(reader, less, until=lambda: expect(less).to_have_count(0))
    expect(status).to_contain_text("less from")
    assert reader.url.endswith("/home")
    steps = """SELECT steps FROM recommendations_preference
               JOIN accounts_account reader ON reader.id = reader_id WHERE username = %s"""
    with site.database() as database:
        assert database.execute(steps, [reader.name]).fetchall() == [(-1,)]
