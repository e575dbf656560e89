"""The default model on generated graphs, whose truth is known."""

import gc
import subprocess
import sys
import weakref
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from extensa.completion.saved_model import save_model
from extensa.embeddings.calibration.degrees import Explanation
from extensa.embeddings.evaluation.metrics import hide, measure
from extensa.embeddings.models.base import NewEntity, Vectors
from extensa.embeddings.models.default.config import Config
from extensa.embeddings.models.default.model import StackedTypeModel
from extensa.embeddings.models.error_detection import most_suspect
from extensa.kg._base.sparse import holds
from extensa.kg._base.tensor_store import TensorStore, from_tensors
from extensa.kg.memberships import Status

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def gaps(world, learned):
    shown, hidden = hide(world(900), 0.2, np.random.default_rng(1))
    return shown, hidden, learned(shown)


def predicted(learning):
    return learning.memberships[learning.memberships.status == Status.PREDICTED]


def test_hidden_types_are_found_with_degrees_that_hold(gaps):
    shown, hidden, learning = gaps
    found = measure(learning.memberships, hidden, shown.types)
    high = next(row for row in found.thresholds if row.degree == 0.7)
    assert found.mrr > 0.95
    assert high.precision > 0.95
    assert high.recall > 0.75
    assert np.median(learning.completeness) == pytest.approx(0.8, abs=0.04)


def test_a_class_that_a_coin_decides_gets_no_high_degree(gaps):
    rows = predicted(gaps[2])
    coins = rows[(rows.classes % 4 == 3) & (rows.classes // 4 == rows.entities % 6)]
    assert coins.degree.mean() == pytest.approx(0.3 * 0.2 / (1 - 0.3 * 0.8), abs=0.05)
    assert coins.degree.max() < 0.7


def test_every_run_measures_itself(gaps):
    assert gaps[2].quality.held_out > 30
    assert gaps[2].quality.hits_at_3 > 0.9


def test_classes_that_differ_in_completeness_are_told_apart(world, learned):
    facts = world(1800)
    missing = np.where(np.arange(24) % 8 == 0, 0.45, 0.05)
    shown, _ = hide(facts, missing[facts.types.indices], np.random.default_rng(0))
    certain = np.arange(24) % 4 != 3
    own = learned(shown).model.calibrator.calibration.frequencies[Explanation.OWN_GAP]
    assert own[certain] == pytest.approx(1 - missing[certain], abs=0.12)


@pytest.mark.parametrize("seed", range(2))
def test_a_complete_graph_gets_no_likely_prediction(world, learned, seed):
    assert predicted(learned(world(900, seed))).degree.max() < 0.5


def test_classes_that_never_go_together_share_one_degree(facts_of, learned):
    family = np.eye(4)[np.arange(800) % 4]
    sport = np.eye(3)[np.arange(800) // 4 % 3] * family[:, :1]
    sport[:16] = 0
    degrees = learned(facts_of(np.c_[family, family, sport])).memberships.matrix.toarray()
    # Nothing corroborates the gap, so the sports share a half.
    assert degrees[0, 8:] == pytest.approx(1 / 6, abs=0.06)
    assert degrees[0, 8:].sum() <= 0.501


def test_stated_completeness_overrides_the_estimate(gaps, learned):
    shown, _, estimated = gaps
    learning = learned(
        shown, reuse=estimated.model, completeness=1.0, class_completeness={shown.classes[0]: 0.8}
    )
    rows = predicted(learning)
    rows = rows[shown.types.sum(axis=1)[rows.entities] > 0]
    assert set(rows.classes[rows.degree > 0.01]) == {0}
    assert learning.completeness[:2] == pytest.approx([0.8, 1])


@pytest.mark.parametrize("count", [80, 1000])
def test_a_graph_with_no_signal_gets_no_high_degree(world, learned, count):
    random = np.random.default_rng(count)
    types = random.random((count, 24)) < np.linspace(0.02, 0.6, 24)
    facts = replace(world(count), types=csr_array(types.astype(np.float32)))
    assert predicted(learned(facts)).degree.max() < 0.5


@pytest.mark.parametrize("source", ["links", "text", "vectors"])
def test_untyped_entities_are_typed_from_any_one_source(world, learned, source):
    facts = world(360, links=source == "links", text=source == "text")
    truth = facts.types.toarray()
    texts = np.eye(6)[np.arange(360) % 6] + np.random.default_rng(0).normal(0, 0.1, (360, 6))
    vectors = Vectors(texts, texts, np.zeros((24, 6))) if source == "vectors" else None
    types = csr_array(truth * (np.arange(360) >= 36)[:, None])
    degrees = learned(replace(facts, types=types), vectors=vectors).memberships.matrix.toarray()
    certain = np.arange(24) % 4 != 3
    assert np.abs(degrees - truth)[:36, certain].max() < 0.3


def test_a_class_that_only_shows_in_the_spelling_of_names_is_found(world, facts_of, learned):
    facts, random = world(600), np.random.default_rng(0)
    plant = random.random(600) < 0.4
    stems = ["".join(random.choice(list("bcdfglmnprstaeiou"), 6)) for _ in plant]
    labels = np.char.add(stems, np.where(plant, "aceae", "idae")).tolist()
    asked = np.arange(600) < 60
    types = np.c_[facts.types.toarray(), plant & ~asked]
    degrees = learned(replace(facts_of(types), labels=labels)).memberships.matrix.toarray()[:, -1]
    assert degrees[asked & plant].min() > 0.3 > degrees[~plant].max()


def test_named_entities_whose_classes_are_all_small_are_learned_from(facts_of, learned):
    types = np.tile(np.eye(10)[np.arange(60) % 10], 3)
    types[0, 0] = 0
    rows = predicted(learned(replace(facts_of(types), labels=["Ash", "Ashen"] * 30))).of_entities(
        np.array([0])
    )
    assert rows.classes[rows.support.argmax()] == 0


def test_one_type_per_entity_predicts_no_second_one(world, facts_of, learned):
    facts = world(360)
    types = np.eye(6)[np.arange(360) % 6]
    types[:12] = 0
    types[20] = np.roll(types[20], 1)
    leaves = facts_of(types, facts.links, facts.descriptions, 6)
    learning = learned(leaves)
    rows = predicted(learning)
    likely = rows[rows.degree > 0.8]
    assert list(zip(likely.entities, likely.classes, strict=True)) == [
        (e, e % 6) for e in range(12)
    ]
    assert learning.memberships.entities[most_suspect(learning.memberships, leaves, 1)] == [20]


def test_audit_finds_wrong_types_and_spares_rare_classes(world, facts_of, learned):
    facts = world(600)
    types = np.c_[facts.types.toarray(), np.eye(600)[:, :10]]
    wrong = {(entity, (4 * (entity % 6) + 8) % 24) for entity in range(100, 110)}
    types[tuple(zip(*wrong, strict=True))] = 1
    facts = facts_of(types, facts.links, facts.descriptions, 6)
    rows = learned(facts).memberships
    suspects = rows[most_suspect(rows, facts, 10)]
    assert set(zip(suspects.entities, suspects.classes, strict=True)) == wrong


def test_new_entities_are_typed_from_text_types_or_links(gaps):
    new = [
        NewEntity(text="Something of Kind2"),
        NewEntity(types=[8]),
        NewEntity(outgoing=[(2, 5)]),
    ]
    found = gaps[2].model.predict_new(new, top=3)
    for row in range(3):
        rows = found.of_entities(np.array([row]))
        assert set(rows.classes[rows.degree > 0.6]) == {8, 9, 10}


def test_a_new_entity_gets_about_the_degrees_of_the_whole_block(gaps):
    shown, _, learning = gaps
    entity = NewEntity(text=shown.descriptions[2], outgoing=[(2, 5)])
    model, row = learning.model, np.zeros(1, int)
    features = model.extractor.vocabulary.describe([entity], model.extractor.features)
    whole = model._memberships(model.extractor.new_queries(row, features, row - 1, top=24), 1)
    assert model.predict_new([entity], top=24).degree == pytest.approx(whole.degree, abs=0.1)


def test_answers_on_demand_agree_with_the_stored_ones_after_loading(gaps, tmp_path):
    shown, _, learning = gaps
    save_model(learning.model, tmp_path / "model")
    loaded = from_tensors(StackedTypeModel, TensorStore(tmp_path / "model"), facts=shown)
    stored = learning.memberships[::97]
    scored = loaded.score(stored.entities, stored.classes)
    assert scored.support == pytest.approx(stored.support, abs=0.005)
    assert scored.status.tolist() == stored.status.tolist()
    again = loaded.predict(np.array([3]), top=24)
    assert again.degree == pytest.approx(
        learning.memberships.of_entities(np.array([3])).degree, abs=0.01
    )


def test_a_saved_model_serves_a_newer_graph(gaps, world, learned):
    shown, hidden = hide(world(500, seed=5), 0.2, np.random.default_rng(2))
    learning = learned(shown, reuse=gaps[2].model)
    assert (
        learning.model.networks.typed.weights["first"]
        is gaps[2].model.networks.typed.weights["first"]
    )
    assert measure(learning.memberships, hidden, shown.types).mrr > 0.95


def test_the_seed_decides_everything(world, learned):
    facts = world(120)
    first, again, other = (learned(facts, seed=seed).memberships for seed in (3, 3, 4))
    assert first.support.tobytes() == again.support.tobytes() != other.support.tobytes()


def test_blocks_outside_the_training_data_are_predicted_too(world, learned):
    shown, hidden = hide(world(1200), 0.2, np.random.default_rng(0))
    learning = learned(shown, config=Config(block_size=250, training_entities=300))
    assert len(learning.model.extractor.partition) > 4
    assert measure(learning.memberships, hidden, shown.types).mrr > 0.93
    asserted = learning.memberships[learning.memberships.status == Status.ASSERTED]
    assert len(asserted) == shown.types.nnz
    assert holds(shown.types, asserted.entities, asserted.classes).all()


def test_solved_blocks_are_freed_with_their_model(gaps):
    model = replace(gaps[2].model)
    model.predict(np.array([2]), top=1)
    block = weakref.ref(model._solved_block(0))
    assert block() is not None
    del model
    gc.collect()
    assert block() is None


def test_only_targets_that_are_like_the_typed_entities_get_predictions(world, facts_of, learned):
    facts = world(360)
    types = np.r_[facts.types.toarray(), np.zeros((62, 24))]
    types = np.c_[types, np.zeros((422, 600))]
    types[:6], types[6], types[12, 0] = 0, 1, 0
    # Sixty places, which the graph never types, lie in each other and have a familiar word.
    links = np.r_[facts.links, [(360 + n, 6, 360 + n // 2) for n in range(60)]]
    texts = [*facts.descriptions, *["kind1"] * 60, "kind1", "unheard"]
    facts = replace(facts_of(types, links, texts, 7), non_targets=np.array([0, 12]))
    learning = learned(replace(facts, entities=[f"urn:{chr(0x4E00 + n)}" for n in range(422)]))
    silent = [0, 6, 12, *range(360, 420), 421]
    assert np.setdiff1d(np.arange(422), predicted(learning).entities).tolist() == silent
    asked = learning.model.predict(np.array(silent), top=5)
    assert (asked.status == Status.ASSERTED).all()
    assert len(asked) == types[silent].sum()
    assert [note[-4:] for note in learning.notes] == [" 61.", ": 1."]


def test_a_small_graph_gets_its_assertions_and_a_reason(world, learned):
    learning = learned(world(12))
    assert learning.model is None
    assert (learning.memberships.status == Status.ASSERTED).all()
    assert "too small" in learning.notes[0]


def test_running_a_fitted_model_needs_no_torch(demo_folder):
    code = (
        "import sys, extensa; kb = extensa.load(sys.argv[1]);"
        "assert len(kb.complete_new(text='American singer')) and 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code, demo_folder], check=False).returncode == 0
