"""A text's words as a reader would make them out, with their disguises taken off."""

import re
from collections.abc import Iterator

from moderation.offensive.letters import to_ascii
from moderation.offensive.lexicon import DISGUISED, fold, lexicon, squeeze

LONGEST_TEXT = 25_000  # that of an imported tweet

_LINK = re.compile(r"https?://\S+|&(?:amp|lt|gt|#\d+);")
# A pattern that starts with its sign, and then looks behind it, is found many times faster.
_HASHTAG = re.compile(r"#(?<!\w#)\w+")
_MENTION = re.compile(r"@(?<![\w@$]@)\w{2,}(?![\w@$])")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_FIRST = r"(?<![\w@$*])(?<!\w[!|+#])[a-z\d@$]"
_NEXT = r"[a-z\d@$!]"
# The last letter must not be the first of the next word, as in `b*tch` or `s.h.i.t`.
_END = r"(?![a-z\d@$]|(?<= .)(?:[*!|+#]{1,5}[a-z\d]|[._-][a-z\d]\b))"
# Single letters with the same gap between each two, the narrowest gaps first. It takes three,
# since "am I a…" spells nothing, unless two are set apart from their neighbours.
_SPELLED = [
    re.compile(rf"{_FIRST}([^a-z\d@$]){_NEXT}(?:(?:\1{_NEXT})+|(?<=\..)|(?=\1\1)){_END}"),
    re.compile(rf"{_FIRST}([^a-z\d@$]{{2,3}}){_NEXT}(?:\1{_NEXT})+{_END}"),
]
_WORD = re.compile(r"(?:[a-z\d$@]|(?<!\S)[!|](?=[a-z]))(?:[a-z\d$@*]|[!|+#]{1,2}(?=[a-z\d$]))*")
_STRETCHED = re.compile(r"([a-z])\1\1")
_DIGITS = str.maketrans("013456789$@!|+#", "oieasgtbgsaiit*")


def words_of(text: str) -> list[str]:
    """Folded, without links or mentions. A phrase of the lexicon is one word."""
    text = _LINK.sub(" ", to_ascii(text[:LONGEST_TEXT]))
    text = _HASHTAG.sub(lambda tag: _HUMP.sub(" ", tag[0]), text).lower()
    # Without its apostrophe, `he'll` would be another word.
    text = text.replace("'re", " are").replace("'ll", " will").replace("'", "")
    text = _MENTION.sub(_drop_mention, text)
    for spelled in _SPELLED:
        text = spelled.sub(_join_spelled, text)
    text = fold(" ".join(map(_plain, _WORD.findall(text))))
    words = text.split()
    if lexicon().stems.search(text):
        words = [part for word in words for part in _split_at_stems(word)]
    return list(_join_entries(words))


def _drop_mention(mention: re.Match[str]) -> str:
    """Unless its `@` stands for an `a`."""
    return mention[0] if fold(mention[0].translate(_DIGITS)) in lexicon().kinds else " "


def _join_spelled(spelled: re.Match[str]) -> str:
    gap = spelled[1]
    letters = spelled[0][:: len(gap) + 1].rstrip("!")
    if letters.isdigit() or "**" in gap:
        return spelled[0]
    word = fold(letters.translate(_DIGITS))
    # A whole sentence may be spelled out, with nothing to show where its words end.
    return word if word in lexicon().kinds else lexicon().anywhere.sub(r" \1 ", word)


def _plain(word: str) -> str:
    if not word.isalpha():
        if not word.strip("$0123456789"):
            return "0"
        word = word.translate(_DIGITS)
    if "*" in word:
        return lexicon().unmask(word.replace("l", "i")) or word.replace("*", "")
    if _STRETCHED.search(word):
        return lexicon().by_squeezed.get(squeeze(fold(word)), word)
    return word


def _split_at_stems(word: str) -> list[str]:
    known = lexicon()
    if len(word) < 5 or word in known.kinds:
        return [word]
    return [part for part in known.stems.split(word) if part]


def _join_entries(words: list[str]) -> Iterator[str]:
    """Joins the longest run of words that spells an entry."""
    known = lexicon()
    start = 0
    while start < len(words):
        word, end = words[start], start + 1
        joined, reach = word, end
        while joined in known.beginnings and reach < len(words):
            joined, reach = joined + words[reach], reach + 1
            if (
                known.kinds.get(joined) in DISGUISED
                and len(joined) > 3
                and tuple(words[start:reach]) not in known.apart
            ):
                word, end = joined, reach
        yield word
        start = end
