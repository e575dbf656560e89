"""A judged sample settles which gaps are real, and other decisions do not."""

import json

import numpy as np
import pytest

import extensa

pytestmark = pytest.mark.slow

EX = "http://example.org/"


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    """All tenants are insured, though only 65% are so typed. Chance marries 65% of the owners."""
    random, lines = np.random.default_rng(0), [f"@prefix : <{EX}> ."]
    for number in range(900):
        group, extra = (("Owner", "Married"), ("Tenant", "Insured"), ("Guest", "Guest"))[number % 3]
        types = ["Person", group, *[extra] * (random.random() < 0.65)]
        lines.append(f":p{number} a :{', :'.join(types)} ; :as{group} :p{random.integers(900)} .")
    path = tmp_path_factory.mktemp("sample") / "people.ttl"
    path.write_text("\n".join(lines))
    return extensa.KnowledgeGraph.from_files(path)


@pytest.fixture(scope="module")
def first(graph):
    return extensa.enrich(graph)


def answers(pairs, path):
    entries = [
        {
            "entity": pair.entity,
            "class": pair.class_,
            "decision": "accept" if pair.class_ == EX + "Insured" else "reject",
        }
        for pair in pairs
    ]
    path.write_text(json.dumps({"format": "extensa-decisions", "version": 1, "decisions": entries}))
    return path


def best_degrees(kb, name):
    return [
        row.degree for row in kb.complete(top=1) if row.class_ == EX + name and row.support > 0.4
    ]


def measured(kb):
    return {row.degree: row for row in kb.manifest.precision if row.source == "judged sample"}


def test_without_a_sample_nothing_is_likely_and_no_precision_is_claimed(first):
    assert 0.3 < max(first.complete(top=1)["degree"]) < 0.5
    assert {row.precision for row in first.manifest.precision if "further" in row.kind} == {None}
    assert "not measured" in first.summary()


def test_a_larger_sample_begins_with_the_smaller(first):
    assert list(first.sample(size=40))[:10] == list(first.sample(size=10))
    with pytest.raises(extensa.InputError, match="size"):
        first.sample(size=0)


@pytest.mark.parametrize("reuse", [True, False])
def test_the_answers_recalibrate_degrees_and_completeness(graph, first, tmp_path, reuse):
    pairs = first.sample()
    options = {"reuse": first} if reuse else {"seed": 1}
    extensa.enrich(graph, decisions=answers(pairs, tmp_path / "d.json"), **options).save(
        tmp_path / "out"
    )
    kb = extensa.load(tmp_path / "out")
    assert np.median(best_degrees(kb, "Insured")) > 0.8
    assert max(best_degrees(kb, "Married")) < 0.15
    rows = {row.class_label: row for row in kb.class_completeness()}
    assert rows["Insured"].completeness == pytest.approx(rows["Insured"].members / 300, abs=0.05)
    assert rows["Married"].completeness > 0.95
    assert measured(kb)[0].cases >= 45
    assert measured(kb)[0.5].low < measured(kb)[0.5].precision == 1
    assert "judged pairs" in " ".join(kb.summary().split())
    assert not set(kb.sample()) & set(pairs)

    stored = kb.learning.memberships[kb.learning.memberships.support > 0.4][::7]
    again = kb.learning.model.score(stored.entities, stored.classes)
    assert again.degree == pytest.approx(stored.degree, abs=0.01)


def test_the_reused_result_is_left_as_it_was(graph, first, tmp_path):
    before = first.complete_new(types=["Tenant"])
    extensa.enrich(graph, decisions=answers(first.sample(), tmp_path / "d.json"), reuse=first)
    assert first.complete_new(types=["Tenant"]) == before


def test_decisions_picked_from_a_list_measure_nothing(graph, first, tmp_path):
    picked = [row for row in first.complete(top=1) if row.class_ == EX + "Insured"]
    picked = sorted(picked, key=lambda row: -row.degree)[:50]
    kb = extensa.enrich(graph, decisions=answers(picked, tmp_path / "d.json"), reuse=first)
    assert not measured(kb)
    assert max(kb.complete(top=1)["degree"]) < 0.5


def test_the_command_lists_pairs_to_fill_in(cli, first, tmp_path):
    first.save(tmp_path / "out")
    rows = cli("sample", tmp_path / "out", "--size", 7, "--format", "tsv").rows
    listed = [(row["entity"], row["class"], row["decision"]) for row in rows]
    assert listed == [pair[:3] for pair in first.sample(size=7)]


@pytest.fixture(scope="module")
def sensors(tmp_path_factory):
    """Four kinds of sensor, of which some are typed only as a sensor, and some not at all."""
    random = np.random.default_rng(0)
    lines = [f"@prefix : <{EX}> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."]
    lines += [f":Kind{kind} rdfs:subClassOf :Sensor ." for kind in range(4)]
    lines += [f":room{number} a :Room ." for number in range(40)]
    for number in range(600):
        kind, stated = number % 4, random.choice(3, p=[0.7, 0.15, 0.15])
        types = [f"a :Kind{kind} ;", "a :Sensor ;", ""][stated]
        lines.append(f":s{number} {types} :measures{kind} :room{random.integers(40)} .")
    path = tmp_path_factory.mktemp("sample") / "sensors.ttl"
    path.write_text("\n".join(lines))
    return extensa.enrich(extensa.KnowledgeGraph.from_files(path))


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_refinements_and_untyped_entities_are_measured_and_recalibrated(sensors, tmp_path, answer):
    kinds = ["refinement", "untyped entity"]
    before = {row.kind: row for row in sensors.manifest.precision if row.degree == 0.5}
    assert all(before[kind].source == "held-out cases" for kind in kinds)
    assert min(before[kind].predictions for kind in kinds) > 70

    lines = [f"{pair.entity}\t{pair.class_}\t{answer}\n" for pair in sensors.sample(size=40)]
    (tmp_path / "answers.tsv").write_text("entity\tclass\tdecision\n" + "".join(lines))
    kb = extensa.enrich(sensors.graph, decisions=tmp_path / "answers.tsv", reuse=sensors)
    after = {(row.kind, row.degree): row for row in kb.manifest.precision}
    for kind in kinds:
        assert after[kind, 0].cases >= 10
        assert after[kind, 0].precision == (answer == "yes")
        assert (after[kind, 0.5].predictions > 40) == (answer == "yes")
        assert after[kind, 0.5].source != "held-out cases"


def test_a_general_type_that_is_refined_is_not_suspect(sensors):
    assert EX + "Sensor" not in sensors.audit(top=20)["class"]


def test_a_type_above_another_asserted_one_is_not_suspect(sensors):
    graph = sensors.graph
    entity = graph.type_pairs[graph.type_pairs[:, 1] == graph.find_class("Kind0")][0, 0]
    added = [(entity, graph.find_class("Sensor")), (entity, graph.find_class("Room"))]
    listed = extensa.enrich(graph.amended(add_types=added), reuse=sensors).audit(top=1000)
    own = {row.class_ for row in listed if row.entity == graph.entities[entity]}
    assert own == {EX + "Kind0", EX + "Room"}


def test_a_few_accepted_types_hardly_move_the_supports_of_a_reused_model(sensors):
    graph, pairs = sensors.graph, sensors.sample(size=40)
    added = [(graph.find_entity(pair.entity), graph.find_class(pair.class_)) for pair in pairs]
    again = extensa.enrich(graph.amended(add_types=added), reuse=sensors)
    others = [pair[:2] for pair in sensors.sample(size=80)][40:]
    moved = [again.membership(*pair).support - sensors.membership(*pair).support for pair in others]
    assert np.abs(moved).max() < 0.15
