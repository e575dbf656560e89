"""Inverting large symmetric matrices, with little work on their redundant halves."""

from __future__ import annotations

import numpy as np

from extensa.kg._base.arrays import Floats
from extensa.kg._base.parallel import split

#: A triangle is cut into strips of this many rows, each of which ends just past the diagonal.
_STRIP = 192


def invert(matrix: Floats) -> None:
    """Replace a positive definite matrix by its inverse.

    scipy's routines hold the interpreter lock and numpy's work in double precision, whereas this is
    nearly all matrix products, so that blocks can be solved side by side.
    """
    _invert_factor(matrix)
    _square_factor(matrix)


def _invert_factor(matrix: Floats) -> None:
    """Replace a positive definite matrix ``L Lᵀ`` by ``L⁻¹``, half by half."""
    if len(matrix) <= 48:
        matrix[:] = np.linalg.inv(np.linalg.cholesky(matrix))
        return
    half = len(matrix) // 2
    top, side, bottom = matrix[:half, :half], matrix[half:, :half], matrix[half:, half:]
    _invert_factor(top)
    factor = _triangle_times(top, side.T, lower=True)
    bottom -= factor.T @ factor
    _invert_factor(bottom)
    side[:] = -_triangle_times(bottom, _triangle_times(top.T, factor, lower=False).T, lower=True)
    matrix[:half, half:] = 0


def _square_factor(matrix: Floats) -> None:
    """Replace a lower triangular matrix ``W`` by ``WᵀW``, without multiplying most of its zeros."""
    if len(matrix) <= 256:
        matrix[:] = matrix.T @ matrix
        return
    half = len(matrix) // 2
    top, side, bottom = matrix[:half, :half], matrix[half:, :half], matrix[half:, half:]
    _square_factor(top)
    top += side.T @ side
    side[:] = _triangle_times(bottom.T, side, lower=False)
    _square_factor(bottom)
    matrix[:half, half:] = side.T


def _triangle_times(triangle: Floats, other: Floats, *, lower: bool) -> Floats:
    """Multiply by a triangular matrix, in strips that leave out most of its zeros."""
    product = np.empty(other.shape, other.dtype)
    for rows in split(len(triangle), _STRIP):
        span = slice(rows.stop) if lower else slice(rows.start, None)
        np.matmul(triangle[rows, span], other[span], out=product[rows])
    return product
