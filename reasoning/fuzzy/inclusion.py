"""Exact fuzzy inclusion between classes, and the members behind it.

The inclusion of A in B is Σ min(μA, μB) / Σ μA over entities (Cheung's *hypo*). An empty class is
included in nothing.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from extensa.kg._base.arrays import Floats, Ints, Sparse
from extensa.kg._base.pairs import join, look_up, pack
from extensa.kg._base.parallel import Executor
from extensa.kg._base.sparse import min_sums
from extensa.kg.memberships import Memberships, Status
from extensa.reasoning.edges import Edges

#: A shard visits about this many pairs of one entity's classes.
SHARD_PAIRS = 1 << 20


@dataclass(frozen=True, eq=False)
class Inclusions:
    """The overlap Σ min(μA, μB) of every pair of classes that share a member.

    :param overlaps: a symmetric class × class matrix, with sorted indices.
    """

    overlaps: Sparse

    @classmethod
    def from_memberships(cls, memberships: Memberships, executor: Executor | None = None) -> Self:
        """Measure the significant memberships."""
        return cls.from_degrees(memberships.significant().matrix, executor)

    @classmethod
    def from_degrees(cls, degrees: Sparse, executor: Executor | None = None) -> Self:
        """Measure the columns of an entity × class matrix, a shard of classes at a time.

        The work is the sum over entities of the square of their number of classes.
        """
        from scipy.sparse import csr_array, vstack

        members = degrees.T.tocsr()
        pairs = np.r_[0, np.cumsum(np.diff(degrees.indptr)[members.indices])][members.indptr]
        cuts = np.flatnonzero(np.diff(pairs[:-1] // SHARD_PAIRS)) + 1
        shards = [slice(*ends) for ends in pairwise([0, *cuts.tolist(), members.shape[0]])]
        parts = (executor or Executor()).map("Inclusion", _overlaps, (members, degrees), shards)
        return cls(csr_array(vstack(list(parts), format="csr")))

    @property
    def sizes(self) -> Floats:
        """The cardinality Σ μ of each class."""
        return np.asarray(self.overlaps.diagonal())

    def shared(self, first: Ints, second: Ints) -> Floats:
        """Give the overlap of any pairs. Classes beyond the matrix are empty."""
        overlaps = np.zeros(len(first))
        known = np.maximum(first, second) < self.overlaps.shape[0]
        if known.any():
            overlaps[known] = self.overlaps[first[known], second[known]]
        return overlaps

    def above(self, degree: float) -> Edges:
        """Give every pair of distinct classes whose inclusion is positive and reaches a degree."""
        pairs = self.overlaps.tocoo()
        keep = (pairs.data >= degree * self.sizes[pairs.row]) & (pairs.row != pairs.col)
        lower, upper, shared = pairs.row[keep], pairs.col[keep], pairs.data[keep]
        inclusion, converse = (np.minimum(shared / self.sizes[side], 1) for side in (lower, upper))
        return Edges(lower, upper, inclusion, converse, np.rint(shared).astype(np.int64))


def _overlaps(matrices: tuple[Sparse, Sparse], classes: slice) -> Sparse:
    members, degrees = matrices
    return min_sums(members[classes], degrees).sorted_indices()


class Witnesses(NamedTuple):
    """Asserted members of a subclass, as entity indices, the most telling first.

    :param supporting: those that belong to the superclass with a degree of at least one half.
    :param opposing: the others.
    """

    supporting: list[int]
    opposing: list[int]


def examples_and_counterexamples(
    learned: Memberships, subclasses: Ints, superclasses: Ints, *, top: int = 5
) -> list[Witnesses]:
    """Find up to ``top`` members that speak for each edge, and as many that speak against it.

    A member tells more when its degree in the superclass is clear-cut, and then when it has many
    asserted classes: it is well known, and less likely to lack one by neglect.
    """
    asserted = learned[learned.status == Status.ASSERTED]
    renown = np.bincount(asserted.entities, minlength=learned.shape[0])
    by_class = np.lexsort((-renown[asserted.entities], asserted.classes))
    edges, places = join(subclasses, asserted.classes[by_class])
    members = asserted.entities[by_class[places]]
    degrees = look_up(
        pack(learned.entities, learned.classes), learned.degree, pack(members, superclasses[edges])
    )
    sides = 2 * edges + (degrees < 0.5)
    order = np.lexsort((-np.abs(degrees - 0.5).round(1), sides))
    bounds = np.searchsorted(sides[order], np.arange(2 * len(subclasses) + 1)).tolist()
    members = members[order]
    found = [members[start : min(end, start + top)].tolist() for start, end in pairwise(bounds)]
    return list(map(Witnesses, found[::2], found[1::2]))
