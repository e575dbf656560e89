"""Herbelot's measures of an individual, and her way of building one from its kind.

A. Herbelot, "Entities in Formal Distributional Semantics" (talk, Geneva 2016).
"""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from extensa.embeddings.individuals.count_space import Space
from extensa.kg._base.arrays import Floats, Ints, Sparse
from extensa.kg._base.errors import InputError
from extensa.kg._base.sparse import min_sums

#: Neighbours are sought among this many of the commonest words.
CANDIDATES = 5000
#: Instantiation looks at this many nearest nouns, and coherence at this many strongest contexts.
TOP = 50
#: By default a kind is reweighted by this many contexts, ``m``, with this power of cosines, ``p``.
DEFAULT_M, DEFAULT_P = 20, 6


class Measures:
    """Measures of vectors whose dimensions are the contexts of a background space."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self._common = space.vectors(np.arange(min(CANDIDATES, len(space.words))))
        self._contexts = self._common[: len(space.contexts)]

    def contextualise(
        self, contexts: Ints, kind: Floats, m: int = DEFAULT_M, p: float = DEFAULT_P
    ) -> Floats:
        """Reweight a kind's vector towards some contexts, given strongest first.

        v[d] = Σ over the first m contexts c of cos(c, d)^p · kind[d], where each vector
        cos(c, ·)^p is scaled to unit length and the sum is left unscaled. A higher p makes the
        result more distinct, and less like the kind.

        :raises InputError: if m or p is out of range.
        """
        if m < 1 or not 0 < p <= 100:
            raise InputError(f"m is {m} and p is {p}. Give m from 1, and p in (0, 100].")
        cosines = self._contexts @ self._contexts[contexts[:m]].toarray().T
        powers = cosines.astype(np.float64) ** p
        powers /= np.maximum(np.linalg.norm(powers, axis=0), np.finfo(float).tiny)
        return np.asarray(powers.sum(axis=1) * kind)

    def coherence(self, vector: Floats) -> float:
        """Give the mean pairwise cosine of a vector's 50 strongest contexts, or else 0."""
        vectors = self._contexts[strongest(vector, TOP)].toarray()
        cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
        return float(cosines.mean()) if len(cosines) else 0.0

    def nearest_nouns(self, vector: Floats, including: Iterable[str] = ()) -> dict[str, float]:
        """Give a vector's 50 nearest nouns with their cosines, nearest first.

        :param including: words that compete too, however rare, and whatever their grammar.
        """
        common = np.flatnonzero(self.space.is_noun[:CANDIDATES])
        added = np.setdiff1d(np.array([self.space.row(word) for word in including], int), common)
        rows = np.concatenate([common, added])
        cosines = np.r_[(self._common @ vector)[common], self.space.vectors(added) @ vector]
        cosines /= np.linalg.norm(vector) or 1
        return {self.space.words[rows[at]]: float(cosines[at]) for at in strongest(cosines, TOP)}

    def instantiation(self, vector: Floats, including: Iterable[str] = ()) -> dict[str, float]:
        """Give the same nouns with the invCL of the vector in each, highest first."""
        nouns = list(self.nearest_nouns(vector, including))
        rows = np.array([self.space.index[noun] for noun in nouns], int)
        scores = inv_cl(vector, self.space.vectors(rows))
        return {nouns[at]: float(scores[at]) for at in np.argsort(-scores, kind="stable")}


def inv_cl(vector: Floats, others: Sparse) -> Floats:
    """Give how far a vector is included in each of some rows, and they are not in it.

    invCL(u, v) = √(CL(u, v) · (1 − CL(v, u))), where CL(u, v) = Σ min(u, v) / Σ u is the fuzzy
    inclusion of u in v.

    >>> inv_cl(np.array([1.0, 0.0]), csr_array([[1.0, 3.0], [1.0, 0.0]])).round(3)
    array([0.866, 0.   ])
    """
    shared = min_sums(csr_array(vector[None]), others.T.tocsr()).toarray().ravel()
    inside = shared / (vector.sum() or 1)
    converse = shared / np.maximum(others.sum(axis=1), np.finfo(np.float32).tiny)
    return np.sqrt(inside * np.maximum(1 - converse, 0))


def strongest(vector: Floats, count: int | None = None) -> Ints:
    """Give the dimensions with the highest positive weights, highest first."""
    order = np.argsort(-vector, kind="stable")[:count]
    return order[vector[order] > 0]
