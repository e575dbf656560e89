"""The edges that are taken as known while other pairs are scored, and the parents they nominate.

Those edges are the *context*: the declared axioms other than the ones being judged, or for
induction a first guess from counts and names. A class's *subtree* is the class with its descendants
in the context. It shows what a superclass is like even if nothing is asserted in it.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, eye_array

from extensa.kg._base.arrays import Bools, Ints, Sparse
from extensa.kg._base.pairs import argmin_by_group, pack, unpack
from extensa.kg._base.sparse import holds, idf, indicator
from extensa.reasoning.closure import representatives
from extensa.reasoning.scoring.evidence import ClassEvidence
from extensa.reasoning.scoring.neighbors import row_shares, top_per_row

#: Each class has this many candidate parents from its neighbours...
CANDIDATES = 120
#: ...and this fraction as many from among the classes with the most children.
POPULAR = 1 / 6
#: In nominating, a vote for a class counts this much for its ancestors, and for unused children.
SPREAD = 0.25
#: Ancestors are followed up 2 to this power of levels, so that a long chain costs linear memory.
DOUBLINGS = 4
#: This many parents of a class count as going together, which bounds the pairs of them.
CO_PARENTS = 8
#: A neighbour counts as similar from this cosine.
MIN_SIMILARITY = 0.3


@dataclass(frozen=True, eq=False)
class Context:
    """The evidence on classes, seen through some edges from ``lower`` to ``upper``."""

    evidence: ClassEvidence
    lower: Ints
    upper: Ints

    @cached_property
    def parents(self) -> Sparse:
        """Class × class. Equivalent classes go under the first of them, which has their edges."""
        count = len(self.evidence)
        first = representatives(self.lower, self.upper, count)
        lower, upper = np.r_[first[self.lower], np.arange(count)], np.r_[first[self.upper], first]
        return indicator(lower[lower != upper], upper[lower != upper], (count, count))

    @cached_property
    def ancestors(self) -> Sparse:
        """Class × class, with a one for each class itself and for each of its nearer ancestors."""
        ancestors = self.parents + eye_array(len(self.evidence), dtype=np.float32, format="csr")
        for _ in range(DOUBLINGS):
            ancestors = ancestors @ ancestors
            ancestors.data[:] = 1
        return csr_array(ancestors.sorted_indices())

    @cached_property
    def subtrees(self) -> Sparse:
        """The transpose of :attr:`ancestors`."""
        return self.ancestors.T.tocsr()

    @cached_property
    def specific_ancestors(self) -> Sparse:
        """The shares of each class's proper ancestors, weighed by how few classes each is above."""
        above = self.ancestors - eye_array(len(self.evidence), dtype=np.float32)
        above.data = idf(self.ancestors)[above.indices]
        return row_shares(above, 1)

    @cached_property
    def child_shares(self) -> Sparse:
        """Class × class, the weights of an average over each class's children."""
        return row_shares(self.parents.T.tocsr(), 1)

    @cached_property
    def co_parents(self) -> Sparse:
        """Class × class: the share of the first's children that are children of the second."""
        return self.child_shares @ top_per_row(self.parents, CO_PARENTS)

    @cached_property
    def is_unused(self) -> Bools:
        """Which classes have neither a member nor a child."""
        return np.asarray(self.parents.sum(axis=0) + self.evidence.extensions.sizes == 0)

    def entails(self, lower: Ints, upper: Ints) -> Bools:
        """Tell which pairs are a class and itself or one of its nearer ancestors."""
        return holds(self.ancestors, lower, upper)

    def most_similar(self, kind: str, lower: Ints, upper: Ints, *, itself: bool) -> Ints:
        """Find each subclass's nearest neighbour of some kind under the superclass, or -1.

        :param itself: whether that may be the superclass.
        """
        near = self.evidence.neighbors[kind][lower].tocoo()
        under = self.entails(near.col, upper[near.row]) & (near.data >= MIN_SIMILARITY)
        rows = np.flatnonzero(under & (itself | (near.col != upper[near.row])))
        best = rows[argmin_by_group(near.row[rows], -near.data[rows])]
        found = np.full(len(lower), -1)
        found[near.row[best]] = near.col[best]
        return found

    def candidates(self, classes: Ints, top: int = CANDIDATES) -> tuple[Ints, Ints]:
        """Nominate parents for some classes: their neighbours, and the classes above those.

        :returns: sorted pairs of distinct classes. The context may entail some.
        """
        near = [row_shares(each[classes].power(2)) for each in self.evidence.neighbors.values()]
        votes = sum(near, self.evidence.names.matches[classes] + SPREAD * self.parents[classes])
        votes = top_per_row(votes + votes @ self.parents + SPREAD * (votes @ self.ancestors), top)
        unused = row_shares(csr_array(self.parents.T.multiply(self.is_unused)))
        rows, voted = top_per_row(votes + SPREAD * (votes @ unused), top).nonzero()
        popular = np.argsort(-self.parents.sum(axis=0), kind="stable")[: int(POPULAR * top)]
        lower, upper = unpack(
            np.union1d(pack(classes[rows], voted), pack(classes[:, None], popular))
        )
        return lower[lower != upper], upper[lower != upper]
