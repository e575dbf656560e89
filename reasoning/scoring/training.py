"""Training and calibrating a network.

Training is Adam (Kingma and Ba 2015) on the logistic loss plus λ/2 ‖θ − θ₀‖², where θ₀ is
the network that training starts from. Starting from the shipped weights, that is a Gaussian prior
around what other graphs taught: a few axioms move it little, and thousands outweigh it.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from extensa.kg._base.arrays import Bools, Floats
from extensa.reasoning.scoring.network import Network

BATCH = 256
LEARNING_RATE = 0.01
#: Adam's decay rates for the mean and the square of the gradient.
MOMENTUM, SQUARE_MOMENTUM = 0.9, 0.99
#: Input dropout, so that the network leans on no one feature, which another graph may lack.
DROPOUT = 0.15
#: A negative example is drawn in proportion to √(its predicted probability) plus this.
MIN_IMPORTANCE = 0.02
#: Calibration fits the pairs above these log odds, since the many below would decide it.
MIN_CALIBRATED = -3.0


@dataclass(frozen=True, eq=False)
class Examples:
    """Class pairs by their features, with their weights.

    :param labels: which pairs are to rank first.
    :param truths: which are true. A missing parent ranks first, but its ancestors are true too.
    """

    features: dict[str, Floats]
    labels: Bools
    truths: Bools
    weights: Floats

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Join examples with the same features."""
        return cls(
            {name: np.concatenate([p.features[name] for p in parts]) for name in parts[0].features},
            np.concatenate([part.labels for part in parts]),
            np.concatenate([part.truths for part in parts]),
            np.concatenate([part.weights for part in parts]),
        )


def fit(
    network: Network,
    examples: Examples,
    *,
    penalty: float,
    steps: int,
    noise: float = 0,
    seed: int = 0,
) -> Network:
    """Train a copy on examples of both labels.

    A batch is half positive. The other half favours the negatives that this network mistakes,
    and importance weights undo both, so the log odds stay calibrated to the examples.

    :param penalty: λ, against the loss per unit weight of positive examples.
    :param noise: ν, if some positives are really negatives. The odds of a positive label are then
        exp(z) + ν, and z is still what tells the true ones from the negatives.
    """
    inputs, labels = np.ascontiguousarray(network.inputs(examples.features)), examples.labels
    random, half = np.random.default_rng(seed), BATCH // 2
    importance = np.sqrt(expit(network.forward(inputs))) + MIN_IMPORTANCE
    sides = examples.weights * labels, examples.weights * ~labels * importance
    batches = [random.choice(len(labels), (steps, half), p=x / x.sum()) for x in sides]
    ratio = sides[1].sum() / sides[0].sum()
    weights = (np.where(labels, 1, ratio / importance) / BATCH).astype(np.float32)
    masks = (random.random((8 * BATCH, inputs.shape[1])) >= DROPOUT) / np.float32(1 - DROPOUT)
    masks[:, -1] = 1
    start = np.r_[network.first.ravel(), network.second]
    theta, mean, square = start.copy(), np.zeros_like(start), np.zeros_like(start)
    first, second = (
        theta[: network.first.size].reshape(network.first.shape),
        theta[network.first.size :],
    )
    for step, batch in enumerate(np.hstack(batches)):
        x = inputs[batch] * masks[random.integers(7 * BATCH) :][:BATCH]
        units = x @ first
        hidden = units[:, :-1].clip(0)
        odds = np.exp((units[:, -1] + hidden @ second).clip(-30, 30))
        error = ((odds + noise) / (odds + noise + 1) - labels[batch]) * weights[batch]
        error *= odds / (odds + noise)
        back = np.column_stack([(hidden > 0) * second * error[:, None], error])
        gradient = np.r_[(x.T @ back).ravel(), error @ hidden] + penalty * (theta - start)
        mean += (1 - MOMENTUM) * (gradient - mean)
        square += (1 - SQUARE_MOMENTUM) * (np.square(gradient) - square)
        theta -= LEARNING_RATE * (1 - step / steps) * mean / (np.sqrt(square) + 1e-6)
    return replace(network, first=first, second=second)


def calibrated(network: Network, examples: Examples) -> Network:
    """Rescale the log odds z to a z + b, to fit the truths (Platt 1999), which keeps the order.

    Only plausible pairs count, and a unit Gaussian prior keeps a near 1 and b near 0.
    """
    scores = network.log_odds(examples.features)
    kept = scores > MIN_CALIBRATED
    scores, truths, weights = scores[kept], examples.truths[kept], examples.weights[kept]

    def loss(x: Floats) -> float:
        log_odds = np.exp(x[0]) * scores + x[1]
        return float(weights @ (np.logaddexp(0, log_odds) - truths * log_odds) + x @ x / 2)

    log_slope, offset = minimize(loss, np.zeros(2)).x.tolist()
    slope, first = math.exp(log_slope), network.first.copy()
    first[:, -1] *= slope
    first[-1, -1] += offset
    return replace(network, first=first, second=network.second * slope)
