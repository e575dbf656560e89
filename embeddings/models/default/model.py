"""The default model: a stacked classifier over ridge regressions, neighbours and rules."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self, cast

import numpy as np
from scipy.sparse import hstack
from scipy.special import expit
from threadpoolctl import threadpool_limits

from extensa.embeddings.models.base import FitResult, Model, NewEntity, Settings, Vectors
from extensa.embeddings.models.default.calibration_stage import Calibrator
from extensa.embeddings.models.default.config import Config
from extensa.embeddings.models.default.features.block import Block
from extensa.embeddings.models.default.features.extractor import FeatureExtractor, leave_one_out
from extensa.embeddings.models.default.features.pairs import PairScores, Queries
from extensa.embeddings.models.default.mlp import MLP, Networks
from extensa.embeddings.models.default.partition import Shard
from extensa.embeddings.models.default.training_data import collect
from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse
from extensa.kg._base.errors import InputError
from extensa.kg._base.parallel import Executor, positions_by_group
from extensa.kg._base.sparse import holds, idf, indicator, unit_rows, unit_sparse_rows, weighted
from extensa.kg.facts import Facts
from extensa.kg.memberships import Memberships

_VECTOR_SIZE = 100
#: Answers on demand keep this many solved blocks, of about 100 MB each.
_CACHED_BLOCKS = 8


@dataclass(eq=False)
class StackedTypeModel(Model):
    """Stacked generalisation (Wolpert, 1992) of the memberships.

    The base learners are kernel ridge regressions and nearest neighbours within blocks of similar
    entities, and association rules and a linear regression over the whole graph. Each leaves out
    the pair that it scores, so the network on top gives the support of asserted and absent
    memberships alike. The calibration turns support into degree.

    :param vectors: those that it was fitted with, which a later version needs for a refit.
    """

    #: Raise this with any change to the features or to what is stored of them.
    VERSION = 4

    vectors: Vectors | None
    extractor: FeatureExtractor
    networks: Networks
    calibrator: Calibrator

    @classmethod
    def fit(
        cls, facts: Facts, vectors: Vectors | None, settings: Settings, executor: Executor
    ) -> Self:
        """Learn from the facts."""
        return cast("Self", cls.fit_predict(facts, vectors, settings, executor, top=0).model)

    @classmethod
    def fit_predict(
        cls,
        facts: Facts,
        vectors: Vectors | None,
        settings: Settings,
        executor: Executor,
        *,
        top: int,
        reuse: Model | None = None,
        config: Config = Config(),  # noqa: B008
    ) -> FitResult:
        """Train or reuse the networks, and score every entity, solving each block once."""
        # Threads within a matrix product change its rounding, and with it the whole training.
        with threadpool_limits(1, "blas"):
            random, width = np.random.default_rng(settings.seed), max(top, config.candidates)
            extractor = FeatureExtractor.from_facts(facts, vectors, config, executor)
            data = collect(extractor, random, executor, top=width)
            if isinstance(reuse, StackedTypeModel):
                validated = networks = reuse._networks_for(facts, vectors)
            else:
                from extensa.embeddings.models.default.training import train_networks

                validated, networks = train_networks(
                    data, config, settings.device, random, executor
                )
            scores = list(executor.local().map("Scoring", Networks.score, networks, data.unmasked))
            held_out, untyped = map(validated.score, (data.held_out, data.held_out_untyped))
            rest, hidden = data.other_shards, data.hidden
            del data
            scores += executor.map("Predicting", _score_shard, (extractor, networks, width), rest)

        calibrator = Calibrator.estimate(scores, extractor, facts, settings)
        # The vectors of bare names are the paper's input, and need not be stored.
        kept = vectors and replace(vectors, names=vectors.names[:, :0])
        model = cls(facts, kept, extractor, networks, calibrator)
        parts = [model._unscored(np.arange(len(facts.entities)))]
        substitutes = []
        while scores:
            pairs = scores.pop()
            is_masked = pairs.partial & (extractor.type_counts[pairs.rows] > 0)
            substitutes.append(pairs[is_masked])
            pairs = pairs[~is_masked | pairs.in_input]
            part = calibrator.memberships(pairs, extractor, len(facts.entities))
            parts.append(model.of_targets(part).best(top))
        pairs = PairScores.concatenate(substitutes)
        memberships = Memberships.merge(parts)
        return FitResult(
            memberships,
            model,
            depth=top,
            kind=settings.model,
            completeness=calibrator.completeness(memberships),
            label_frequency=calibrator.calibration.corroborated_frequency,
            quality=calibrator.measure_hidden(held_out, hidden, extractor),
            precision=calibrator.measure_untyped(untyped),
            substitutes=weighted(pairs.rows, pairs.classes, expit(pairs.logits), facts.types.shape),
        )

    @property
    def is_target(self) -> Bools:
        """The facts' targets, less those that the model cannot speak about."""
        return self.extractor.is_target

    def predict(self, entities: Ints, *, top: int) -> Memberships:
        """Give the asserted, the significant and the ``top`` best other classes of entities."""
        return self._of_graph(entities, max(top, self.extractor.config.candidates)).best(top)

    def predict_new(self, entities: Sequence[NewEntity], *, top: int) -> Memberships:
        """Do the same for entities that are not in the graph, whose types may be few or none."""
        extractor, count = self.extractor, len(entities)
        features = extractor.vocabulary.describe(entities, extractor.features)
        width = max(top, extractor.config.masked_candidates)
        queries = extractor.new_queries(np.arange(count), features, np.full(count, -1), top=width)
        scores = self.networks.score(
            pairs
            for one in (queries[row] for row in np.arange(count)[:, None])
            for pairs in extractor.block(one.blocks[0], around=one.features).pair_features(one)
        )
        return self.calibrator.memberships(scores, extractor, count).best(top)

    def score(self, entities: Ints, classes: Ints) -> Memberships:
        """Give the memberships of any distinct pairs, however small their degrees."""
        wanted = indicator(entities, classes, self.facts.types.shape)
        found = self._of_graph(np.unique(entities), self.extractor.config.candidates, wanted)
        return found[holds(wanted, found.entities, found.classes)]

    def predict_as(
        self,
        entities: Ints,
        types: Sparse,
        wanted: Sparse,
        *,
        top: int,
        executor: Executor | None = None,
    ) -> Memberships:
        """Predict for graph entities as if each had other types. It is left out of every count.

        :param entities: they may repeat. The result has a row for each, like the next two.
        :param types: all the types that each is shown with.
        :param wanted: the pairs to score beside the ``top`` candidates.
        :param executor: for a large job, whose blocks are not kept.
        """
        extractor, rows = self.extractor, np.arange(len(entities))
        features = replace(extractor.features[entities], types=types.astype(np.float32))
        excluded = np.where(extractor.type_counts[entities] > 0, entities, -1)
        queries = extractor.new_queries(rows, features, excluded, top=top)
        queries = replace(queries, wanted=wanted, partial=np.diff(types.indptr) == 0)
        queries = leave_one_out(queries, extractor.partition.router.route_assertions(features))
        return self._memberships(queries, len(rows), executor)

    def entity_vectors(self) -> Floats:
        """Give unit vectors from the leading singular vectors of types, roles, links and words."""
        features = self.extractor.features
        groups = (features.types, features.roles, features.links, features.words)
        matrix = hstack([unit_sparse_rows(group, idf(group)) for group in groups], "csr")
        # Randomised range finding (Halko, Martinsson and Tropp, 2011), which has no size limits.
        size = min(_VECTOR_SIZE, *matrix.shape)
        basis = np.random.default_rng(0).standard_normal((matrix.shape[1], size), np.float32)
        for _ in range(3):
            basis = np.linalg.qr(matrix.T @ (matrix @ basis)).Q
        return unit_rows(np.asarray(matrix @ basis))

    @cached_property
    def _solved_block(self) -> Callable[[int], Block]:
        return lru_cache(_CACHED_BLOCKS)(self.extractor.block)

    def _memberships(
        self, queries: Queries, rows: int, executor: Executor | None = None
    ) -> Memberships:
        shared = self.extractor.block if executor else self._solved_block, self.networks
        jobs = [(block, queries[at]) for block, at in positions_by_group(queries.blocks).items()]
        parts = (executor or Executor()).map("Refining", _score_queries, shared, jobs)
        return self.calibrator.memberships(PairScores.concatenate([*parts]), self.extractor, rows)

    def _of_graph(self, entities: Ints, top: int, wanted: Sparse | None = None) -> Memberships:
        extractor = self.extractor
        scored = entities[extractor.is_target[entities] | (extractor.type_counts[entities] > 0)]
        asked = None if wanted is None else wanted[scored]
        queries = extractor.graph_queries(scored, top=top, wanted=asked)
        found = self._memberships(queries, len(self.facts.entities))
        return Memberships.merge([self.of_targets(found), self._unscored(entities)])

    def _unscored(self, entities: Ints) -> Memberships:
        """Give the assertions of those of some entities that have too many to learn from."""
        entities = entities[self.extractor.type_counts[entities] == 0]
        rows, classes = self.facts.types[entities].nonzero()
        return Memberships.from_asserted(indicator(entities[rows], classes, self.facts.types.shape))

    def _networks_for(self, facts: Facts, vectors: Vectors | None) -> Networks:
        """Point the class weights at the same classes of other facts."""
        if (self.vectors is None) != (vectors is None):
            raise InputError("The saved model and this run must both have vectors, or both none.")
        if len({each.mentions is None for each in (self.vectors, vectors) if each}) > 1:
            raise InputError("The saved model and this run must both have a corpus, or both none.")
        index = {name: number for number, name in enumerate(self.facts.classes)}
        old = np.array([index.get(name, -1) for name in facts.classes])

        def renumbered(network: MLP) -> MLP:
            return replace(network, class_ids=np.append(network.class_ids, 0)[old])

        return Networks(renumbered(self.networks.typed), renumbered(self.networks.partial))


def _score_shard(shared: tuple[FeatureExtractor, Networks, int], shard: Shard) -> PairScores:
    extractor, networks, top = shared
    job = shard.block, extractor.shard_queries(shard, top=top)
    return _score_queries((extractor.block, networks), job)


def _score_queries(
    shared: tuple[Callable[[int], Block], Networks], job: tuple[int, Queries]
) -> PairScores:
    (solve, networks), (block, queries) = shared, job
    return networks.score(solve(block).pair_features(queries))
