"""The hierarchy that is being fitted to the asserted members, and what it implies of them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse
from extensa.kg._base.pairs import argmin_by_group
from extensa.kg._base.sparse import holds, indicator
from extensa.reasoning.closure import Reachability
from extensa.reasoning.scoring.extensions import Extensions
from extensa.reasoning.scoring.neighbors import entries_at

#: An entity is seen to be in a class's child from a type this many levels below that class.
LEVELS = 3


class ChildCounts(NamedTuple):
    """What its children show of each class's completeness.

    :param members: the members of its children, who all belong to it.
    :param asserted: how many of them are asserted in it.
    :param weight: the factor on both. Children may overlap, and it keeps ``asserted`` within the
        class's own size.
    """

    members: Floats
    asserted: Floats
    weight: Floats


@dataclass(frozen=True, eq=False)
class CandidateHierarchy:
    """The current state of the search. Edges lead to a higher rank, so there is no cycle.

    :param rank: each class's place in an order from specific to general.
    """

    extensions: Extensions
    rank: Ints
    lower: Ints
    upper: Ints

    @property
    def top(self) -> int:
        """The index of a virtual class above the roots, which is also the number of real ones."""
        return len(self.rank)

    @cached_property
    def sizes(self) -> Floats:
        """The members of each class, or 0 if a twin stands for it. The top has all typed ones."""
        return np.append(self.extensions.shared.diagonal(), float(self.extensions.typed))

    @cached_property
    def parents(self) -> Sparse:
        """Class × class, a one for each edge."""
        return indicator(self.lower, self.upper, (self.top, self.top))

    @cached_property
    def ancestors(self) -> Sparse:
        """Class × class, a one for each class itself and for those above it, with the top alone."""
        classes = np.arange(self.top + 1)
        pairs = Reachability.from_edges(self.lower, self.upper).pairs(classes, classes)
        return indicator(*pairs, (len(classes), len(classes)))

    @cached_property
    def parent(self) -> Ints:
        """The most specific parent of each class. That of a root, and of the top, is the top."""
        nearest = argmin_by_group(self.lower, self.rank[self.upper])
        parent = np.full(self.top + 1, self.top)
        parent[self.lower[nearest]] = self.upper[nearest]
        return parent

    @cached_property
    def share(self) -> Floats:
        """The size of each class, as a fraction of that parent's."""
        return (self.sizes / np.maximum(self.sizes[self.parent], 1)).clip(max=1)

    @cached_property
    def child_counts(self) -> ChildCounts:
        """The counts from which each class's completeness is estimated."""
        members, asserted = (
            np.bincount(self.upper, each, self.top + 1)
            for each in (self.sizes[self.lower], self.shared(self.lower, self.upper))
        )
        weight = np.minimum(1, self.sizes / np.maximum(asserted, 1))
        return ChildCounts(weight * members, weight * asserted, weight)

    @cached_property
    def children_holding(self) -> Sparse:
        """Entity × class: how many of the class's children have the entity in their subtree."""
        types = self.extensions.distinct_types
        counts = types @ self.parents
        for _ in range(LEVELS - 1):
            counts = (types + counts).sign() @ self.parents
        return counts

    @cached_property
    def exclusiveness(self) -> Floats:
        """For each class, the share of its children's members that are in no other child."""
        holding = self.children_holding
        alone = np.bincount(holding.indices, holding.data == 1, self.top)
        return np.asarray((alone + 1) / (holding.sum(axis=0) + 1))

    def uncovered(self, lower: Ints, upper: Ints) -> tuple[Floats, Floats]:
        """Count the members of the upper class that no child holds but, perhaps, the lower class.

        :returns: those that are in the lower class, and all of them.
        """
        types = self.extensions.distinct_types
        holding = types.multiply(self.children_holding)
        in_none, in_several = types - holding.sign(), holding > 1
        alone, beside = (
            entries_at((types.T @ each).tocsr(), lower, upper) for each in (in_none, in_several)
        )
        own = self.has_edge(lower, upper) * (self.shared(lower, upper) - beside)
        return alone + own, in_none.sum(axis=0)[upper] + own

    def shared(self, first: Ints, second: Ints) -> Floats:
        """Count the common members of any pairs."""
        return self.extensions.count_shared(first, second)

    def has_edge(self, lower: Ints, upper: Ints) -> Bools:
        """Tell which pairs are direct edges."""
        return holds(self.parents, lower, upper)

    def within(self, lower: Ints, upper: Ints) -> Bools:
        """Tell which pairs are one class twice, or a class and an ancestor."""
        return holds(self.ancestors, lower, upper)
