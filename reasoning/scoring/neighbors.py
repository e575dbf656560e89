"""Each class's nearest neighbours, as the rows of a sparse class × class matrix."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array, diags_array

from extensa.kg._base.arrays import Floats, Ints, Sparse
from extensa.kg._base.pairs import falling_keys, rank_in_group

#: A class has this many neighbours of each kind.
NEIGHBORS = 20
#: Dense vectors are compared with those of this many classes, which keeps the cost linear.
LANDMARKS = 1536
#: Dense products take this many rows at a time, so that they stay in the cache.
BLOCK = 1024


def top_per_row(matrix: Sparse, top: int) -> Sparse:
    """Keep the largest positive entries of each row. Ties go to the first column.

    >>> top_per_row(csr_array([[3, 1, 2], [0, 0, 5]]), 2).toarray().tolist()
    [[3, 0, 2], [0, 0, 5]]
    """
    entries = csr_array(matrix).sorted_indices().tocoo()
    order = np.argsort(falling_keys(entries.row, entries.data), kind="stable")
    kept = order[(rank_in_group(entries.row) < top) & (entries.data[order] > 0)]
    return csr_array((entries.data[kept], (entries.row[kept], entries.col[kept])), matrix.shape)


def nearest(similarities: Sparse) -> Sparse:
    """Keep each class's most similar other classes."""
    return top_per_row(similarities - diags_array(similarities.diagonal()), NEIGHBORS)


def nearest_vectors(vectors: Floats, priority: Floats | Ints) -> Sparse:
    """Find neighbours by inner product, among the ``LANDMARKS`` classes of highest priority."""
    known = np.flatnonzero(vectors.any(axis=1))
    landmarks = known[np.argsort(-priority[known], kind="stable")[:LANDMARKS]]
    top, targets = min(NEIGHBORS + 1, len(landmarks)), vectors[landmarks].T
    columns, values = np.empty((len(known), top), np.int64), np.empty((len(known), top))
    for start in range(0, len(known), BLOCK):
        block = slice(start, start + BLOCK)
        products = vectors[known[block]] @ targets
        best = np.argpartition(-products, top - 1, axis=1)[:, :top]
        columns[block], values[block] = landmarks[best], np.take_along_axis(products, best, 1)
    rows = np.repeat(known, top)
    return nearest(csr_array((values.ravel(), (rows, columns.ravel())), (len(vectors),) * 2))


def row_products(left: Floats, first: Ints, right: Floats, second: Ints) -> Floats:
    """Give the inner product of ``left[i]`` and ``right[j]`` for pairs of rows."""
    products = np.zeros(len(first), np.float32)
    for start in range(0, len(first), BLOCK):
        block = slice(start, start + BLOCK)
        products[block] = np.einsum("ij,ij->i", left[first[block]], right[second[block]])
    return products


def sparse_products(left: Sparse, right: Sparse) -> Floats:
    """Give the inner product of each row of one matrix with the same row of another."""
    return np.asarray(left.multiply(right) @ np.ones(left.shape[1], np.float32))


def entries_at(matrix: Sparse, rows: Ints, columns: Ints) -> Floats:
    """Give the entries of a sparse matrix at some places."""
    matrix.sort_indices()
    return np.asarray(matrix[rows, columns]) if len(rows) else np.empty(0)


def row_shares(matrix: Sparse, pseudocount: float = 1e-9) -> Sparse:
    """Divide each row by its sum plus a pseudocount."""
    totals = np.repeat(matrix.sum(axis=1) + pseudocount, np.diff(matrix.indptr))
    shares = (matrix.data / totals).astype(np.float32)
    return csr_array((shares, matrix.indices.copy(), matrix.indptr), matrix.shape)
