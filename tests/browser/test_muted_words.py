from tests.browser.steps import card, expect, follow, open_live, tweet


def test_the_pill_counts_a_warned_tweet_and_not_a_hidden_one(join):
    author, reader = join(), join()
    follow(reader, author)
    for word, action in [("marzipan", "hide"), ("nougat", "warn")]:
        reader.goto("/settings/words/new")
        reader.get_by_label("Whole words").fill(word)
        reader.get_by_label("When a tweet holds one").select_option(action)
        reader.get_by_role("button", name="Save").click()
        expect(reader.get_by_role("heading", name=word)).to_be_visible()
    reader.goto("/home/latest")
    author.goto("/home/latest")
    tweet(reader, "Waiting for sweets")
    open_live(reader, "/home/latest")

    tweet(author, "Marzipan for all")
    tweet(author, "And nougat too")
    reader.get_by_role("button", name="1 new tweet").click()
    warning = reader.get_by_text("Muted words: nougat")
    expect(warning).to_be_visible()
    expect(reader.locator(".pill")).to_be_hidden()
    expect(card(reader, "And nougat too")).to_be_hidden()
    warning.click()
    expect(card(reader, "And nougat too")).to_be_visible()
    expect(reader.get_by_text("Marzipan for all")).to_have_count(0)
