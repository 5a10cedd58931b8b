from tests.browser.steps import card, expect
from tests.moderation.offensive.steps import HELD, WARNED


def test_the_composer_asks_before_it_posts_and_says_what_happened(join):
    author, stranger = join(), join()
    held, warned = (f"@{stranger.name} {text}" for text in (HELD, WARNED))
    box, prompt = author.get_by_label("Your tweet"), author.get_by_text("Post this anyway?")
    box.fill(held)
    author.keyboard.press("Control+Enter")
    expect(prompt).to_be_visible()
    expect(box).to_have_value(held)

    box.fill(warned)
    expect(prompt).to_be_hidden()
    author.get_by_role("button", name="Tweet", exact=True).click()
    author.get_by_role("button", name="Post anyway").click()
    expect(author.locator("#toast")).to_contain_text("published behind a warning")
    expect(card(author, "possibly offensive").get_by_text("wheelbarrow")).to_be_hidden()
    expect(prompt).to_be_hidden()
    expect(box).to_have_value("")
