"""How alike texts are, by their hashed words and pairs of words.

    likeness = Σ over a text's n-grams of log(1 + the history's texts that have it) ÷ √(n-grams)

Many texts are hashed as one array, which is several times as quick as a loop over their words.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BITS = 17
LONGEST_TEXT = 400
# From here on, scripts put no spaces between words, so each character stands for one.
FIRST_UNSPACED = 0x2E80

_IS_LETTER = np.array([chr(c).isalnum() or chr(c) in "#@_" for c in range(FIRST_UNSPACED)] + [True])
_MIXER = np.uint32(0x9E3779B1)
_UNMIXER = np.uint32(pow(int(_MIXER), -1, 2**32))


class Ngrams(NamedTuple):
    """For each different n-gram of each text: the text's index, and the n-gram's hash."""

    text: NDArray[np.int64]
    bucket: NDArray[np.int64]


def hashed(texts: Sequence[str]) -> tuple[Ngrams, Ngrams]:
    """The texts' words, and their pairs of neighbouring words."""
    # No stored text holds a NUL, so one can stand between two.
    joined = "\0".join(["", *(text.lower()[:LONGEST_TEXT] for text in texts)])
    points = np.frombuffer(joined.encode("utf-32-le"), np.uint32)
    is_letter, stands_alone = _IS_LETTER.take(points, mode="clip"), points >= FIRST_UNSPACED
    follows_a_break = np.roll(~is_letter | stands_alone, 1)
    firsts = np.flatnonzero(is_letter & follows_a_break | stands_alone)
    # A word's hash is Σ letter × mixer ^ its place in the word. The places are counted from the
    # start of all the texts, and the inverse of the mixer then takes the word's own start away.
    terms = points * is_letter * _powers(_MIXER, len(points))
    words = np.add.reduceat(terms, firsts, dtype=np.uint32)
    words *= _powers(_UNMIXER, len(points))[firsts - 1]
    words_before = np.searchsorted(firsts, np.flatnonzero(points == 0))
    text = np.repeat(np.arange(len(texts)), np.diff(words_before, append=len(firsts)))
    pairs = (words[:-1] >> 7 ^ words[:-1]) * _MIXER + words[1:]
    in_one_text = text[:-1] == text[1:]
    return _different(text, words), _different(text[1:][in_one_text], pairs[in_one_text])


def _powers(base: np.uint32, count: int) -> NDArray[np.uint32]:
    return np.cumprod(np.full(count, base), dtype=np.uint32)


def _different(text: NDArray[np.int64], hashes: NDArray[np.uint32]) -> Ngrams:
    keys = text << BITS | (hashes ^ hashes >> 15) * _MIXER >> 32 - BITS
    # The narrower the type, the quicker the sort.
    keys = np.sort(keys.astype(np.min_scalar_type(keys.max(initial=0)))).astype(np.int64)
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return Ngrams(keys >> BITS, keys & (1 << BITS) - 1)


def likeness(ngrams: Ngrams, *, count: int, history: Sequence[int]) -> NDArray[np.float64]:
    """Of each of the first `count` texts, to the texts whose indexes are `history`."""
    end = np.searchsorted(ngrams.text, count)
    uses = np.bincount(ngrams.bucket[end:][np.isin(ngrams.text[end:], history)], None, 1 << BITS)
    text, matches = ngrams.text[:end], uses[ngrams.bucket[:end]]
    total = np.bincount(text, np.log1p(np.arange(len(history) + 1))[matches], count)
    return np.asarray(total / np.sqrt(np.bincount(text, None, count) + 1))
