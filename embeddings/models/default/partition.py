"""Which block learns from which entities, and which block scores an entity or an assertion."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from extensa.embeddings.models.default.clustering import (
    CHUNK,
    CentreIndex,
    centres_of,
    overlapping_blocks,
)
from extensa.embeddings.models.default.features.entity import FEATURE_GROUPS, EntityFeatures
from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse
from extensa.kg._base.pairs import pack, unpack
from extensa.kg._base.parallel import positions_by_group, split
from extensa.kg._base.sparse import idf, unit_rows, unit_sparse_rows

#: The size of the random projection.
_DIMENSIONS = 128
#: Types count for less than roles: a cut between those that have a class and those that lack it
#: would part the missing members from the ones to learn from.
_WEIGHTS = {"types": 0.5, "roles": 1.0, "words": 0.3}
#: A cluster takes at most this share of its block, so that its border has neighbours on all sides.
_OWN_SHARE = 0.6
#: One feature pays for this much of an entity's squared block size: 57 of them for a size of 2,000.
_COST_PER_FEATURE = 70_000
#: A graph counts as having this many more features, so that a small one is never cut finer.
_FREE_FEATURES = 80_000
#: A shard has at most this many entities. Those that look alike all go to one block, however many.
_SHARD_SIZE = 8000


class Shard(NamedTuple):
    """Ascending entities that one block scores, or scores an assertion of."""

    block: int
    entities: Ints


@dataclass(frozen=True, eq=False)
class Router:
    """Sends features to the block with the nearest centre in a random projection.

    :param centres: of the blocks.
    :param word_weights: the inverse document frequency of each word.
    :param widths: the number of columns of each projected feature group.
    """

    centres: Floats
    word_weights: Floats
    widths: dict[str, int]

    def route(self, features: EntityFeatures) -> Ints:
        """Give the block that each entity is most like."""
        if len(self.centres) == 1 or not len(features):
            return np.zeros(len(features), np.int32)
        return np.concatenate([self._index.nearest(points) for points in self.project(features)])

    def route_assertions(self, features: EntityFeatures) -> Sparse:
        """Give entity × class, with one more than the entity's block without that type."""
        blocks = features.types.astype(np.int32)
        if len(self.centres) == 1:
            return blocks
        directions = self._directions["types"]
        for chunk in split(len(features), CHUNK):
            part, places = features[chunk], slice(*blocks.indptr[[chunk.start, chunk.stop]])
            rows, others = part.types.tocoo().row, np.diff(part.types.indptr) - 1
            sums, rest = part.types @ directions, self._project_rest(part)
            for some in split(len(rows), CHUNK):
                at, without = rows[some], directions[part.types.indices[some]]
                points = _with_types(rest[at], sums[at] - without, others[at])
                blocks.data[places][some] += self._index.nearest(points)
        return blocks

    def project(self, features: EntityFeatures) -> Iterator[Floats]:
        """Give a point for each entity, some entities at a time."""
        for chunk in split(len(features), CHUNK):
            part = features[chunk]
            sums, counts = part.types @ self._directions["types"], np.diff(part.types.indptr)
            yield _with_types(self._project_rest(part), sums, counts)

    def _project_rest(self, features: EntityFeatures) -> Floats:
        roles = unit_rows(features.roles) @ self._directions["roles"]
        roles += unit_sparse_rows(features.words, self.word_weights) @ self._directions["words"]
        return np.asarray(roles)

    @cached_property
    def _directions(self) -> dict[str, Floats]:
        random = np.random.default_rng(0)
        return {
            name: weight * random.standard_normal((self.widths[name], _DIMENSIONS), np.float32)
            for name, weight in _WEIGHTS.items()
        }

    @cached_property
    def _index(self) -> CentreIndex:
        return CentreIndex.build(self.centres)


def _with_types(rest: Floats, sums: Floats, counts: Ints) -> Floats:
    """Add the types to points. An only type is what is asked, so it counts only if it is all."""
    shown = (counts > 1) | ((counts == 1) & ~rest.any(axis=1))
    return np.asarray(rest + sums * (shown / np.sqrt(counts.clip(1))).astype(np.float32)[:, None])


@dataclass(frozen=True, eq=False)
class Partition:
    """Overlapping blocks of similar entities.

    A block learns from one cluster of typed entities and from the nearest ones outside it. An
    assertion is scored where its entity would be without it, so that the choice of block is no
    evidence for it.

    :param members: block × place, the ascending entities that each block learns from.
    :param blocks: the block that scores each entity.
    :param assertion_blocks: entity × class, one more than the block that scores each assertion.
    """

    router: Router
    members: Ints
    blocks: Ints
    assertion_blocks: Sparse

    @classmethod
    def from_features(cls, features: EntityFeatures, size: int) -> Self:
        """Cut the typed entities into blocks of ``size``, or less if they are many and say little.

        Solving costs an entity the square of the size, and that is held in proportion to the number
        of its features.
        """
        typed = np.flatnonzero(np.diff(features.types.indptr))
        groups = (name for name, group in FEATURE_GROUPS.items() if group.kernel_weight)
        known = sum(getattr(features, name).nnz for name in ("types", *groups)) + _FREE_FEATURES
        size = min(size, math.isqrt(_COST_PER_FEATURE * known // max(len(typed), 1)))
        widths = {name: getattr(features, name).shape[1] for name in _WEIGHTS}
        router = Router(np.zeros((1, _DIMENSIONS), np.float32), idf(features.words), widths)
        members = typed[None]
        if len(typed) > size:
            points = np.concatenate([*map(unit_rows, router.project(features[typed]))])
            random = np.random.default_rng(0)
            clusters, rows = overlapping_blocks(points, size, random, own_share=_OWN_SHARE)
            router = Router(centres_of(points, clusters), router.word_weights, widths)
            members = typed[np.stack(rows)]
        blocks, assertion_blocks = router.route(features), router.route_assertions(features)
        return cls(router, members.astype(np.int32), blocks, assertion_blocks)

    def __len__(self) -> int:
        return len(self.members)

    def shards(self, scored: Bools) -> list[list[Shard]]:
        """Deal out some entities and all assertions. A block that scores none is never solved.

        :returns: the shards of each block that has any. Each is an even sample of its block.
        """
        assertions, own = self.assertion_blocks.tocoo(), np.flatnonzero(scored)
        keys = pack(self.blocks[own], own), pack(assertions.data - 1, assertions.row)
        blocks, entities = unpack(np.union1d(*keys))
        shards = []
        for block, rows in positions_by_group(blocks).items():
            count = math.ceil(len(rows) / _SHARD_SIZE)
            shards.append([Shard(block, entities[rows[at::count]]) for at in range(count)])
        return shards
