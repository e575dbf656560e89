"""The subclass axioms as matrices, and the sum of degrees up to the deepest class that is sure."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse
from extensa.kg._base.sparse import holds, indicator, weighted

#: A class is added from the first degree of a pair, if none under it has the second. The margin
#: keeps a class that is hardly surer from outranking its subclass.
_LEVELS = ((0.5, 0.5), (0.7, 0.6), (0.9, 0.8))


@dataclass(frozen=True, eq=False)
class Taxonomy:
    """The trusted hierarchy of all of a graph's classes, with equivalent ones taken as one.

    :param representatives: for each class, the first one that is equivalent to it. Only those have
        entries in the class × class matrices below.
    :param parents: the declared superclasses of each class.
    :param ancestors: all that those lead to, for the classes with members.
    """

    representatives: Ints
    parents: Sparse
    ancestors: Sparse

    def __len__(self) -> int:
        return len(self.representatives)

    def collapsed(self, matrix: Sparse) -> Sparse:
        """Give a matrix a column for every class, and add up those of equivalent classes."""
        entries = matrix.tocoo()
        places = entries.row, self.representatives[entries.col]
        return weighted(*places, entries.data, (matrix.shape[0], len(self)))

    def implies(self, types: Sparse, rows: Ints, classes: Ints) -> Bools:
        """Tell for each pair whether the types in its row include the class or lie under it."""
        types = self.collapsed(types)
        return holds(types + types @ self.ancestors, rows, self.representatives[classes])

    def with_sure_ancestors(
        self, degrees: Sparse, weights: Floats | None = None, *, under: Sparse | None = None
    ) -> Sparse:
        """Add to collapsed predictions the deepest classes in which they add up to a sure one.

        An entity that is a car or a van, at 0.5 and 0.45, is a vehicle at 0.95. If ``N`` counts an
        entity's types, then ``P(any of them is under A) ≥ Σ P(c) E[1 / N | c]`` over the classes
        ``c`` under ``A`` (Karp and Luby, 1983), with equality where each entity has one type.

        :param weights: ``E[1 / N | c]`` for each class, if the classes don't exclude each other.
        :param under: for each row, the class that the added ones must lie under.
        """
        mass = degrees if weights is None else degrees.multiply(weights).tocsr()
        # Over all classes the sum is 1 at most. Any excess is the error of separate estimates.
        mass = mass.multiply(1 / mass.sum(axis=1).clip(1)[:, None]).tocsr()
        sums = (mass + mass @ self.ancestors).maximum(degrees).tocoo()
        if under is not None:
            sums = self._below(under, sums.multiply(sums >= _LEVELS[0][0]).tocsr()).tocoo()
        deepest = np.zeros(sums.nnz, bool)
        for level, near in _LEVELS:
            rivals = sums.data >= near
            above = indicator(sums.row[rivals], sums.col[rivals], sums.shape)
            above = above @ (self.parents + self.ancestors)
            deepest |= (sums.data >= level) & ~holds(above, sums.row, sums.col)
        places = sums.row[deepest], sums.col[deepest]
        return degrees.maximum(weighted(*places, sums.data[deepest], sums.shape))

    def _below(self, roots: Sparse, sums: Sparse) -> Sparse:
        """Keep the sums under each row's root. They rise towards it, so the way down has no gap."""
        found, children = sums * 0, self.parents.T.tocsr()
        while (roots := sums.multiply(roots @ children > 0).tocsr()).nnz:
            found = found.maximum(roots)
        return found
