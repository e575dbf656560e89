"""Pairs of indices as sorted arrays: packing, look-up, join and grouping.

Numpy suffices here, so that completing one entity need not import scipy.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from extensa.kg._base.arrays import Ints


def pack(first: Ints, second: Ints) -> Ints:
    """Give each pair one integer, which sorts as the pair does."""
    return first.astype(np.int64) << 32 | second


def unpack(keys: Ints) -> tuple[Ints, Ints]:
    """Undo :func:`pack`."""
    return keys >> 32, keys & 0xFFFFFFFF


def falling_keys(groups: Ints, values: NDArray[Any]) -> Ints:
    """Give keys that sort by group, and then by falling value. Negative values count as 0.

    One integer sorts many times faster than two keys, and positive floats order as their bits do.

    >>> np.argsort(falling_keys(np.array([1, 0, 1]), np.array([0.2, 0.1, 0.7]))).tolist()
    [1, 2, 0]
    """
    return pack(groups, np.iinfo(np.int32).max - values.astype(np.float32).view(np.int32).clip(0))


def look_up(keys: Ints, values: NDArray[Any], wanted: Ints, default: float = 0) -> NDArray[Any]:
    """Give the value of each wanted key. The keys are sorted and distinct.

    >>> look_up(np.array([2, 5]), np.array([20, 50]), np.array([5, 3, 9])).tolist()
    [50, 0, 0]
    """
    if not len(keys):
        return np.full(len(wanted), default, values.dtype)
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, values[places], default).astype(values.dtype)


def join(wanted: Ints, keys: Ints) -> tuple[Ints, Ints]:
    """Give all ``i`` and ``j`` for which ``wanted[i] == keys[j]``. The keys are sorted.

    >>> [side.tolist() for side in join(np.array([7, 4, 1]), np.array([1, 7, 7]))]
    [[0, 0, 2], [1, 2, 0]]
    """
    starts = np.searchsorted(keys, wanted)
    counts = np.searchsorted(keys, wanted, "right") - starts
    rows = np.repeat(np.arange(len(wanted)), counts)
    return rows, np.arange(len(rows)) + (starts - np.cumsum(counts) + counts)[rows]


def match_triples(wanted: Ints, triples: Ints) -> Ints:
    """Give the position of each wanted row among some distinct rows of three indices, or -1.

    >>> match_triples(np.array([[1, 2, 3], [1, 3, 2]]), np.array([[0, 0, 0], [1, 2, 3]])).tolist()
    [1, -1]
    """
    near = np.flatnonzero(np.isin(triples[:, 0], wanted[:, 0]))
    both = np.r_[triples[near], wanted]
    ends = np.unique(pack(both[:, 0], both[:, 2]), return_inverse=True)[1]
    keys = (ends.astype(np.int64) << 32) + both[:, 1]
    order = np.argsort(keys[: len(near)])
    return look_up(keys[order], near[order], keys[len(near) :], -1)


def argmin_by_group(groups: Ints, *preferences: NDArray[Any]) -> Ints:
    """Give the position of each group's least row, in the order of the groups.

    Rows compare by the first preference, then by the second, and last by their position.

    >>> argmin_by_group(np.array([3, 1, 3, 1]), np.array([9, 5, 2, 5])).tolist()
    [1, 2]
    """
    order = np.lexsort((*reversed(preferences), groups))
    return order[np.flatnonzero(np.diff(groups[order], prepend=-1))]


def rank_in_group(groups: Ints) -> Ints:
    """Number the rows of each group from 0. The groups are sorted.

    >>> rank_in_group(np.array([4, 4, 7, 9, 9, 9])).tolist()
    [0, 1, 0, 0, 1, 2]
    """
    return np.arange(len(groups)) - np.searchsorted(groups, groups)
