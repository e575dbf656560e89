import hashlib
import inspect
import json

import numpy as np
import pytest

import extensa
from extensa import InputError, KnowledgeGraph, datasets
from extensa.reasoning.induction.induce import induce

FB = "http://rdf.freebase.com/ns/"


@pytest.fixture(scope="module")
def graph():
    return datasets.example()


def test_the_api_and_the_command_write_the_same_bytes(graph, demo_folder, tmp_path, snapshot):
    stages = []
    kb = extensa.enrich(graph, progress=lambda stage, done, total: stages.append(done <= total))
    kb.save(tmp_path / "out")
    assert snapshot(tmp_path / "out") == snapshot(demo_folder)
    assert stages
    assert all(stages)
    opened = extensa.load(tmp_path / "out")
    assert kb.complete_new(text="English singer") == opened.complete_new(text="English singer")
    assert kb.audit() == opened.audit()


def test_the_manifest_records_the_run(demo_folder):
    manifest = json.loads((demo_folder / "manifest.json").read_text())
    assert (manifest["format_version"], manifest["seed"]) == (3, 0)
    assert {each["name"]: each["sha256"] for each in manifest["inputs"]} == {
        path.name: hashlib.sha256(path.read_bytes()).hexdigest()
        for path in datasets.example_files()
    }
    assert 0.5 < manifest["quality"]["mrr"] <= 1
    assert manifest["settings"]["model"] == "default"


def test_the_ontology_changes_neither_what_is_learned_nor_what_is_induced(demo):
    bare = extensa.enrich(KnowledgeGraph.from_files(datasets.example_files()[0]))
    assert np.array_equal(bare.learning.memberships.score, demo.learning.memberships.score)
    # The ontology's file also labels the classes, which induction may read.
    graph = demo.graph.amended(remove_axioms=demo.graph.schema.subclass_of)
    assert list(induce(graph, demo.result.learned).to_table()) == list(demo.hierarchy.to_table())


def test_a_saved_model_serves_a_newer_graph(demo_folder, tmp_path):
    newer = tmp_path / "newer.ttl"
    newer.write_text(
        f"@prefix fb: <{FB}> .\n"
        "fb:en.a_newcomer a fb:people.person, fb:a.new_class ; fb:film.actor.film fb:en.star_wars ."
    )
    graph = KnowledgeGraph.from_files(*datasets.example_files(), newer)
    extensa.enrich(graph, reuse=demo_folder).save(tmp_path / "out")
    kb = extensa.load(tmp_path / "out")
    assert kb.complete("fb:en.a_newcomer", top=1)["class"] == [FB + "film.actor"]
    assert kb.manifest.inputs[-1].role == "model"


def test_completeness_can_be_overridden(graph, demo):
    kb = extensa.enrich(graph, reuse=demo, completeness=0.5, class_completeness={"Film actor": 1})
    shares = {row.class_label: row.completeness for row in kb.class_completeness()}
    assert shares.pop("Film actor") == pytest.approx(1, abs=0.01)
    assert set(shares.values()) == {0.5}
    assert kb.manifest.counts["predicted"] > demo.manifest.counts["predicted"]
    assert kb.membership("Frank Sinatra", "Film actor").degree < 0.5
    assert "by your setting" in kb.summary()


def test_decisions_are_kept_to(cli, demo, demo_folder, tmp_path):
    accepted, rejected = demo.complete(["Frank Sinatra", "Ella Fitzgerald"], top=1)
    edge = next(row for row in demo.comparison if row.verdict == "new")
    suspect = demo.audit(top=1)[0]
    entries = [
        {"entity": accepted.entity, "class": accepted.class_, "decision": "accept"},
        {"entity": rejected.entity, "class": rejected.class_, "decision": "reject"},
        {"entity": suspect.entity, "class": suspect.class_, "decision": "accept"},
        {"subclass": edge.subclass, "superclass": edge.superclass, "decision": "reject"},
    ]
    path = tmp_path / "decisions.json"
    path.write_text(json.dumps({"format": "extensa-decisions", "version": 1, "decisions": entries}))
    files, out = datasets.example_files(), tmp_path / "out"
    assert cli("enrich", *files, "-o", out, "--decisions", path, "--reuse", demo_folder).status == 0

    kb = extensa.load(out)
    assert kb.membership(*accepted[:2]).status == "asserted"
    assert rejected.class_ not in kb.complete(rejected.entity, top=1000)["class"]
    assert kb.explain(*rejected[:2])[0].reason == "A curator rejected it."
    assert f"{rejected.entity}\t{rejected.class_}\t" not in (out / "memberships.tsv").read_text()
    assert suspect[:2] not in [row[:2] for row in kb.audit(top=100)]
    assert edge[:2] not in [row[:2] for row in kb.comparison]


@pytest.mark.parametrize("model", ["default", "ontods"])
@pytest.mark.slow
def test_vectors_are_stored_with_the_model_and_named_without_their_path(graph, tmp_path, model):
    words = sorted({word for text in graph.facts.descriptions for word in text.lower().split()})
    rows = np.random.default_rng(0).normal(size=(len(words), 8)).round(3)
    path = tmp_path / "glove.txt"
    lines = (" ".join([word, *map(str, row)]) for word, row in zip(words, rows, strict=True))
    path.write_text("\n".join(lines), encoding="utf-8")
    kb = extensa.enrich(graph, model=model, vectors=path)
    kb.save(tmp_path / "out")
    path.unlink()
    assert "entities got a vector from glove.txt" in " ".join(kb.summary().split())
    assert str(tmp_path) not in (tmp_path / "out" / "manifest.json").read_text()
    opened = extensa.load(tmp_path / "out")
    assert opened.complete_new(text="american actor") == kb.complete_new(text="american actor")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "bert"}, "no model 'bert'"),
        ({"seed": -1}, "seed is -1"),
        ({"trials": 3}, "needs no tuning"),
        ({"model": "onto", "vectors": "glove.txt"}, "uses no vectors"),
        ({"vectors": "glove.txt", "encoder": "a-model"}, "Choose one"),
        ({"completeness": 80}, "completeness is 80"),
        ({"completeness": float("nan")}, "completeness is nan"),
        ({"class_completeness": {"Person": 0}}, "Person is 0"),
        ({"class_completeness": {"Persn": 0.5}}, "nearest"),
        ({"strictness": 2}, "strictness is 2"),
        ({"device": "tpu"}, "no device 'tpu'"),
        ({"device": "cuda:99"}, "not available"),
        ({"decisions": "absent.json"}, r"absent\.json"),
        ({"reuse": "absent"}, "absent is not an extensa result"),
    ],
)
def test_a_bad_setting_is_refused_before_any_work(graph, settings, message):
    with pytest.raises(InputError, match=message):
        extensa.enrich(graph, progress=lambda *_: pytest.fail("work began"), **settings)


def test_a_reused_model_must_exist_and_keeps_its_vectors(graph, demo, tiny):
    with pytest.raises(InputError, match="has no model"):
        extensa.enrich(graph, reuse=tiny)
    with pytest.raises(InputError, match="its own settings"):
        extensa.enrich(graph, reuse=demo, vectors="glove.txt")
    with pytest.raises(InputError, match="trained with no corpus"):
        extensa.enrich(graph, reuse=demo, corpus="book.txt")


@pytest.mark.slow
def test_a_corpus_may_be_a_generator(graph, tmp_path):
    (tmp_path / "book.txt").write_text("Frank Sinatra sang in the old town of Kyoto. " * 50)
    kb = extensa.enrich(graph, corpus=tmp_path.glob("*.txt"))
    assert [each.name for each in kb.manifest.inputs if each.role == "corpus"] == ["book.txt"]


def test_help_shows_every_keyword_and_a_misspelt_one_is_refused(graph):
    assert {"graph", "seed", "strictness"} < set(inspect.signature(extensa.enrich).parameters)
    with pytest.raises(TypeError, match="strictness"):
        extensa.evaluate(graph, strictness=0.5)
