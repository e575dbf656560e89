"""Training the networks for links. This is the one part of their model that imports torch."""

import math
from dataclasses import replace

import numpy as np
import torch

from extensa.embeddings.calibration.label_frequency import log_odds
from extensa.embeddings.links.config import LinkConfig
from extensa.embeddings.links.features.extractor import LinkFeatures
from extensa.embeddings.links.model import weigh
from extensa.embeddings.links.training_data import LinkExamples
from extensa.embeddings.models.default.mlp import MLP, forward, prior_logits
from extensa.embeddings.models.default.training import (
    Optimizer,
    TrainingSet,
    initialize,
    train_network,
)
from extensa.embeddings.models.devices import torch_device
from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.pairs import join, pack
from extensa.kg._base.parallel import Executor

#: The log-odds at which the ceiling on support starts, and one that is as good as none.
_INITIAL_CEILING, _NO_CEILING = 3.0, 6.0
#: Small data is passed over more often, for at least this many steps.
_MIN_STEPS = 300
#: The weight of the ranking loss, beside the cross-entropy.
_RANKING_WEIGHT = 3.0
_MAX_GRADIENT = 5.0


def train_link_network(
    examples: LinkExamples,
    relations: int,
    config: LinkConfig,
    device: str,
    random: np.random.Generator,
    executor: Executor,
) -> MLP:
    """Fit the log-odds ``z`` of support, the probability that the graph asserts a link.

    With a share ``h`` of the links hidden, a candidate is a hidden link with odds ``h exp z``. One
    loss is the cross-entropy of that, with each example weighted by its inverse chance of being
    sampled, which makes ``z`` a probability. The other is a sampled softmax of each hidden link
    against its query's other candidates (Bengio and Senécal, 2008), which sharpens the ranking.
    """
    network = initialize(examples, relations, _INITIAL_CEILING, config.network, random)
    place = torch_device(device)
    queries = np.cumsum(examples.ranks == 0) - 1
    batches = math.ceil((queries[-1] + 1) / config.batch_size)
    epochs = max(config.epochs, math.ceil(_MIN_STEPS / batches))
    positives = int(examples.asserted.sum())
    optimizer = Optimizer(network, positives, epochs * batches, config.network, place)
    scale = 1 / np.mean(1 / examples.query_rates[examples.asserted])
    for epoch in range(epochs):
        executor.report("Training on links", epoch, epochs)
        for chosen in np.array_split(random.permutation(queries[-1] + 1), batches):
            groups, rows = join(chosen, queries)
            loss = _loss(network, optimizer.weights, examples[rows], groups, scale, config)
            optimizer.step(loss / len(chosen), _MAX_GRADIENT)
    executor.report("Training on links", epochs, epochs)
    return optimizer.network()


def link_suspicion(
    described: LinkFeatures,
    relations: int,
    config: LinkConfig,
    device: str,
    random: np.random.Generator,
) -> Floats:
    """Give the log of each asserted link's likelihood ratio of wrong to right.

    Support alone is a poor sign of error, since a true link between two obscure entities has
    little. So a second network learns to tell the asserted links from corrupted copies of them, on
    the same features. This is noise-contrastive estimation (Gutmann and Hyvärinen, 2010).

    :param described: the asserted and the corrupted links.
    """
    # A fold may hide a link together with its inverse, so those are counted in the whole graph.
    ends = np.sort(described.triples[:, ::2], axis=1)
    pairs = np.unique(pack(*ends.T), return_inverse=True)[1]
    others = np.bincount(pairs, described.asserted)[pairs] - described.asserted
    examples = replace(
        described,
        values=np.c_[described.values, np.log1p(others).astype(np.float16)],
        names=(*described.names, "other_links"),
        # A constant candidate score leaves the network with no prior, and no example unsampled.
        candidate_score=np.ones_like(described.candidate_score),
    )
    network = initialize(examples, relations, _NO_CEILING, config.network, random)
    data, place = TrainingSet([examples], [np.ones(len(examples), bool)]), torch_device(device)
    network = train_network(network, data, config.suspicion_epochs, config.network, place, random)
    posterior = log_odds(weigh(network, examples[examples.asserted]).support)
    return np.asarray(log_odds(examples.asserted.mean(keepdims=True)) - posterior, np.float32)


def _loss(
    network: MLP,
    weights: dict[str, torch.Tensor],
    batch: LinkExamples,
    groups: Ints,
    scale: float,
    config: LinkConfig,
) -> torch.Tensor:
    columns = (
        network.inputs(batch),
        prior_logits(batch),
        network.class_ids[batch.classes],
        batch.asserted.astype(np.float32),
        1 / batch.rates,
        np.float32(scale) / batch.query_rates,
        groups,
    )
    inputs, prior, class_ids, labels, importance, query_weights, queries = (
        torch.as_tensor(array, device=weights["last"].device) for array in columns
    )
    logits = forward(weights, inputs, prior, class_ids, torch) - math.log(config.folds)
    cross_entropy = torch.nn.functional.binary_cross_entropy_with_logits(
        logits, labels, importance * query_weights, reduction="sum"
    )
    # The ceiling bounds the logits, so their exponentials don't overflow.
    odds = logits.exp()
    negatives = odds.new_full((int(groups[-1]) + 1,), 1e-12).index_add(
        0, queries, odds * importance * (1 - labels)
    )
    ranking: torch.Tensor = (labels * ((odds + negatives[queries]).log() - logits)).sum()
    return cross_entropy + _RANKING_WEIGHT * ranking
