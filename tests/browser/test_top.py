from tests.browser.steps import card, expect, follow, open_live, tweet, was_not_reloaded


def texts(page):
    return page.locator("tweet-feed .card .text").locator("visible=true").all_inner_texts()


def test_top_folds_explains_obeys_and_remembers_what_was_scrolled_into_view(join):
    reader = join(viewport={"width": 800, "height": 420})
    authors = [join() for _ in range(3)]
    for author, words in zip(
        authors, (["a1", "a2"], ["b1", "b2"], ["c1", "c2", "c3"]), strict=True
    ):
        for word in words:
            tweet(author, f"note-{word}")
        follow(reader, author)

    open_live(reader, "/home")
    in_order = [f"note-{word}" for word in ("c3", "b2", "b1", "a2", "a1")]
    assert sorted(texts(reader)) == sorted(in_order)
    first_sight = texts(reader)
    reader.wait_for_timeout(1300)  # long enough for a beacon, if it were wrongly sent
    open_live(reader, "/home")
    assert texts(reader) == first_sight
    expect(reader.locator("[role=feed] > :last-child, .caught-up").first).to_contain_text(
        "caught up"
    )

    with reader.expect_response("**/home/seen"):
        reader.mouse.wheel(0, 20)
    open_live(reader, "/home")
    expect(reader.locator(".caught-up ~ * .text").first).to_have_text(first_sight[0])
    assert texts(reader)[0] != first_sight[0]

    reader.get_by_text("2 more from").click()
    expect(card(reader, "note-c1")).to_be_visible()
    card(reader, "note-a2").get_by_role("link", name="Why this tweet?").click()
    expect(card(reader, "note-a2")).to_contain_text("What counted most for it is how recent it is")
    reader.get_by_role("button", name="Less from this account").click()
    expect(reader.get_by_role("status")).to_contain_text(f"less from @{authors[0].name}")
    assert was_not_reloaded(reader)
    reader.goto("/settings/top")
    expect(reader.get_by_role("button", name="Back to usual")).to_be_visible()
