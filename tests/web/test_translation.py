"""Interface text is marked for translation, and the site's language reaches what is cached."""

import re
from html import unescape
from html.parser import HTMLParser

import pytest
from django.utils import translation

from tests.real_site import CHECKOUT
from web import cards

MARKED = re.compile(r"{% blocktranslate.*?endblocktranslate %}|_\((\".*?\"|'.*?')\)", re.DOTALL)
TEMPLATE_SYNTAX = re.compile(r"{%.*?%}|{{.*?}}|{#.*?#}")
LITERAL_TO_SHOW = re.compile(r"""(?:\b(?:label|caption|title|message)=|\|default:)["'](\w[^"']*)""")
WORDY_FILTER = re.compile(r"""\|(pluralize|yesno:["'][A-Z])""")
SHOWN_ATTRIBUTES = {"alt", "aria-label", "data-hide", "data-show", "placeholder", "title"}
SENTENCE_IN_A_SCRIPT = re.compile(r"""(?<!gettext\()["`]([A-Z][a-z]*(?: [^"`]+|…))["`]""")


class Shown(HTMLParser):
    """Gathers what a reader sees or hears. Code and the names of keys are not translated."""

    def __init__(self, html):
        super().__init__()
        self.texts, self.is_code = [], False
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.is_code = tag in ("code", "kbd")
        self.texts += [value for name, value in attributes if name in SHOWN_ATTRIBUTES]

    def handle_endtag(self, tag):
        self.is_code = False

    def handle_data(self, text):
        self.texts += [] if self.is_code else [unescape(text)]


def unmarked(source):
    source = MARKED.sub("", source)
    syntax = " ".join(TEMPLATE_SYNTAX.findall(source))
    texts = Shown(TEMPLATE_SYNTAX.sub(" ", source)).texts
    words = [text.strip() for text in texts if re.search(r"[^\W\d]", text)]
    return words + LITERAL_TO_SHOW.findall(syntax) + WORDY_FILTER.findall(syntax)


@pytest.mark.parametrize(
    "source",
    [
        "<p>{{ count }} likes</p>",
        '<a title="{% if on %}Stop{% endif %}"></a>',
        '{% include "layout/tab.html" with label="Home" %}',
        '{{ text|default:"Nothing" }}',
        '{% translate "like" %}{{ count|pluralize }}',
    ],
)
def test_an_unmarked_word_is_noticed(source):
    assert len(unmarked(source)) == 1


def test_every_word_in_a_template_is_marked():
    templates = [
        path
        for path in (CHECKOUT / "templates").rglob("*")
        # allauth's elements build the names of their tags, and have no words.
        if path.suffix in (".html", ".txt") and path.parent.name != "elements"
    ]
    assert len(templates) > 100
    assert {str(path): found for path in templates if (found := unmarked(path.read_text()))} == {}


def test_every_sentence_in_a_script_is_marked():
    code = "".join(path.read_text() for path in (CHECKOUT / "static/js").glob("*.js"))
    assert SENTENCE_IN_A_SCRIPT.findall(re.sub(r"(?m)^\s*(//|/\*).*", "", code)) == []


def test_nothing_cached_is_served_in_the_last_language(ana, settings):
    """Django's own German has a few of our words."""
    ana.tweet()
    words = ['lang="en"', ">Home</span>", ">Delete</span>"]
    assert all(word in ana.page("/home/latest") for word in words)
    settings.LANGUAGE_CODE = "de"
    cards._format.cache_clear()  # as the restart that a new setting needs would
    try:
        with translation.override("de"):
            page = ana.page("/home/latest")
    finally:
        cards._format.cache_clear()
    assert 'lang="de"' in page
    assert ">Löschen</span>" in page
    assert not any(word in page for word in words)
