"""Building, testing and weighting sparse matrices. scipy loads only when one is built."""

from collections.abc import Sequence
from itertools import chain
from typing import TypeVar

import numpy as np

from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse

Matrix = TypeVar("Matrix", Floats, Sparse)


def indicator(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Sparse:
    """Build a matrix with a one at each of the places, which may repeat."""
    matrix = weighted(rows, columns, np.ones(len(rows), np.float32), shape)
    matrix.data[:] = 1
    return matrix


def weighted(rows: Ints, columns: Ints, values: Floats, shape: tuple[int, int]) -> Sparse:
    """Build a matrix of single precision with a value at each place. Repeated places add up."""
    from scipy.sparse import csr_array

    places = (rows.astype(np.int32), columns.astype(np.int32))
    return csr_array((values.astype(np.float32, copy=False), places), shape=shape)


def places_in(ascending: Ints, values: Ints) -> Ints:
    """Give the place of each value in an ascending array, or -1."""
    if not len(ascending):
        return np.full(len(values), -1)
    places = np.searchsorted(ascending, values).clip(max=len(ascending) - 1)
    return np.where(ascending[places] == values, places, -1)


def select_columns(matrix: Sparse, ascending: Ints) -> Sparse:
    """Select columns in a time that, unlike scipy's, doesn't grow with the width of the matrix."""
    from scipy.sparse import csr_array

    places = places_in(ascending, matrix.indices)
    kept = np.flatnonzero(places >= 0)
    starts = np.searchsorted(kept, matrix.indptr)
    return csr_array((matrix.data[kept], places[kept], starts), (matrix.shape[0], len(ascending)))


def unit_rows(matrix: Matrix) -> Matrix:
    """Scale each row of a dense or sparse matrix to unit length. Rows of zeros stay."""
    lengths = np.sqrt((matrix * matrix).sum(axis=1))
    lengths[lengths == 0] = 1
    if isinstance(matrix, np.ndarray):
        return np.asarray(matrix / lengths[:, None], np.float32)
    scaled = matrix.copy()
    scaled.data /= np.repeat(lengths, np.diff(scaled.indptr))
    scaled.eliminate_zeros()
    return scaled


def unit_sparse_rows(matrix: Sparse, weights: Floats) -> Sparse:
    """Weigh the columns of a matrix of ones, and scale each row to unit length."""
    from scipy.sparse import csr_array

    rows, data = matrix.tocoo().row, weights[matrix.indices]
    data = data / np.sqrt(np.bincount(rows, data**2) + 1e-12)[rows]
    return csr_array((data.astype(np.float32), matrix.indices, matrix.indptr), shape=matrix.shape)


def idf(matrix: Sparse) -> Floats:
    """Give the inverse document frequency of each column of a matrix of ones."""
    uses = np.bincount(matrix.indices, minlength=matrix.shape[1])
    return np.asarray(np.log((matrix.shape[0] + 1) / np.maximum(uses, 1)), np.float32)


def rows_of(columns: Sequence[Sequence[int]], width: int) -> Sparse:
    """Build a matrix of ones from each row's columns."""
    rows = np.repeat(np.arange(len(columns)), [len(row) for row in columns])
    flat = np.fromiter(chain.from_iterable(columns), np.int32, len(rows))
    return indicator(rows, flat, (len(columns), width))


def holds(matrix: Sparse, rows: Ints, columns: Ints) -> Bools:
    """Tell which of the places have an entry in the matrix."""
    if not len(rows):
        return np.zeros(0, bool)
    return np.asarray(matrix[rows.astype(np.int32), columns.astype(np.int32)] != 0)


def min_sums(left: Sparse, right: Sparse) -> Sparse:
    """Multiply two non-negative CSR matrices, with the minimum in place of the product.

    ``min_sums(left, right)[i, j] = Σₖ min(left[i, k], right[k, j])``, in double precision. Only
    pairs of stored entries that share a ``k`` are visited, and all of them are in memory at once,
    so callers shard the rows of ``left``.

    >>> from scipy.sparse import csr_array
    >>> sets = csr_array([[1.0, 0.5, 0.0], [0.25, 1.0, 1.0]])
    >>> min_sums(sets, sets.T.tocsr()).toarray().tolist()
    [[1.5, 0.75], [0.75, 2.25]]
    """
    from scipy.sparse import csr_array

    minima = right[left.indices]
    minima.data = np.minimum(minima.data, np.repeat(left.data, np.diff(minima.indptr)))
    entries = np.arange(left.nnz, dtype=left.indptr.dtype)
    rows = csr_array((np.ones(left.nnz), entries, left.indptr), shape=(left.shape[0], left.nnz))
    return csr_array(rows @ minima)
