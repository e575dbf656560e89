import csv
import io
import json
import subprocess
import sys
from typing import get_args

import pytest
import rdflib
from rdflib.compare import isomorphic
from rdflib.query import Result

import extensa
from extensa import datasets
from extensa.cli.query import QueryFormat
from extensa.kg.sparql.result_formats import FORMATS

pytestmark = pytest.mark.slow

EX = rdflib.Namespace("http://example.org/")
JOIN = """
    SELECT ?entity ?label ?class ?degree WHERE {
      ?m xt:status xt:Predicted ; xt:entity ?entity ; xt:class ?class ; xt:degree ?degree .
      ?entity fb:people.person.nationality fb:en.united_states ; rdfs:label ?label .
      FILTER (?degree >= 0.1)
    }"""
ABOUT_OAK = "SELECT ?p ?o { ex:oak ?p ?o FILTER (!isBlank(?o)) }"


def test_a_join_gives_the_same_rows_as_rdflib_over_the_files(cli, demo_folder):
    peer = rdflib.Graph()
    for path in [*datasets.example_files(), demo_folder / "memberships.ttl"]:
        peer.parse(path)
    expected = [(*map(str, row[:3]), float(row.degree)) for row in peer.query(JOIN)]
    rows = cli("query", demo_folder, JOIN, "--format", "tsv").rows
    found = [(row["entity"], row["label"], row["class"], float(row["degree"])) for row in rows]
    assert len(found) > 5
    assert sorted(found) == sorted(expected) == sorted(extensa.load(demo_folder).query(JOIN))


def test_each_form_has_its_python_type(trees):
    table = trees.query("SELECT ?h ?n ?none (?h > 1 AS ?tall) { ex:oak ex:height ?h ; ex:note ?n }")
    assert table.to_dicts() == [{"h": 40.123456, "n": "=1+1", "none": None, "tall": True}]
    assert trees.query("ASK { ex:oak a ex:Tree }") is True
    assert trees.query("ASK { ex:oak a ex:Fish }") is False
    built = trees.query("CONSTRUCT { ?c ex:has ?e } { ?e a ?c FILTER (?c = ex:Tree) }")
    assert set(built) == {(EX.Tree, EX.has, EX.oak), (EX.Tree, EX.has, EX.elm)}
    assert (EX.oak, EX["a.b..c"], EX["d.e.f"]) in trees.query("DESCRIBE ex:oak")


@pytest.mark.parametrize("unused", ["", "OPTIONAL { GRAPH ex:none { ?x ?y ?z } }"])
def test_the_union_holds_each_triple_once_and_keeps_blank_nodes(trees, unused):
    assert len(trees.query(f"SELECT ?c {{ ex:elm a ?c {unused} }}")) == 1
    assert trees.query(f"SELECT ?n {{ ex:elm ex:part/ex:size ?n {unused} }}")["n"] == [2]
    assert len(trees.query(f"SELECT ?m {{ ?m a xt:Membership {unused} }}")) == 3


def test_named_graphs_can_be_asked_about(trees):
    graphs = trees.query("SELECT DISTINCT ?g { GRAPH ?g { ?s ?p ?o } }")["g"]
    assert sorted(graphs) == [str(EX.one), str(EX.two), "urn:extensa:results"]
    assert trees.query("SELECT ?s FROM ex:one { ?s a ex:Tree }")["s"] == [str(EX.elm)]
    assert not trees.query("ASK FROM xt:results { ?s a ex:Tree }")
    assert len(trees.query("SELECT * { GRAPH xt:results { ?m xt:entity ?e } ?m xt:class ?c }")) == 3


def test_the_default_graph_of_several_holds_each_triple_once(trees):
    for graphs in ("FROM ex:one FROM ex:one", "FROM ex:one FROM ex:two"):
        assert trees.query(f"SELECT ?s {graphs} {{ ?s a ex:Tree }}")["s"] == [str(EX.elm)]


def test_a_relative_iri_is_resolved(trees):
    assert not trees.query("ASK { <oak> ?p ?o }")
    assert trees.query("BASE <http://example.org/> ASK { <oak> ?p ?o }")


def test_signs_in_values_are_not_operators(trees):
    numbers = " ".join(str(-number) for number in range(1, 11_001))
    assert len(trees.query(f"SELECT ?n {{ VALUES ?n {{ {numbers} }} }}")) == 11_000


def test_a_variable_may_be_named_like_a_label(cli, trees):
    query = "SELECT ?r ?r_label { ?r ex:note ?r_label }"
    assert cli("query", trees.folder, query).out.split() == ["r", "r_label", "ex:oak", "=1+1"]


def test_prefixes_are_predeclared_and_can_be_redeclared(trees):
    assert trees.query("ASK { ex:oak ex:a.b..c ex:d.e.f. xt:results prov:wasGeneratedBy ?run }")
    assert not trees.query("PREFIX ex: <urn:other:> ASK { ex:oak ?p ?o }")
    assert trees.query('SELECT ("ex:a.b.c" AS ?x) {}')["x"] == ["ex:a.b.c"]


@pytest.mark.parametrize("name", ["json", "xml", "tsv"])
def test_standard_row_formats_lose_nothing(cli, trees, name):
    text = cli("query", trees.folder, ABOUT_OAK, "--format", f"sparql-{name}").out
    rows = Result.parse(io.BytesIO(text.encode()), format=name)
    assert set(map(tuple, rows)) == set(map(tuple, trees.to_rdflib().query(ABOUT_OAK)))


@pytest.mark.parametrize(
    ("name", "syntax"),
    [("turtle", "turtle"), ("ntriples", "nt"), ("rdfxml", "xml"), ("jsonld", "json-ld")],
)
def test_graph_formats_lose_nothing(cli, trees, name, syntax):
    text = cli("query", trees.folder, "DESCRIBE ex:oak", "--format", name).out
    graph = rdflib.Graph().parse(data=text, format=syntax)
    assert (EX.oak, rdflib.RDF.type, EX["123"]) in graph
    assert isomorphic(graph, trees.query("DESCRIBE ex:oak"))


def test_the_command_offers_every_format():
    assert set(get_args(QueryFormat)) == {"table", "tsv", "json", *FORMATS}


def test_spreadsheet_formats_hold_no_formula(cli, trees):
    text = cli("query", trees.folder, ABOUT_OAK, "--format", "csv").out
    cells = {row["o"] for row in csv.DictReader(io.StringIO(text, newline=""))}
    assert {"'=1+1", 'tab\t, "quote" and\r\nline', "40.123456"} <= cells
    cells = {row["o"] for row in cli("query", trees.folder, ABOUT_OAK, "--format", "tsv").rows}
    assert {"'=1+1", "40.123456", str(EX.Tree)} <= cells
    text = cli(
        "query", trees.folder, """SELECT ("=it's"@en AS ?x) {}""", "--format", "sparql-tsv"
    ).out
    assert text == "?x\n'=it\\'s'@en\n"


def test_plain_formats(cli, trees):
    query = "SELECT ?s ?h { ?s ex:height ?h }"
    assert cli("query", trees.folder, query).out.split() == ["s", "h", "ex:oak", "40.123456"]
    as_json = cli("query", trees.folder, query, "--format", "json").out
    assert json.loads(as_json) == [{"s": str(EX.oak), "h": 40.123456}]
    assert cli("query", trees.folder, "ASK {}").out == "true\n"
    assert cli("query", trees.folder, "SELECT ?x { ?x a ex:None }", "--format", "tsv").out == "x\n"
    triples = cli("query", trees.folder, "CONSTRUCT WHERE { ?s ex:height ?h }", "--format", "tsv")
    assert [row["predicate"] for row in triples.rows] == [str(EX.height)]


def test_a_result_that_a_format_cannot_hold_is_refused(cli, trees):
    for query, name, message in [
        ("ASK {}", "turtle", "Choose table, tsv, json, sparql-json"),
        (r'SELECT ("\u0001" AS ?x) {}', "sparql-xml", "control character"),
        ("CONSTRUCT { ex:a <http://example.org/1> 1 } {}", "rdfxml", "Ask for JSON or Turtle"),
    ]:
        outcome = cli("query", trees.folder, query, "--format", name)
        assert (outcome.status, outcome.out) == (2, "")
        assert message in outcome.err


def test_the_query_may_come_from_a_file_or_stdin(cli, trees, tmp_path):
    (tmp_path / "ask.rq").write_text("ASK { ex:oak a ex:Tree }", encoding="utf-8-sig")
    assert cli("query", trees.folder, tmp_path / "ask.rq").out == "true\n"
    assert "absent.rq: No such file" in cli("query", trees.folder, tmp_path / "absent.rq").err
    command = [sys.executable, "-m", "extensa", "query", trees.folder, "-"]
    assert subprocess.run(command, input=b"ASK {}", capture_output=True).stdout == b"true\n"


def test_names_from_tables_come_back_as_written(cli, tmp_path):
    (tmp_path / "types.tsv").write_text("Oak, English\tTree\nElm\tTree\n")
    kb = extensa.enrich(extensa.KnowledgeGraph.from_files(tmp_path / "types.tsv"))
    query = "SELECT ?e (xt:degreeOf(?e, :Tree) AS ?d) { ?e a :Tree } ORDER BY ?e"
    assert kb.query(query) == [("Elm", 1), ("Oak, English", 1)]
    kb.save(tmp_path / "out")
    assert cli("query", kb.folder, query, "--format", "tsv").rows[1]["e"] == "Oak, English"
