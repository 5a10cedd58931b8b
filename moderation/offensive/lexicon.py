"""The words of lexicon.toml, and the ways of looking one up."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

# The kinds that people disguise, and so the only ones to guess at.
DISGUISED = ("obscene", "slur", "insult", "abuse", "coarse")
_LONG_RUN = re.compile(r"(.)\1\1+")
_RUN = re.compile(r"(.)\1+")


def fold(word: str) -> str:
    """`1` and `I` can stand for `i` or `l`, so the model takes the two for one letter."""
    return _LONG_RUN.sub(r"\1\1", word.replace("l", "i"))


def squeeze(word: str) -> str:
    return _RUN.sub(r"\1", word)


class Lexicon:
    """Its keys are folded, and have no spaces: so `id iot` is found as a phrase is."""

    def __init__(self, source: str) -> None:
        written = tomllib.loads(source)
        self.entries = {kind: list(_entries(text)) for kind, text in written["kinds"].items()}
        self.kinds = {_key(e): kind for kind, entries in self.entries.items() for e in entries}
        self.spellings = {_key(e): e for entries in self.entries.values() for e in entries}
        self.beginnings = {key[:end] for key in self.kinds for end in range(1, len(key))}
        self.apart = {tuple(fold(entry).split()) for entry in _entries(written["apart"])}
        self.stems = re.compile(f"({'|'.join(map(_key, _entries(written['stems'])))})")
        guessed = [key for key, kind in self.kinds.items() if kind in DISGUISED]
        self.by_squeezed = {squeeze(key): key for key in reversed(guessed)}
        self._guessed = guessed
        # By a length, a place and a letter: a bit for each key of that length with it there.
        self._fitting: defaultdict[tuple[int, int, str], int] = defaultdict(int)
        for number, key in enumerate(guessed):
            for place, letter in enumerate(key):
                self._fitting[len(key), place, letter] |= 1 << number
        longest_first = sorted((key for key in guessed if len(key) > 3), key=len, reverse=True)
        self.anywhere = re.compile(f"({'|'.join(longest_first)})")

    def unmask(self, masked: str) -> str | None:
        """The first entry that fits a word such as `f**k`."""
        fits = -1
        for place, letter in enumerate(masked):
            if letter != "*":
                fits &= self._fitting.get((len(masked), place, letter), 0)
        return self._guessed[(fits & -fits).bit_length() - 1] if fits > 0 else None


def _entries(text: str) -> Iterator[str]:
    for entry in text.split():
        stem, *endings = entry.replace("-", " ").split("/")
        yield from (stem + ending for ending in ("", *endings))


def _key(entry: str) -> str:
    return "".join(map(fold, entry.split()))


@cache
def lexicon() -> Lexicon:
    return Lexicon(Path(__file__).with_suffix(".toml").read_text())
