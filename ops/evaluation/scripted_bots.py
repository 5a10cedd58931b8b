"""Simulated bots of five kinds. Each does its own mischief and no other, with random settings."""

from collections.abc import Callable, Iterator, Sequence
from math import exp, log
from random import Random
from typing import NamedTuple

HOUR = 3600
LONGEST_RUN = 6 * 24 * HOUR
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


class Bot(NamedTuple):
    tweets: list[tuple[float, str]]  # seconds from its start, and the text
    follows: int = 0
    undone: int = 0


class Scripts:
    def __init__(self, seed: int, people: Sequence[str]) -> None:
        """`people` are the usernames that may be mentioned."""
        self.random, self.people = Random(seed), people

    def kinds(self) -> dict[str, Callable[[], Iterator[Bot]]]:
        """Each makes one bot, or one ring."""
        return {
            "timer": self.timer,
            "copy-paste ring": self.ring,
            "link spammer": self.link_spammer,
            "follow churner": self.churner,
            "mention spammer": self.mention_spammer,
        }

    def timer(self) -> Iterator[Bot]:
        """Every 2 minutes to 6 hours, each wait off by up to 5–40%, with one turn in 20 missed."""
        period, jitter = self._scale(120, 6 * HOUR), self.random.uniform(0.05, 0.4)
        moment, tweets = 0.0, []
        for _ in range(self.random.randint(20, 100)):
            moment += period * self.random.uniform(1 - jitter, 1 + jitter)
            if moment < LONGEST_RUN and self.random.random() > 0.05:
                tweets.append((moment, self._words()))
        yield Bot(tweets)

    def ring(self) -> Iterator[Bot]:
        """4–20 accounts each post nine in ten of 5–20 texts, disguised, and a few of their own."""
        texts = [(moment, self._words()) for moment in self._moments(self.random.randint(5, 20))]
        lag = self._scale(60, 6 * HOUR)
        for _ in range(self.random.randint(4, 20)):
            copies = [
                (moment + self.random.uniform(0, lag), self._disguised(text))
                for moment, text in texts
                if self.random.random() < 0.9
            ]
            own = self._moments(self.random.randint(0, len(texts) // 4))
            yield Bot(sorted(copies + [(moment, self._words()) for moment in own]))

    def link_spammer(self) -> Iterator[Bot]:
        """20–100 tweets, all different, of which 85–100% link to one of 1–5 domains."""
        domains = [f"{self._word()}.example" for _ in range(self.random.randint(1, 5))]

        def link() -> str:
            return f"https://{self.random.choice(domains)}/{self._word()}"

        yield self._adding(link, share=self.random.uniform(0.85, 1))

    def churner(self) -> Iterator[Bot]:
        """Follows 40–1,000 accounts, and unfollows 50–95% of them."""
        follows = round(self._scale(40, 1000))
        tweets = [(moment, self._words()) for moment in self._moments(self.random.randint(1, 5))]
        yield Bot(tweets, follows, round(follows * self.random.uniform(0.5, 0.95)))

    def mention_spammer(self) -> Iterator[Bot]:
        """20–100 tweets, all different, of which 75–100% mention 1–3 people."""

        def names() -> str:
            chosen = self.random.choices(self.people, k=self.random.randint(1, 3))
            return " ".join(f"@{name}" for name in chosen)

        yield self._adding(names, share=self.random.uniform(0.75, 1))

    def _adding(self, extra: Callable[[], str], *, share: float) -> Bot:
        return Bot(
            [
                (moment, self._words() + (f" {extra()}" if self.random.random() < share else ""))
                for moment in self._moments(self.random.randint(20, 100))
            ]
        )

    def _disguised(self, text: str) -> str:
        word, number = self._word(), self.random.randrange(10_000)
        ways = [text, f"{text} {word}", f"{word} {text}", f"{text} {number}", f"{text.upper()}!!"]
        return self.random.choice(ways)

    def _moments(self, count: int) -> list[float]:
        """With no rhythm, over 2 hours to 5 days."""
        span = self._scale(2 * HOUR, 5 * 24 * HOUR)
        return sorted(self.random.uniform(0, span) for _ in range(count))

    def _scale(self, least: float, most: float) -> float:
        return exp(self.random.uniform(log(least), log(most)))

    def _word(self) -> str:
        return "".join(self.random.choices(SYLLABLES, k=self.random.randint(2, 3)))

    def _words(self) -> str:
        return " ".join(self._word() for _ in range(self.random.randint(8, 20)))
