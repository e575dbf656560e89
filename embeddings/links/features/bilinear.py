"""Scores of links from the embeddings of their ends, in closed form."""

import numpy as np

from extensa.embeddings.links.features.adjacency import Factor
from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.sparse import unit_rows

#: Added to the variances of the unit embeddings before they are inverted.
_RIDGE = 0.003
#: The covariances are taken on at most about this many links.
_SAMPLED_LINKS = 10_000


class BilinearScores:
    """One relation's low-rank scores, which are dense where the other features are zero.

    With ``x`` and ``y`` the centred embeddings of a link's ends and ``C`` their covariances over
    the relation's links, ``xᵀ Cₓₓ⁻¹ Cₓᵧ Cᵧᵧ⁻¹ y`` is the first-order term of their pointwise mutual
    information if they are jointly normal. It has the form of RESCAL (Nickel et al., 2011).
    """

    def __init__(self, embedding: Floats, links: Factor) -> None:
        self._embedding, self._links = embedding, links
        step = links.matrix.nnz // _SAMPLED_LINKS + 1
        x, y = (embedding[ends[::step]] for ends in links.matrix.nonzero())
        count = max(len(x), 1)
        self._means = [each.sum(axis=0) / count for each in (x, y)]
        x, y = x - self._means[0], y - self._means[1]
        ridge = _RIDGE * np.eye(embedding.shape[1], dtype=np.float32)
        left, right = (np.linalg.inv(each.T @ each / count + ridge) for each in (x, y))
        self._matrix = left @ (x.T @ y / count) @ right

    def of_pairs(self, subjects: Ints, objects: Ints) -> dict[str, Floats]:
        """Give that score, and each end's cosine to the other and to the other's partners."""
        (first, rows), (second, columns) = (
            np.unique(ends, return_inverse=True) for ends in (subjects, objects)
        )
        embedding, links = self._embedding, self._links
        x, y = embedding[first], embedding[second]
        factors = {
            "bilinear": ((x - self._means[0]) @ self._matrix, y - self._means[1]),
            "cosine": (x, y),
            "subject_centroid": (x, unit_rows(links.transposed.matrix[second] @ embedding)),
            "object_centroid": (unit_rows(links.matrix[first] @ embedding), y),
        }
        return {name: (a @ b.T)[rows, columns] for name, (a, b) in factors.items()}
