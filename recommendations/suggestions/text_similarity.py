from collections.abc import Iterable, Iterator

import numpy as np
import regex
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, HashingVectorizer

from recommendations.suggestions.graph import Ids, Scores

KEY_WORDS = 30
TEXTS_A_WORD = 100
MATCHES = 20
LEAST_SIMILARITY = 0.1
BATCH = 1000

_LINK_OR_MENTION = regex.compile(r"https?://\S+|@\w+")
# These scripts put no spaces between words, so each pair of their letters stands for one.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
_WORD = regex.compile(rf"[\p{{L}}\p{{M}}--{_UNSPACED}]{{3,}}", regex.VERSION1)
_PAIR = regex.compile(f"{_UNSPACED}{{2}}")


def closest_texts(texts: Iterable[str]) -> Iterator[tuple[int, Ids, Scores]]:
    """For each text that has any: its place, its matches' places, and their similarities.

        weight(text, word) = (1 + ln count) · ln(1 + texts / texts with the word)
        similarity(a, b) = Σ weight(a, word) · weight(b, word) / (|a| · |b|)

    This is the cosine of TF-IDF, pruned so that the work grows only as the number of texts. A text
    keeps the 30 heaviest words that it shares with any other, |a| is the length of its 30 heaviest
    of all, and a word leads only to the 100 texts in which it weighs most.
    """
    hashing = HashingVectorizer(analyzer=_words, alternate_sign=False, norm=None, dtype=np.float32)
    weights = csr_array(hashing.transform(texts))
    count = weights.shape[0]
    spread = np.bincount(weights.indices)[weights.indices]
    weights.data = (1 + np.log(weights.data)) * np.log1p(count / spread, dtype=np.float32)
    lengths = np.sqrt(_heaviest(weights, KEY_WORDS).power(2).sum(axis=1))
    weights.data *= (spread > 1) / np.repeat(lengths, np.diff(weights.indptr))
    keys = _heaviest(weights, KEY_WORDS)
    by_word = _heaviest(csr_array(keys.T), TEXTS_A_WORD)

    for start in range(0, count, BATCH):
        similarities = csr_array(keys[start : start + BATCH] @ by_word)
        for row in range(similarities.shape[0]):
            cells = slice(*similarities.indptr[row : row + 2])
            others, values = similarities.indices[cells], similarities.data[cells]
            close = np.flatnonzero((values >= LEAST_SIMILARITY) & (others != start + row))
            if len(close):
                best = close[np.lexsort((others[close], -values[close]))[:MATCHES]]
                yield start + row, others[best].astype(np.int64), np.minimum(values[best], 1.0)


def _words(text: str) -> list[str]:
    text = _LINK_OR_MENTION.sub(" ", text.casefold())
    words = [word for word in _WORD.findall(text) if word not in ENGLISH_STOP_WORDS]
    return words + _PAIR.findall(text, overlapped=True)


def _heaviest(matrix: "csr_array[np.float32]", most: int) -> "csr_array[np.float32]":
    """A copy with only the largest values of each row."""
    kept = matrix.copy()
    for row in np.flatnonzero(np.diff(kept.indptr) > most):
        values = kept.data[kept.indptr[row] : kept.indptr[row + 1]]
        values[np.argpartition(values, -most)[:-most]] = 0
    kept.eliminate_zeros()
    return kept
