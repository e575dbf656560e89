"""shapes.ttl, against pySHACL."""

from collections import Counter

import numpy as np
import pyshacl
import pytest
import rdflib
from rdflib import SH

from extensa import KnowledgeGraph, datasets
from extensa.kg.memberships import Memberships
from extensa.pipeline import from_memberships

pytestmark = pytest.mark.slow
XT = rdflib.Namespace("urn:extensa:")
SCHEMA = """@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix sh: <http://example.org/sh#> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> . @prefix fb: <http://rdf.freebase.com/ns/> .
:Man UNDER :Human . :Woman UNDER :Human . :Lady owl:equivalentClass :Woman .
:Human owl:disjointWith :City .
:Man rdfs:subClassOf [ owl:onProperty :home ; owl:minCardinality 1 ] .
:home rdfs:domain :Human ; rdfs:range [ owl:unionOf (:City sh:Town) ] ; a owl:FunctionalProperty ;
  owl:inverseOf :homeOf . :spouse a owl:SymmetricProperty .
:e0 :home "nowhere", [ a :City ], :untyped . :e1 a :City . [ a :Man ] :home :e2 .
:e60 :home :e61 . :homeless a :Man . :e2 :spouse :e5 .
"""


def validate(source, shapes):
    """Give pySHACL's number of results for each constraint, and extensa's."""
    report = pyshacl.validate(source, shacl_graph=shapes, meta_shacl=True)[1]
    found = Counter(
        report.value(each, SH.resultMessage) for each in report.objects(None, SH.result)
    )
    counts = shapes.subject_objects(XT.exceptions)
    return found, Counter({shapes.value(shape, SH.message): int(n) for shape, n in counts})


@pytest.mark.parametrize(
    ("seed", "typing", "under"),
    [
        (0, "{} a {}", "rdfs:subClassOf"),
        (1, "{} a {}", "rdfs:subClassOf"),
        (2, "{} wdt:P31 {}", "wdt:P279"),
        (3, "{1} fb:type.type.instance {0}", "rdfs:subClassOf"),
    ],
)
def test_pyshacl_reports_the_counted_exceptions(tmp_path, seed, typing, under):
    random = np.random.default_rng(seed)
    classes = [*random.choice([":Man", ":Woman", ":Lady"], 60), *[":City", "sh:Town"] * 15]
    lines = [typing.format(f":e{n}", name) for n, name in enumerate(classes)]
    lines += [typing.format(f":b{n}", ":Book") for n in range(50)]
    for book in range(49):
        lines += [f":b{book} :names :e{book}, :e{60 + book % 30}"]
    for person in range(60):
        home, spouse = 60 + random.integers(30), person ^ 1
        triples = [(person, "home", home), (home, "homeOf", person), (person, "spouse", spouse)]
        lines += [f":e{a} :{p} :e{b}" for a, p, b in triples if random.random() < 0.95]
    (tmp_path / "graph.ttl").write_text(SCHEMA.replace("UNDER", under) + " .\n".join([*lines, ""]))
    graph = KnowledgeGraph.from_files(tmp_path / "graph.ttl")
    from_memberships(graph, Memberships.from_asserted(graph.facts.types)).export(
        "shapes", tmp_path / "shapes.ttl"
    )
    found, counted = validate(
        *(rdflib.Graph().parse(tmp_path / x) for x in ("graph.ttl", "shapes.ttl"))
    )
    assert found == counted
    kinds = {"domain", "range", "disjoint", "functional", "inverse", "symmetric", "required"}
    assert {message.partition("(")[0] for message in found} == kinds | {"qualified"}
    assert found[rdflib.Literal("domain(:home, :Human)")] == 1


def test_further_classes_only_inform(reasoned, source_file, tmp_path):
    groups = {"Film Work": 39, "Film": 1, "Work": 60, "Genre Topic": 20, "Topic": 40, "Book": 200}
    links = "".join(f":e{n} :genre :e{100 + n % 20} . " for n in range(40))
    reasoned(groups, links).export("shapes", tmp_path / "shapes.ttl")
    shapes = rdflib.Graph().parse(tmp_path / "shapes.ttl")
    found, counted = validate(rdflib.Graph().parse(source_file(groups, links)), shapes)
    assert found == counted
    messages = (shapes.value(each, SH.message) for each in shapes.subjects(SH.severity, SH.Info))
    assert {str(message): found[message] for message in messages} == {
        "domain(:genre, :Work)": 1,
        "range(:genre, :Topic)": 0,
        "qualified(:Film, :genre some :Topic)": 0,
    }


def test_the_shapes_of_the_demo(demo, demo_folder):
    shapes = rdflib.Graph().parse(demo_folder / "shapes.ttl")
    source = rdflib.Graph()
    for path in datasets.example_files():
        source.parse(path)
    found, counted = validate(source, shapes)
    assert found == counted
    assert len(counted) >= sum(row.verdict in ("new", "confirmed") for row in demo.schema) > 10


def test_a_doubted_axiom_has_no_shape(reasoned, tmp_path):
    links = "".join(f":e{n} :owns :e{n + 20} . " for n in range(20))
    made = reasoned({"Person": 20, "Car": 20}, links + ":owns rdfs:domain :Car .")
    made.export("shapes", tmp_path / "shapes.ttl")
    shapes = rdflib.Graph().parse(tmp_path / "shapes.ttl")
    (shape,) = (
        each for each in shapes.subjects(SH.targetSubjectsOf) if shapes.value(each, SH["class"])
    )
    assert shapes.value(shape, SH["class"]).endswith("Person")
    assert (float(shapes.value(shape, XT.degree)), int(shapes.value(shape, XT.evidence))) == (1, 20)
