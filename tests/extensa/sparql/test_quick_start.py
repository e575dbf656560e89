"""A first query that loads only the triples it can match gets the answer of the whole store."""

import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extensa.kg.sparql import engine
from extensa.sparql.session import SparqlSession

pytestmark = pytest.mark.slow

MANUAL = (Path(__file__).parents[3] / "docs/sparql.md").read_text(encoding="utf-8")
RECIPES = re.findall(r"```sparql\n(SELECT.*?)```", MANUAL, re.DOTALL)


@pytest.fixture(autouse=True, scope="module")
def _for_small_graphs_too():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(engine, "MIN_FOR_PART", 0)
        yield


def rows(answer):
    """Each load names its blank nodes afresh."""
    return Counter(
        tuple(re.sub(r"^(_:)?[0-9a-f]{25,}$", "_", str(cell)) for cell in row) for row in answer
    )


def first_query(kb, text):
    """Give the rows from a new session, and whether it built the whole store."""
    session = SparqlSession(kb.result)
    return rows(session.query(text)), bool(session.engine._stores)


def whole(kb, text):
    kb.query("ASK {}")
    return rows(kb.query(text))


@pytest.mark.parametrize("text", RECIPES)
def test_the_manuals_recipes(demo, text):
    text = re.sub(r"LIMIT \d+", "", text)
    assert first_query(demo, text) == (whole(demo, text), "GRAPH" in text)


@pytest.mark.parametrize(
    ("text", "needs_all"),
    [
        ("SELECT * { ?m xt:class ex:Tree OPTIONAL { ?m xt:entity ?e } }", False),
        ("SELECT ?e { ?e a ex:Tree FILTER NOT EXISTS { ?e ex:height ?h } }", False),
        ("SELECT (EXISTS { ?e ex:height 40.123456 } AS ?x) {}", False),
        ("SELECT * { ex:Tree ^xt:class/xt:entity/(ex:part|ex:note)+ ?x }", False),
        ("SELECT * { ?e ex:part [ ex:size ?n ] }", False),
        ("SELECT * { xt:results prov:wasGeneratedBy [ prov:used [ xt:name ?n ] ] }", False),
        ("SELECT * { ?s a xt:Source }", False),
        ("PREFIX xt: <http://example.org/> SELECT * { ?e xt:a.b..c xt:d.e.f }", False),
        ("CONSTRUCT { ?e a ?c } { [] xt:entity ?e ; xt:class ?c }", False),
        ("SELECT * { ?e a ex:Tree ; ex:part* ?b }", False),
        ("SELECT * { ?e a/rdfs:subClassOf* ?c }", False),
        ("SELECT * { ?c rdfs:subClassOf* ex:Tree }", False),
        ("SELECT * { ?a ex:part* ?b }", True),
        ("SELECT * { ?a (a|ex:part?/ex:size*) ?b }", True),
        ("SELECT * { ex:oak !ex:part ?b }", True),
        (r"SELECT * { ?e ex:a\.b\.\.c ?o }", True),
        ("BASE <http://example.org/> SELECT * { ?e a <Tree> }", True),
        ("DESCRIBE ex:elm ex:oak xt:results", False),
        ("DESCRIBE ?m { ?m xt:entity ex:elm }", True),
        ("SELECT ?d { ?m xt:degree ?d }", False),
        ("SELECT * { ?m xt:support ?s ; ?p xt:Asserted }", False),
        ("SELECT (COUNT(*) AS ?n) { ?s ?p ?o } LIMIT 1", False),
        ("SELECT DISTINCT ?p { ?s ?p ?o } LIMIT 1000", False),
        ("SELECT ?p { ?s ?p ?o } LIMIT 10000", False),
    ],
)
def test_each_kind_of_pattern(trees, text, needs_all):
    expected = whole(trees, text)
    assert expected
    assert first_query(trees, text) == (expected, needs_all)


def one_of(words):
    return st.sampled_from(words.split())


TRIPLES = st.tuples(
    one_of("?a ?a ?b [] ex:oak ex:elm"),
    one_of("?p a xt:entity xt:class xt:status ^xt:entity ex:part ex:part/ex:size (a|xt:class)")
    | one_of("ex:part* ^ex:part? a/ex:part* ex:part*/ex:size (a|ex:part*)"),
    one_of("?a ?b ?c ?c ex:Tree ex:oak xt:Asserted xt:Membership <http://example.org/123> -3"),
).map(" ".join)
GROUPS = st.lists(TRIPLES, min_size=1, max_size=2).map(" . ".join)


@given(GROUPS, one_of(". OPTIONAL MINUS FILTER_EXISTS FILTER_NOT_EXISTS"), GROUPS)
def test_generated_queries(trees, first, joint, second):
    text = f"SELECT ?a ?b ?c {{ {first} {joint.replace('_', ' ')} {{ {second} }} }}"
    assert first_query(trees, text)[0] == whole(trees, text)


def test_a_few_triples_of_any_sort_need_no_index(trees, monkeypatch):
    monkeypatch.setattr(engine, "MAX_PART", 3)
    found, built = first_query(trees, "SELECT * { ?s ?p ?o } LIMIT 3")
    assert (found.total(), built) == (3, False)
    assert found <= whole(trees, "SELECT * { ?s ?p ?o }")
    for text in ("{ ?s ?p ?o } ORDER BY ?s", "{ ?s ?p ?s }", "{ ?s ?p ?o FILTER (?o > 1) }"):
        assert first_query(trees, f"SELECT * {text} LIMIT 3")[1]


def test_a_part_past_the_limit_and_a_second_query_build_the_store(trees, monkeypatch):
    session = SparqlSession(trees.result)
    assert [session.query("ASK { ?e ex:note ?n }"), session.query("ASK { ?e a ?c }")] == [True] * 2
    monkeypatch.setattr(engine, "MAX_PART", 3)
    assert first_query(trees, "SELECT * { ?s ?p ?o }")[1]
