"""Turns any text into ASCII by how its letters look, and not by how they sound."""

import re
import unicodedata
from functools import lru_cache

from anyascii import anyascii

# Cyrillic, Greek and others that pass for Latin letters. Transliteration would make `с` an `s`.
_PASS_FOR = {
    "a": "аАαΑɑ∂",
    "b": "ВвЬьΒβƄ",
    "c": "сСϲϹς¢©",
    "d": "ԁԀ",
    "e": "еЕєЄΕε€℮",
    "f": "ғҒϜƒ",
    "g": "ԍԌց",
    "h": "һҺНнΗհ",
    "i": "іІӏӀΙι",
    "j": "јЈϳ",
    "k": "кКΚκ",
    "m": "мМΜ",
    "n": "пΝηո",
    "o": "оОΟοσօ",
    "p": "рРΡρ",
    "q": "ԛԚ",
    "r": "гяЯ",
    "s": "ѕЅ§",
    "t": "тТΤτ†",
    "u": "υμսцџ",
    "v": "ѵѴν",
    "w": "ԝԜшω",
    "x": "хХΧχ",
    "y": "уУүҮΥγ",
    "z": "Ζ",
    "'": "’‘ʼ",
    "": "\u115f\u1160",  # blank, though they count as letters
}
_LOOK_ALIKES = {alike: letter for letter, alikes in _PASS_FOR.items() for alike in alikes}
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


def to_ascii(text: str) -> str:
    return _NOT_ASCII.sub(lambda found: _plain(found[0]), text)


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    if character.isascii():
        return character
    if character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):  # accents, and what has no width
        return ""
    base = unicodedata.normalize("NFKD", character)[0]
    if base.isascii() or base in _LOOK_ALIKES:
        return _plain(base)
    name = unicodedata.name(character, "")
    if "LATIN" in name or "REGIONAL INDICATOR" in name:
        return anyascii(character)
    # Other scripts are left out: spelled in Latin letters, they make English words by chance.
    return " "
