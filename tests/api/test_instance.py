import pytest

from accounts import census
from accounts.actions import membership
from tests.people import set_site


def test_the_instance_tells_what_the_admin_set_even_when_members_only(nobody, settings):
    settings.TWEET_LENGTH, settings.SITE_URL = 140, "https://oak.example"
    set_site(name="Oak", rules="Be kind.\n\nShare.", about="<b>Hi", members_only=True)
    first, second = nobody.get("instance"), nobody.app.get("/api/v2/instance/").json()
    assert first["uri"] == second["domain"] == "oak.example"
    assert first["urls"]["streaming_api"] == "wss://oak.example"
    assert second["configuration"]["urls"]["streaming"] == "wss://oak.example"
    for shape in (first, second):
        assert (shape["title"], shape["rules"]) == ("Oak", nobody.get("instance/rules"))
        assert shape["configuration"]["statuses"]["max_characters"] == 140
    assert [rule["text"] for rule in first["rules"]] == ["Be kind.", "Share."]
    assert nobody.get("instance/extended_description")["content"] == "<p>&lt;b&gt;Hi</p>"
    assert "The admin of Oak" in nobody.get("instance/privacy_policy")["content"]
    set_site(privacy="We keep little.")
    assert nobody.get("instance/privacy_policy")["content"] == "<p>We keep little.</p>"


@pytest.mark.parametrize(
    ("mode", "told"),
    [("open", (True, False)), ("approval", (True, True)), ("invite", (False, False))],
)
def test_it_tells_whether_one_can_sign_up(nobody, mode, told):
    set_site(sign_up=mode)
    first = nobody.get("instance")
    second = nobody.app.get("/api/v2/instance").json()["registrations"]
    assert (first["registrations"], first["approval_required"]) == told
    assert (second["enabled"], second["approval_required"]) == told


def test_nodeinfo_counts_members_in_good_standing(ana, ben, cy, nobody):
    ana.tweet()
    ana.tweet()
    cy.tweet()
    membership.set_suspended(account=cy.account, suspended=True)
    [link] = nobody.app.get("/.well-known/nodeinfo").json()["links"]
    users = {"total": 2, "activeMonth": 1, "activeHalfyear": 1}
    assert nobody.app.get(link["href"]).json()["usage"] == {"users": users, "localPosts": 2}


def test_only_a_large_site_keeps_its_counts(ana, monkeypatch):
    def tweet_and_count():
        ana.tweet()
        return ana.get("instance")["stats"]["status_count"]

    assert [tweet_and_count(), tweet_and_count()] == [1, 2]
    monkeypatch.setattr(census, "ALWAYS_FRESH_UP_TO", 0)
    assert [tweet_and_count(), tweet_and_count()] == [3, 3]


def test_preferences_follow_the_profile(ana):
    ana.update(source={"privacy": "private", "language": "pt"})
    preferences = ana.get("preferences")
    assert preferences["posting:default:visibility"] == "private"
    assert preferences["posting:default:language"] == "pt"


def test_what_the_site_does_not_have_is_an_empty_list(ana):
    for path in ("custom_emojis", "announcements", "instance/peers", "followed_tags"):
        assert ana.get(path) == []
