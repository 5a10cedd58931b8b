from tests.browser.steps import expect, follow, open_live, was_not_reloaded


def test_the_sidebar_loads_only_in_view_and_acts_without_a_reload(join):
    friend, wanted, unwanted = join(), join(), join()
    reader = join(viewport={"width": 360, "height": 700})
    follow(friend, wanted)
    follow(friend, unwanted)
    follow(reader, friend)
    asked = []
    reader.on("request", lambda request: asked.append(request.url))
    open_live(reader, "/public")
    expect(reader.get_by_label("Main").get_by_role("link", name="More")).to_be_visible()
    assert not any(url.endswith("/suggestions") for url in asked)

    reader.set_viewport_size({"width": 1300, "height": 800})
    rows = reader.get_by_role("complementary").locator(".suggestion")

    def row(person):
        return rows.filter(has=reader.get_by_text(f"@{person.name}", exact=True))

    expect(row(wanted)).to_contain_text(f"Followed by {friend.name}")
    row(unwanted).get_by_role("button", name="Stop suggesting").click()
    expect(row(unwanted)).to_have_count(0)
    expect(rows.locator(".dismiss:focus")).to_have_count(1)
    row(wanted).get_by_role("button", name="Follow", exact=True).click()
    expect(row(wanted).get_by_role("button", name="Unfollow")).to_be_focused()
    assert was_not_reloaded(reader)

    reader.get_by_role("link", name="See all suggestions").click()
    expect(reader.get_by_role("heading", name="Who to follow", level=1)).to_be_visible()
    for person in (wanted, unwanted):
        expect(reader.get_by_text(f"@{person.name}", exact=True)).to_have_count(0)
