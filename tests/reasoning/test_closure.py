from itertools import product

import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from extensa.reasoning.closure import (
    Reachability,
    direct_edges,
    representatives,
    transitive_reduction,
)

EDGES = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=20, unique=True)


def columns(edges):
    return np.array(edges, int).reshape(-1, 2).T


def paths(edges):
    digraph = nx.DiGraph(edges)
    return {(lower, upper) for lower in digraph for upper in nx.descendants(digraph, lower)}


@given(EDGES)
def test_reachability_agrees_with_networkx(edges):
    reachability, expected = Reachability.from_edges(*columns(edges)), paths(edges)
    pairs = list(product(range(13), repeat=2))
    assert reachability.holds(*columns(pairs)).tolist() == [pair in expected for pair in pairs]
    lower, upper = np.arange(13)[::-1], np.arange(1, 13)
    rows, places = reachability.pairs(lower, upper)
    found = sorted(zip(lower[rows], upper[places], strict=True))
    assert found == [(a, b) for a, b in pairs if b and (a == b or (a, b) in expected)]


@given(EDGES)
def test_the_reduction_agrees_with_networkx(edges):
    edges = [(lower, upper) for lower, upper in edges if lower > upper]
    reduced = nx.transitive_reduction(nx.DiGraph(edges)).edges
    assert transitive_reduction(*columns(edges)).tolist() == [edge in reduced for edge in edges]


@given(EDGES)
def test_direct_edges_are_acyclic_and_keep_every_edge_outside_a_cycle(edges):
    pairs, digraph = columns(edges).T, nx.DiGraph(edges)
    rows = direct_edges(pairs, np.arange(len(pairs), dtype=float), pairs[:0])
    direct = nx.DiGraph(pairs[rows].tolist())
    assert set(nx.transitive_reduction(direct).edges) == set(direct.edges)
    acyclic = {(a, b) for a, b in edges if not nx.has_path(digraph, b, a)}
    assert acyclic <= paths(list(direct.edges))


@given(EDGES)
def test_representatives_are_the_first_of_each_cycle(edges):
    first = representatives(*columns(edges), 10)
    for component in nx.strongly_connected_components(nx.DiGraph(edges)):
        assert set(first[list(component)]) == {min(component)}


def test_long_chains_and_large_cycles_take_linear_memory():
    steps = np.arange(20_000)
    assert len(Reachability.from_edges(steps, steps + 1).anchors) == len(steps)
    cycle = Reachability.from_edges(steps, np.roll(steps, 1))
    assert not len(cycle.anchors)
    assert cycle.holds(steps, steps[::-1]).all()
