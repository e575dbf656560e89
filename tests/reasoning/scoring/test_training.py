import numpy as np
import pytest
from scipy.special import expit

from extensa.reasoning.scoring.network import Network
from extensa.reasoning.scoring.training import Examples, calibrated, fit


def untrained(examples):
    random, count = np.random.default_rng(0), len(examples.features)
    first, second = random.normal(0, 0.05, (count + 1, 49)), random.normal(0, 0.05, 48)
    arrays = np.zeros(count), np.full(count, 4), first, second
    return Network(tuple(examples.features), *(each.astype(np.float32) for each in arrays))


@pytest.fixture(scope="module")
def logistic():
    """Rare positives with known log odds, seen through ten noisy copies of one variable."""
    random = np.random.default_rng(0)
    hidden = random.normal(size=20_000)
    labels = random.random(len(hidden)) < expit(2 * hidden - 4)
    features = {f"x{n}": hidden + random.normal(0, 0.1, len(hidden)) for n in range(10)}
    examples = Examples(features, labels, labels, np.ones(len(labels)))
    return examples, fit(untrained(examples), examples, penalty=1e-3, steps=400), 2 * hidden - 4


def test_training_recovers_the_true_probabilities(logistic):
    examples, network, true = logistic
    assert np.abs(expit(network.log_odds(examples.features)) - expit(true)).mean() < 0.015


def test_a_strong_prior_outweighs_the_examples(logistic):
    examples, network, _ = logistic
    flipped = Examples(examples.features, ~examples.labels, ~examples.labels, examples.weights)
    assert np.abs(fit(network, flipped, penalty=1e3, steps=100).first - network.first).max() < 0.02


def test_calibration_fits_the_truths_and_keeps_the_order(logistic):
    examples, network, true = logistic
    truths = np.random.default_rng(1).random(len(true)) < expit(true + 1.5)
    shifted = calibrated(
        network, Examples(examples.features, examples.labels, truths, examples.weights)
    )
    before, after = (each.log_odds(examples.features) for each in (network, shifted))
    assert np.corrcoef(before, after)[0, 1] > 0.9999
    assert expit(after[before > -3]).mean() == pytest.approx(truths[before > -3].mean(), abs=0.01)


def test_false_positives_teach_little_if_they_are_allowed_for():
    random = np.random.default_rng(0)
    labels = np.arange(8000) < 4400
    real = np.arange(8000) < 4000
    values = random.normal(np.where(real, 2, -2))
    examples = Examples({"x": values}, labels, labels, np.ones(len(labels)))
    plain, robust = (
        fit(untrained(examples), examples, penalty=1e-4, steps=400, noise=noise).log_odds(
            {"x": np.array([-2.0])}
        )[0]
        for noise in (0, 400 / 3600)
    )
    assert plain == pytest.approx(np.log(400 / 3600), abs=0.5)
    assert robust < -4
