"""The taxonomy's matrices and sums agree with networkx."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from extensa.completion.refinement import build_taxonomy

COUNT, POPULATED = 9, 6
edge_lists = st.lists(st.tuples(*[st.integers(0, COUNT - 1)] * 2), min_size=1, max_size=12)


def both(edges):
    graph = nx.DiGraph(edges)
    graph.add_nodes_from(range(COUNT))
    return build_taxonomy(np.array(edges), COUNT, POPULATED), graph


@given(edge_lists)
def test_a_type_implies_the_classes_that_a_path_leads_to(edges):
    taxonomy, graph = both(edges)
    rows, classes = np.indices((POPULATED, COUNT)).reshape(2, -1)
    expected = [nx.has_path(graph, *pair) for pair in zip(rows, classes, strict=True)]
    assert taxonomy.implies(csr_array(np.eye(POPULATED)), rows, classes).tolist() == expected


@given(edge_lists, st.integers(0, 1000))
def test_the_deepest_sure_classes_get_the_sum_of_the_degrees_under_them(edges, seed):
    taxonomy, graph = both(edges)
    degrees = np.random.default_rng(seed).dirichlet(np.full(POPULATED, 0.4))
    found = taxonomy.with_sure_ancestors(taxonomy.collapsed(csr_array([degrees]))).toarray()[0]
    below = [nx.ancestors(graph, class_) | {class_} for class_ in range(COUNT)]
    sums = [degrees[[c for c in each if c < POPULATED]].sum() for each in below]
    for class_, each in enumerate(below):
        strictly = [c for c in each if class_ not in below[c]]
        is_deepest = any(
            sums[class_] >= level and near > max((sums[c] for c in strictly), default=0)
            for level, near in ((0.5, 0.5), (0.7, 0.6), (0.9, 0.8))
        )
        own = degrees[[c for c in each if c < POPULATED and c not in strictly]].sum()
        expected = sums[class_] if is_deepest else own
        assert found[taxonomy.representatives[class_]] == pytest.approx(expected, abs=1e-5)


def test_a_refinement_backs_off_only_to_classes_under_the_general_one():
    car, van, vehicle, road_vehicle, product = range(5)
    edges = [(each, above) for each in (car, van) for above in (road_vehicle, product)]
    taxonomy = build_taxonomy(np.array([*edges, (road_vehicle, vehicle)]), 5, 3)
    degrees, general = csr_array([[0.47, 0.48, 0, 0, 0]]), csr_array(np.eye(5)[[vehicle]])
    found = taxonomy.with_sure_ancestors(degrees, under=general).toarray()[0]
    assert found == pytest.approx([0.47, 0.48, 0, 0.95, 0])


def test_estimates_that_add_up_to_more_than_one_make_no_class_certain():
    jockey, trainer, club, person = range(4)
    taxonomy = build_taxonomy(np.array([(jockey, person), (trainer, person)]), 4, club + 1)
    found = taxonomy.with_sure_ancestors(csr_array([[0.55, 0.55, 0.4, 0]])).toarray()[0]
    assert found[person] == pytest.approx(1.1 / 1.5)
