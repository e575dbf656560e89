"""What a user sees of an entailed or excluded membership, in a saved result."""

import pytest

import extensa

pytestmark = pytest.mark.slow

TURTLE = """@prefix : <http://e/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Student owl:equivalentClass [ owl:intersectionOf (:Person
    [ owl:onProperty :takes ; owl:someValuesFrom :Course ]) ] .
:taughtBy owl:inverseOf :teaches ; rdfs:range :Teacher . :Course owl:disjointWith :Person .
:Pupil a owl:DeprecatedClass . :Head owl:oneOf (:bob) .
:ann a :Person, [ owl:complementOf :Teacher ] ; :takes :logic . :anne owl:sameAs :ann .
:logic a :Course . :bob :teaches :logic .
"""


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("university")
    (folder / "graph.ttl").write_text(TURTLE, encoding="utf-8")
    extensa.enrich(extensa.KnowledgeGraph.from_files(folder / "graph.ttl")).save(folder / "result")
    return extensa.load(folder / "result")


@pytest.mark.parametrize(
    ("pair", "axiom", "via", "reason"),
    [
        ("anne Person", "owl:sameAs :ann", "xt:viaSameAs :ann", "the same as :ann"),
        ("bob Teacher", ":taughtBy rdfs:range :Teacher", "xt:viaRange :taughtBy", "“taughtBy”"),
        (
            "ann Student",
            ":Person and (:takes some :Course) rdfs:subClassOf :Student",
            "xt:viaDefinition ?text",
            "“Person and (takes some Course)”",
        ),
    ],
)
def test_an_entailed_membership_names_its_axiom(kb, pair, axiom, via, reason):
    entity, class_ = (f":{name}" for name in pair.split())
    row = kb.membership(entity, class_)
    assert (row.status, row.axiom) == ("entailed", axiom)
    assert row.degree >= 0.9
    assert reason in kb.explain(entity, class_)[0].reason
    assert kb.query(f"ASK {{ [] xt:entity {entity} ; xt:class {class_} ; {via} }}")


@pytest.mark.parametrize(
    ("pair", "reason"),
    [
        ("ann Pupil", "The ontology has deprecated this class."),
        ("anne Teacher", "It is stated not to be in Teacher."),
        ("ann Head", "The ontology lists all members of Head, and it is not among them."),
        ("ann Course", "It is asserted to be in Person, and the ontology declares Person disjoint"),
        ("anne Course", "It is entailed to be in Person, and"),
    ],
)
def test_an_excluded_membership_says_why(kb, pair, reason):
    entity, class_ = (f":{name}" for name in pair.split())
    assert kb.membership(entity, class_).degree == 0
    assert kb.explain(entity, class_)[0].reason.startswith(reason)
