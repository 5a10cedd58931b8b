"""Whether a text holds a word. Both are folded first, so case and width do not count."""

import unicodedata
from functools import lru_cache

import regex

_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")

# These scripts put no space between words, so a word can start or end at any of their letters.
_UNSPACED = r"\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=Complex_Context}"
_LETTER = rf"[\w--[{_UNSPACED}]]"
_is_letter = regex.compile(_LETTER, regex.V1).match


def fold(text: str) -> str:
    """Lower case, with plain forms of letters, single spaces, and nothing invisible."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
    # Folding leaves Turkish İ as an i under a second dot.
    return " ".join(text.casefold().replace("i\u0307", "i").split())


def holds(text: str, word: str, *, whole_word: bool) -> bool:
    return word in text and (not whole_word or _standing_alone(word).search(text) is not None)


@lru_cache(maxsize=4096)
def _standing_alone(word: str) -> regex.Pattern[str]:
    """An end that is not a letter, as in `#tea` or `c++`, may touch anything."""
    before = f"(?<!{_LETTER})" if _is_letter(word[0]) else ""
    after = f"(?!{_LETTER})" if _is_letter(word[-1]) else ""
    return regex.compile(before + regex.escape(word) + after, regex.V1)
