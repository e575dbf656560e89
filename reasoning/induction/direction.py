"""Which of two nearly equal classes is the more general.

Size alone misleads where types are missing. So for each class B and its largest child A, three
tests give log odds that the edge is reversed, and that B really lies under A.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import log_ndtr

from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.pairs import argmin_by_group
from extensa.reasoning.induction.beta_binomial import BetaBinomialModel
from extensa.reasoning.induction.candidate_hierarchy import CandidateHierarchy

#: An edge is tested only if the child holds this share of the parent's members.
MIN_CONVERSE = 0.25
#: Beforehand, about this many of the two classes' children lie in just one of them.
ONE_SIDED_CHILDREN = 3.0
#: A class counts as a child of theirs from this log likelihood ratio of its lying in either.
MIN_CHILD_RATIO = 1.0
#: The prior log odds against a class being larger only by entities with no other type.
SINGLE_TYPE_PENALTY = 3.0


@dataclass(frozen=True, eq=False)
class DirectionTests:
    """Edges from a class's largest child, with the log odds that each is reversed."""

    lower: Ints
    upper: Ints
    log_odds_reversed: Floats

    @classmethod
    def of(cls, hierarchy: CandidateHierarchy, model: BetaBinomialModel) -> Self:
        """Test every edge between classes of comparable extension."""
        parent = hierarchy.parent
        placed = np.flatnonzero(parent < hierarchy.top)
        lower = placed[argmin_by_group(parent[placed], -hierarchy.rank[placed])]
        upper = parent[lower]
        lower = lower[hierarchy.shared(lower, upper) >= MIN_CONVERSE * hierarchy.sizes[upper]]
        usual = _by_size(hierarchy, model, lower) + _by_children(hierarchy, model, lower)
        single_typed = _by_single_typed_members(hierarchy, model, lower)
        return cls(lower, parent[lower], np.where(single_typed != 0, single_typed, usual))

    def apply(self, hierarchy: CandidateHierarchy) -> CandidateHierarchy:
        """Swap the ends of the reversed edges. Of two in a row, the clearer goes first."""
        odds = self.log_odds_reversed
        above, below = np.full((2, hierarchy.top + 1), -np.inf)
        above[self.lower], below[self.upper] = odds, odds
        turned = (odds > 0) & (odds > above[self.upper]) & (odds >= below[self.lower])
        swap = np.arange(hierarchy.top)
        swap[self.lower[turned]], swap[self.upper[turned]] = self.upper[turned], self.lower[turned]
        lower, upper = swap[hierarchy.lower], swap[hierarchy.upper]
        return replace(hierarchy, rank=hierarchy.rank[swap], lower=lower, upper=upper)


def _by_size(hierarchy: CandidateHierarchy, model: BetaBinomialModel, lower: Ints) -> Floats:
    """Compare true sizes by a z-test: the log odds are log Φ(z) − log Φ(−z).

    The members of A's descendants are in both classes. They are left out of the sizes, and give
    each class's completeness c. With a and b the remaining members divided by c, z = (a − b) / σ,
    and σ² = (a + b + 1 + (a² + b²) u)(1 − c) / c. The term in u is the uncertainty of c itself.
    """
    types, below = hierarchy.extensions.distinct_types, hierarchy.children_holding[:, lower].sign()
    members = below.sum(axis=0).astype(float)

    def remaining(side: Ints) -> Floats:
        known = below.multiply(types[:, side]).sum(axis=0).astype(float)
        return np.asarray(
            (hierarchy.sizes[side] - known) / model.class_completeness(members, known)
        )

    a, b = remaining(lower), remaining(hierarchy.parent[lower])
    u = 1 / (members + model.between_concentration + 1) + 1 / model.within_concentration
    z = (a - b) / np.sqrt((a + b + 1 + (a**2 + b**2) * u) * (1 / model.completeness - 1))
    return np.asarray(log_ndtr(z) - log_ndtr(-z))


def _by_children(hierarchy: CandidateHierarchy, model: BetaBinomialModel, lower: Ints) -> Floats:
    """Test the children of both classes: one that lies in just one shows that one to be wider.

    With L(X) the likelihood ratio of a child lying in X, and w the prior odds of its lying in just
    one, each child adds log(1 + w / L(B)) − log(1 + w / L(A)). Classes that now hang further up
    count too, since a child of A alone fits nowhere under B while the edge is reversed.
    """
    parent, shared = hierarchy.parent, hierarchy.extensions.shared
    pair, children = (shared[lower] + shared[parent[lower]]).nonzero()
    on_path = (parent[children] == hierarchy.top) | hierarchy.within(lower[pair], parent[children])
    beside = on_path & ~hierarchy.within(lower[pair], children)
    pair, children, tested = pair[beside], children[beside], lower[pair[beside]]
    in_upper, in_lower = (
        model.log_ratio_main_path(hierarchy, children, side, hierarchy.share[tested])
        for side in (parent[tested], tested)
    )
    is_child = np.maximum(in_upper, in_lower) > MIN_CHILD_RATIO
    prior = np.log(ONE_SIDED_CHILDREN / (np.bincount(pair, is_child)[pair] + 1))
    odds = np.logaddexp(0, prior - in_upper) - np.logaddexp(0, prior - in_lower)
    return np.bincount(pair, is_child * odds, len(lower)).astype(float)


def _by_single_typed_members(
    hierarchy: CandidateHierarchy, model: BetaBinomialModel, lower: Ints
) -> Floats:
    """Find the larger class to be the more specific, if its surplus lacks their common ancestors.

    Graphs often give some entities only their most specific type. A subclass then outgrows its
    superclass, but by entities that are in none of the classes above. If the surplus members have o
    assertions in those classes where e are expected, the Gaussian log likelihood ratio of a mean of
    0 against a mean of e is e (e − 2 o) / 2σ². The result is 0 unless that outweighs the prior.
    """
    sizes, upper = hierarchy.sizes, hierarchy.parent[lower]
    surplus = sizes[upper] - sizes[lower]
    small, large = np.where(surplus > 0, (lower, upper), (upper, lower))
    pair, above = (hierarchy.parents[upper] @ hierarchy.ancestors[:-1]).nonzero()
    in_small, in_large = (hierarchy.shared(c[pair], above) for c in (small, large))
    rate = (in_small + 2 * model.completeness) / (sizes[small[pair]] + 2)
    expected, observed, spread = (
        np.bincount(pair, values, len(lower))
        for values in (rate * np.abs(surplus[pair]), in_large - in_small, rate * (1 - rate))
    )
    variance = spread * (sizes[lower] + sizes[upper] - 2 * hierarchy.shared(lower, upper))
    odds = expected * (expected - 2 * observed) / (2 * variance.clip(1e-9)) - SINGLE_TYPE_PENALTY
    return np.where(odds > 0, odds * np.sign(surplus), 0)
