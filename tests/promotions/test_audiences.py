from core.redis import queue_store
from promotions import estimates, jobs, store
from tests.factories import AccountFactory
from tests.people import Person
from tests.promotions.steps import campaign, offered, run, turn_on


def why(person):
    promotion = offered(person)
    return promotion and " ".join(promotion["reasons"][1:])


def size(person, **audience):
    return person.get("promotions/audience", **{f"{k}[]": v for k, v in audience.items()})


def test_keywords_are_whole_words_in_what_a_reader_has_made_public(ana, ben, cy):
    id = run(ana, keywords=["#Tea", "rye bread", "café", "unrelated"])
    turn_on(views_a_day=100)
    ben.tweet("tea, #teapot, and bread of rye")
    for visibility in ("unlisted", "private", "direct"):
        ben.tweet("#tea", visibility=visibility)
    assert why(ben) is None
    tweet = ben.tweet("Rye bread at the CAFE")
    assert why(ben) == "Your bio or your latest public tweets mention “rye bread”, “café”."
    page = ben.page(f"/promotions/{id}/why")
    assert ("@ana pays" in page, "rye bread" in page, "unrelated" in page) == (True, True, False)
    ben.delete(tweet)
    assert why(ben) is None
    cy.update(note="I like #tea")
    assert "“#Tea”" in why(cy)


def test_a_language_narrows_the_rest(ana, ben, cy):
    run(ana, keywords=["pain"], language="fr")
    ben.tweet("Such pain")
    cy.tweet("Bonjour", language="fr")
    assert why(ben) is why(cy) is None
    cy.tweet("Du pain", language="fr")
    ben.update(source={"language": "fr"})
    assert "your language (fr)" in why(ben) == why(cy)


def test_people_like_the_followers_follow_what_they_follow(ana, ben, cy):
    baker, miller, farmer, star, *fans = map(
        Person.join, ["baker", "miller", "farmer", "star", "f1", "f2", "f3"]
    )
    id = run(ana, like_followers_of=[baker.id])
    for person in (ana, ben, cy, baker, miller, farmer, *fans):
        person.follow(star)  # which therefore says nothing
    for fan in fans:
        fan.follow(baker, miller, farmer)
    ben.follow(miller, farmer)
    cy.follow(miller)
    jobs.refresh_audiences()
    assert why(fans[0]) == "You follow @baker."
    assert why(ben) == "You follow some of the same accounts as the followers of @baker."
    assert (why(cy), campaign(ana, id)["state"]) == (None, "running")


def test_without_targeting_only_what_is_for_everyone_is_shown(ana, ben):
    ben.tweet("tea")
    run(ana, keywords=["tea"])
    run(ana, language="en")
    assert offered(ben)
    ben.browser.post("/settings/promotions", {})
    assert (ben.get("promotions/preferences"), offered(ben)) == ({"targeting": False}, None)
    assert not queue_store().exists(store._fits_key(ben.account.pk))
    id = run(ana)
    assert "Nothing about you" in why(ben)
    ben.post(f"promotions/{id}/hide")
    ben.call("put", "promotions/preferences", {"targeting": True})
    assert offered(ben)["id"] != id


def test_an_estimate_is_rounded_and_tells_nothing_that_is_not_public(ana, ben, monkeypatch):
    turn_on()
    for n in range(70):
        AccountFactory(imported=True, bio="tea" if n % 3 == 0 else "")
    assert size(ana) == {"accounts": 70, "is_smaller": False}
    assert size(ana, keywords="tea") == {"accounts": 20, "is_smaller": False}  # of 24
    ben.tweet("zebra")
    few = {"accounts": 10, "is_smaller": True}
    assert size(ana, keywords="zebra") == size(ana, keywords="nobody") == few

    AccountFactory(username="last", bio="tea", imported=True)  # one more would round up
    ben.tweet("tea", visibility="private")
    assert size(ana, keywords="tea")["accounts"] == 20
    ben.tweet("tea")
    ben.relate("block", ana)
    ben.call("put", "promotions/preferences", {"targeting": False})
    assert size(ana, keywords="tea")["accounts"] == 30

    monkeypatch.setattr(estimates, "SAMPLE", 20)
    assert size(ana)["accounts"] in (70, 80)
