"""The short and the full composer are two views of one draft."""

from tests.browser.drafting import (
    attach,
    audience,
    box,
    go_back,
    hold,
    leave,
    open_full,
    posted,
    send,
    send_all,
    send_and_lose_the_answer,
    short,
    sign_in,
)
from tests.browser.steps import card, expect, tweet


def add_poll(composer):
    composer.get_by_text("Poll", exact=True).click()
    composer.get_by_label("Option 1").fill("tea")
    composer.get_by_label("Option 2").fill("coffee")


def open_edit(page, text):
    card(page, text).get_by_role("link", name="More").click()
    page.get_by_role("link", name="Edit", exact=True).click()
    return page.get_by_role("dialog")


def test_the_short_composer_shows_and_posts_the_whole_draft(either_cache, site):
    page = either_cache
    full = open_full(page)
    add_poll(full)
    full.get_by_label("Allow several choices").check()
    page.reload()
    full = open_full(page)
    expect(full.get_by_label("Option 2")).to_have_value("coffee")
    expect(full.get_by_label("Allow several choices")).to_be_checked()
    box(full).fill("Which")
    full.get_by_text("Warning", exact=True).click()
    full.get_by_label("Content warning").fill("drinks")
    full.get_by_role("button", name="Add a tweet").click()
    page.keyboard.type("Choose well")
    page.keyboard.press("Escape")
    box(short(page)).press("End")
    page.keyboard.type("?")

    page.reload()
    leave(page)
    go_back(page)
    expect(page.get_by_label("Content warning")).to_have_value("drinks")
    expect(page.get_by_label("Option 1")).to_be_visible()
    send_all(short(page))
    assert posted(site, page) == [
        ("Which?", "public", "drinks", True, 0),
        ("Choose well", "public", "drinks", False, 0),
    ]
    expect(page.get_by_label("Content warning")).to_have_count(0)


def test_a_draft_outlives_its_tab_and_can_be_discarded(join):
    first = join()
    audience(first).select_option("private")
    box(first).fill("for later")
    attach(first)
    first.get_by_label("Alt text").fill("A flag")
    page = first.context.new_page()
    first.close()

    held = hold(page, "/compose/media/*")
    page.goto("/home")
    held().abort()  # a cut connection must not cost the draft its photo
    expect(page.get_by_label("Alt text")).to_have_value("A flag")
    page.get_by_role("button", name="Discard").click()
    expect(box(page)).to_have_value("")
    page.get_by_role("button", name="Undo").click()
    expect(box(page)).to_have_value("for later")
    expect(audience(page)).to_have_value("private")
    page.get_by_role("button", name="Discard").click()
    page.reload()
    expect(box(page)).to_have_value("")
    expect(page.locator(".tile")).to_have_count(0)


def test_the_next_account_never_sees_a_draft(either_cache, join):
    page, next_one = either_cache, join(java_script_enabled=False)
    page.goto("/compose")
    box(page).fill("my secret")
    page.context.clear_cookies(name="sessionid")
    leave(page, "/auth/login/")
    sign_in(page, next_one.name)
    page.wait_for_url("/home")
    expect(box(page)).to_have_value("")
    box(page).fill("their secret")
    page.goto("/about")
    go_back(page, 3)  # to the first account's page, unless the browser fetches it again
    expect(box(page)).to_have_value("" if page.keeps_pages else "their secret")
    page.goto("/home")
    expect(box(page)).to_have_value("their secret")


def test_signing_out_leaves_no_draft_in_the_browser(join):
    page = join()
    box(page).fill("my secret")
    page.goto("/settings")
    with page.expect_navigation():
        page.get_by_role("button", name="Sign out").click()
    assert "my secret" not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_what_is_added_during_a_slow_upload_or_send_is_kept(join, site):
    page = join()
    audience(page).select_option("private")
    box(page).fill("One.")
    upload = hold(page, "/compose/media")
    attach(page)
    full = open_full(page)
    send(full)
    expect(full.get_by_role("alert")).to_contain_text("not ready yet")
    upload().continue_()
    expect(full.get_by_label("Alt text")).to_be_visible()

    held = hold(page, "/compose")
    send(full)
    expect(full.get_by_text("Sending…")).to_be_visible()
    box(full).press_sequentially(" Two.")
    held().continue_()
    expect(box(full)).to_have_value("Two.")
    send_all(full)
    assert posted(site, page) == [
        ("One.", "private", "", False, 1),
        ("Two.", "private", "", False, 0),
    ]


def test_an_abandoned_edit_does_not_come_back_over_newer_text(join, site):
    page = join()
    tweet(page, "version one")
    box(open_edit(page, "version one")).fill("abandoned")
    page.keyboard.press("Escape")
    id = card(page, "version one").get_attribute("data-tweet")
    form = {"csrfmiddlewaretoken": page.locator("#act input").first.input_value()}
    page.request.post(f"/tweets/{id}/edit", form=form | {"text": "version two"})
    page.reload()
    full = open_edit(page, "version two")
    expect(box(full)).to_have_value("version two")

    box(full).fill("version four")
    page.request.post(f"/tweets/{id}/edit", form=form | {"text": "version three"})
    send(full)
    expect(full.get_by_role("alert")).to_contain_text("says “version three”")
    send(full)
    expect(card(page, "version four")).to_be_visible()


def test_a_resend_after_a_lost_answer_posts_once(either_cache, site):
    page = either_cache
    box(page).fill("only once")
    send_and_lose_the_answer(page, short(page))
    page.reload()
    send_all(short(page))

    box(page).fill("with a photo")
    attach(page)
    page.get_by_label("Alt text").fill("A flag")
    send_and_lose_the_answer(page, short(page))
    page.reload()
    leave(page)
    go_back(page)
    expect(page.get_by_text("may have gone out already")).to_be_visible()
    send_all(short(page))
    assert [(one[0], one[4]) for one in posted(site, page)] == [
        ("only once", 0),
        ("with a photo", 1),
    ]


def test_a_hung_send_says_so_and_a_draft_changed_since_is_not_posted_unawares(join, site):
    page = join()
    page.clock.install()
    box(page).fill("a tpyo")
    held = hold(page, "/compose")
    send(page)
    expect(page.get_by_text("Sending…")).to_be_visible()
    held().fetch()
    page.clock.fast_forward(16_000)
    expect(page.get_by_role("alert")).to_contain_text("has not answered")

    box(page).fill("a typo")
    send(page)
    expect(page.get_by_role("alert")).to_contain_text("was posted before you changed it")
    assert len(posted(site, page)) == 1
    send_all(short(page))
    assert [one[0] for one in posted(site, page)] == ["a tpyo", "a typo"]


def test_after_an_expired_session_one_signs_in_and_goes_on(join, site):
    page = join()
    tweet(page, "a question")
    card(page, "a question").get_by_role("link", name="Reply").click()
    full = page.get_by_role("dialog")
    box(full).fill("an answer")
    audience(full).select_option("private")
    page.context.clear_cookies(name="sessionid")
    send(full)
    full.get_by_role("link", name="Sign in and go on").click()
    sign_in(page, page.name)
    expect(page.get_by_label("Your reply")).to_have_value("an answer")
    send_all(short(page))
    assert posted(site, page)[1][:2] == ("an answer", "private")


def test_a_poll_that_is_folded_shut_or_removed_is_not_posted(join, site):
    page = join()
    page.goto("/compose")
    box(page).fill("folded")
    add_poll(page)
    page.get_by_text("Poll", exact=True).click()
    send_all(short(page))
    assert posted(site, page) == [("folded", "public", "", False, 0)]
    box(page).fill("removed")
    add_poll(page)
    page.get_by_role("button", name="Remove the poll").click()
    expect(page.get_by_label("Option 1")).to_have_value("")
    send_all(short(page))
    assert posted(site, page)[1] == ("removed", "public", "", False, 0)
