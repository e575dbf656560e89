"""What asserted members say about subsumption, and how far this graph's overlaps can be trusted."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from extensa.kg._base.arrays import Floats, Ints, Sparse
from extensa.reasoning.scoring.neighbors import NEIGHBORS, entries_at, nearest, top_per_row

#: A class is nested in a larger one that is asserted of this share of its members.
NESTED = 0.5
#: The habits of a graph are read from its classes with this many members.
MIN_SIZE = 5


@dataclass(frozen=True, eq=False)
class Extensions:
    """The asserted members of classes, and their overlaps.

    :param sizes: of each class.
    :param twins: the first class with the same members as each, which stands for it.
    :param distinct_types: entity × class, with members only in those first classes.
    :param shared: class × class, the members in common between those.
    """

    sizes: Floats
    twins: Ints
    distinct_types: Sparse
    shared: Sparse

    @classmethod
    def from_types(cls, types: Sparse, count: int) -> Self:
        """Count in an entity × class matrix of ones, for ``count`` classes in all."""
        types = csr_array((types.data, types.indices, types.indptr), (types.shape[0], count))
        twins = first_twins(types)
        distinct = without_twins(types, twins)
        return cls(
            np.asarray(types.sum(axis=0), float),
            twins,
            distinct,
            csr_array(distinct.T @ distinct).sorted_indices(),
        )

    def count_shared(self, first: Ints, second: Ints) -> Floats:
        """Count the members in common between any pairs."""
        return entries_at(self.shared, self.twins[first], self.twins[second])

    def inclusion(self, lower: Ints, upper: Ints) -> Floats:
        """Give the share of one class's members that are asserted in another."""
        return np.asarray(self.count_shared(lower, upper) / self.sizes[lower].clip(1))

    def neighbors(self) -> Sparse:
        """Find the classes that hold the largest shares of each class."""
        shares = csr_array(self.shared.multiply(1 / (self.sizes[:, None] + 1)))
        return nearest(top_per_row(shares, NEIGHBORS + 1)[self.twins])

    @cached_property
    def typed(self) -> int:
        """How many entities have a class."""
        return int(np.count_nonzero(np.diff(self.distinct_types.indptr)))

    @cached_property
    def _rising(self) -> tuple[Ints, Ints, Floats]:
        """The pairs of a class and a larger one that overlap, with the inclusion."""
        pairs = self.shared.tocoo()
        rising = self.sizes[pairs.row] < self.sizes[pairs.col]
        lower, upper = pairs.row[rising], pairs.col[rising]
        return lower, upper, pairs.data[rising] / self.sizes[lower]

    @cached_property
    def best_inclusion(self) -> Floats:
        """Each class's highest inclusion in a larger one."""
        lower, _, inclusion = self._rising
        best = np.zeros(len(self.sizes))
        np.maximum.at(best, lower, inclusion)
        return best[self.twins]

    @cached_property
    def materialised(self) -> float:
        """The share of an entity's classes that are nested in another, less one for the root.

        Its mean is near 1 if the graph asserts every level, and near 0 if only the most specific.
        Where entities have many classes that only go together, a few are nested by chance.
        """
        large = self.sizes >= MIN_SIZE
        nested, own = (
            self.distinct_types @ x for x in (large & (self.best_inclusion >= NESTED), large)
        )
        return float((nested / (own - 1).clip(1)).clip(max=1).sum() / max(self.typed, 1))

    @property
    def is_materialised(self) -> bool:
        """Whether the graph mostly asserts the superclasses of its types."""
        return self.materialised >= 0.5

    @cached_property
    def completeness(self) -> float:
        """The median inclusion of nested classes, weighed by size. A small graph has nearly 1."""
        nested = (self.sizes >= MIN_SIZE) & (self.best_inclusion >= NESTED)
        inclusions, sizes = np.r_[self.best_inclusion[nested], 1], np.r_[self.sizes[nested], 30]
        return float(
            np.quantile(inclusions, 0.5, weights=sizes.clip(max=100), method="inverted_cdf")
        )

    @cached_property
    def base_rate(self) -> Floats:
        """Each class's share of the smallest class that it is nested in, or of the graph."""
        lower, upper, inclusion = self._rising
        around = np.full(len(self.sizes), self.typed + 1.0)
        nested = inclusion >= 0.8 * self.completeness
        np.minimum.at(around, lower[nested], self.sizes[upper[nested]])
        return np.asarray(self.sizes / around[self.twins])

    @cached_property
    def crossing(self) -> tuple[Floats, float]:
        """The share of overlaps that are partial, for each class and for the whole graph.

        Kinds, such as person and city, hold all of a smaller class or none of it. Roles and tags,
        such as award winner, cut across other classes, and so include some of them by accident.
        """
        lower, upper, inclusion = self._rising
        weight = np.sqrt(inclusion * self.sizes[lower]) * (self.sizes[lower] >= MIN_SIZE)
        partial = weight * (inclusion < 0.7 * self.completeness)
        crossed, total = (
            np.bincount(np.r_[lower, upper], np.r_[each, each], len(self.sizes))
            for each in (partial, weight)
        )
        overall = float(partial.sum() / (weight.sum() + 10))
        return ((crossed + 3 * overall) / (total + 3))[self.twins], overall

    @cached_property
    def other_classes(self) -> Floats:
        """How many other classes a class's members have on average. More include it by accident."""
        return np.asarray(self.shared.sum(axis=1)[self.twins] / self.sizes.clip(1) - 1).clip(0)

    def features(self, lower: Ints, upper: Ints) -> dict[str, Floats]:
        """Describe pairs of subclass and superclass."""
        shared, own, other = self.count_shared(lower, upper), self.sizes[lower], self.sizes[upper]
        inclusion, converse = shared / (own + 0.5), shared / (other + 0.5)
        crossing, overall = self.crossing
        expected = self.completeness * own
        return {
            "inclusion": inclusion,
            "converse": converse,
            "all_shared": (shared == own) & (own > 0),
            "shared": log_count(shared),
            "shortfall": log_count((expected - shared).clip(0) / np.sqrt(own + 1)),
            "inclusion_below_best": self.best_inclusion[lower] - shared / own.clip(1),
            "inclusion_over_chance": inclusion * (1 - self.base_rate[upper]),
            "subclass_size": log_count(own),
            "superclass_size": log_count(other),
            "superclass_is_larger": np.tanh(np.log((other + 1) / (own + 1))),
            "superclass_has_members": other > 0,
            "superclass_crossing": crossing[upper],
            "subclass_crossing": crossing[lower],
            "other_classes": log_count(4 * self.other_classes[lower]),
            "graph_other_classes": np.full(
                len(lower), log_count(4 * self.distinct_types.nnz / max(self.typed, 1))
            ),
            "graph_completeness": np.full(len(lower), self.completeness),
            "graph_crossing": np.full(len(lower), overall),
            "graph_materialised": np.full(len(lower), self.materialised),
        }


def first_twins(types: Sparse) -> Ints:
    """Map each class to the first one with the same members, found by a 128-bit hash."""
    marks = np.random.default_rng(0).integers(1 << 64, size=(types.shape[0], 2), dtype=np.uint64)
    hashes = types.T.astype(np.uint64) @ marks
    _, first, group = np.unique(hashes, axis=0, return_index=True, return_inverse=True)
    return np.where(hashes.any(axis=1), first[group], np.arange(len(hashes)))


def without_twins(types: Sparse, twins: Ints) -> Sparse:
    """Empty the columns of the classes that an earlier one stands for."""
    distinct = csr_array(types.multiply(twins == np.arange(len(twins))))
    distinct.eliminate_zeros()
    return distinct


def log_count(counts: Floats | Ints | float) -> Floats:
    """Scale a count to about the range of a share. Beyond a thousand it grows no more."""
    return np.asarray(np.log1p(np.minimum(counts, 1000)) / 4)
