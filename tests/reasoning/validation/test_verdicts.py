"""Verdicts where only the most specific types are asserted, and what blames an axiom."""

import numpy as np
import pytest

from extensa.kg.graph import KnowledgeGraph
from extensa.kg.memberships import Memberships
from extensa.reasoning.closure import Reachability
from extensa.reasoning.induction.induce import induce
from extensa.reasoning.scoring.scorer import Scorer
from extensa.reasoning.validation.compare import compare
from extensa.reasoning.validation.comparison import VerdictReason

LEAVES = {"Man": 20, "Woman": 20, "City": 20, "Island": 10}
SOUND = "Man<Human Woman<Human City<Place Island<Place"
DISJOINT = str(VerdictReason.DISJOINT)


def blamed(made):
    return {pair for pair, row in made.findings.items() if row.reason == DISJOINT}


def test_a_clash_blames_its_cause_alone(world):
    made = world(LEAVES, SOUND + " City<Human Port<City", ":Human owl:disjointWith :Place .")
    assert blamed(made) == {("City", "Human")}
    assert made.findings["City", "Human"].probability < 0.5
    assert made.degrees("e40").keys() == {"City", "Place"}


def test_members_can_make_the_clash(world):
    made = world({"A D": 9, "D": 9, "E": 9}, "A<B E<B", ":B owl:disjointWith :D .")
    assert blamed(made) == {("A", "B")}


def test_what_the_members_show_is_never_blamed(world):
    made = world({"A B D": 9, "B": 9, "D": 9}, "A<B A<D", ":B owl:disjointWith :D .")
    assert not blamed(made)


def test_an_inherited_degree_is_the_probability_of_its_axiom(world):
    made = world({"A": 9, "C": 9}, "A<B")
    assert 0.5 < made.degrees("e0")["B"] == made.findings["A", "B"].probability < 1


def test_a_superclass_is_expected_only_where_its_other_subclasses_have_it(world):
    groups = {f"P{n} P": 30 for n in range(9)} | {f"Q{n}": 30 for n in range(9)}
    axioms = [f"{upper}{n}<{upper}" for upper in "PQ" for n in range(9)]
    made = world(groups | {"Q": 9, "X": 30, "Y": 30}, " ".join([*axioms, "X<P", "Y<Q"]))
    assert made.verdicts["X", "P"] == "unsupported"
    assert made.verdicts["Y", "Q"] in ("untested", "confirmed")


def test_an_instance_is_no_subclass(world):
    groups, turtle = {"Scientist Profession": 20, "Profession": 30}, ":Scientist a :Profession ."
    assert ("Scientist", "Profession") in world(groups).edges
    assert not world(groups, turtle=turtle).edges
    made = world({"Scientist": 20, "Profession": 30}, "Scientist<Profession", turtle)
    assert made.findings["Scientist", "Profession"].reason == str(VerdictReason.INSTANCE)


@pytest.mark.parametrize(
    ("groups", "axioms", "verdict"),
    [({"A B": 30, "C": 30}, "", "new"), ({"A B": 30, "C": 9}, "A<B B<A", "confirmed")],
)
def test_an_equivalence_is_one_finding(world, groups, axioms, verdict):
    (row,) = world(groups, axioms).comparison
    assert (row.verdict, row.equivalent) == (verdict, True)


def test_asserted_counts_stand_beside_fuzzy_ones(world):
    predicted = {(f"e{n}", "B"): 1.0 for n in range(3)}
    row = world({"A": 3, "A B": 6, "B": 20}, "A<B", predicted=predicted).findings["A", "B"]
    assert (row.evidence, row.shared, row.members) == (9, 6, 9)


def test_predictions_alone_confirm_nothing(world):
    groups = {"Owner Person": 70, "Owner Married Person": 130, "Person": 200, "Married Person": 20}
    predicted = {(f"e{n}", "Married"): 0.95 for n in range(70)}
    row = world(groups, "Owner<Married", predicted=predicted).findings["Owner", "Married"]
    assert row.degree > 0.95
    assert row.verdict != "confirmed"
    assert row.probability < 0.9


def test_a_curator_has_the_last_word(world):
    made = world({"A B": 30, "B": 30, "C D": 30, "D": 30}, "A<D")
    a, b, d = (made.graph.find_class(f":{name}") for name in "ABD")
    decided = {"accepted": np.array([[a, d]]), "rejected": np.array([[a, b]])}
    rows = compare(made.graph, made.learned, made.hierarchy, **decided)
    assert made.verdicts["A", "D"] == "unsupported"
    assert {made.local(*row[:2]): row.verdict for row in rows} == {
        ("A", "D"): "confirmed",
        ("C", "D"): "new",
    }


@pytest.mark.slow
@pytest.mark.parametrize("predicate", ["owl:equivalentClass", "rdfs:subClassOf"])
def test_thousands_of_classes_in_a_chain_give_one_row_for_each_axiom(world, predicate):
    chain = "\n".join(f":C{n} {predicate} :C{n + 1} ." for n in range(1500))
    verdicts = world({"C0": 5, "D": 5}, turtle=chain).comparison.to_table()["verdict"]
    assert verdicts == ["untested"] * 1500


@pytest.mark.slow
def test_planted_axioms_in_wikidata(data):
    graph = KnowledgeGraph.from_files(*sorted((data / "wikidata").glob("*.ttl*")))
    large = np.flatnonzero(graph.facts.types.sum(axis=0) >= 5)
    false = np.random.default_rng(0).choice(large, (40, 2))
    real = graph.schema.subclass_of
    false = false[~Reachability.from_edges(*real.T).holds(*false.T) & (np.diff(false)[:, 0] != 0)]
    graph = graph.amended(add_axioms=false)
    learned, scorer = Memberships.from_asserted(graph.facts.types), Scorer(graph)
    comparison = compare(graph, learned, induce(graph, learned, scorer=scorer), scorer=scorer)
    assert np.mean(comparison.axiom_probabilities(false) == 0) > 0.6
    assert np.mean(comparison.axiom_probabilities(real[np.isin(real[:, 0], large)]) == 0) < 0.02


def test_an_exception_is_no_gap_where_members_fall_short_of_most_axioms(world):
    groups = {"G0 C0": 29, "G0": 1}
    for number in range(1, 12):
        groups |= {f"G{number} C{number}": 22, f"G{number}": 8}
    axioms = [f"G{number}<C{number}" for number in range(12)]
    assert world(groups, axioms[0]).verdicts["G0", "C0"] == "confirmed"
    assert world(groups, " ".join(axioms)).verdicts["G0", "C0"] != "confirmed"
