"""The model that gives absent links their support and degree."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

import numpy as np
from scipy.special import expit

from extensa.embeddings.calibration.degrees import Calibration
from extensa.embeddings.calibration.label_frequency import log_odds
from extensa.embeddings.evaluation.results import Precision
from extensa.embeddings.links.config import LinkConfig
from extensa.embeddings.links.features.adjacency import Adjacency
from extensa.embeddings.links.features.entity_text import EntityText
from extensa.embeddings.links.features.extractor import (
    LinkExtractor,
    LinkFeatures,
    RelationFeatures,
)
from extensa.embeddings.links.features.similarity import Similarity
from extensa.embeddings.links.results import WeightedLinks
from extensa.embeddings.models.default.mlp import MLP
from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.lazy import Lazy
from extensa.kg._base.parallel import split
from extensa.kg.facts import Facts
from extensa.kg.memberships import Status

#: Answers on demand keep the rules of this many relations.
_KEPT_RELATIONS = 32
#: An entity is asked for a role if it has the role, or this share of its nearest neighbours does.
_MIN_ROLE_VOTE = 0.02
_CHUNK = 4096


@dataclass(frozen=True, eq=False)
class LinkModel:
    """A stacked classifier of links: ridge, k-NN and rule features, a network and a calibration.

    A link has the same support whichever end asks for it.

    :param calibration: with the relations as its classes.
    """

    facts: Facts
    config: LinkConfig
    similarity: Similarity
    network: MLP
    calibration: Calibration

    @cached_property
    def extractor(self) -> LinkExtractor:
        """The features of the whole graph."""
        facts = self.facts
        adjacency = Adjacency(facts.links, len(facts.entities), len(facts.relations))
        return LinkExtractor(adjacency, self.similarity, facts.types, EntityText.from_facts(facts))

    def score(self, triples: Ints) -> WeightedLinks:
        """Judge absent links, in order."""
        parts, order = [], np.argsort(triples[:, 1], kind="stable")
        for relation in np.unique(triples[:, 1]).tolist():
            subjects, _, objects = triples[triples[:, 1] == relation].T
            parts.append(weigh(self.network, self._relation(relation).of_pairs(subjects, objects)))
        return self.calibrated(WeightedLinks.concatenate(parts)[np.argsort(order)])

    def candidates(
        self, entities: Ints, role: int, top: int = 0
    ) -> Iterator[tuple[Ints, WeightedLinks]]:
        """Judge the likeliest absent links of some entities in one role, by chunks of entities.

        :param top: how many each should get, if that is more than is configured.
        :returns: the position of each link's entity, and the links, best first within each.
        """
        for chunk, batch in self._relation(role // 2).queries(entities, inverse=bool(role % 2)):
            queries, answers = batch.candidates(max(top, self.config.candidates))
            links = self.calibrated(weigh(self.network, batch.features(queries, answers)))
            order = np.lexsort((-links.support, queries))
            yield chunk.start + queries[order], links[order]

    def plausible_roles(self, entities: Ints) -> tuple[Ints, Ints]:
        """Give the roles worth asking for, each with the position of its entity."""
        has_role = self.extractor.adjacency.role_counts.sign()
        votes = (has_role[entities] + self.extractor.knn.matrix[entities] @ has_role).tocoo()
        rows, roles = (side[votes.data >= _MIN_ROLE_VOTE] for side in votes.coords)
        return rows, roles

    def calibrated(self, links: WeightedLinks) -> WeightedLinks:
        """Give links the degrees that follow from their supports. An asserted one has 1."""
        degree = self.calibration.further_types(links.triples[:, 1], log_odds(links.support))[0]
        degree[links.status == Status.ASSERTED] = 1
        return replace(links, degree=degree.astype(np.float32))

    @cached_property
    def _relation(self) -> Callable[[int], RelationFeatures]:
        return lru_cache(_KEPT_RELATIONS)(partial(RelationFeatures, self.extractor))


@dataclass(frozen=True, eq=False)
class LinkFit:
    """What was learned about a graph's links.

    :param rows: the asserted links and the likely absent ones, sorted.
    :param suspicion: for each asserted one, the log of the likelihood ratio of wrong to right.
    :param model: ``None`` if there was too little to learn from.
    :param precision: of the predictions, once a sample has been judged.
    """

    rows: WeightedLinks
    suspicion: Floats
    model: Lazy[LinkModel | None] = Lazy()
    precision: tuple[Precision, ...] = ()


def weigh(network: MLP, features: LinkFeatures) -> WeightedLinks:
    """Give links their supports by a network. The degrees are the same until calibration."""
    logits = np.empty(len(features), np.float32)
    for chunk in split(len(features), _CHUNK):
        logits[chunk] = network.logits(features[chunk])
    status = np.where(features.asserted, Status.ASSERTED, Status.PREDICTED).astype(np.int8)
    return WeightedLinks(features.triples, expit(logits), expit(logits), status)
