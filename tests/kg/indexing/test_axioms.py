"""Reading property axioms, definitions and negations."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from extensa import KnowledgeGraph
from extensa.kg.class_expressions import ClassExpression, Definition, Operator
from extensa.kg.schema import Disjointness

EX = "http://e/"


def named(rows, *columns):
    rows = rows.reshape(len(rows), len(columns)).tolist()
    return {" ".join(names[at][9:] for names, at in zip(columns, row, strict=True)) for row in rows}


def test_property_axioms_cover_properties_that_no_entity_uses(turtle):
    graph = turtle(
        """:a a :A ; :son :b . :son rdfs:subPropertyOf :child . :parent owl:inverseOf :child .
        :kin a owl:SymmetricProperty, owl:TransitiveProperty ; owl:equivalentProperty :relative .
        :father a owl:FunctionalProperty ; rdfs:label 'has father' .
        :son rdfs:domain [ owl:unionOf (:A :B) ], [ owl:unionOf (:A [ owl:oneOf (:a) ]) ] .
        :A rdfs:subClassOf [ owl:onProperty :father ; owl:cardinality 1 ],
            [ owl:onProperty :son ; owl:minCardinality 0 ] ."""
    ).graph
    schema, names = graph.schema, graph.properties
    assert (graph.relations, graph.property_labels[2]) == ([EX + "son"], "has father")
    assert named(schema.subproperty_of, names, names) == {
        "son child",
        "kin relative",
        "relative kin",
    }
    assert named(schema.inverses, names, names) == {"parent child"}
    assert named(schema.symmetric, names) == named(schema.transitive, names) == {"kin"}
    assert named(schema.functional, names) == {"father"}
    assert named(schema.required, graph.classes, names) == {"A father"}
    assert named(schema.domain_unions[:, ::2], names, graph.classes) == {"son A", "son B"}


def test_negations_deprecation_and_metaclasses(turtle):
    reading = turtle(
        """:a a :A, [ owl:complementOf [ owl:unionOf (:B :C) ] ] . :A a :Rank .
        [] owl:sourceIndividual :a ; owl:assertionProperty rdf:type ; owl:targetIndividual :D .
        :B owl:deprecated true . :C owl:deprecated false . :D a owl:DeprecatedClass ."""
    )
    graph, schema = reading.graph, reading.graph.schema
    assert named(schema.negated, graph.entities, graph.classes) == {"a B", "a C", "a D"}
    assert named(schema.deprecated, graph.classes) == {"B", "D"}
    assert named(schema.instance_of, graph.classes, graph.classes) == {"A Rank"}
    assert not reading.warnings


def test_only_a_single_replacement_that_is_in_use_is_read(turtle):
    graph = turtle(
        """:x a :A, :B, :C, :D, :New, :Other .
        :A owl:deprecated true ; <http://purl.org/dc/terms/isReplacedBy> :New .
        :B owl:deprecated true ; <https://schema.org/supersededBy> :New, :Other .
        :C owl:deprecated true ; :isReplacedBy :A .
        :D :isReplacedBy :New ."""
    ).graph
    assert named(graph.schema.replaced_by, graph.classes, graph.classes) == {"A New"}


def test_a_definition_is_read_and_survives_saving(turtle, tmp_path):
    turtle(
        """:Student owl:equivalentClass [ owl:intersectionOf (:Person
            [ owl:onProperty [ owl:inverseOf :has ] ; owl:someValuesFrom :Course ]) ] .
        :Course rdfs:subClassOf [ owl:onProperty :in ; owl:someValuesFrom :Room ] ."""
    ).graph.save(tmp_path)
    student, person, course = (
        ClassExpression(Operator.CLASS, EX + name) for name in ("Student", "Person", "Course")
    )
    takes = ClassExpression(Operator.SOME, EX + "has", (course,), inverse=True)
    assert set(KnowledgeGraph.load(tmp_path).schema.definitions) == {
        Definition(ClassExpression(Operator.AND, operands=(person, takes)), student),
        Definition(student, takes),
    }


@pytest.mark.parametrize(
    "text",
    [
        "_:x0 owl:onProperty :p ; owl:someValuesFrom _:x0 .",
        " ".join(f"_:x{n} owl:intersectionOf (_:x{n + 1} _:x{n + 1}) ." for n in range(30))
        + " _:x30 owl:oneOf (:a) .",
        "_:x0 owl:onProperty :p ; owl:maxCardinality 2 .",
    ],
    ids=["contains itself", "doubles at each level", "cardinality"],
)
def test_an_expression_that_is_not_understood_defines_nothing(turtle, text):
    assert not turtle(f"_:x0 rdfs:subClassOf :A . {text}").graph.schema.definitions


def test_a_declared_datatype_is_no_class(turtle):
    graph = turtle(
        """:a a :A ; :age 3 . :Age a rdfs:Datatype, rdfs:Class ; rdfs:subClassOf :Number .
        :Number a rdfs:Datatype ; owl:equivalentClass :Age . :age rdfs:range :Age ."""
    ).graph
    assert (graph.classes, graph.subclass_axioms()) == ([EX + "A"], [])


def test_a_disjoint_group_takes_a_row_for_each_class(turtle):
    graph = turtle(f":A owl:disjointUnionOf ({' '.join(f':C{n}' for n in range(6000))}) .").graph
    assert len(graph.schema.disjointness) == 6000


@given(st.lists(st.dictionaries(st.integers(0, 5), st.integers(0, 2), min_size=1), max_size=4))
def test_disjointness_agrees_with_brute_force(axioms):
    rows = [(n, each[c], c) for n, each in enumerate(axioms) for c in sorted(each)]
    disjointness = Disjointness(*np.array(rows, int).reshape(-1, 3).T)
    pairs = list(itertools.product(range(6), repeat=2))
    apart = [
        any(a in each and b in each and each[a] != each[b] for each in axioms) for a, b in pairs
    ]
    assert disjointness.holds(*np.array(pairs).T).tolist() == apart
    assert disjointness.pair_count() == sum(
        a != b for each in axioms for a, b in itertools.combinations(each.values(), 2)
    )
    assert disjointness.pairs().tolist() == [
        [a, b] for a, b in itertools.compress(pairs, apart) if a < b
    ]
