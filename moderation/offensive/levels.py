from typing import NamedTuple


class Levels(NamedTuple):
    """The scores above which something happens. The defaults come from cross-validation."""

    ask: float = 0.37
    warn: float = 0.7
    hold: float = 0.92

    @property
    def prompt(self) -> float:
        """The composer asks before anything else can happen."""
        return min(self)
