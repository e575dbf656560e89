"""The axioms that are proposed, and those that are not."""

from dataclasses import replace

import numpy as np
import pytest

from extensa.reasoning.schema.verdicts import compare_schema

KINDS = (
    "domain",
    "range",
    "disjoint",
    "functional",
    "inverse",
    "symmetric",
    "required",
    "qualified",
)
#: Men are e0 to e39, women e40 to e79, cities e80 to e119, firms e120 to e159, and then the rest.
GROUPS = {"Man": 40, "Woman": 40, "City": 40, "Firm": 40, "Lake": 60, "Book": 60}
AXIOMS = "Man<Human Woman<Human Human<Being City<Place Lake<Place Human<Top Place<Top"
LIVES_IN = [(person, 80 + person % 40) for person in range(80)]


def test_the_most_specific_class_may_have_no_direct_members(judged):
    made = judged(GROUPS, AXIOMS, links={"livesIn": LIVES_IN})
    assert made.new(*KINDS) == {
        "domain livesIn Human",
        "range livesIn City",
        "functional livesIn",
        "required Human livesIn",
    }


def test_a_union_where_no_class_holds(judged):
    owners = [(owner, 220) for owner in [*range(0, 80, 2), *range(120, 160)]]
    assert judged(GROUPS, AXIOMS, links={"owns": owners}).new("domain") == {
        "domain owns Firm or Human"
    }


def test_a_wrong_link_is_blamed_and_widens_nothing(judged):
    made = judged(GROUPS, AXIOMS, links={"livesIn": [*LIVES_IN, (170, 80)]})
    assert made.new("domain") == {"domain livesIn Human"}
    assert made.violations == ["e170 livesIn e80"]


def test_predicted_types_fill_the_gaps(judged):
    groups = {"Actor Person": 40, "Person": 70, "Film": 100}
    links = {"actsIn": [(person, 110 + person) for person in range(50)]}
    guesses = {(f"e{person}", "Actor"): 0.97 for person in range(40, 50)}
    links["directs"] = [(person, 200) for person in range(50)]
    assert "domain actsIn Actor" in judged(groups, links=links, predicted=guesses).new("domain")
    assert "domain actsIn Person" in judged(groups, links=links).new("domain")


@pytest.mark.parametrize(
    ("turtle", "absent"),
    [
        (":livesIn rdfs:domain :Human", "domain"),
        (":livesIn rdfs:subPropertyOf :at . :at rdfs:domain :Human", "domain"),
        (":livesIn owl:inverseOf :homeOf . :homeOf rdfs:range :Human", "domain"),
        (
            "[ owl:onProperty :livesIn ; owl:someValuesFrom owl:Thing ] rdfs:subClassOf :Human",
            "domain",
        ),
        (":livesIn rdfs:subPropertyOf :at . :at a owl:FunctionalProperty", "functional"),
        (":livesIn owl:inverseOf :homeOf . :homeOf a owl:InverseFunctionalProperty", "functional"),
        (":Being rdfs:subClassOf [ owl:onProperty :livesIn ; owl:minCardinality 1 ]", "required"),
    ],
)
def test_nothing_that_the_ontology_entails(judged, turtle, absent):
    assert judged(GROUPS, AXIOMS, f"{turtle} .", {"livesIn": LIVES_IN}).new(absent) == set()


def test_a_declared_bound_is_narrowed(judged):
    made = judged(GROUPS, AXIOMS, ":livesIn rdfs:range :Place .", {"livesIn": LIVES_IN})
    assert made.new("range") == {"range livesIn City"}


def test_nothing_from_a_small_sample_or_from_untyped_nodes(judged):
    outside = [(n, 500 + n) for n in range(20)] + [(n, 80 + n) for n in range(12)]
    made = judged(GROUPS, AXIOMS, links={"livesIn": LIVES_IN[:6], "seeAlso": outside})
    assert made.new(*KINDS) == {"domain seeAlso Man"}


@pytest.mark.parametrize("seed", range(3))
def test_nothing_from_random_links(judged, seed):
    random = np.random.default_rng(seed)
    types = [f"C{n}" for n in random.integers(12, size=300)]
    sizes = [5, 10, 15, 25, 100, 300, 600]
    links = {f"p{size}": random.integers(300, size=(size, 2)).tolist() for size in sizes}
    assert judged(types, links=links).new(*KINDS) == set()


def test_inverse_and_symmetric_properties(judged):
    pairs = [(n, n + 1) for n in range(30)]
    spouses = [(n, n + 40) for n in range(20)] + [(n + 40, n) for n in range(20)]
    links = {"parentOf": pairs, "childOf": [pair[::-1] for pair in pairs], "spouse": spouses}
    made = judged(GROUPS, AXIOMS, links=links)
    assert made.new("inverse", "symmetric") == {"inverse childOf parentOf", "symmetric spouse"}


def test_one_subject_with_many_values_is_no_exception_to_functionality(judged):
    links = [(n, 0) for n in range(200)] + [(0, n) for n in range(1, 50)]
    assert judged(GROUPS, AXIOMS, links={"feeds": links}).new("functional") == set()


def test_disjoint_siblings(judged):
    made = judged(
        {"Person Male": 50, "Person Female": 50, "Place": 50}, "Male<Person Female<Person"
    )
    assert "disjoint Female Male" in made.new("disjoint")


def test_an_inverse_adds_the_values_that_rule_out_functionality(judged):
    links = {"hasPart": [(n, 80 + n) for n in range(40)]}
    assert judged(GROUPS, AXIOMS, links=links).new("functional") == {"functional hasPart"}
    links["partOf"] = [(160 + n, 0) for n in range(20)]
    made = judged(GROUPS, AXIOMS, ":partOf owl:inverseOf :hasPart .", links)
    assert made.new("functional") == {"functional partOf"}


def test_a_stray_node_does_not_hide_the_range_of_a_few_much_used_values(judged):
    links = {"speaks": [(n, n % 4) for n in range(4, 104)] + [(4, 200)]}
    made = judged({"Language": 5, "Person": 150, "City": 150}, links=links)
    assert made.new("range") == {"range speaks Language"}
    assert made.violations == ["e4 speaks e200"]


@pytest.mark.parametrize(("others", "domain"), [("Team", "Team"), ("Lake", "League Team")])
def test_a_class_is_no_domain_if_its_exceptions_gather_in_another(judged, others, domain):
    groups = {"League Team": 100, others: 4, "Team Club": 100, "Book": 3000}
    made = judged(groups, links={"plays": [(n, 300) for n in range(104)]})
    assert made.new("domain") == {f"domain plays {domain.split()[0]}"}


def test_classes_that_the_data_cannot_tell_apart_are_all_proposed(judged):
    links = {"treats": [(n, 50 + n) for n in range(40)]}
    groups = {"Disease Illness Topic": 40, "Disease": 2, "Illness": 2, "Topic": 60, "Book": 200}
    made = judged(groups, links=links)
    assert made.new("domain") == {"domain treats Disease", "domain treats Illness"}
    assert {row.also for row in made.schema if row.kind == "domain"} == {"Topic", ""}


def test_superclasses_of_one_class_do_not_tie(judged):
    groups, links = {"Film": 40, "Show": 40, "Book": 200}, {"stars": [(n, 90) for n in range(80)]}
    made = judged(groups, "Film<Work Show<Work Film<Image Show<Image", links=links)
    assert [row.also for row in made.schema if row.kind == "domain"] == [""]


def test_exceptions_that_recur_in_one_class_are_not_blamed(judged):
    groups = {"Sensor": 600, "Alarm": 6, "Room": 300, "Book": 300}
    links = {"hasPoint": [(606 + n % 300, n) for n in range(606)] + [(606, 1000)]}
    made = judged(groups, "Sensor<Point", links=links)
    assert [each for each in made.violations if "hasPoint" in each] == ["e606 hasPoint e1000"]


PARENTS = [(n, parent) for n in range(80) for parent in ((n + 1) % 40, 40 + (n + 1) % 40)]


def test_the_classes_of_required_values(judged):
    made = judged(GROUPS, AXIOMS, links={"hasParent": PARENTS[2:]})
    assert made.new("qualified") == {
        "qualified Human hasParent some Man",
        "qualified Human hasParent some Woman",
    }
    row = made.rows["qualified Human hasParent some Man"]
    assert (row.evidence, row.members, row.against, row.opposing) == (79, 80, 0, "e0")


def test_the_class_of_a_value_may_depend_on_that_of_the_subject(judged):
    made = judged(GROUPS, AXIOMS, links={"spouse": [(n, (n + 40) % 80) for n in range(80)]})
    assert made.new("required", "qualified") == {
        "required Human spouse",
        "qualified Man spouse some Woman",
        "qualified Woman spouse some Man",
    }


def test_no_class_of_values_that_one_value_or_many_links_would_give(judged):
    knows = [(n, other) for n in range(80) for other in range(0, 80, 5)]
    visits = [(n, 80 if n < 40 else 160) for n in range(80)]
    assert (
        judged(GROUPS, AXIOMS, links={"knows": knows, "visits": visits}).new("qualified") == set()
    )


def test_a_decision_names_a_qualified_axiom_by_its_row(judged):
    links = {"hasParent": PARENTS}
    first, second = (
        row[:3] for row in judged(GROUPS, AXIOMS, links=links).schema if row.kind == "qualified"
    )
    made = judged(GROUPS, AXIOMS, links=links, decided={first: True, second: False})
    assert [(row[:3], row.verdict) for row in made.schema if row.kind == "qualified"] == [
        (first, "confirmed")
    ]


def test_a_declared_class_of_values_is_judged_and_not_proposed(judged):
    turtle = """:Being rdfs:subClassOf [ owl:onProperty :hasParent ; owl:someValuesFrom :Man ],
        [ owl:onProperty :hasParent ; owl:someValuesFrom :City ] ."""
    made = judged(GROUPS, AXIOMS, turtle, {"hasParent": PARENTS})
    assert made.new("required", "qualified") == {"qualified Human hasParent some Woman"}
    assert made.verdicts["qualified Being hasParent some Man"] == "confirmed"
    assert made.verdicts["qualified Being hasParent some City"] == "untested"


def test_no_domain_for_a_property_that_also_describes_the_ontology(judged):
    made = judged(
        GROUPS, AXIOMS, links={"livesIn": [*LIVES_IN, *((n, 80) for n in range(220, 260))]}
    ).made
    terms = np.sort([made.graph.find_entity(f":e{n}") for n in range(220, 260)])
    graph = replace(made.graph, non_targets=terms)
    assert "domain" not in {
        row.kind for row in compare_schema(graph, made.learned, made.comparison)
    }
