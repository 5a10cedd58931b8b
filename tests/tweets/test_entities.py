from html.parser import HTMLParser

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.shared_data import shared_file
from tweets.entities import find_entities
from tweets.text import measure, to_html


def found(text, kind):
    entities = [entity for entity in find_entities(text) if entity.kind == kind]
    return [entity.within(text) if kind == "link" else entity.name(text) for entity in entities]


def spans(text, kind):
    return [[entity.start, entity.end] for entity in find_entities(text) if entity.kind == kind]


@pytest.fixture(scope="module")
def twitter():
    return yaml.safe_load(shared_file("twitter-text/extract.yml").read_text())["tests"]


def failures(twitter, kind, *groups):
    """The descriptions of the cases that come out otherwise, and the number of cases."""
    cases = [case for group in groups for case in twitter[group]]
    wrong = []
    for case in cases:
        expected = case["expected"]
        if expected and isinstance(expected[0], dict):
            is_right = spans(case["text"], kind) == [item["indices"] for item in expected]
        else:
            is_right = found(case["text"], kind) == expected
        if not is_right:
            wrong.append(case["description"])
    return wrong, len(cases)


@pytest.mark.slow
def test_every_mention_case_of_twitters_passes(twitter):
    assert failures(twitter, "mention", "mentions", "mentions_with_indices") == ([], 26)


@pytest.mark.slow
def test_twitters_list_names_mention_their_owner(twitter):
    for case in twitter["mentions_or_lists_with_indices"]:
        assert found(case["text"], "mention") == [item["screen_name"] for item in case["expected"]]


@pytest.mark.slow
def test_every_hashtag_case_of_twitters_passes(twitter):
    groups = ("hashtags", "hashtags_from_astral", "hashtags_with_indices")
    assert failures(twitter, "hashtag", *groups) == ([], 76)


URL_EXCEPTIONS = {
    # After a scheme we let a path hold any script, as the Japanese Wikipedia's do.
    "Extract URLs with and without protocol surrounded by CJK characters",
    # We have no special rules for Twitter's own shortener.
    "Extract a t.co URL with a trailing hyphen",
    "DO NOT extract URLs with > 40 characters in a t.co slug",
    "Extract t.co URLs skipping trailing characters and adjusting indices correctly",
}


@pytest.mark.slow
def test_twitters_url_cases_pass_but_for_the_listed_ones(twitter):
    groups = ("urls", "urls_with_indices", "urls_with_directional_markers", "tco_urls_with_params")
    wrong, cases = failures(twitter, "link", *groups)
    assert set(wrong) == URL_EXCEPTIONS
    assert len(wrong) <= cases / 10


@pytest.mark.parametrize(
    ("text", "links", "mentions", "hashtags"),
    [
        ("https://example.org/Acme_Inc.#Ruling", ["https://example.org/Acme_Inc.#Ruling"], [], []),
        ("https://example.org/?id=1#c4", ["https://example.org/?id=1#c4"], [], []),
        ("https://example.org/?to=@ana", ["https://example.org/?to=@ana"], [], []),
        ("(#ATL), #Cleveland's, #ねこ・いぬ", [], [], ["ATL", "Cleveland", "ねこ・いぬ"]),
        ("example.org's logo", ["example.org"], [], []),
        ("(see https://example.org/a_(b)).", ["https://example.org/a_(b)"], [], []),
        ("https://ja.example.org/wiki/日本 です", ["https://ja.example.org/wiki/日本"], [], []),
        ("http://localhost:8000/@ana/1 @ben", ["http://localhost:8000/@ana/1"], ["ben"], []),
        ("The end.https://example.org/x", ["https://example.org/x"], [], []),
        ("Wait...example.org... yes", ["example.org"], [], []),
        ("javascript:alert(1) ana@example.org", [], [], []),
        ("@" + "a" * 31, [], [], []),
    ],
)
def test_finds_what_a_reader_would(text, links, mentions, hashtags):
    assert [found(text, kind) for kind in ("link", "mention", "hashtag")] == [
        links,
        mentions,
        hashtags,
    ]


@pytest.mark.parametrize(
    ("text", "length"),
    [("👨‍👩‍👧‍👦", 1), ("e\u0301", 1), ("see https://example.org/" + "x" * 300, 27), ("a.co", 23)],
)
def test_length_counts_graphemes_and_23_for_a_link(text, length):
    assert measure(text)[0] == length


PIECES = [
    "@",
    "#",
    "＃",
    "http://",
    "a",
    "example",
    ".com",
    ".",
    "/",
    "(",
    ")",
    "<",
    '"',
    "&",
    "'",
    " ",
    "\n",
    "ねこ",
    "é",
    "1",
    "_",
    ":",
]
texts = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=30).map("".join)


@given(texts)
def test_entities_lie_inside_the_text_in_order_without_overlap(text):
    position = 0
    for entity in find_entities(text):
        assert position <= entity.start < entity.end <= len(text)
        position = entity.end


@given(texts)
def test_html_holds_the_whole_text_and_no_markup_but_ours(text):
    seen = []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag in ("p", "br", "a", "span")
            assert {name for name, _ in attributes} <= {"href", "class", "rel", "target"}
            assert (
                dict(attributes).get("href", "/").lower().startswith(("/", "http://", "https://"))
            )

        def handle_data(self, data):
            seen.append(data)

    reader = Reader()
    reader.feed(to_html(text, absolute=False))
    reader.close()
    plain_signs = str.maketrans({"＃": "#", "＠": "@", "\n": ""})
    assert "".join(seen).translate(plain_signs) == text.translate(plain_signs)
