"""Refinement from end to end, on a generated building whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest

import extensa
from extensa.completion.refinement import refine_graph
from extensa.kg._base.parallel import Executor

pytestmark = pytest.mark.slow

EX = "http://example.org/"
PREFIXES = f"@prefix : <{EX}> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
AXIOMS = """
:Heat rdfs:subClassOf :Sensor . :Flow rdfs:subClassOf :Sensor . :Smoke rdfs:subClassOf :Sensor .
:Start rdfs:subClassOf :Command . :Stop rdfs:subClassOf :Command .
:Sensor rdfs:subClassOf :Point . :Command rdfs:subClassOf :Point . :Point rdfs:subClassOf :Part .
:Office rdfs:subClassOf :Room . :Lab rdfs:subClassOf :Room . :Manager rdfs:subClassOf :Person .
"""
KINDS = ["Heat", "Flow", "Smoke", "Start", "Stop"]
#: Start and stop commands look the same.
RELATIONS = ["heats", "feeds", "guards", "controls", "controls"]
GENERAL = range(0, 500, 7)


def building():
    random = np.random.default_rng(0)
    for n in range(502):
        stated = "" if n >= 500 else f"a :{'Point' if n in GENERAL else KINDS[n % 5]} ;"
        yield f":p{n} {stated} :{RELATIONS[3 if n == 501 else n % 5]} :r{random.integers(150)} ."
    # Plain rooms have a look of their own, and chance decides who is a manager.
    for n in range(150):
        kind = ["Room", "Office", "Lab"][n % 3]
        yield f":r{n} a :{kind} ; :has{kind}Plan :plan ."
        yield f":h{n} a :{'Manager' if random.random() < 0.65 else 'Person'} ; :worksFor :firm ."


def enriched(folder, axioms):
    (folder / "graph.ttl").write_text(PREFIXES + axioms + "\n".join(building()))
    return extensa.enrich(extensa.KnowledgeGraph.from_files(folder / "graph.ttl"))


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("building")
    enriched(folder, AXIOMS).save(folder / "result")
    return extensa.load(folder / "result")


def degrees(kb, prefix, numbers, class_):
    return np.array([kb.membership(f"{EX}{prefix}{n}", EX + class_).degree for n in numbers])


def test_a_general_type_is_refined_to_the_subclass(kb):
    for n in (n for n in GENERAL if n % 5 < 3):
        best = kb.complete(f"{EX}p{n}", top=1)[0]
        assert (best.class_, best.status) == (EX + KINDS[n % 5], "predicted")
        assert best.degree > 0.8


def test_subclasses_that_look_alike_give_way_to_the_class_above_them(kb):
    commands = [n for n in GENERAL if n % 5 >= 3][:6]
    assert degrees(kb, "p", [*commands, 501], "Command").min() > 0.75
    assert degrees(kb, "p", [*commands, 501], "Start").max() < 0.7
    assert "add up" in kb.explain(f"{EX}p501", EX + "Command")[0].reason


def test_a_final_type_is_not_refined(kb):
    assert degrees(kb, "r", range(0, 30, 3), "Office").max() < 0.1
    people = kb.members(f"<{EX}Manager>", top=1000)
    assert not [row for row in people if 0.6 < row.degree < 1]


def test_inherited_supertypes_come_last_and_stay_queryable(kb):
    assert not {EX + "Sensor", EX + "Part"} & set(kb.complete(f"{EX}p1", top=3)["class"])
    assert kb.membership(f"{EX}p1", EX + "Part").status == "entailed"


def test_a_refinement_is_explained_exported_and_measured(kb):
    assert "asserted to be in Point" in kb.explain(f"{EX}p0", EX + "Heat")[0].reason
    assert kb.members(f"<{EX}Heat>", top=1000)["entity"].count(f"{EX}p0") == 1
    assert f"{EX}p0\t{EX}Heat\t0." in (kb.folder / "memberships.tsv").read_text()
    (row,) = [p for p in kb.manifest.precision if (p.kind, p.degree) == ("refinement", 0.5)]
    assert row.source == "held-out cases"
    assert row.precision > 0.75


def test_a_new_entity_is_refined_even_from_a_class_without_members(kb):
    for general in ("Point", "Sensor"):
        rows = kb.complete_new(types=[EX + general], relations={EX + "feeds": EX + "r1"}, top=1)
        assert (rows[0].class_, rows[0].degree > 0.8) == (EX + "Flow", True)


def test_what_is_learned_owes_nothing_to_the_axioms(kb, tmp_path):
    bare = enriched(tmp_path, "")
    assert bare.learning.memberships.degree.tobytes() == kb.learning.memberships.degree.tobytes()
    assert not len(bare.result.refinements.memberships)


def test_substitutes_from_learning_agree_with_asking_the_model_again(tmp_path):
    kb = enriched(tmp_path, AXIOMS)
    assert kb.learning.substitutes.nnz
    kept, asked = (
        refine_graph(kb.graph, learning, kb.graph.schema.subclass_of, 0, Executor()).memberships
        for learning in (kb.learning, replace(kb.learning, substitutes=None))
    )
    assert (asked.degree > 0.8).sum() > 40
    assert abs(kept.matrix - asked.matrix).max() < 0.05


def test_a_doubted_axiom_refines_nothing(kb, tmp_path):
    (tmp_path / "graph.ttl").write_text(PREFIXES + AXIOMS + "\n".join(building()))
    graph = extensa.KnowledgeGraph.from_files(tmp_path / "graph.ttl")
    heat = graph.find_class(EX + "Heat")
    trusted = graph.schema.subclass_of[graph.schema.subclass_of[:, 0] != heat]
    found = refine_graph(graph, kb.learning, trusted, 0, Executor()).memberships
    assert len(found)
    assert heat not in found.classes
    assert found.of_entities(np.array([graph.find_entity(f"{EX}p0")])).degree.max(initial=0) < 0.5


def test_exceptions_among_final_types_get_no_sure_degree_and_no_stated_precision(tmp_path):
    lines = [PREFIXES, AXIOMS]
    for n in range(900):
        kind = ["Room", "Office", "Lab"][n % 3]
        stated = "Room" if n < 30 else kind
        lines.append(f":r{n} a :{stated} ; :has{kind}Plan :plan .")
    (tmp_path / "graph.ttl").write_text("\n".join(lines))
    kb = extensa.enrich(extensa.KnowledgeGraph.from_files(tmp_path / "graph.ttl"))
    assert degrees(kb, "r", range(1, 30, 3), "Office").min() > 0.25
    assert kb.result.refinements.memberships.degree.max() <= 0.6
    assert not [row for row in kb.manifest.precision if row.kind == "refinement" and row.cases]
