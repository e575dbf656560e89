"""Relations between indices as sorted arrays: look-up, join and transitive closure.

Numpy suffices here, so that completing one entity need not import scipy.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from extensa.kg.arrays import Bools, Ints


def pack(first: Ints, second: Ints) -> Ints:
    """Give each pair one integer, which sorts as the pair does."""
    return first.astype(np.int64) << 32 | second


def unpack(keys: Ints) -> tuple[Ints, Ints]:
    """Undo :func:`pack`."""
    return keys >> 32, keys & 0xFFFFFFFF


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


def firsts(groups: Ints, *preferences: NDArray[Any]) -> Ints:
    """Give the position of each group's least row, in the order of the groups.

    Rows compare by the first preference, then by the second, and last by their position.

    >>> firsts(np.array([3, 1, 3, 1]), np.array([9, 5, 2, 5])).tolist()
    [1, 2]
    """
    order = np.lexsort((*reversed(preferences), groups))
    return order[np.flatnonzero(np.diff(groups[order], prepend=-1))]


@dataclass(frozen=True, eq=False)
class Closure:
    """Every pair of distinct classes that a path of edges joins, sorted. Cycles are allowed.

    :param lower: where a path starts.
    :param upper: where it ends.
    :param last: the position of the last edge on a shortest such path.
    """

    lower: Ints
    upper: Ints
    last: Ints

    @classmethod
    def from_edges(cls, subclasses: Ints, superclasses: Ints) -> Self:
        """Search upwards from every class at once, one level at a time."""
        by_subclass = np.argsort(subclasses, kind="stable")
        starts = subclasses[by_subclass]
        keys, lasts = np.empty(0, np.int64), np.empty(0, np.int64)
        lower, last = subclasses, np.arange(len(subclasses))
        while len(last):
            reached = pack(lower, superclasses[last])
            fresh = firsts(reached)
            known = look_up(keys, lasts, reached[fresh], -1) >= 0
            fresh = fresh[~known & (lower[fresh] != superclasses[last[fresh]])]
            places = np.searchsorted(keys, reached[fresh])
            keys = np.insert(keys, places, reached[fresh])
            lasts = np.insert(lasts, places, last[fresh])
            paths, steps = join(superclasses[last[fresh]], starts)
            lower, last = lower[fresh][paths], by_subclass[steps]
        return cls(*unpack(keys), lasts)

    @cached_property
    def keys(self) -> Ints:
        """The pairs, packed."""
        return pack(self.lower, self.upper)

    def holds(self, lower: Ints, upper: Ints) -> Bools:
        """Tell which pairs a path joins."""
        return look_up(self.keys, self.last, pack(lower, upper), -1) >= 0

    def upwards(self, classes: Ints) -> tuple[Ints, Ints]:
        """Pair each position in ``classes`` with that class and with every class above it."""
        rows, paths = join(classes, self.lower)
        return np.r_[np.arange(len(classes)), rows], np.r_[classes, self.upper[paths]]

    def representatives(self, count: int) -> Ints:
        """Map each of ``count`` classes to the first of those that share a cycle with it."""
        mutual = self.holds(self.upper, self.lower)
        first = np.arange(count)
        np.minimum.at(first, self.lower[mutual], self.upper[mutual])
        return first


def transitive_reduction(subclasses: Ints, superclasses: Ints) -> Bools:
    """Tell which edges of an acyclic graph no longer path implies.

    >>> transitive_reduction(np.array([0, 1, 0]), np.array([1, 2, 2])).tolist()
    [True, True, False]
    """
    closure = Closure.from_edges(subclasses, superclasses)
    edges, paths = join(superclasses, closure.lower)
    implied = pack(subclasses[edges], closure.upper[paths])
    return ~np.isin(pack(subclasses, superclasses), implied)
