from accounts.actions import membership
from tests.factories import AccountFactory
from tests.search.steps import names, tags


def test_people_are_found_by_any_word_and_with_typos(ana, nobody):
    AccountFactory(username="ez", name="Émile Zola", imported=True)
    AccountFactory(username="SenWarren", name="Elizabeth Warren", imported=True)
    AccountFactory(username="john_b", imported=True)
    expected = {
        **{q: ["ez"] for q in ("zol", "emile", "emile zloa", "ZÓLA")},
        **{q: ["SenWarren"] for q in ("waren", "elizabth", "@senwarern", "Elisabet Warren")},
        "jonh": ["john_b"],
        **{q: [] for q in ("zul", "rren", "johannes", "%")},
    }
    assert {q: names(nobody, q) for q in expected} == expected


def test_starts_come_before_typos_and_a_whole_username_has_none(ana):
    for username in ("marta", "martha_k", "marthe"):
        AccountFactory(username=username, imported=True)
    assert names(ana, "martha")[0] == "martha_k"
    assert sorted(names(ana, "martha", offset=1)) == ["marta", "marthe"]
    assert names(ana, "marta") == ["marta"]


def test_a_typo_finds_nobody_who_is_hidden(ana, ben, cy):
    ben.update(display_name="Ben Heron")
    cy.update(display_name="Cy Heron")
    assert names(ana, "heorn") == ["ben", "cy"]
    assert names(ana, "heorn", following=True) == []
    ben.relate("block", ana)
    membership.set_limited(account=cy.account, limited=True)
    assert names(ana, "heorn") == []
    membership.set_limited(account=cy.account, limited=False)
    membership.set_suspended(account=cy.account, suspended=True)
    assert names(ana, "heorn") == []


def test_hashtags_are_found_by_their_start_through_listed_tweets(ana, ben, nobody):
    ana.tweet("#Café #cafeteria #cafes #tea")
    ana.tweet("#cafeteria")
    for visibility in ("unlisted", "private", "direct"):
        ana.tweet("#cafesecret", visibility=visibility)
    ana.delete(ana.tweet("#cafegone"))
    assert tags(nobody, "#CAFE") == ["café", "cafeteria", "cafes"]
    assert tags(ben, "café", offset=1, limit=1) == ["cafeteria"]
    ana.relate("block", ben)
    assert tags(ben, "cafe") == []
