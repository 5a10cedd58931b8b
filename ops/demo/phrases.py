"""Makes the demo's sentences from the patterns in phrases.toml."""

import re
import tomllib
from collections import deque
from pathlib import Path
from random import Random
from typing import Any

_PHRASES: dict[str, Any] = tomllib.loads(
    Path(__file__).with_name("phrases.toml").read_text("utf-8")
)
_COMMON = _PHRASES["common"]

INTERESTS: list[str] = list(_PHRASES["interests"])
NAMES = [(given, species) for given in _COMMON["given"] for species in _COMMON["species"]]


class Voice:
    """Speaks about one interest."""

    def __init__(self, interest: str, random: Random) -> None:
        self.interest, self.random = interest, random
        self.own = _PHRASES["interests"][interest]
        self.said_lately: deque[str] = deque(maxlen=5)

    def bio(self) -> str:
        return f"{self._say(self.own['bios'])} #{self.interest}"

    def tweet(self) -> str:
        if self.random.random() < 0.2:
            return self._say(_COMMON["tweets"])
        tag = f" #{self.interest}" if self.random.random() < 0.4 else ""
        return self._say(self.own["tweets"]) + tag

    def thread(self) -> list[str]:
        return self._fill("\0".join(self.own["thread"])).split("\0")

    def reply(self) -> str:
        return self._say(self.own["replies"] * 2 + _COMMON["replies"])

    def answer(self) -> str:
        return self._say(_COMMON["answers"])

    def _say(self, patterns: list[str]) -> str:
        pattern = self.random.choice([p for p in patterns if p not in self.said_lately] or patterns)
        self.said_lately.append(pattern)
        return self._fill(pattern)

    def _fill(self, pattern: str) -> str:
        words = _COMMON["words"] | self.own.get("words", {})
        names = dict.fromkeys(re.findall(r"\{(\w+)\}", pattern))
        return pattern.format_map({name: self.random.choice(words[name]) for name in names})


def interest_in(bio: str) -> str | None:
    return next((interest for interest in INTERESTS if bio.endswith(f"#{interest}")), None)
