"""From the facts to queries, each routed to the block that computes its features."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import vstack

from extensa.embeddings.models.base import Vectors
from extensa.embeddings.models.default.config import Config
from extensa.embeddings.models.default.features.block import Block
from extensa.embeddings.models.default.features.entity import (
    EntityFeatures,
    Vocabulary,
    entity_features,
)
from extensa.embeddings.models.default.features.graph_ridge import GraphRidge
from extensa.embeddings.models.default.features.graph_statistics import GraphStatistics
from extensa.embeddings.models.default.features.pairs import Queries
from extensa.embeddings.models.default.partition import Partition, Shard
from extensa.embeddings.models.default.targets import like_typed_entities, without_overtyped
from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse
from extensa.kg._base.pairs import pack, unpack
from extensa.kg._base.parallel import Executor
from extensa.kg._base.sparse import indicator
from extensa.kg.facts import Facts


@dataclass(eq=False)
class FeatureExtractor:
    """The features and blocks of a graph. It is stored with the model, less what is quick to count.

    :param classes: the names of the classes.
    :param class_vectors: the vectors of those names, with no columns if there are no vectors.
    :param is_target: which entities get predictions.
    """

    config: Config
    features: EntityFeatures
    vocabulary: Vocabulary
    classes: Sequence[str]
    class_vectors: Floats
    ridge: GraphRidge
    partition: Partition
    is_target: Bools

    @classmethod
    def from_facts(
        cls, facts: Facts, vectors: Vectors | None, config: Config, executor: Executor
    ) -> Self:
        """Describe, count and cluster the entities."""
        types = without_overtyped(facts.types, config.max_types)
        features, vocabulary = entity_features(replace(facts, types=types), vectors)
        is_whole = np.diff(types.indptr) == np.diff(facts.types.indptr)
        extractor = cls(
            config,
            features,
            vocabulary,
            list(facts.classes),
            vectors.classes if vectors else np.zeros((len(facts.classes), 0), np.float32),
            GraphRidge.fit(features, config.full_penalty),
            Partition.from_features(features, config.block_size),
            facts.is_target & is_whole & like_typed_entities(features),
        )
        extractor.statistics = extractor._count(executor)
        return extractor

    @cached_property
    def statistics(self) -> GraphStatistics:
        """The counts over the whole graph."""
        return self._count(Executor())

    @cached_property
    def type_counts(self) -> Ints:
        """How many types of each entity the model learns from."""
        return np.diff(self.features.types.indptr)

    def _count(self, executor: Executor) -> GraphStatistics:
        return GraphStatistics(
            self.features,
            self.vocabulary,
            self.classes,
            self.class_vectors,
            self.ridge,
            self.config,
            executor,
        )

    def block(self, number: int, around: EntityFeatures | None = None) -> Block:
        """Solve a block's regressions, or only what one new entity needs of them."""
        return Block(self.statistics, self.partition.members[number], self.config, around)

    def graph_queries(self, entities: Ints, *, top: int, wanted: Sparse | None = None) -> Queries:
        """Ask about entities as the graph has them. By default, their assertions are wanted."""
        features, counts = self.features[entities], self.type_counts[entities]
        queries = Queries(
            rows=entities,
            features=features,
            exclude_row=np.where(counts > 0, entities, -1),
            blocks=self.partition.blocks[entities],
            partial=counts == 0,
            wanted=features.types if wanted is None else wanted,
            assertions_only=np.zeros(len(entities), bool),
            top=top,
        )
        return leave_one_out(queries, self.partition.assertion_blocks[entities])

    def shard_queries(self, shard: Shard, *, top: int) -> Queries:
        """Ask all that learning needs of a shard, with the substitutes for only types."""
        queries = self.graph_queries(shard.entities, top=top).in_block(shard.block)
        return replace(queries, substitutes=True)

    def new_queries(
        self, rows: Ints, features: EntityFeatures, exclude_row: Ints, *, top: int
    ) -> Queries:
        """Ask about features that no entity has as they are, each in the block most like them."""
        blocks, partial = self.partition.router.route(features), np.ones(len(rows), bool)
        return Queries(rows, features, exclude_row, blocks, partial, features.types, ~partial, top)


def leave_one_out(queries: Queries, assertion_blocks: Sparse) -> Queries:
    """Give further queries to the wanted types that would be scored elsewhere if they were absent.

    Without a type, an entity may fall in another block. Without its only type, it goes to the
    network for unknown types.

    :param assertion_blocks: like the queries' types, with one more than that block in place of 1.
    """
    given = assertion_blocks.multiply(queries.wanted).tocoo()
    blocks, is_sole = given.data.astype(np.int32) - 1, np.diff(queries.features.types.indptr) == 1
    moved = is_sole[given.row] | (blocks != queries.blocks[given.row])
    if not moved.any():
        return queries
    rows, classes = given.row[moved], given.col[moved]
    keys, places = np.unique(pack(rows, blocks[moved]), return_inverse=True)
    origins, targets = unpack(keys)
    staying = queries.wanted - indicator(rows, classes, given.shape)
    origins = np.append(np.arange(len(queries)), origins)
    is_further = np.arange(len(origins)) >= len(queries)
    both, is_blank = queries[origins], is_further & is_sole[origins]
    return replace(
        both,
        features=both.features.scaled(types=~is_blank),
        blocks=np.append(queries.blocks, targets),
        partial=both.partial | is_blank,
        wanted=vstack([staying, indicator(places, classes, (len(keys), given.shape[1]))], "csr"),
        assertions_only=is_further,
    )
