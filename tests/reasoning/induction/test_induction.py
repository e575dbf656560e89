import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extensa.reasoning.induction import nesting
from extensa.reasoning.induction.induce import induce
from extensa.reasoning.induction.parent_selection import select_parents
from extensa.reasoning.scoring.scorer import Scorer

ZOO = {"Dog Mammal Animal": 30, "Cat Mammal Animal": 20, "Hen Bird Animal": 15, "Bird Animal": 9}
ZOO_EDGES = {
    ("Dog", "Mammal"),
    ("Cat", "Mammal"),
    ("Mammal", "Animal"),
    ("Hen", "Bird"),
    ("Bird", "Animal"),
}


def taxonomy(seed, *, missing=(0, 0), wrong=0.0):
    """Give the typings of a random tree of 120 classes, and the tree's edges."""
    random = np.random.default_rng(seed)
    parents = [int(random.integers(max(1, child // 2))) for child in range(120)]
    lost = random.uniform(*missing, len(parents))
    typings = []
    for own in random.integers(1, len(parents), 4000).tolist():
        path = [own]
        while path[-1]:
            path.append(parents[path[-1]])
        path += [random.integers(len(parents))] * (random.random() < wrong)
        typings.append(" ".join(f"C{c}" for c in path if random.random() >= lost[c]))
    return typings, {(f"C{child}", f"C{parents[child]}") for child in range(1, len(parents))}


@pytest.mark.parametrize(
    ("faults", "least"),
    [
        ({}, 1),
        ({"missing": (0.3, 0.3)}, 0.95),
        ({"missing": (0, 0.5)}, 0.9),
        ({"wrong": 0.1}, 0.97),
    ],
)
@pytest.mark.slow
def test_one_default_recovers_clean_incomplete_and_noisy_trees(world, faults, least):
    typings, truth = taxonomy(0, **faults)
    found = set(world(typings).edges)
    assert 2 * len(found & truth) / (len(found) + len(truth)) >= least


def test_edges_are_direct_and_carry_their_measures(world):
    edges = world(ZOO | {"Dog Mammal": 1}, predicted={("e74", "Animal"): 0.5}).edges
    assert set(edges) == ZOO_EDGES
    edge = edges["Mammal", "Animal"]
    assert (edge.degree, edge.converse) == (round(50.5 / 51, 4), round(50.5 / 74.5, 4))
    assert (edge.evidence, edge.proposed) == (50, True)


def test_a_class_may_have_several_parents(world):
    made = world({"Pet Dog Animal": 30, "Wolf Animal": 40, "Pet Toy": 30, "Pet": 20, "Rock": 50})
    assert {upper for lower, upper in made.edges if lower == "Dog"} == {"Animal", "Pet"}


def test_thin_edges_stay_but_are_not_proposed(world):
    made = world(ZOO | {"Pug Dog Mammal Animal": 1})
    assert not made.edges["Pug", "Dog"].proposed
    assert ("Pug", "Dog") not in made.verdicts


def test_classes_with_the_same_members_are_equivalent(world):
    made = world({"Car Auto Vehicle": 10, "Van Car Auto Vehicle": 6, "Bike Vehicle": 12})
    assert {("Car", "Auto"), ("Auto", "Car")} <= set(made.edges)
    assert len(made.edges) == 5
    digraph = nx.relabel_nodes(made.hierarchy.to_networkx(), lambda name: made.local(name)[0])
    assert made.local(*digraph.nodes["Car"]["equivalents"]) == ("Auto",)
    assert set(digraph["Van"]) == {"Car", "Auto"}
    assert digraph["Car"]["Vehicle"]["evidence"] == 16


def test_missing_types_do_not_split_an_equivalence(world):
    typings, _ = taxonomy(1, missing=(0.2, 0.2))
    made = world([*typings, *["X Y"] * 64, *["X"] * 15, *["Y"] * 17])
    assert {("X", "Y"), ("Y", "X")} <= set(made.edges)


def test_one_member_more_tells_classes_apart_in_a_complete_graph(world):
    assert set(world({"A B": 500, "B": 1}).edges) == {("A", "B")}


def test_entities_with_one_type_alone_do_not_make_it_a_superclass(world):
    made = world({"River Stream Water": 60, "River": 12, "Lake Water": 40, "City": 50})
    assert {("River", "Stream"), ("Stream", "Water")} <= set(made.edges)


def test_independent_classes_get_no_proposed_edge(world):
    chosen = np.random.default_rng(0).random((1500, 30)) < 0.2
    made = world([" ".join(f"C{c}" for c in np.flatnonzero(row)) for row in chosen])
    assert not made.hierarchy.proposed.any()


def test_half_an_overlap_is_no_edge(world):
    assert not world({"A B": 20, "A": 20, "B": 30}).edges


def test_strictness_is_the_least_inclusion(world):
    groups = ZOO | {"Dog Animal": 1}
    assert ("Dog", "Mammal") in world(groups).edges
    strict = world(groups, strictness=1).edges
    assert set(strict) == ZOO_EDGES - {("Dog", "Mammal")} | {("Dog", "Animal")}


def test_neither_the_ontology_nor_the_order_of_rows_matters(world):
    typings, _ = taxonomy(2, missing=(0.3, 0.3))
    plain = world(typings[:600])
    other = world(typings[:600][::-1], "C0<C5 C7<Absent")
    assert [row[:6] for row in other.hierarchy] == [row[:6] for row in plain.hierarchy]
    assert list(world(typings[:600], "C0<C5 C7<Absent").hierarchy) == list(plain.hierarchy)


@pytest.mark.slow
@settings(max_examples=20)
@given(
    st.dictionaries(
        st.sets(st.sampled_from("ABCDEF"), min_size=1).map(" ".join), st.integers(1, 12), min_size=1
    )
)
def test_any_graph_gives_an_acyclic_reduced_hierarchy(world, groups):
    digraph = world(groups).hierarchy.to_networkx()
    assert nx.is_directed_acyclic_graph(digraph)
    assert set(nx.transitive_reduction(digraph).edges) == set(digraph.edges)


def test_rejected_edges_are_no_longer_proposed(world):
    made = world(ZOO)
    pair = [made.graph.find_class(name) for name in (":Dog", ":Mammal")]
    rows = made.hierarchy.rejecting(np.array([pair]))
    assert {made.local(*row[:2]) for row in rows if row.proposed} == ZOO_EDGES - {("Dog", "Mammal")}


@pytest.mark.parametrize("strictness", [0.05, 0.14])
def test_a_strictness_under_the_default_admits_lower_inclusions(monkeypatch, world, strictness):
    offered = []

    def spy(extensions, candidates):
        offered.append(candidates.degree.min(initial=1))
        return select_parents(extensions, candidates)

    monkeypatch.setattr(nesting, "select_parents", spy)
    groups = {"A B": 29, "A": 171, "B": 300}
    world(groups), world(groups, strictness=strictness)
    assert offered[0] >= 0.15 > offered[1] >= strictness


def test_names_place_classes_that_never_overlap(world):
    groups = {"PublicLibrary": 9, "Library": 6, "LibraryCard": 8, "Dog": 9, "Animal": 5, "Q7": 9}
    made = world(groups)
    assert set(made.edges) == {("PublicLibrary", "Library"), ("Dog", "Animal")}
    assert all(edge.proposed for edge in made.edges.values())
    assert not world(groups, strictness=0.01).edges


def test_members_overrule_a_name(world):
    groups = {"SeaLion Seal Animal": 40, "Seal Animal": 30, "Lion Cat Animal": 40, "Cat Animal": 30}
    made = world(groups | {"AsianLion Lion Cat Animal": 20})
    assert {upper for lower, upper in made.edges if lower == "SeaLion"} == {"Seal"}


def test_classes_that_only_go_together_are_not_proposed(world):
    random = np.random.default_rng(0)
    rates = random.lognormal(0, 1, 150) * random.lognormal(0, 1.8, (20, 150))
    chances = -np.expm1(-15 * rates / rates.sum(axis=1, keepdims=True))
    chosen = random.random((600, 150)) < chances[random.integers(20, size=600)]
    made = world([" ".join(f"C{c}" for c in np.flatnonzero(row)) for row in chosen])
    assert made.hierarchy.proposed.sum() <= 3


def test_an_embedder_is_given_the_labels(world):
    made, seen = world(ZOO, turtle=':Dog rdfs:label "Hund" .'), []

    def embed(texts):
        seen.extend(texts)
        return np.eye(len(texts), dtype=np.float32)

    rows = induce(made.graph, made.learned, scorer=Scorer(made.graph, embed))
    assert "Hund" in seen
    assert {made.local(*row[:2]) for row in rows} == ZOO_EDGES
