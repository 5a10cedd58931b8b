"""Whether a text or a link holds a word. All are folded first, so case and width do not count."""

import unicodedata
from functools import lru_cache

import regex

_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")

# These scripts put no space between words, so a word can start or end at any of their letters.
_UNSPACED = r"\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=Complex_Context}"
_LETTER = rf"[\w--[{_UNSPACED}]]"
_is_letter = regex.compile(_LETTER, regex.V1).match

# Keyboards and editors swap these for one another.
_PLAIN_SIGNS = str.maketrans(
    dict.fromkeys("‘’‚‛ʼʻʹ`´′׳", "'")
    | dict.fromkeys("“”„‟″״", '"')
    | dict.fromkeys("‐‑‒–—−", "-")
    | {"™": " ™"}  # or it would become two more letters of the word before it
)

_is_address = regex.compile(r"[./]\w|://").search
# People copy an address with or without these.
_OPTIONAL_START = regex.compile(r"(?:https?://)?(?:www\.)?(?=\w)")


def fold(text: str) -> str:
    """Lower case, with plain forms of letters and signs, single spaces, and nothing invisible."""
    if text.isascii():
        text = text.replace("`", "'")
    else:
        # Signs go before, as ´ would be taken apart, and after, as ｀ only then becomes one.
        text = _INVISIBLE.sub("", text).translate(_PLAIN_SIGNS)
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN_SIGNS)
    # Folding leaves Turkish İ as an i under a second dot.
    return " ".join(text.casefold().replace("i\u0307", "i").split())


def names_an_address(word: str) -> bool:
    """As `example.org`, `.ru` and `/news/` do. No other word is sought inside links."""
    return _is_address(word) is not None


def link_holds(link: str, word: str, *, whole_word: bool) -> bool:
    """As a whole word, `a.org` is in `www.a.org/b`, but not in `my-a.org` or `a.org.uk`."""
    start = _OPTIONAL_START.match(word) if "." in word else None
    core = word[start.end() :].removesuffix("/") if start else word
    if core not in link:
        return False
    is_start = whole_word or not word.startswith(core)
    before = r"(?<![\w-])" if is_start and core[0].isalnum() else ""
    after = r"(?![\w-]|\.\w)" if whole_word and core[-1].isalnum() else ""
    return regex.search(before + regex.escape(core) + after, link) is not None


def holds(text: str, word: str, *, whole_word: bool) -> bool:
    return word in text and (not whole_word or _standing_alone(word).search(text) is not None)


@lru_cache(maxsize=4096)
def _standing_alone(word: str) -> regex.Pattern[str]:
    """An end that is not a letter, as in `#tea` or `c++`, may touch anything."""
    before = f"(?<!{_LETTER})" if _is_letter(word[0]) else ""
    after = f"(?!{_LETTER})" if _is_letter(word[-1]) else ""
    return regex.compile(before + regex.escape(word) + after, regex.V1)
