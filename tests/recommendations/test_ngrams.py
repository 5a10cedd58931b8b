"""Stored models were trained on these hashes, so they may not change within a features version."""

import re
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from recommendations.ranking import ngrams

MIXER = 0x9E3779B1
WORD = re.compile("[\u2e80-\U0010ffff]|(?:(?![\u2e80-\U0010ffff])[\\w#@])+")


def word_hashes(text):
    return [
        sum(ord(letter) * MIXER**place for place, letter in enumerate(word, 1)) % 2**32
        for word in WORD.findall(text.lower()[: ngrams.LONGEST_TEXT])
    ]


def pair_hashes(text):
    return [((a >> 7 ^ a) * MIXER + b) % 2**32 for a, b in pairwise(word_hashes(text))]


def bucket(hash):
    return (hash ^ hash >> 15) * MIXER % 2**32 >> 32 - ngrams.BITS


@given(st.lists(st.text("abZé9_#@ ,\n猫が🙂", max_size=30) | st.just("long" * 150), max_size=6))
def test_texts_hashed_together_give_what_each_word_gives_alone(texts):
    for found, hashes in zip(ngrams.hashed(texts), (word_hashes, pair_hashes), strict=True):
        expected = {(n, bucket(hash)) for n, text in enumerate(texts) for hash in hashes(text)}
        assert list(zip(found.text, found.bucket, strict=True)) == sorted(expected)
