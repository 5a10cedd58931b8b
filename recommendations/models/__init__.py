from recommendations.models.ranking import (
    EdgeWeights,
    Impression,
    Preference,
    Ranker,
    Reader,
    Visit,
)

__all__ = ["EdgeWeights", "Impression", "Preference", "Ranker", "Reader", "Visit"]
