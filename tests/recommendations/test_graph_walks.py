import networkx as nx
import numpy as np
import pytest

from recommendations.suggestions.graph import Links
from recommendations.suggestions.pagerank import pagerank
from recommendations.suggestions.salsa import salsa

SIZE = 30


def random_graph(seed):
    """Sparse enough that some accounts follow nobody, and some have no follower."""
    graph = nx.gnp_random_graph(SIZE, 0.07, seed=seed, directed=True)
    graph.add_edges_from([(0, 1), (0, 2)])
    assert min(degree for _, degree in graph.out_degree) == 0
    return graph


def links_of(edges):
    return Links(*np.array(list(edges)).T)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("personalization", [None, {0: 1}, {0: 3, 5: 1}])
def test_pagerank_agrees_with_networkx(seed, personalization, monkeypatch):
    monkeypatch.setattr("recommendations.suggestions.pagerank.BATCH", 25)
    graph = random_graph(seed)
    expected = nx.pagerank(graph, 0.85, personalization, max_iter=1000, tol=1e-12)
    restart = [personalization.get(node, 0) if personalization else 1 for node in graph]
    ranks = pagerank(links_of(graph.edges), np.array(restart, float))
    assert ranks == pytest.approx([expected[node] for node in graph], abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("damping", [0.5, 0.85])
def test_salsa_agrees_with_the_solution_of_its_equations(seed, damping):
    graph = random_graph(seed)
    follows = nx.to_numpy_array(graph)
    forwards = follows / np.maximum(follows.sum(axis=1, keepdims=True), 1)
    backwards = follows / np.maximum(follows.sum(axis=0), 1)
    me = np.eye(SIZE)[0]
    hubs = np.linalg.solve(np.eye(SIZE) - damping * backwards @ forwards.T, (1 - damping) * me)
    authorities = salsa(links_of(graph.edges), me, damping=damping)
    assert authorities == pytest.approx(forwards.T @ hubs, abs=1e-5)


def test_salsa_without_restarts_gives_each_authority_its_share_of_the_follows():
    links = links_of([(0, 3), (0, 4), (1, 4), (1, 5), (2, 4), (2, 5)])
    assert salsa(links, np.eye(6)[0], damping=1) == pytest.approx(
        [0, 0, 0, 1 / 6, 3 / 6, 2 / 6], abs=1e-5
    )


def test_salsa_from_someone_who_follows_nobody_finds_nobody():
    assert not salsa(links_of([(1, 0)]), np.eye(2)[0], damping=0.5).any()
