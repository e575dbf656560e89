"""Ridge regression that predicts each membership from everything but itself, in closed form."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from extensa.embeddings.models.default.features.symmetric_matrix import invert
from extensa.kg._base.arrays import Floats, Ints, Sparse
from extensa.kg._base.sparse import select_columns

#: A feature that more than one member in this many has is cheaper to multiply as a dense column.
_DENSE_FROM = 40


class InnerProducts:
    """Inner products with the rows of one sparse matrix."""

    def __init__(self, members: Sparse) -> None:
        self._columns, places = np.unique(members.indices, return_inverse=True)
        shape = members.shape[0], len(self._columns)
        by_column = csr_array((members.data, places, members.indptr), shape).T.tocsr()
        uses = np.diff(by_column.indptr)
        is_common = uses * _DENSE_FROM > members.shape[0]
        self._common = np.flatnonzero(is_common)
        self._dense = by_column[self._common].toarray()
        by_column.data *= np.repeat(~is_common, uses)
        by_column.eliminate_zeros()
        self._sparse = by_column

    def __call__(self, rows: Sparse) -> Floats:
        """Give the products of each row with each member."""
        rows = select_columns(rows, self._columns)
        products: Floats = rows[:, self._common].toarray() @ self._dense
        products += (rows @ self._sparse).toarray()
        return products

    def of_members(self) -> Floats:
        """Give the products of the members with each other, of which BLAS computes only half."""
        products = np.asarray(self._dense.T @ self._dense, np.float32)
        products += (self._sparse.T.tocsr() @ self._sparse).toarray()
        return products


class KernelRidge:
    """Kernel ridge regression of every class at once.

    With ``A = (K + λI)⁻¹``, the dual weights of a class ``y`` are ``z = A y``, and an entity with
    the kernel row ``k`` gets ``kᵀz``. Without member ``i``, it gets
    ``p = kᵀz − (kᵀA)[i] z[i] / A[i, i]``.

    If the classes are themselves features, ``K`` holds a term ``y yᵀ``, and taking it out is an
    update of rank one. An entity whose own label is ``t`` then gets ``t + (p − t) / q``, with
    ``q = 1 − yᵀz + z[i]² / A[i, i]``. This is the dual form of EASE (Steck, 2019), so the number of
    features does not matter.

    :param kernel: member × member, which is overwritten.
    :param types: member × class.
    :param penalty: λ.
    :param predicted: how many of the classes, from the first, are predicted. By default all are.
    :param types_in_kernel: whether the kernel has the term ``types @ types.T``.
    """

    def __init__(
        self,
        kernel: Floats,
        types: Sparse,
        penalty: float,
        *,
        predicted: int | None = None,
        types_in_kernel: bool = True,
    ) -> None:
        kernel[np.diag_indices(len(kernel))] += penalty
        invert(kernel)
        self._inverse, self._types, self._types_in_kernel = kernel, types, types_in_kernel
        self._labels = types.T.tocsr()[:predicted]
        # Class × member, each row a z. With more classes than members, only the update needs them.
        self._is_wide = self._labels.shape[0] > len(kernel)
        needed = types[:, :0] if self._is_wide and not types_in_kernel else types
        self._weights: Floats = needed.T.tocsr() @ kernel

    def predict(self, kernel: Floats, types: Sparse, excluded: Ints) -> Floats:
        """Give class × entity, for any entities.

        :param kernel: entity × member.
        :param types: entity × class, as the kernel saw them.
        :param excluded: for each entity, a member to leave out, or -1.
        """
        if self._is_wide:
            scores = self._labels @ (self._inverse @ kernel.T)
        else:
            scores = self._weights[: self._labels.shape[0]] @ kernel.T
        influence = np.einsum("ij,ij->i", kernel, self._inverse[excluded])
        return self._leave_out(scores, influence, types, excluded)

    def predict_members(self, members: Ints, types: Sparse) -> Floats:
        """Give the same for members that are shown with these types, each without itself.

        A member's own row of ``K + λI`` gives ``kᵀA = eᵢ``, and each type that is added or masked
        adds or subtracts its ``z``. So no kernel is needed.
        """
        own = self._types[members]
        scores = own.T[: self._labels.shape[0]].toarray(order="C")
        influence = np.ones(len(members), np.float32)
        if self._types_in_kernel and (changes := types - own).nnz:
            shifts = changes @ self._weights
            scores += self._labels @ shifts.T
            influence += shifts[np.arange(len(members)), members]
        return self._leave_out(scores, influence, types, members)

    def _leave_out(
        self, scores: Floats, influence: Floats, types: Sparse, excluded: Ints
    ) -> Floats:
        """Take each entity's excluded member, and each class, out of ``kᵀz`` in place."""
        own = self._labels @ self._inverse[excluded].T
        ratios = own * ((excluded >= 0) / self._inverse.diagonal()[excluded])
        scores -= influence * ratios
        if self._types_in_kernel:
            shown = types.T[: len(scores)].nonzero()
            scores[shown] -= 1
            scores /= own * ratios + self._unexplained[:, None]
            scores[shown] += 1
        return scores

    @cached_property
    def _unexplained(self) -> Floats:
        """``1 − yᵀz`` for each class."""
        classes, members = self._labels.nonzero()
        explained = np.bincount(classes, self._weights[classes, members], self._labels.shape[0])
        return (1 - explained).astype(np.float32)
