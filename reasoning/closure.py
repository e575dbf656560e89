"""Reachability and transitive reduction of a relation between classes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse
from extensa.kg._base.pairs import argmin_by_group, join, pack, rank_in_group, unpack
from extensa.kg._base.sparse import indicator, rows_of


def representatives(subclasses: Ints, superclasses: Ints, count: int) -> Ints:
    """Map each of ``count`` classes to the first of those that share a cycle with it.

    >>> representatives(np.array([1, 2, 2]), np.array([2, 1, 0]), 3).tolist()
    [0, 1, 1]
    """
    from scipy.sparse.csgraph import connected_components

    edges = indicator(subclasses, superclasses, (count, count))
    component = connected_components(edges, connection="strong")[1]
    return np.unique(component, return_index=True)[1][component]


@dataclass(frozen=True, eq=False)
class Reachability:
    """Which classes lie above which, in about as much memory as the edges. Cycles are allowed.

    This is interval labelling on a tree cover (Agrawal, Borgida and Jagadish 1989). Each strong
    component hangs under its deepest parent, and the subtrees of that forest are intervals of a
    pre-order numbering. A component's *anchors* are that parent and the ends of the other edges on
    its way up. B lies above A if an anchor of A is in B's interval.

    :param start: each class's number, which it shares with its component.
    :param size: of its interval. The last entry stands for any class beyond those of the edges.
    :param anchors: packed pairs of the numbers of a component and of an anchor, sorted.
    """

    start: Ints
    size: Ints
    anchors: Ints

    @classmethod
    def from_edges(cls, subclasses: Ints, superclasses: Ints) -> Self:
        """Label the classes of some edges.

        >>> above = Reachability.from_edges(np.array([0, 1, 0]), np.array([1, 2, 3]))
        >>> above.holds(np.array([0, 0, 1, 7]), np.array([2, 3, 3, 8])).tolist()
        [True, True, False, False]
        """
        count = int(max(subclasses.max(initial=-1), superclasses.max(initial=-1))) + 2
        group = representatives(subclasses, superclasses, count)
        lower, upper = group[subclasses], group[superclasses]
        parents = indicator(lower[lower != upper], upper[lower != upper], (count, count))
        order, main = _deepest_parents(parents)
        start, size = _pre_order(order, main)
        ends, uppers = parents.indptr.tolist(), parents.indices.tolist()
        further: list[list[int]] = [[]] * count
        for child in order:
            if ends[child + 1] - ends[child] == 1:
                further[child] = further[main[child]]
                continue
            own = uppers[ends[child] : ends[child + 1]]
            found = set(own).union(*(further[x] for x in own))
            further[child] = [x for x in found if not 0 <= start[child] - start[x] < size[x]]
        numbers, children = np.array(start), np.array(order, np.int64)
        rows, others = rows_of(further, count).nonzero()
        lower, upper = np.r_[children, rows], np.r_[np.array(main)[children], others]
        anchors = np.sort(pack(numbers[lower], numbers[upper]))
        return cls(numbers[group], np.array(size)[group], anchors)

    def components(self, classes: Ints) -> Ints:
        """Give each class a number that it shares with its equivalents alone."""
        return np.where(classes < len(self.start), self.start.take(classes, mode="clip"), classes)

    def holds(self, lower: Ints, upper: Ints) -> Bools:
        """Tell which pairs of distinct classes a path joins."""
        own = self.components(lower)
        equivalent = (own == self.components(upper)) & (lower != upper)
        return np.asarray(equivalent | self._hits(self.anchors, own, upper))

    def pairs(self, lower: Ints, upper: Ints) -> tuple[Ints, Ints]:
        """Give the sorted ``i`` and ``j`` for which ``lower[i]`` is or is under ``upper[j]``."""
        own, (components, anchors) = self.components(lower), unpack(self.anchors)
        rows, found = join(own, components)
        rows, points = np.r_[np.arange(len(lower)), rows], np.r_[own, anchors[found]]
        order = points.argsort()
        first, last = np.searchsorted(points[order], self._intervals(upper))
        columns = np.repeat(np.arange(len(upper)), last - first)
        keys = np.sort(pack(rows[order][first[columns] + rank_in_group(columns)], columns))
        return unpack(keys[np.diff(keys, prepend=-1) > 0])

    def implied(self, subclasses: Ints, superclasses: Ints) -> Bools:
        """Tell which of the edges, if they are acyclic, a longer path implies."""
        own, (components, anchors) = self.components(subclasses), unpack(self.anchors)
        edges, found = join(self.components(superclasses), components)
        return self._hits(np.sort(pack(own[edges], anchors[found])), own, superclasses)

    def _intervals(self, classes: Ints) -> tuple[Ints, Ints]:
        start = self.components(classes)
        return start, start + self.size.take(classes, mode="clip")

    def _hits(self, anchors: Ints, own: Ints, upper: Ints) -> Bools:
        """Tell where some anchor of a component lies in the interval of a class."""
        first, last = (np.searchsorted(anchors, pack(own, end)) for end in self._intervals(upper))
        return np.asarray(first < last)


def _deepest_parents(parents: Sparse) -> tuple[list[int], list[int]]:
    """List the classes that have parents, each after those, and give each its deepest, or -1.

    This is Kahn's topological sort. It is breadth first, so the parent seen last is the deepest.
    """
    below, waiting = parents.T.tocsr(), np.diff(parents.indptr).tolist()
    ends, children, main = below.indptr.tolist(), below.indices.tolist(), [-1] * len(waiting)
    roots = [each for each, count in enumerate(waiting) if not count]
    queue = roots.copy()
    for parent in queue:
        for child in children[ends[parent] : ends[parent + 1]]:
            waiting[child] -= 1
            if not waiting[child]:
                main[child] = parent
                queue.append(child)
    return queue[len(roots) :], main


def _pre_order(order: list[int], main: list[int]) -> tuple[list[int], list[int]]:
    """Give each class's pre-order number and subtree size, in the forest of deepest parents."""
    size, start = [1] * len(main), [0] * len(main)
    for child in reversed(order):
        start[child] = size[main[child]]
        size[main[child]] += size[child]
    used = 0
    for root in (each for each, parent in enumerate(main) if parent < 0):
        start[root], used = used, used + size[root]
    for child in order:
        start[child] += start[main[child]]
    return start, size


def transitive_reduction(subclasses: Ints, superclasses: Ints) -> Bools:
    """Tell which edges of an acyclic graph no longer path implies.

    >>> transitive_reduction(np.array([0, 1, 0]), np.array([1, 2, 2])).tolist()
    [True, True, False]
    """
    return ~Reachability.from_edges(subclasses, superclasses).implied(subclasses, superclasses)


def direct_edges(pairs: Ints, weights: Floats, equivalences: Ints) -> Ints:
    """Choose rows of subclass and superclass that make an acyclic, transitively reduced graph.

    Every cycle loses its weakest edge. Equivalent classes count as one, with its heaviest edges.

    :param equivalences: further rows. The classes on each of their cycles are equivalent.

    >>> pairs = np.array([[0, 1], [1, 2], [0, 2], [2, 0]])
    >>> direct_edges(pairs, np.array([3, 3, 3, 1]), pairs[:0]).tolist()
    [0, 1]
    """
    count = max(pairs.max(initial=0), equivalences.max(initial=0)) + 1
    lower, upper = representatives(equivalences[:, 0], equivalences[:, 1], count)[pairs.T]
    rows = argmin_by_group(pack(lower, upper), -weights)
    rows = rows[lower[rows] != upper[rows]]
    while True:
        component = representatives(lower[rows], upper[rows], count)
        cyclic = rows[component[lower[rows]] == component[upper[rows]]]
        if not len(cyclic):
            return np.asarray(rows[transitive_reduction(lower[rows], upper[rows])])
        # A large component loses a tenth of its edges at once, so that the rounds are few.
        cyclic = cyclic[np.lexsort((weights[cyclic], component[lower[cyclic]]))]
        groups = component[lower[cyclic]]
        rows = np.setdiff1d(
            rows, cyclic[rank_in_group(groups) <= np.bincount(groups)[groups] // 10]
        )
