from tests.browser.steps import card, expect, open_live, was_not_reloaded
from tests.real_site import eventually


def test_a_list_is_live_and_latest_remembers_the_place(join, site):
    author, reader = join(), join()
    tokens = site.tokens(author.name, reader.name)

    def tweet(page, text):
        return site.api(tokens[page.name], "statuses", {"status": text})["id"]

    tweet(author, "before")
    reader.get_by_role("link", name="Lists").click()
    reader.get_by_label("Title").fill("Strangers")
    reader.get_by_role("button", name="Make the list").click()
    reader.wait_for_url("**/members")
    path = reader.url.removesuffix("/members")
    reader.goto(f"/@{author.name}")
    reader.get_by_label(f"More about @{author.name}").click()
    reader.get_by_role("link", name="Add to lists").click()
    reader.get_by_label("Strangers").check()
    reader.get_by_role("button", name="Save").click()
    expect(reader.get_by_text("Your lists were saved.")).to_be_visible()
    open_live(reader, path)
    tweet(author, "after")
    reader.get_by_role("button", name="1 new tweet").click()
    expect(reader.locator(".card .text")).to_have_text(["after", "before"])
    assert was_not_reloaded(reader)

    # Replies to someone else do not fold.
    parent = tweet(author, "a question")
    for number in range(20):
        reply = {"status": f"answer {number}.", "in_reply_to_id": parent}
        site.api(tokens[reader.name], "statuses", reply)
    reader.goto("/home/latest")
    card(reader, "answer 10.").evaluate("card => card.scrollIntoView()")
    marker = eventually(lambda: site.api(tokens[reader.name], "markers?timeline[]=home"))
    place = reader.locator(f"#tweet-{marker['home']['last_read_id']}")
    expect(place).to_be_in_viewport()
    reader.goto("/lists")
    reader.goto("/home/latest")
    expect(place).not_to_be_in_viewport()
    reader.get_by_role("link", name="Back to where you were").click()
    expect(place).to_be_in_viewport()
