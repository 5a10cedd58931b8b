"""An audience that was chosen or inherited never widens by itself."""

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
    short,
)
from tests.browser.steps import card, expect, tweet
from tests.moderation.offensive.steps import ASKED


def set_default(page, visibility):
    page.goto("/settings")
    page.locator("[name=default_visibility]").select_option(visibility)
    with page.expect_navigation():
        page.get_by_role("button", name="Save", exact=True).click()


def test_an_audience_chosen_before_any_words_holds(either_cache, site):
    page = either_cache
    audience(short(page)).select_option("private")
    attach(short(page))
    expect(page.get_by_label("Alt text")).to_be_visible()
    expect(audience(open_full(page))).to_have_value("private")
    page.reload()
    expect(audience(short(page))).to_have_value("private")
    leave(page)
    go_back(page)
    expect(page.get_by_label("Alt text")).to_be_visible()
    send_all(short(page))
    assert posted(site, page) == [("", "private", "", False, 1)]


def test_a_reply_narrowed_in_the_full_composer_is_narrow_in_the_short_one(join, site):
    page = join()
    tweet(page, "a question")
    card(page, "a question").locator("[data-permalink]").click()
    box(short(page)).fill("an answer")
    full = open_full(page)
    audience(full).select_option("private")
    full.get_by_role("button", name="Close").click()
    send_all(short(page))
    assert posted(site, page)[1][:2] == ("an answer", "private")


def test_back_brings_no_older_audience_or_words(either_cache, site):
    page = either_cache
    audience(short(page)).select_option("unlisted")
    box(short(page)).fill("first thought")
    leave(page, "/compose")
    audience(page).select_option("private")
    box(page).fill("second thought")
    page.goto("/about")
    go_back(page, 2)
    expect(audience(short(page))).to_have_value("private")
    send_all(short(page))
    assert posted(site, page) == [("second thought", "private", "", False, 0)]


def test_another_tab_narrows_a_draft_even_as_it_asks_to_post_anyway(join, site):
    page = join()
    box(page).fill(ASKED)
    send(page)
    expect(page.get_by_text("Post this anyway?")).to_be_visible()
    other = page.context.new_page()
    other.goto("/home")
    audience(other).select_option("private")
    expect(page.get_by_text("Post this anyway?")).to_be_hidden()
    send_all(short(page))
    expect(box(other)).to_have_value("")
    assert posted(site, page) == [(ASKED, "private", "", False, 0)]


def test_a_changed_default_narrows_a_draft_and_never_widens_one(join, site):
    page = join()
    other = page.context.new_page()
    set_default(other, "private")
    box(page).fill("from an old tab")
    send_all(short(page))
    expect(page.locator("#toast")).to_contain_text("“Followers only”, which is now your default")
    box(page).fill("begun in private")
    set_default(other, "public")
    page.reload()
    send_all(short(page))
    assert [one[1] for one in posted(site, page)] == ["private", "private"]


def test_what_is_chosen_and_typed_before_the_script_comes_joins_the_draft(join, site):
    page = join()
    box(page).fill("Earlier,")
    held = hold(page, "/static/js/main*.js")
    page.reload(wait_until="commit")
    audience(page).select_option("private")
    box(page).fill("and later")
    held().continue_()
    expect(box(page)).to_have_value("Earlier, and later")
    expect(audience(page)).to_have_value("private")


def test_without_javascript_the_full_composer_keeps_the_audience_and_folds_a_poll(join, site):
    page = join(java_script_enabled=False)
    audience(page).select_option("private")
    box(page).fill("plain")
    page.get_by_role("button", name="Add a poll").click()
    page.get_by_text("Poll", exact=True).click()
    page.get_by_label("Option 1").fill("yes")
    page.get_by_label("Option 2").fill("no")
    page.get_by_text("Poll", exact=True).click()
    send(page)
    page.wait_for_url("/home")
    assert posted(site, page) == [("plain", "private", "", False, 0)]


def test_a_phone_shows_the_whole_audience(join):
    page = join(viewport={"width": 360, "height": 740})
    audience(page).select_option("private")
    is_whole = """menu => {
        const width = menu.offsetWidth;
        Object.assign(menu.style, { position: "fixed", maxWidth: "none" });
        return menu.offsetWidth <= width;
    }"""
    assert audience(page).evaluate(is_whole)
    assert audience(open_full(page)).evaluate(is_whole)
