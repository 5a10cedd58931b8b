"""The sentences of sentences.toml, with their blanks filled."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from random import Random

from moderation.offensive.lexicon import lexicon

FILLINGS = {"group": 1, "slur": 35, "abuse": 35, "insult": 5}  # every group looks the same


def for_training() -> dict[str, bool]:
    """Each sentence, and whether it is offensive."""
    written = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    random = Random(0)
    return {
        sentence: label == "offensive"
        for label, lines in written.items()
        for line in lines.splitlines()
        for sentence in _filled(line, random)
    }


def _filled(line: str, random: Random) -> Iterator[str]:
    if blank := re.search(r"\{(\w+)\}", line):
        for entry in random.sample(lexicon().entries[blank[1]], FILLINGS[blank[1]]):
            yield line.replace(blank[0], entry)
    else:
        yield line
