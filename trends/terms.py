"""What can trend in a tweet. A term is `#tag`, a link with its scheme, or a plain word."""

import sys
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import regex

from tweets.entities import Entity
from tweets.text import fold_tag

Kind = Literal["tag", "link", "word"]

MOST_TERMS = 60  # of one tweet
LONGEST_READ = 2_000
LONGEST_TERM = 500  # characters, so that any term fits an index
WORDS = {
    name: frozenset(words.split())
    for name, words in tomllib.loads(Path(__file__).with_name("words.toml").read_text()).items()
}
# Where no spaces are written, a run of one script stands in for a word.
_WORD = regex.compile(
    r"\p{Han}{2,}|[\p{Katakana}ー]{2,}|\p{Hangul}{2,}"
    r"|[\p{L}\p{M}--[\p{Han}\p{Katakana}\p{Hiragana}ー\ufe0f]]{3,}",
    regex.V1,
)
_LINK = regex.compile(r"(?i)(https?://)?([^/?#]*)([^?#]*)\??([^#]*)")
_TRACKING = ("utm_", "fbclid=", "gclid=")


@dataclass(frozen=True, slots=True, eq=False)
class Post:
    """A tweet as trends see it. An edited tweet is another post."""

    id: int
    author: int
    terms: tuple[str, ...]


def terms_of(text: str, entities: Iterable[Entity]) -> tuple[str, ...]:
    marked, prose, position = [], [], 0
    for entity in entities:
        prose.append(text[position : entity.start])
        position = entity.end
        if entity.kind == "hashtag":
            marked.append(f"#{fold_tag(entity.name(text))}")
        elif entity.kind == "link":
            marked.append(plain_link(entity.within(text)))
    rest = fold_tag(" ".join([*prose, text[position:]])[:LONGEST_READ])
    # A name that nobody here has is no mention, and no word either.
    rest = " ".join(piece for piece in rest.split() if "@" not in piece) if "@" in rest else rest
    words = [word for word in _WORD.findall(rest) if word not in WORDS["common"]]
    terms = [term for term in dict.fromkeys(marked + words) if len(term) <= LONGEST_TERM]
    return tuple(map(sys.intern, terms[:MOST_TERMS]))


def plain_link(url: str) -> str:
    """Without what differs between two people's copies of one address."""
    parts = _LINK.match(url)
    assert parts  # every part of the pattern may be empty
    scheme, host, path, query = parts.groups()
    query = "&".join(pair for pair in query.split("&") if not pair.startswith(_TRACKING))
    return f"{((scheme or 'https://') + host).lower()}{path or '/'}{query and '?'}{query}"


def kind_of(term: str) -> Kind:
    return "tag" if term[0] == "#" else "link" if "://" in term else "word"
