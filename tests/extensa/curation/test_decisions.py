"""The decisions file, and the patches that come of it."""

import json
from itertools import permutations, product

import pyoxigraph as ox
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

from extensa import InputError, KnowledgeGraph
from extensa.curation.decisions import Decisions
from extensa.curation.patch import write_patch
from extensa.curation.statements import Kind, Statement
from extensa.kg._base.errors import InputWarning

EX = "http://example.org/"
PREFIXES = f"""
@prefix : <{EX}> . @prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix fb: <http://rdf.freebase.com/ns/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
#: One fact stated twice, once backwards; an equivalence; and a named graph.
SOURCE = """
:x a :A, :B ; :knows :y . :y a :C ; wdt:P31 :C . :B fb:type.type.instance :y . :x :likes :A .
:A rdfs:subClassOf :C . :B owl:equivalentClass :C .
:g { :x a :A . :z a :A . :A rdfs:subClassOf :C }
"""
STATEMENTS = [
    *(Statement(Kind.TYPE, EX + e, EX + c) for e, c in product("xyz", "ABC")),
    *(Statement(Kind.SUBCLASS, EX + a, EX + b) for a, b in permutations("ABC", 2)),
]


def read(folder, text, name="source.trig"):
    (folder / name).write_text(text, encoding="utf-8")
    return KnowledgeGraph.from_files(folder / name)


def on(kind, subject, target, accepted):
    return Decisions({Statement(kind, EX + subject, EX + target): accepted})


def stated(graph):
    return {Statement(Kind.TYPE, *pair) for pair in graph.memberships()} | {
        Statement(Kind.SUBCLASS, *pair) for pair in graph.subclass_axioms()
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("decisions")


@pytest.fixture(scope="module")
def graph(folder):
    return read(folder, PREFIXES + SOURCE)


@pytest.mark.filterwarnings("ignore:Accepting .* equivalent")
@given(accepts=st.dictionaries(st.sampled_from(STATEMENTS), st.booleans()))
def test_patching_a_store_and_applying_decisions_agree_with_set_algebra(folder, graph, accepts):
    Decisions(accepts).save(folder / "decisions.json")
    decisions = Decisions.from_file(folder / "decisions.json")
    expected = {each for each in stated(graph) | accepts.keys() if accepts.get(each, True)}
    assert stated(decisions.apply(graph)) == expected

    store = ox.Store()
    store.load(PREFIXES + SOURCE, ox.RdfFormat.TRIG)
    store.update(write_patch(decisions, graph, syntax="sparql"))
    patched = read(folder, store.dump(format=ox.RdfFormat.N_QUADS).decode(), "patched.nq")
    assert stated(patched) == expected
    assert store.query(f"ASK {{ <{EX}x> <{EX}likes> <{EX}A> }}")


def test_a_patch_speaks_the_property_and_the_named_graph_of_the_source(tmp_path):
    graph = read(tmp_path, PREFIXES + ":g { :x wdt:P31 :A . :y wdt:P31 :B }")
    dataset = rdflib.Dataset()
    dataset.update(write_patch(on(Kind.TYPE, "x", "B", True), graph, syntax="sparql"))
    assert [tuple(map(str, quad)) for quad in dataset.quads()] == [
        (EX + "x", "http://www.wikidata.org/prop/direct/P31", EX + "B", EX + "g")
    ]


def test_what_the_source_states_already_is_not_added_again(graph):
    assert write_patch(on(Kind.TYPE, "z", "A", True), graph, syntax="turtle") == ""


def test_a_result_that_honoured_decisions_still_patches_its_source(graph):
    decisions = Decisions({STATEMENTS[0]: False, STATEMENTS[2]: True})
    amended = decisions.apply(graph)
    assert write_patch(decisions, amended, syntax="sparql") == write_patch(
        decisions, graph, syntax="sparql"
    )


def test_turtle_adds_and_warns_of_what_it_cannot_delete(graph):
    decisions = Decisions({STATEMENTS[1]: False, STATEMENTS[2]: True})
    with pytest.warns(InputWarning, match="Turtle can only add"):
        patch = write_patch(decisions, graph, syntax="turtle")
    added = rdflib.Graph().parse(data=patch, format="turtle")
    assert set(added) == {(rdflib.URIRef(EX + "x"), rdflib.RDF.type, rdflib.URIRef(EX + "C"))}
    assert f"# <{EX}x> <{rdflib.RDF.type}> <{EX}B> ." in patch


def test_an_axiom_inside_a_class_expression_is_reported(tmp_path):
    graph = read(
        tmp_path, PREFIXES + ":x a :A . :A rdfs:subClassOf [ owl:intersectionOf (:B :C) ] ."
    )
    with pytest.warns(InputWarning, match="can't remove .*A> under .*B>"):
        patch = write_patch(on(Kind.SUBCLASS, "A", "B", False), graph, syntax="sparql")
    assert "DELETE" not in patch


def test_names_that_look_like_sparql_stay_names(tmp_path):
    name = "x> } ; DROP ALL # \\u000A"
    graph = read(tmp_path, f"{name}\tcat\nRex\tdog\n", "pets.tsv")
    store = ox.Store()
    store.extend(graph.quads())
    store.update(
        write_patch(Decisions({Statement(Kind.TYPE, name, "dog"): True}), graph, syntax="sparql")
    )
    assert {(quad.subject.value, quad.object.value) for quad in store} == {
        (graph.iri(entity), graph.iri(kind))
        for entity, kind in [*graph.memberships(), (name, "dog")]
    }


def test_unknown_names_are_skipped_with_a_warning(graph):
    decisions = Decisions({STATEMENTS[0]: True, **on(Kind.TYPE, "nobody", "A", True).accepts})
    with pytest.warns(InputWarning, match="skipped: 1, the first on .*nobody"):
        assert stated(decisions.apply(graph)) == stated(graph)
    with pytest.warns(InputWarning, match="skipped"):
        assert "nobody" not in write_patch(decisions, graph, syntax="sparql")


def test_decisions_on_another_graph_are_refused(graph):
    decisions = on(Kind.TYPE, "nobody", "A", True)
    with pytest.raises(InputError, match="None of the decisions is about this graph"):
        decisions.apply(graph)
    with pytest.raises(InputError, match="None of the decisions is about this graph"):
        write_patch(decisions, graph, syntax="sparql")


@pytest.mark.filterwarnings("error")
def test_an_axiom_that_closes_a_cycle_is_warned_of_unless_the_cycle_is_broken(graph):
    closing = on(Kind.SUBCLASS, "B", "A", True)
    with pytest.warns(InputWarning, match="Accepting B under A makes the two equivalent"):
        write_patch(closing, graph, syntax="sparql")
    Decisions({**closing.accepts, **on(Kind.SUBCLASS, "A", "C", False).accepts}).apply(graph)
    on(Kind.SUBCLASS, "B", "C", True).apply(graph)


def test_every_kind_of_decision_is_saved_and_resolved(graph, tmp_path):
    link = Statement(Kind.LINK, EX + "x", EX + "y", EX + "knows")
    functional = Statement(Kind.FUNCTIONAL, EX + "knows", "")
    accepts = {link: False, functional: True, STATEMENTS[1]: True, STATEMENTS[2]: True}
    decisions = Decisions(accepts, bulk=frozenset([STATEMENTS[1]]))
    decisions.save(tmp_path / "decisions.json")
    assert Decisions.from_file(tmp_path / "decisions.json") == decisions
    assert decisions.axioms == {("functional", EX + "knows", ""): True}
    resolved = decisions.resolve(graph)
    assert resolved.judged_types.tolist() == [[graph.find_entity(":x"), graph.find_class(":C")]]
    assert (len(resolved.rejected_links), resolved.unknown) == (1, ())


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_a_table_filled_in_with_a_spreadsheet_is_read(tmp_path, separator):
    rows = ["entity|class|decision", '"x, ""the"" first"|A|Yes', "y|A|", "z|A| n", "w|A"]
    (tmp_path / "sample.csv").write_text("\r\n".join(rows).replace("|", separator), "utf-8-sig")
    assert Decisions.from_file(tmp_path / "sample.csv").accepts == {
        Statement(Kind.TYPE, 'x, "the" first', "A"): True,
        Statement(Kind.TYPE, "z", "A"): False,
    }


def document(*entries, version=1):
    return json.dumps({"format": "extensa-decisions", "version": version, "decisions": entries})


ENTRY = {"entity": "x", "class": "A", "decision": "accept"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_by_an_editor_reads_the_same(tmp_path, encoding):
    path = tmp_path / "decisions.json"
    path.write_text(document(ENTRY, ENTRY | {"decision": "Accept"}), encoding=encoding)
    assert Decisions.from_file(path) == Decisions({Statement(Kind.TYPE, "x", "A"): True})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "No such file"),
        ('{"format":\n oops', "not JSON.*line 2"),
        ("[" * 100_000, "not JSON"),
        ("[]", "not a decisions file"),
        (document(version=2), "newer extensa"),
        (document(ENTRY, {"entity": "x"}), 'decision 2: give "decision"'),
        (document(ENTRY | {"decision": "maybe"}), "decision 1: the decision is 'maybe'"),
        (document(ENTRY, ENTRY | {"decision": "reject"}), "decision 2: .* both accepted and rej"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_by_name_and_place(tmp_path, text, message):
    path = tmp_path / "decisions.json"
    if text is not None:
        path.write_text(text)
    with pytest.raises(InputError, match=f"decisions.json.*{message}"):
        Decisions.from_file(path)
