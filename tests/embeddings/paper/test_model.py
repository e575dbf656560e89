import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load, save
from sklearn.metrics import roc_auc_score

import extensa
from extensa import datasets
from extensa.embeddings.models.base import NewEntity, Settings
from extensa.embeddings.models.ontods import model as paper_model
from extensa.embeddings.models.ontods.model import OntoDSModel
from extensa.kg._base.errors import InputError
from extensa.kg._base.parallel import Executor
from extensa.kg._base.tensor_store import from_tensors, to_tensors
from extensa.kg.memberships import Status

pytestmark = pytest.mark.slow

SOME = np.arange(0, 400, 7)


@pytest.fixture(scope="module", params=["ds", "onto", "ontods"])
def model(request, world):
    return OntoDSModel.fit(*world, Settings(model=request.param), Executor())


def assert_same(left, right):
    for name, array in to_tensors(left).items():
        np.testing.assert_allclose(array, to_tensors(right)[name], atol=1e-6, err_msg=name)


def test_assertions_have_degree_one_and_the_rest_their_support(model):
    found = model.predict(np.arange(400), top=13)
    asserted = found.status == Status.ASSERTED
    assert np.array_equal(asserted, model.facts.types.toarray().ravel() > 0)
    assert np.array_equal(found.degree, np.where(asserted, 1, found.support))
    for column in range(1, 13):
        assert 0.7 < roc_auc_score(asserted[column::13], found.support[column::13]) < 0.98


@pytest.mark.parametrize("top", [0, 2, 100])
def test_predict_keeps_the_asserted_the_significant_and_the_best(model, top, monkeypatch):
    monkeypatch.setattr(paper_model, "_SHARD_CELLS", 300)
    every = model.score(np.repeat(SOME, 13), np.tile(np.arange(13), len(SOME)))
    assert_same(model.predict(SOME, top=top), every[(every.degree >= 0.05) | (every.ranks() < top)])


def test_nothing_asked_nothing_given(model):
    none = SOME[:0]
    assert len(model.predict(none, top=3)) == len(model.predict_new([], top=3)) == 0
    assert len(model.score(none, none)) == 0


def test_a_new_entity_is_scored_like_its_twin_after_save_and_load(model, world):
    facts, vectors = world
    stored = from_tensors(OntoDSModel, load(save(to_tensors(model, omit={"facts"}))), facts=facts)
    twin = NewEntity(types=2 * facts.types[[5]].indices.tolist(), vector=vectors.names[5])
    found = stored.predict_new([twin, NewEntity()], top=13)
    expected = model.predict(np.array([5]), top=13)
    np.testing.assert_allclose(
        found.of_entities(np.array([0])).support, expected.support, atol=1e-6
    )
    assert found.shape == (2, 13)
    assert len(found.of_entities(np.array([1]))) == 13


def test_entity_vectors_are_the_hidden_layer(model):
    hidden, arrays = model.entity_vectors(), vars(model.network)
    outputs = 1 / (1 + np.exp(-hidden @ arrays["output_weights"].T - arrays["output_bias"]))
    found = model.predict(SOME, top=13)
    found = found[found.status == Status.PREDICTED]
    assert hidden.shape == (400, 100)
    np.testing.assert_allclose(outputs[found.entities, found.classes], found.degree, atol=1e-5)


def test_the_seed_decides_the_model_and_the_vectors_that_it_trains(make_facts):
    facts = make_facts(np.eye(8))
    first, again, other = (
        save(
            OntoDSModel.fit(
                facts, None, Settings(model="ontods", seed=seed), Executor()
            ).network.__dict__
        )
        for seed in [1, 1, 2]
    )
    assert first == again != other


def test_completeness_is_not_ignored_in_silence(world):
    with pytest.raises(InputError, match="does not correct for completeness"):
        OntoDSModel.fit(*world, Settings(model="onto", completeness=0.5), Executor())


def test_trials_tune_the_model(make_facts):
    pytest.importorskip("optuna")
    facts = make_facts(np.random.default_rng(0).random((30, 6)) < 0.4)
    plain, once, tuned = (
        save(
            OntoDSModel.fit(
                facts, None, Settings(model="onto", trials=n), Executor()
            ).network.__dict__
        )
        for n in [0, 1, 5]
    )
    assert plain == once != tuned


def test_the_main_job_runs_on_ontods_with_no_download_and_reopens_without_torch(tmp_path):
    kb = extensa.enrich(datasets.example(), model="ontods")
    assert "fb:film.actor" in map(kb.graph.compress, kb.complete("Frank Sinatra")["class"][:3])
    assert len(kb.hierarchy) > 0
    kb.save(tmp_path / "result")
    script = (
        "import sys, extensa; kb = extensa.load(sys.argv[1]); "
        "print(kb.complete_new(text='American singer and actor', top=3)['class']); "
        "assert not {'torch', 'gensim'} & set(sys.modules)"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script, tmp_path / "result"], text=True
    )
    assert "people.person" in printed
