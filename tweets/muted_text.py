"""A text as muted words see it: its prose, and apart from that, its links."""

from collections.abc import Sequence
from functools import cached_property

from accounts.muted_words import matching
from accounts.muted_words.matching import fold
from tweets.entities import find_entities
from tweets.text import ShortLinks, destination


class MutedText:
    """Its parts are folded and joined by line ends. No word holds one, so none spans two parts."""

    def __init__(self, parts: Sequence[str], short_links: ShortLinks | None = None) -> None:
        self._parts, self._short_links = parts, short_links or {}
        self.whole = "\n".join(map(fold, parts))

    def holds(self, word: str, *, whole_word: bool) -> bool:
        """`word` is folded."""
        if not matching.names_an_address(word):
            # Finding the links is the slow part, and most texts are settled without it.
            if word not in self.whole:
                return False
            return matching.holds(self._apart[0], word, whole_word=whole_word)
        if " " in word:
            return matching.holds(self.whole, word, whole_word=whole_word)
        prose, links = self._apart
        return matching.holds(prose, word, whole_word=whole_word) or any(
            matching.link_holds(link, word, whole_word=whole_word) for link in links
        )

    @cached_property
    def _apart(self) -> tuple[str, list[str]]:
        prose, links = [], []
        for part in self._parts:
            position = 0
            for entity in find_entities(part):
                if entity.kind == "link":
                    prose.append(part[position : entity.start])
                    typed = entity.within(part)
                    # A pasted short link is shown as the address behind it, so both count.
                    links += [typed, destination(typed, self._short_links)]
                    position = entity.end
            prose.append(part[position:])
        return "\n".join(map(fold, prose)), list(map(fold, links))
