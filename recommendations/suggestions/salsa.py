import numpy as np

from recommendations.suggestions.graph import Links, Scores, total_by

MOST_STEPS = 200


def salsa(links: Links, restart: Scores, *, damping: float, tolerance: float = 1e-6) -> Scores:
    """The authorities' scores, from a walk that takes one follow forwards and the next backwards.

    The hubs are the accounts that follow in `links`, and the authorities are those followed:

        authority(v) = Σ hub(u) / following(u), over the u who follow v
        hub(u) = d · Σ authority(v) / followers(v), over the v whom u follows,  +  (1 − d) · r(u)

    r is `restart`, scaled to sum to 1 over the hubs. With d = 1 this is Lempel and Moran's SALSA,
    and with r on one account it is the form in Twitter's "Who to Follow".
    """
    size = len(restart)
    following = total_by(links.source, None, size)
    restart = restart * (following > 0)
    authorities = np.zeros(size)
    if not restart.any():
        return authorities
    forwards = 1 / np.maximum(following, 1)
    backwards = damping / np.maximum(total_by(links.target, None, size), 1)
    hubs = restart = restart / restart.sum()
    for _ in range(MOST_STEPS):
        before = authorities
        authorities = total_by(links.target, (hubs * forwards).take(links.source), size)
        if np.abs(authorities - before).sum() < tolerance:
            break
        hubs = total_by(links.source, (authorities * backwards).take(links.target), size)
        hubs += (1 - damping) * restart
    return authorities
