from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from search import matching
from tests.search.steps import ask, tweets

HINTS = {
    '"green tea': "not closed",
    "OR tea": "between",
    "tea OR": "between",
    "tea OR OR milk": "between",
    "from:": "username",
    "to:a-b": "username",
    "tea since:yesterday": "2024-03-31",
    "tea until:2024-02-30": "2024-03-31",
    "has:wings": "has:media",
    "tea min_likes:" + "9" * 30: "whole number",
    "in:trouble": "in:likes",
    "in:likes": "Sign in",
    "from:me": "Sign in",
    "-tea": "Add something",
    "min_likes:3": "Add something",
    "?!": "Add something",
    "tea -(green OR black)": "minus",
    "a " * 31: "30",
    "a" * 501: "500",
}


def test_a_malformed_query_gets_a_hint(nobody):
    for q, hint in HINTS.items():
        assert hint in ask(nobody, q, expect=422)["error"], q
        assert hint in nobody.browser.get("/search", {"q": q}).context["hint"], q


PIECES = [*'"-()#@:%\\\0 ', " OR ", "from:", "since:", "2020-01-01", "min_likes:", "in:likes", "a"]
with_fixtures = settings(max_examples=100, suppress_health_check=list(HealthCheck))


@with_fixtures
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join))
def test_any_query_gets_results_or_a_hint(ana, q):
    response = ana.app.get("/api/v2/search", {"q": q})
    if "\0" in q:
        assert response.status_code == 400
    else:
        assert response.status_code == 200 or " q: " in response.json()["error"]


def test_results_are_what_the_query_means(ana, monkeypatch):
    monkeypatch.setattr(matching, "ENTRIES_IN_A_SCAN", 3)
    vocabulary = ["the", "tea", "猫", "🎉"]
    texts = [[vocabulary[n // 4**place % 4] for place in range(3)] for n in range(0, 64, 3)]
    posted = {ana.tweet(" ".join(words)): words for words in texts}
    phrases = st.lists(st.sampled_from(vocabulary), min_size=1, max_size=3)

    def clauses(negated):
        return st.lists(st.tuples(negated, phrases), min_size=1, max_size=3)

    def holds(words, negated, phrase):
        return negated != any(words[n : n + len(phrase)] == phrase for n in range(len(words)))

    @with_fixtures
    @given(clauses(st.just(False)), st.lists(clauses(st.booleans()), max_size=2))
    def check(first, rest):
        query = [first, *rest]
        q = " ".join(
            " OR ".join(f'{"-" * negated}"{" ".join(phrase)}"' for negated, phrase in clause)
            for clause in query
        )
        meant = [
            id
            for id, words in reversed(posted.items())
            if all(any(holds(words, *term) for term in clause) for clause in query)
        ]
        assert tweets(ana, q, limit=40) == meant

    check()
