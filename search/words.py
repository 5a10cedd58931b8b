"""Cuts a text into words, the same way for a tweet and for a query.

PostgreSQL's own parser drops emoji and takes a run of Japanese or Thai for one word. Here each
character of such a script is a word, so that a word of theirs is found as a phrase.
"""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from zlib import crc32

import regex

# Pairs of words are countless, so they share this many keys.
PAIR_KEYS = 1 << 20

# Accents, Hebrew and Arabic vowel points, skin tones, and what cannot be seen. The marks of Thai,
# Japanese and the Indic scripts stay: they make another word.
_IGNORED = regex.compile(
    r"[\u0300-\u036f[\u0591-\u05c7&&\p{Mn}]\u0640\u064b-\u065f\u0670"
    r"\p{Emoji_Modifier}\ufe0e\ufe0f\u00ad\u200c\u2060]",
    regex.VERSION1,
)
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}
)
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD = regex.compile(
    rf"""[0-9\#*]\u20e3
       | [[\p{{L}}\p{{N}}]--{UNSPACED}] [[\p{{L}}\p{{N}}\p{{M}}]--{UNSPACED}]*+
       | [\p{{L}}\p{{N}}] \p{{M}}*+
       | (?=[\p{{Extended_Pictographic}}\p{{Regional_Indicator}}]) \X""",
    regex.VERSION1 | regex.VERBOSE,
)
_ASCII_WORD = regex.compile(r"[a-z0-9]+")


def fold(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    # Taken apart, ™ would become two more letters of the word before it.
    apart = unicodedata.normalize("NFKD", text.replace("™", " ")).casefold()
    return unicodedata.normalize("NFC", _IGNORED.sub("", apart).translate(_PLAIN_LETTERS))


def words_of(text: str) -> list[str]:
    folded = fold(text)
    return (_ASCII_WORD if folded.isascii() else _WORD).findall(folded)


def word_key(word: str) -> int:
    return crc32(word.encode()) >> 1


def pair_keys(words: Sequence[str]) -> list[int]:
    """Negative, so that they never meet the keys of words."""
    return [~(crc32(f"{one} {other}".encode()) % PAIR_KEYS) for one, other in pairwise(words)]
