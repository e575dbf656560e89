"""The three kernels between entities that a block regresses on."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import hstack

from extensa.embeddings.models.default.features.entity import FEATURE_GROUPS, EntityFeatures
from extensa.embeddings.models.default.features.kernel_ridge import InnerProducts
from extensa.kg._base.arrays import Floats, Sparse
from extensa.kg._base.parallel import split
from extensa.kg._base.sparse import unit_sparse_rows

#: The weight in the similarity of each cosine of text or mention vectors.
_VECTOR_WEIGHT = 0.3
#: A role's value beside a type's 1, so that a shared role counts for 0.36 shared types.
_ROLE_VALUE = 0.6
#: Two names that are spelled alike count for this many shared types.
_NGRAM_WEIGHT = 10
#: The full kernel of an entity with itself, without its types and roles, at ``s = 1``.
_SELF_SIMILARITY = 13
#: This many rows of the kernels fit in a core's cache together.
_CACHED_ROWS = 64


class Gram(NamedTuple):
    """Entity × member, by each kernel.

    With ``s`` the weighted sum of the tf-idf cosines of the feature groups, ``o`` the number of
    shared types and roles, and ``n`` the cosine of the character n-grams of the names:

    :param full: ``1 + 8 s + 4 s² + o``.
    :param untyped: ``1 + s + 2 s²``.
    :param ngram: ``full + 10 n``. Spelling tells much about a few classes and is noise for the
        rest, so it has its own kernel, and the network learns which to trust for each class.
    """

    full: Floats
    untyped: Floats
    ngram: Floats


class Kernels:
    """Positive definite kernels between any entities and a block's members.

    :param idf: the weight of each column, for each sparse feature group.
    """

    def __init__(self, members: EntityFeatures, idf: Mapping[str, Floats]) -> None:
        self._members, self._idf = members, idf

    def __call__(self, features: EntityFeatures) -> Gram:
        """Compare entities with every member."""
        factors = zip(self._products, self._factors(features), strict=True)
        return self._combine(features, *(products(part) for products, part in factors))

    def of_members(self) -> Gram:
        """Compare the members with each other."""
        return self._combine(self._members, *(each.of_members() for each in self._products))

    def likeness(self, entity: EntityFeatures) -> Floats:
        """Give about the cosine, by the full kernel, of one entity with each member."""
        members = self._factors(self._members)
        pairs = zip(members, self._factors(entity), strict=True)
        full = self._combine(entity, *(own.toarray() @ theirs.T for theirs, own in pairs)).full[0]
        return np.asarray(full / np.sqrt(_SELF_SIMILARITY + members[1].power(2).sum(axis=1)))

    @cached_property
    def _products(self) -> list[InnerProducts]:
        return [InnerProducts(part) for part in self._factors(self._members)]

    def _combine(
        self, features: EntityFeatures, similarity: Floats, full: Floats, ngram: Floats
    ) -> Gram:
        """Make the kernels of the inner products of the :meth:`_factors`, in their place."""
        for name in ("texts", "mentions"):
            if (vectors := getattr(features, name)).size:
                similarity += (_VECTOR_WEIGHT * vectors) @ getattr(self._members, name).T
        for rows in split(len(features), _CACHED_ROWS):
            untyped = similarity[rows] * (1 + 2 * similarity[rows]) + 1
            full[rows] += 6 * similarity[rows] + 2 * untyped - 1
            ngram[rows] += full[rows]
            similarity[rows] = untyped
        return Gram(full, similarity, ngram)

    def _factors(self, features: EntityFeatures) -> tuple[Sparse, Sparse, Sparse]:
        """Give the rows whose inner products are ``s`` without vectors, ``o`` and ``10 n``."""

        def unit(name: str, weight: float) -> Sparse:
            rows = unit_sparse_rows(getattr(features, name), self._idf[name])
            rows.data *= weight**0.5
            return rows

        groups = FEATURE_GROUPS.items()
        return (
            hstack([unit(name, g.kernel_weight) for name, g in groups if g.kernel_weight], "csr"),
            types_and_roles(features),
            unit("char_ngrams", _NGRAM_WEIGHT),
        )


def types_and_roles(features: EntityFeatures) -> Sparse:
    """Give the rows whose inner products count the shared types and roles."""
    rows: Sparse = hstack([features.types, features.roles * _ROLE_VALUE], "csr")
    return rows
