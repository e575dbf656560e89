import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from extensa.embeddings.models.base import Settings
from extensa.embeddings.models.ontods import training
from extensa.embeddings.models.ontods.network import Inputs, Network, sigmoid
from extensa.embeddings.models.ontods.training import Hyperparameters, train
from extensa.kg._base.parallel import Executor

DIMENSIONS, CONCEPTS, OUTPUTS, WIDTH = 3, 7, 5, 4
variants = st.sampled_from([(DIMENSIONS, 0), (0, CONCEPTS), (DIMENSIONS, CONCEPTS)])


def draw(seed, variant):
    random = np.random.default_rng(seed)
    shapes = [(variant[0], WIDTH), (variant[1], WIDTH), WIDTH, (OUTPUTS, WIDTH), OUTPUTS]
    network = Network(*(random.normal(size=shape).astype(np.float32) for shape in shapes))
    vectors = random.normal(size=(6, DIMENSIONS)).astype(np.float32)
    return network, vectors, (random.random((6, CONCEPTS)) < 0.4).astype(np.float32)


@given(st.integers(0, 1000), variants)
def test_all_but_one_equals_a_forward_pass_per_concept(seed, variant):
    network, vectors, types = draw(seed, variant)
    weights = np.vstack([network.vector_weights, network.type_weights])
    expected = np.empty((len(types), OUTPUTS))
    for concept in range(OUTPUTS):
        masked = types * (np.arange(CONCEPTS) != concept)
        joined = np.hstack([vectors[:, : variant[0]], masked[:, : variant[1]]])
        hidden = 1 / (1 + np.exp(-joined @ weights - network.hidden_bias))
        expected[:, concept] = (hidden @ network.output_weights.T + network.output_bias)[:, concept]

    inputs, some = Inputs(vectors, csr_array(types)), np.array([4, 0, 2, 2, 1, 3])
    np.testing.assert_allclose(network.all_but_one(inputs), expected, atol=1e-5)
    np.testing.assert_allclose(network.all_but_one(inputs, some), expected[:, some], atol=1e-5)
    pairs = network.all_but_one_pairs(inputs, some)
    np.testing.assert_allclose(pairs, expected[np.arange(6), some], atol=1e-5)


@given(st.integers(0, 1000), variants, st.integers(0, OUTPUTS - 1))
def test_flipping_an_input_changes_not_one_bit_of_its_own_prediction(seed, variant, concept):
    network, vectors, types = draw(seed, variant)
    before = network.all_but_one(Inputs(vectors, csr_array(types)))
    types[:, concept] = 1 - types[:, concept]
    after = network.all_but_one(Inputs(vectors, csr_array(types)))
    np.testing.assert_array_equal(after[:, concept], before[:, concept])
    assert np.array_equal(after, before) == (variant[1] == 0)


@pytest.mark.slow
def test_training_is_sgd_on_squared_error_with_a_falling_rate_and_weight_decay():
    _, vectors, types = draw(0, (DIMENSIONS, CONCEPTS))
    vectors, types = vectors[:4], types[:4]  # one batch, so that the order cannot matter

    def trained(epochs):
        chosen = Hyperparameters(rate=0.5, weight_decay=0.1, width=WIDTH, epochs=epochs)
        inputs = Inputs(vectors, csr_array(types))
        return train(inputs, OUTPUTS, chosen, Settings(model="ontods"), Executor())

    start, length = trained(0), training.VECTOR_LENGTH
    first = np.vstack([start.vector_weights / length, start.type_weights]).T
    arrays = [first, start.hidden_bias, start.output_weights, start.output_bias]
    w, a, u, b = (torch.tensor(array, requires_grad=True) for array in arrays)
    groups = [{"params": [w, u], "weight_decay": 0.1}, {"params": [a, b]}]
    optimiser = torch.optim.SGD(groups, lr=0.5)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, total_iters=10)
    x, y = torch.tensor(np.hstack([length * vectors, types])), torch.tensor(types[:, :OUTPUTS])
    for _ in range(10):
        optimiser.zero_grad()
        (((x @ w.T + a).sigmoid() @ u.T + b).sigmoid() - y).square().sum(1).mean().backward()
        optimiser.step()
        schedule.step()
    expected = ((x @ w.T + a).sigmoid() @ u.T + b).detach().numpy()
    logits = trained(10).logits(Inputs(vectors, csr_array(types)))
    np.testing.assert_allclose(logits, expected, atol=1e-5)


@pytest.mark.slow
def test_sampling_the_outputs_leaves_rare_concepts_unbiased(monkeypatch):
    monkeypatch.setattr(training, "_SAMPLED_OUTPUTS", 20)
    types = np.random.default_rng(0).random((400, 100)) < 0.03
    inputs = Inputs(np.zeros((400, 0), np.float32), csr_array(types.astype(np.float32)))
    network = train(inputs, 100, Hyperparameters(rate=0.5), Settings(model="ds"), Executor())
    assert sigmoid(network.logits(inputs)).mean() == pytest.approx(types.mean(), rel=0.15)
