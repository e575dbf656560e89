"""Learning a graph's links, and judging both the asserted ones and the likely absent ones."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from extensa.embeddings.calibration.degrees import Calibration
from extensa.embeddings.calibration.label_frequency import log_odds
from extensa.embeddings.links.config import LinkConfig
from extensa.embeddings.links.features.entity_text import EntityText
from extensa.embeddings.links.features.extractor import LinkExtractor, RelationFeatures
from extensa.embeddings.links.model import LinkFit, LinkModel, weigh
from extensa.embeddings.links.results import WeightedLinks
from extensa.embeddings.links.training import link_suspicion, train_link_network
from extensa.embeddings.links.training_data import cross_fit, fit_extractor
from extensa.embeddings.models.base import Settings
from extensa.embeddings.models.default.mlp import MLP
from extensa.embeddings.models.devices import single_thread
from extensa.kg._base.parallel import Executor
from extensa.kg.facts import Facts
from extensa.kg.memberships import Status

#: With fewer links than this, or fewer that the candidates find again, nothing is learned.
MIN_LINKS = 50
#: An absent link is scored in bulk from this nominating score. Others are scored on demand.
_NOMINATED_FROM = 0.2
#: Under this support no calibration makes a link significant.
_MIN_KEPT_SUPPORT = 0.02
#: Unlike a type, a link whose support lies just under its plateau mostly has a reason to. Lowering
#: probabilities near 1 by this share gave the least calibration error.
_SCATTER_GAIN = -0.1
_NOTHING = LinkFit(WeightedLinks.concatenate([]), np.empty(0, np.float32), None)


def learn_links(
    facts: Facts, settings: Settings, executor: Executor, config: LinkConfig | None = None
) -> LinkFit:
    """Fit the model by cross-fitting, so that no link is evidence for itself.

    The links are split into folds. Each fold is described by the graph without it, which gives the
    network its examples and every asserted link its support.
    """
    config, random = config or LinkConfig(), np.random.default_rng([settings.seed, 2])
    if len(facts.links) < MIN_LINKS:
        return _NOTHING
    text = EntityText.from_facts(facts)
    described, examples = cross_fit(facts, text, config, random, executor)
    if examples.asserted.sum() < MIN_LINKS:
        return _NOTHING
    described = described[np.lexsort(described.triples.T[::-1])]
    relations, device, streams = len(facts.relations), settings.device, random.spawn(2)
    # A network trains on one core, so the other jobs run beside it.
    jobs: list[Callable[[], Any]] = [
        partial(train_link_network, examples, relations, config, device, streams[0], executor),
        partial(link_suspicion, described, relations, config, device, streams[1]),
        partial(fit_extractor, facts, facts.links, text, config, executor),
    ]
    with single_thread():
        network, suspicion, extractor = Executor().map("", lambda _, job: job(), None, jobs)
    del examples, jobs

    used = np.unique(facts.links[:, 1]).tolist()
    absent = executor.local().map("Predicting links", _likely_links, (extractor, network), used)
    rows = WeightedLinks.concatenate([weigh(network, described[described.asserted]), *absent])
    model = LinkModel(facts, config, extractor.similarity, network, _calibration(rows, facts))
    listed = (rows.status == Status.ASSERTED) | facts.is_target[rows.triples[:, 0]]
    return LinkFit(model.calibrated(rows[listed].sorted()), suspicion, model)


def _calibration(rows: WeightedLinks, facts: Facts) -> Calibration:
    """Estimate each relation's label frequency, as for a class of pairs of entities."""
    sizes = np.bincount(facts.links[:, 1], minlength=len(facts.relations)).clip(1)
    scores = rows.triples[:, 1], log_odds(rows.support), rows.status == Status.ASSERTED
    calibration = Calibration.estimate(*scores, sizes / len(facts.entities) ** 2)
    return replace(calibration, scatter_gain=_SCATTER_GAIN)


def _likely_links(shared: tuple[LinkExtractor, MLP], relation: int) -> WeightedLinks:
    extractor, network = shared
    features = RelationFeatures(extractor, relation)
    subjects, objects = features.likely_pairs(_NOMINATED_FROM)
    if not len(subjects):
        return _NOTHING.rows
    links = weigh(network, features.of_pairs(subjects, objects))
    return links[links.support >= _MIN_KEPT_SUPPORT]
