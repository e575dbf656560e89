"""Training the networks. This is the one part of the default model that imports torch."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from scipy.special import expit
from torch.optim.adamw import adamw

from extensa.embeddings.models.default.config import Config
from extensa.embeddings.models.default.features.pairs import Examples, PairFeatures
from extensa.embeddings.models.default.mlp import MLP, Networks, forward, prior_logits
from extensa.embeddings.models.default.training_data import (
    TrainingData,
    sampling_rates,
    thinning_rates,
)
from extensa.embeddings.models.devices import single_thread, torch_device
from extensa.kg._base.arrays import Bools, Floats, Ints
from extensa.kg._base.parallel import Executor

#: With fewer asserted pairs than this, a network stays at its prior.
_MIN_POSITIVES = 20
#: From this many, the data counts as large, and the configured rate and decay apply as they are.
_MANY_POSITIVES = 50_000
#: The log-odds at which the ceiling on support starts, in the typed and in the partial network.
_INITIAL_CEILINGS = (2.0, 3.0)
#: The prior standard deviation of a class's ceiling around the common one, in log-odds.
_CEILING_SPREAD = 0.2
#: Added to the variances in whitening, so that nearly collinear features are not blown up.
_WHITENING_RIDGE = 0.05
_WARM_UP_STEPS = 30
#: Each feature gets noise of this share of its range, over the root of the number of asserted
#: examples. Among entities that look alike, leaving one out lowers a member's counts a little and a
#: non-member's not at all, and a network must not learn to read that. Large data needs none.
_INPUT_NOISE = 2.0
#: Beyond this share, the noise would drown the features themselves.
_MAX_INPUT_NOISE = 0.11
#: The noise is drawn once, in this many rows that the examples pick from.
_NOISE_ROWS = 2048
#: The scaling of the input is estimated from about this many examples.
_SCALING_SAMPLE = 50_000
#: The input of this many batches is prepared as one group, which spreads numpy's overhead.
_BATCHES_PER_GROUP = 4
#: This many groups are copied out of the chunks at once, which bounds memory.
_GROUPS_AT_ONCE = 16
_ADAM_DEFAULTS: dict[str, Any] = {
    "fused": True,
    "beta1": 0.9,
    "beta2": 0.999,
    "eps": 1e-8,
    "amsgrad": False,
    "maximize": False,
}
#: Small data is cut into smaller batches, for up to this many steps an epoch.
_MIN_STEPS, _MIN_BATCH_SIZE = 40, 8


@single_thread()
def train_networks(
    data: TrainingData,
    config: Config,
    device: str,
    random: np.random.Generator,
    executor: Executor,
) -> tuple[Networks, Networks]:
    """Give the networks before they have seen the held-out entities, and after."""
    unmasked = [pairs for shard in data.unmasked for pairs in shard]
    jobs = list(
        zip((unmasked, data.masked), (False, True), _INITIAL_CEILINGS, random.spawn(2), strict=True)
    )
    shared = data.held_out_entities, data.hidden.shape[1], config, torch_device(device)
    before, after = zip(*executor.local().map("Training", _train_twice, shared, jobs), strict=True)
    return Networks(*before), Networks(*after)


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Chunks of examples, and which examples of each are trained on.

    :param among: a mask for each chunk, or factors on the sampling rates of a thinned one.
    """

    chunks: Sequence[Examples]
    among: Sequence[Bools | Floats]

    def __iter__(self) -> Iterator[tuple[Examples, Bools | Floats]]:
        return zip(self.chunks, self.among, strict=True)

    @cached_property
    def epoch_size(self) -> float:
        """The expected number of examples in an epoch."""
        return sum(float(sampling_rates(chunk) @ kept) for chunk, kept in self)

    @cached_property
    def positives(self) -> Ints:
        """The class of each asserted example."""
        return np.concatenate([chunk.classes[chunk.asserted & (kept > 0)] for chunk, kept in self])

    def draw(self, random: np.random.Generator, parts: int) -> Iterator[Examples]:
        """Sample the examples of one epoch, in some random parts that are copied one at a time."""
        drawn = [
            (parts * random.random(len(chunk)) / (sampling_rates(chunk) * kept + 1e-30))
            .clip(max=parts)
            .astype(np.int16)
            for chunk, kept in self
        ]
        for part in range(parts):
            rows = (np.flatnonzero(each == part) for each in drawn)
            yield Examples.concatenate([c[r] for c, r in zip(self.chunks, rows, strict=True)])

    def groups(self, random: np.random.Generator, count: int) -> Iterator[Examples]:
        """Sample one epoch, as ``count`` shuffled groups less any empty ones."""
        parts = math.ceil(count / _GROUPS_AT_ONCE)
        for part, sample in enumerate(self.draw(random, parts)):
            order, share = random.permutation(len(sample)), len(range(part, count, parts))
            yield from (sample[rows] for rows in np.array_split(order, share) if len(rows))


def _train_twice(
    shared: tuple[Ints, int, Config, torch.device],
    job: tuple[list[PairFeatures], bool, float, np.random.Generator],
) -> list[MLP]:
    (held_out, classes, config, device), (chunks, partial, ceiling, random) = shared, job
    among = [1 / thinning_rates(p) if partial else p.is_candidate & ~p.partial for p in chunks]
    seen = [kept * ~np.isin(p.rows, held_out) for p, kept in zip(chunks, among, strict=True)]
    everything = TrainingSet(chunks, among)
    parts = int(everything.epoch_size) // _SCALING_SAMPLE + 1
    network = initialize(
        next(everything.draw(random, parts)), classes, ceiling, config, random, everything
    )
    trained = []
    phases = zip((TrainingSet(chunks, seen), everything), config.epochs, config.steps, strict=True)
    for examples, most, steps in phases:
        epochs = min(most, math.ceil(steps * config.batch_size / (examples.epoch_size + 1)))
        trained.append(network := train_network(network, examples, epochs, config, device, random))
    return trained


def initialize(
    pairs: Examples,
    classes: int,
    ceiling: float,
    config: Config,
    random: np.random.Generator,
    examples: TrainingSet | None = None,
) -> MLP:
    """Give a network for features like these, which returns the prior at the right mean level.

    :param classes: how many classes there are.
    :param ceiling: the log-odds at which the ceiling on support starts.
    :param examples: those that the pairs are a sample of, if they are not all.
    """
    examples = examples or TrainingSet([pairs], [np.ones(len(pairs), bool)])
    sample = pairs[:: len(pairs) // _SCALING_SAMPLE + 1].columns(pairs.names)
    mean, covariance = sample.mean(axis=0, dtype=np.float64), np.cov(sample.T, bias=True)
    deviation = np.sqrt(covariance.diagonal())
    # A feature that never varies here, such as words in a graph without text, is ignored.
    scale = np.where(deviation > 1e-3, 1 / np.maximum(deviation, 0.05), 0)
    variances, axes = np.linalg.eigh(covariance * np.outer(scale, scale))
    whitening = scale[:, None] * (axes / np.sqrt(variances + _WHITENING_RIDGE)) @ axes.T
    members = np.bincount(examples.positives, minlength=classes)
    frequent = members >= config.class_min_members
    ids, (first, second) = int(frequent.sum()) + 1, config.widths
    expected = sum(expit(prior_logits(chunk)) @ kept for chunk, kept in examples)
    weights = {
        "first": random.normal(0, (3 * len(mean)) ** -0.5, (len(mean), first)),
        "first_bias": np.zeros(first),
        "second": random.normal(0, (3 * first) ** -0.5, (first, second)),
        "second_bias": np.zeros(second),
        "last": np.zeros(second),
        "last_bias": np.log([(members.sum() + 0.5) / (expected + 1)]),
        "ceiling": np.array([ceiling]),
        "class_bias": np.zeros((ids, first)),
        "class_last": np.zeros((ids, second)),
        "class_direct": np.zeros((ids, len(mean))),
        "class_ceiling": np.zeros(ids),
    }
    return MLP(
        feature_names=pairs.names,
        bounds=np.stack([sample.min(axis=0), sample.max(axis=0)], dtype=np.float32),
        mean=mean.astype(np.float32),
        whitening=whitening.astype(np.float32),
        class_ids=np.where(frequent, np.cumsum(frequent), 0),
        weights={name: array.astype(np.float32) for name, array in weights.items()},
    )


def train_network(
    network: MLP,
    examples: TrainingSet,
    epochs: int,
    config: Config,
    device: torch.device,
    random: np.random.Generator,
) -> MLP:
    """Go on training on some pairs, by cross-entropy between support and assertion.

    No feature depends on its own pair, so this is the pseudo-likelihood of Besag (1975), and every
    assertion is a training example. Unlikely candidates are sampled, with importance weights.
    """
    count, positives = examples.epoch_size, len(examples.positives)
    if positives < _MIN_POSITIVES:
        return network
    steps = max(count / config.batch_size, min(_MIN_STEPS, count / _MIN_BATCH_SIZE))
    groups = math.ceil(steps / _BATCHES_PER_GROUP)
    optimizer = Optimizer(network, positives, epochs * groups * _BATCHES_PER_GROUP, config, device)
    share = min(_INPUT_NOISE / math.sqrt(positives), _MAX_INPUT_NOISE)
    spread = share * np.ptp(network.bounds, axis=0)
    noise = spread * random.standard_normal((_NOISE_ROWS, len(spread)), np.float32)
    is_small = positives < _MANY_POSITIVES
    for group in (group for _ in range(epochs) for group in examples.groups(random, groups)):
        size = len(group)
        added = noise[random.integers(_NOISE_ROWS, size=size)] if is_small else 0
        columns = (
            network.inputs(group, added),
            prior_logits(group),
            network.class_ids[group.classes] * (random.random(size) > config.class_dropout),
            group.asserted.astype(np.float32),
            1 / sampling_rates(group),
        )
        batches = (torch.as_tensor(c, device=device).chunk(_BATCHES_PER_GROUP) for c in columns)
        for inputs, prior, class_ids, labels, importance in zip(*batches, strict=True):
            logits = forward(optimizer.weights, inputs, prior, class_ids, torch)
            loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, labels, importance)
            penalty = optimizer.weights["class_ceiling"].square().sum() / (2 * _CEILING_SPREAD**2)
            optimizer.step(loss + penalty / count)
    return optimizer.network()


class Optimizer:
    """AdamW (Loshchilov and Hutter, 2019), with a rate that warms up and then falls linearly to 0.

    Small data gets a lower rate and more decay. The two overall levels get a higher rate there
    instead, since they have fewer steps to settle. This calls torch's function, because its class
    imports the compiler, which takes seconds.

    :param positives: how many examples are asserted.
    :param steps: how many steps there will be.
    """

    def __init__(
        self, network: MLP, positives: int, steps: int, config: Config, device: torch.device
    ) -> None:
        self._network, self._steps, self._done = network, steps, 0
        self.weights = {
            name: torch.tensor(array, device=device, requires_grad=True)
            for name, array in network.weights.items()
        }
        self._state = {
            name: (torch.zeros_like(each), torch.zeros_like(each), torch.zeros((), device=device))
            for name, each in self.weights.items()
        }
        size = min(1.0, positives / _MANY_POSITIVES) ** 0.5
        rate, levels = config.learning_rate * max(size, 0.3), ["last_bias", "ceiling"]
        layers = [name for name in self.weights if name not in (*levels, "class_ceiling")]
        #: The names, the highest rate and the decay of each group of weights.
        self._groups = [
            (layers, rate, min(config.weight_decay / size**2, 8)),
            (["class_ceiling"], rate, 0),
            (levels, config.learning_rate / max(size, 0.15), 0),
        ]

    def step(self, loss: torch.Tensor, max_norm: float | None = None) -> None:
        """Move the weights against the gradient of a loss, which may be clipped to some norm."""
        gradients = torch.autograd.grad(loss, [*self.weights.values()], materialize_grads=True)
        if max_norm is not None:
            scale = (max_norm / torch.nn.utils.get_total_norm(gradients)).clamp(max=1)
            gradients = tuple(scale * each for each in gradients)
        by_name = dict(zip(self.weights, gradients, strict=True))
        share = min((self._done + 1) / _WARM_UP_STEPS, 1 - self._done / self._steps)
        self._done += 1
        for names, rate, decay in self._groups:
            means, squares, steps = map(list, zip(*map(self._state.get, names), strict=True))
            weights = [self.weights[name].detach() for name in names]
            of_group = [by_name[name].contiguous() for name in names]
            state: tuple[Any, ...] = weights, of_group, means, squares, [], steps
            adamw(*state, lr=share * rate, weight_decay=decay, **_ADAM_DEFAULTS)

    def network(self) -> MLP:
        """Give the network with the weights as they now are."""
        weights = {name: each.detach().cpu().numpy() for name, each in self.weights.items()}
        return replace(self._network, weights=weights)
