from tests.browser.steps import card, expect, follow, open_live, tweet, was_not_reloaded


def test_a_poll_a_warning_a_quote_and_an_edit_reload_nothing(join):
    author, reader = join(), join()
    author.get_by_label("Your tweet").fill("tea or coffee?")
    author.get_by_role("link", name="Add a poll").click()
    dialog = author.get_by_role("dialog")
    expect(dialog.get_by_label("Your tweet")).to_have_value("tea or coffee?")
    dialog.get_by_text("Poll", exact=True).click()
    dialog.get_by_label("Option 1").fill("green"), dialog.get_by_label("Option 2").fill("black")
    dialog.get_by_text("Warning", exact=True).click()
    dialog.get_by_label("Content warning").fill("drinks")
    dialog.get_by_role("button", name="Add a tweet").click()
    author.keyboard.type("choose well")
    author.keyboard.press("Control+Enter")
    expect(card(author, "tea or coffee?")).to_be_visible()

    follow(reader, author)
    open_live(reader, "/home/latest")
    expect(reader.get_by_text("1 more in this thread")).to_be_visible()
    question = card(reader, "tea or").last
    expect(question.get_by_text("tea or coffee?")).to_be_hidden()
    question.get_by_text("drinks").click()
    question.get_by_role("button", name="black").click()
    expect(question.get_by_text("100%")).to_be_visible()

    question.get_by_role("link", name="More").click()
    reader.get_by_role("button", name="Bookmark").click()
    expect(reader.get_by_role("status")).to_have_text("Bookmarked.")
    question.get_by_role("link", name="More").click()
    reader.get_by_role("link", name="Quote").click()
    reader.get_by_role("dialog").get_by_label("Your tweet").fill("a hard one")
    reader.keyboard.press("Control+Enter")
    expect(card(reader, "a hard one").locator("blockquote")).to_contain_text("drinks")

    card(author, "tea or").get_by_role("link", name="More").click()
    author.get_by_role("link", name="Edit").click()
    dialog.get_by_label("Your tweet").fill("tea or cocoa?")
    dialog.get_by_role("button", name="Save").click()
    expect(question.get_by_text("tea or cocoa?")).to_be_visible()
    expect(card(reader, "a hard one")).to_contain_text("tea or cocoa?")
    assert was_not_reloaded(reader)


def test_a_message_says_who_will_see_it_and_arrives_live(join):
    sender, reader = join(), join()
    tweet(reader, "hello")
    open_live(reader, "/messages")
    sender.goto(f"/@{reader.name}")
    sender.get_by_role("link", name="Send a message").click()
    expect(sender.get_by_text(f"Only you and @{reader.name} will see this.")).to_be_visible()
    sender.keyboard.type("psst")
    sender.get_by_role("button", name="Send").click()
    reader.get_by_role("link").filter(has_text="psst").click()
    reader.get_by_label("Your reply").press_sequentially("I hear you")
    reader.get_by_role("button", name="Send").click()
    expect(card(reader, "I hear you")).to_be_visible()
