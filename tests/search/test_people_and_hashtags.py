from accounts.actions import membership
from core import db
from search import people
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


def test_a_name_is_found_by_its_words_in_any_order_and_script(ana):
    known = {
        "mjg": "María José García",
        "yt": "山田太郎",
        "km": "김민수",
        "sj": "สมชาย ใจดี",
        "js": "Johann Strauß-O’Neil 🎻",
        "og": "Οδυσσέας Γεωργίου",
    }
    for username, name in known.items():
        AccountFactory(username=username, name=name, imported=True)
    expected = {
        **{q: ["mjg"] for q in ("García María", "garcia, m", "maria garcia", "Garcia Marai")},
        **{q: ["yt"] for q in ("太郎", "郎", "山田 太郎", "太郎　山田", "太郎 yt")},
        **{q: ["js"] for q in ("neil strauss", "o'neil j")},
        "민수": ["km"],
        "ใจดี ชาย": ["sj"],
        "ΓΕΩΡΓΙΟΥ ΟΔΥΣΣΕΑΣ": ["og"],
        **{q: [] for q in ("García Pedro", "郎太", "次郎", "미수", "x' & !y:* \\", "--")},
    }
    assert {q: names(ana, q) for q in expected} == expected
    for q, name in (("García María", "@mjg"), ("太郎", "@yt")):
        assert name in ana.page(f"/search?q={q}&tab=people")
        assert name in ana.page(f"/search?q={q}")
        assert name in ana.page(f"/compose/complete?q=@{q}")
        assert len(ana.get("accounts/search", q=q)) == 1


def test_a_later_word_finds_follows_first_and_nobody_who_is_hidden(ana, ben, cy):
    ben.update(display_name="山田太郎")
    cy.update(display_name="鈴木太郎")
    cy.follow(ben)
    ana.follow(cy)
    assert names(ana, "太郎") == ["cy", "ben"]
    assert names(ana, "太郎", following=True) == ["cy"]
    ben.relate("block", ana)
    membership.set_suspended(account=cy.account, suspended=True)
    assert names(ana, "太郎") == []


def test_the_words_of_names_are_looked_up_in_an_index(ana):
    db.execute("""INSERT INTO accounts_account (username, name)
                  SELECT 'a' || n, 'María 山' || n FROM generate_series(1, 5000) n""")
    db.execute("ANALYZE accounts_account")
    for typed in ("太郎", "García María"):
        asked = {"typed": typed, "viewer": 1, "followed_only": False}
        plan = "".join(db.column(f"EXPLAIN {people.WITH_WORDS}", asked))
        assert "Index Scan on search_names" in plan
