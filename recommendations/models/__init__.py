from recommendations.models.ranking import (
    EdgeWeights,
    Impression,
    Preference,
    Ranker,
    Reader,
    Visit,
)
from recommendations.models.suggestions import Dismissal, Standing, TextMatches

__all__ = [
    "Dismissal",
    "EdgeWeights",
    "Impression",
    "Preference",
    "Ranker",
    "Reader",
    "Standing",
    "TextMatches",
    "Visit",
]
