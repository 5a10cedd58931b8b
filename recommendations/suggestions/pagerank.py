import numpy as np

from recommendations.suggestions.graph import Links, Scores, total_by

DAMPING = 0.85
MOST_STEPS = 200
# Follows are taken in batches, so that a step makes no array as large as the graph.
BATCH = 16_384


def pagerank(
    links: Links, restart: Scores, *, damping: float = DAMPING, tolerance: float = 1e-6
) -> Scores:
    """Where a walker spends its time, if it takes a follow with chance d and otherwise restarts.

        p(v) = d · Σ p(u) / following(u), over the u who follow v,  +  (1 − d + d · stuck) · r(v)

    `stuck` is the share of p on accounts that follow nobody, and r is `restart`, scaled to sum
    to 1. An even r gives PageRank, and an r on one account gives its personalized PageRank. The
    walk stops once a step moves less than `tolerance` in all.
    """
    size = len(restart)
    restart = restart / restart.sum()
    passed_on = damping / np.maximum(total_by(links.source, None, size), 1)
    ranks: Scores = restart
    for _ in range(MOST_STEPS):
        shares, arrived = ranks * passed_on, np.zeros(size)
        for start in range(0, len(links.source), BATCH):
            batch = slice(start, start + BATCH)
            np.add.at(arrived, links.target[batch], shares.take(links.source[batch]))
        before, ranks = ranks, arrived + (1 - arrived.sum()) * restart
        if np.abs(ranks - before).sum() < tolerance:
            break
    return ranks
