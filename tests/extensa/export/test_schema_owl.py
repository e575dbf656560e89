"""The proposals as OWL 2 DL, and as a patch."""

import shutil
import subprocess
from pathlib import Path

import pyoxigraph as ox
import pytest

from extensa import InputWarning, KnowledgeGraph
from extensa.curation.decisions import Decisions
from extensa.curation.patch import stated, write_patch
from extensa.curation.statements import Kind, Statement
from extensa.export.hermit import find_schema_conflicts
from extensa.kg.memberships import Memberships
from extensa.pipeline import from_memberships

EX = "http://example.org/"
JARS = Path("/usr/share/java")
GROUPS = {"Person Male": 30, "Person Female": 30, "Firm": 30, "City": 30, "Lake": 100}
AXIOMS = "Male<Person Female<Person"
LINKS = "".join(
    f":e{n} :home :e{90 + n % 30} ; :spouse :e{n ^ 1} ; :age {n} .:e{90 + n % 30} :homeOf :e{n} .\n"
    for n in range(60)
) + "".join(f":e{n} :owns :e120 .\n" for n in range(90))


@pytest.fixture(scope="module")
def made(reasoned):
    kb = reasoned(GROUPS, LINKS, AXIOMS)
    assert len({row.kind for row in kb.schema}) == 8
    assert any(" or " in row.object for row in kb.schema)
    return kb


def judged(*paths):
    graph = KnowledgeGraph.from_files(*paths)
    kb = from_memberships(graph, Memberships.from_asserted(graph.facts.types))
    return {row[:3]: row.verdict for row in kb.schema}


def all_confirmed(schema):
    """Declaring a value in a class also declares that there is a value."""
    names = {row[:3] for row in schema}
    names |= {("required", c, text.split()[0]) for kind, c, text in names if kind == "qualified"}
    return dict.fromkeys(names, "confirmed")


@pytest.mark.parametrize("name", ["schema.owl", "schema.ttl"])
def test_the_export_declares_just_the_proposals(made, source_file, tmp_path, name):
    made.export("schema", tmp_path / name)
    again = judged(source_file(GROUPS, LINKS, AXIOMS), tmp_path / name)
    assert again == all_confirmed(made.schema)


@pytest.mark.slow
@pytest.mark.skipif(not (JARS / "owlapi-apibinding.jar").exists(), reason="needs libowlapi-java")
def test_the_owl_api_finds_owl_2_dl_and_every_degree(made, tmp_path):
    made.export("schema", path := tmp_path / "schema.owl")
    command = [
        "java",
        "-cp",
        f"{JARS}/*",
        Path(__file__).with_name("OwlSummary.java"),
        "",
        "",
        path,
    ]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "violation" not in printed
    assert printed.count("urn:extensa:degree") == printed.count("urn:extensa:evidence")
    assert printed.count("urn:extensa:degree") == sum(row.kind != "inverse" for row in made.schema)


def test_what_owl_2_dl_forbids_is_left_out(reasoned, tmp_path):
    turtle = LINKS + ':e0 :owns "nothing" . :age a owl:AnnotationProperty .'
    with pytest.warns(InputWarning, match="Left out"):
        reasoned(GROUPS, turtle, AXIOMS).export("schema", tmp_path / "schema.ttl")
    text = (tmp_path / "schema.ttl").read_text()
    assert [name for name in ("/owns", "/age", "/home") if name in text] == ["/home"]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("java"), reason="needs Java")
def test_hermit_names_a_proposal_that_empties_a_class(made, reasoned):
    assert find_schema_conflicts(made.schema) == []
    turtle = """:Robot owl:disjointWith :Person ;
        rdfs:subClassOf [ owl:onProperty :age ; owl:someValuesFrom xsd:integer ] ."""
    found = find_schema_conflicts(reasoned(GROUPS, LINKS + turtle, AXIOMS).schema)
    assert found == [("domain(:age, :Person)", (EX + "Robot",))]


def patched(graph, decisions, path):
    store = ox.Store()
    store.extend(graph.quads())
    store.update(write_patch(decisions, graph, syntax="sparql"))
    store.dump(path, ox.RdfFormat.N_QUADS)
    return path


def test_a_patch_adds_accepted_axioms_and_deletes_rejected_ones(made, tmp_path):
    axioms = [Statement(Kind(row.kind), row.subject, row.object) for row in made.schema]
    accepted, rejected = (Decisions(dict.fromkeys(axioms, choice)) for choice in (True, False))
    first = patched(made.graph, accepted, tmp_path / "first.nq")
    assert judged(first) == all_confirmed(made.schema)

    graph = KnowledgeGraph.from_files(first)
    plain = {each for each in axioms if each.kind != "required" and " " not in each.object}
    assert stated(accepted, graph) == plain
    assert write_patch(accepted, graph, syntax="turtle") == ""
    with pytest.warns(InputWarning, match="can't remove") as caught:
        second = judged(patched(graph, rejected, tmp_path / "second.nq"))
    assert {name for name, verdict in second.items() if verdict == "new"} == {x[:3] for x in plain}
    assert len(caught) == len(axioms) - len(plain)


def test_a_patch_adds_and_deletes_links_in_their_graph(tmp_path):
    (tmp_path / "graph.trig").write_text(
        f"@prefix : <{EX}> . :a a :A . :b a :A . :g {{ :a :knows :b . :b :knows :b }}"
    )
    graph = KnowledgeGraph.from_files(tmp_path / "graph.trig")
    links = [Statement(Kind.LINK, EX + a, EX + b, EX + "knows") for a, b in ("ab", "ba", "bb")]
    decisions = Decisions(dict(zip(links, [False, True, True], strict=True)))
    after = KnowledgeGraph.from_files(patched(graph, decisions, tmp_path / "after.nq"))
    assert after.links.tolist() == [[1, 0, 0], [1, 0, 1]]
    assert sum(quad.graph_name == ox.NamedNode(EX + "g") for quad in after.quads()) == 2
