from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extensa.completion.explanation.rulings import rulings
from extensa.embeddings.models.base import NewEntity
from extensa.kg._base.tensor_store import from_tensors, to_tensors
from extensa.kg.memberships import Status
from extensa.reasoning.entailment import forward_chaining
from extensa.reasoning.entailment.forward_chaining import EntailedMemberships, entail

NAMES = "ABCDEFG"
names = st.sampled_from(NAMES)
pairs = st.tuples(names, names).filter(lambda pair: pair[0] != pair[1])

UNIVERSITY = """
:Student owl:equivalentClass [ owl:intersectionOf (:Person
    [ owl:onProperty :takes ; owl:someValuesFrom :Course ]) ] .
:Seminar rdfs:subClassOf :Course . :takenBy owl:inverseOf :takes . :teaches rdfs:domain :Teacher .
:Teacher rdfs:subClassOf :Person . :Person owl:disjointWith :Course .
:ann a :Person ; :takes :logic . :logic a :Seminar ; :takenBy :bob . :bob :teaches :art .
:cem :takes :art . :art :room 1 . :anne owl:sameAs :ann .
"""


@pytest.mark.slow
@settings(max_examples=120)
@given(
    st.dictionaries(pairs, st.sampled_from([1, 1, 0.95, 0.6, 0]), max_size=8),
    st.lists(st.sets(names, min_size=2, max_size=3), max_size=2),
    st.sets(names, max_size=1),
    st.dictionaries(names, st.sampled_from([1, 0.01, 0.25, 0.75, 0.99])),
)
def test_one_entity_is_completed_as_by_brute_force(entailed, axioms, groups, negated, degrees):
    asserted = {name for name, degree in degrees.items() if degree == 1} | {"Z"}
    lines = [f":{name} a owl:Class ." for name in NAMES] + [f":x a :{name} ." for name in asserted]
    lines += [f":{lower} rdfs:subClassOf :{upper} ." for lower, upper in axioms]
    lines += [f"[] a owl:AllDisjointClasses ; owl:members (:{' :'.join(g)}) ." for g in groups]
    lines += [f":x a [ owl:complementOf :{name} ] ." for name in negated]
    predicted = {f"x {name}": degree for name, degree in degrees.items() if degree < 1}
    weights = {" ".join(pair): weight for pair, weight in axioms.items()}
    made = entailed(" ".join(lines), predicted, subclass_of=weights)

    def closed(known):
        for _ in NAMES:
            for (lower, upper), weight in axioms.items():
                if (degree := min(known.get(lower, 0), weight)) >= 0.05:
                    known[upper] = max(degree, known.get(upper, 0))
        return known

    settled = closed(dict.fromkeys(asserted, 1))
    barred = negated | {a for g in groups for a in g if (g - {a}) & settled.keys()}
    allowed = asserted | {name for name in NAMES if not closed({name: 1}).keys() & barred}
    guesses = {n: d for n, d in degrees.items() if n in allowed and settled.get(n, 0) < 0.9}
    expected = closed(settled | {n: max(d, settled.get(n, 0)) for n, d in guesses.items()})
    assert made.degrees("x") == {name: expected[name] for name in allowed & expected.keys()}


def test_supertypes_of_asserted_types_are_told_from_findings(entailed):
    made = entailed(
        """:rex a :Dog . :Dog rdfs:subClassOf :Animal, :Pet, :Guard .
        :Puppy rdfs:subClassOf :Young . :max owl:sameAs :rex .""",
        {"rex Puppy": 0.8, "rex Animal": 0.99, "rex Guard": 0.7},
        subclass_of={"Dog Animal": 0.95, "Dog Guard": 0.3},
    )
    assert made.pairs(made.completed.inherited) == {"rex Animal", "rex Pet"}
    assert made.pairs(made.completed.memberships.status == Status.PREDICTED) == {
        "rex Puppy",
        "rex Guard",
    }
    expected = {"Dog": 1, "Pet": 1, "Animal": 0.95, "Puppy": 0.8, "Young": 0.8, "Guard": 0.7}
    assert made.degrees("rex") == made.degrees("max") == expected


def test_a_conclusion_is_no_surer_than_its_weakest_premise(entailed):
    made = entailed(UNIVERSITY, {"art Seminar": 0.6, "cem Person": 0.8}, domains=0.7)
    assert made.degrees("anne") == {"Person": 1, "Student": 1}
    assert made.degrees("bob") == {"Teacher": 0.7, "Person": 0.7, "Student": 0.7}
    assert made.degrees("cem") == {"Person": 0.8, "Student": 0.6}


def test_doubted_axioms_and_blamed_links_entail_nothing(entailed):
    made = entailed(UNIVERSITY, domains=0, blamed=["ann takes logic"])
    assert (made.degrees("ann"), made.degrees("bob")) == ({"Person": 1}, {})


def test_an_excluded_prediction_is_no_premise(entailed):
    made = entailed(UNIVERSITY + ":art a :Person . :cem a :Person .", {"art Seminar": 0.9})
    assert made.degrees("art") == made.degrees("cem") == {"Person": 1}


@pytest.mark.parametrize(
    "turtle",
    [
        ":B owl:deprecated true .",
        ":B rdfs:subClassOf :C . :C owl:oneOf (:other :third) .",
        ":A owl:equivalentClass [ owl:complementOf :B ] .",
        ":B rdfs:subClassOf :C . :A owl:disjointWith [ owl:unionOf (:C :D) ] .",
        ":U owl:unionOf (:A :D) ; owl:disjointWith :B .",
        ":U owl:disjointUnionOf (:A :B) .",
        ":B rdfs:subClassOf :C . :x a [ owl:complementOf :C ] .",
        ":y owl:sameAs :x ; a [ owl:complementOf :B ] .",
        ":y owl:sameAs :x ; a :C . :C owl:disjointWith :B .",
        ":x :p 1 . :p rdfs:domain :C . :C owl:disjointWith :B .",
    ],
)
def test_what_the_source_rules_out_is_never_predicted(entailed, turtle):
    made = entailed(f":x a :A . :other a :B . {turtle}", {"x B": 0.99})
    assert "B" not in made.degrees("x")
    assert made.degrees("other")["B"] == 1


def test_a_replacement_gets_the_predictions_of_a_deprecated_class(entailed):
    made = entailed(
        """:Old owl:deprecated true ; <http://purl.org/dc/terms/isReplacedBy> :New .
        :Older owl:deprecated true ; <http://purl.org/dc/terms/isReplacedBy> :New .
        :New rdfs:subClassOf :Top ; owl:disjointWith :B .
        :x a :A . :y a :B . :z a :New . :first a :Old . :second a :Older .""",
        {"x Old": 0.8, "x Older": 0.6, "y Old": 0.8, "z Old": 0.8},
    )
    expected = {"A": 1, "New": 0.8, "Top": 0.8}
    assert made.degrees("x") == made.degrees("x", made.completed.complete(made.learned)) == expected
    assert [made.degrees(each) for each in ("y", "z", "first")] == [
        {"B": 1},
        {"New": 1, "Top": 1},
        {"Old": 1},
    ]
    assert made.pairs(made.completed.memberships.status == Status.PREDICTED) == {"x New"}
    pairs = np.array([made.pair("x New"), made.pair("x Old")])
    assert sorted(rulings(made.completed, *pairs.T).values()) == [
        "It takes the place of Older, which the ontology has deprecated.",
        "The ontology has deprecated this class. New replaces it.",
    ]


def test_a_rejected_type_takes_its_subclasses_with_it(entailed):
    made = entailed(":x a :A . :B rdfs:subClassOf :C .", {"x B": 0.9}, rejected=np.array([[0, 2]]))
    assert made.degrees("x") == {"A": 1}


def test_clashes_are_reported(entailed):
    made = entailed(
        """:Singer rdfs:subClassOf :Person . :City rdfs:subClassOf :Place .
        :Person owl:disjointWith :Place . :in rdfs:range :Place . :knows rdfs:range :Person .
        :a a :Singer . :b a :Person, :Place . :c a :Person ; :in :c, :d ; :knows :d .""",
        {"a City": 0.6},
    )
    assert [made.degrees(each) for each in "abcd"] == [
        {"Singer": 1, "Person": 1},
        {"Person": 1, "Place": 1},
        {"Person": 1},
        {},
    ]
    rows = [
        " ".join(row[:3] + row[4:7]).replace("http://e/", "") for row in made.completed.clashes()
    ]
    assert rows == [
        "b Person asserted Place Person Place",
        "c Place entailed Person Place Person",
        "d Person entailed Place Person Place",
        "d Place entailed Person Place Person",
        "a City predicted Singer Place Person",
    ]


def test_a_few_rows_and_any_shards_give_the_same(entailed, monkeypatch):
    made = entailed(UNIVERSITY, {"art Seminar": 0.6, "cem Person": 0.8})
    tensors = to_tensors(made.completed, omit={"graph"})
    stored = from_tensors(EntailedMemberships, tensors, graph=made.graph)
    some = made.learned.of_entities(np.array([made.graph.find_entity(":cem")]))
    assert made.degrees("cem", stored.complete(some)) == made.degrees("cem")

    monkeypatch.setattr(forward_chaining, "SHARD", 2)
    sharded = to_tensors(entail(made.graph, made.learned, made.trust), omit={"graph"})
    assert all(np.array_equal(sharded[name], tensors[name]) for name in tensors)


@pytest.mark.parametrize(
    ("links", "expected"),
    [
        ({":teaches": ":art"}, {"Teacher": 0.9, "Person": 0.9}),
        ({":teaches": ":art", ":takes": ":art"}, {"Teacher": 0.9, "Person": 0.9, "Student": 0.6}),
        ({"owl:sameAs": ":ann"}, {"Person": 1, "Student": 1}),
    ],
)
def test_a_new_entity_follows_the_same_rules(entailed, links, expected):
    made = entailed(UNIVERSITY, {"art Seminar": 0.6})
    outgoing = [(made.graph.find_relation(r), made.graph.find_entity(o)) for r, o in links.items()]
    nothing = replace(made.learned[:0], shape=(1, made.learned.shape[1]))
    completed = made.completed.complete_new(nothing, [NewEntity(outgoing=outgoing)])
    assert made.degrees(None, completed) == expected
