"""A beta-binomial model of how many asserted members two classes share.

Of the n asserted members of A, k are asserted in B too. Write BB(k; n, m, s) for the probability of
that under a rate drawn from a beta distribution with mean m and concentration s = α + β::

    BB(k; n, m, s) = B(k + m s, n − k + (1 − m) s) / B(m s, (1 − m) s)

The binomial coefficient is left out, since it cancels in every ratio. There are two hypotheses.

- **A lies under B.** The rate is B's *completeness*, the share of its true members that the graph
  asserts. B's other children estimate it, shrunk towards the completeness of a typical class.
- **It does not.** The rate is ``mixing`` × q, where q is B's share of the smallest class that holds
  both. ``mixing`` is 0 if siblings are disjoint, and 1 if they are independent.

The graph itself supplies the parameters (empirical Bayes), so no threshold is fixed in advance.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import betaln, expit, logit

from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.pairs import join, rank_in_group
from extensa.reasoning.edges import MIN_MEMBERS
from extensa.reasoning.induction.candidate_hierarchy import CandidateHierarchy

#: The share of true subclasses that are typed less completely than the rest. Without this heavy
#: tail, one missing type would refute an edge in an otherwise complete graph.
OUTLIER_RATE = 0.005
#: Their mean rate as a fraction of the usual one, and its concentration.
OUTLIER_MEAN, OUTLIER_CONCENTRATION = 0.85, 3.0
#: Of the classes that mix with another, the share whose overlap is uniform on [0, 1].
UNIFORM_OVERLAP_RATE = 0.6
#: The weight of a Gaussian prior around a fit's start. It decides where a graph is small.
L2_PENALTY = 0.5
#: The fits use about this many classes or pairs, evenly spaced, which bounds their cost.
SAMPLE = 2000
#: They pair a class with this many of the largest children of each of its ancestors.
SIBLINGS = 8
#: Any class may seem to have this share of members in no child, since a misplaced class hides some.
MIN_UNCOVERED = 0.3
#: That share varies widely among the classes that overlap it, which bounds what it can show.
UNCOVERED_CONCENTRATION = 4.0
#: Classes that only go together can cover members too, which bounds the log ratio for a child.
MAX_DIRECT_RATIO = 1.0


@dataclass(frozen=True)
class BetaBinomialModel:
    """The parameters of both hypotheses.

    :param completeness: that of a typical class.
    :param between_concentration: of the classes' completeness around that.
    :param within_concentration: of the subclasses' rates around their superclass's completeness.
    :param mixing: how often a member of one class is also in a sibling, as a fraction of chance.
    :param mixing_concentration: of the pairs' rates around that.
    :param branching: how often a class has a further parent among the siblings of an ancestor.
    """

    completeness: float = 0.95
    between_concentration: float = 50.0
    within_concentration: float = 50.0
    mixing: float = 0.25
    mixing_concentration: float = 7.0
    branching: float = 0.05

    def fit(self, hierarchy: CandidateHierarchy) -> BetaBinomialModel:
        """Find the parameters of highest posterior density, given a hierarchy."""
        return self._fit_completeness(hierarchy)._fit_mixing(hierarchy)

    def _fit_completeness(self, hierarchy: CandidateHierarchy) -> BetaBinomialModel:
        """Fit the pairs of class and ancestor, in logit and log space."""
        lower, upper = hierarchy.ancestors.nonzero()
        paths = _sample(np.flatnonzero((lower != upper) & (hierarchy.sizes[lower] >= MIN_MEMBERS)))
        pairs = _PairCounts.of(hierarchy, lower[paths], upper[paths])

        def model(x: Floats) -> BetaBinomialModel:
            return replace(
                self,
                completeness=expit(x[0]),
                between_concentration=np.exp(x[1]),
                within_concentration=np.exp(x[2]),
            )

        bounds = [(0, 7), (0, 10), (0, 7)]
        return model(_maximise(lambda x: model(x)._log_if_under(pairs), (3, 4, 4), bounds))

    def _fit_mixing(self, hierarchy: CandidateHierarchy) -> BetaBinomialModel:
        """Fit pairs off a class's main path, as a mixture of further parents and mere overlaps."""
        lower, upper = _off_path_pairs(hierarchy)
        pairs, share = _PairCounts.of(hierarchy, lower, upper), hierarchy.share[upper]
        if_under = self._log_if_under(pairs)

        def log_mixture(x: Floats) -> Floats:
            if_not = pairs.log_probability(expit(x[0]) * share, np.exp(x[1]))
            prior = expit(x[2]) * share
            return _log_sum(np.log(prior) + if_under, np.log1p(-prior) + if_not)

        x = _maximise(log_mixture, (-1, 2, -3), [(-7, 2), (1, 5), (-7, 2)])
        return replace(
            self, mixing=expit(x[0]), mixing_concentration=np.exp(x[1]), branching=expit(x[2])
        )

    def class_completeness(self, members: Floats, asserted: Floats) -> Floats:
        """Give the posterior mean completeness of a class that is asserted of some true members."""
        prior = self.between_concentration
        return (asserted + prior * self.completeness) / (members + prior)

    def log_ratio(
        self, hierarchy: CandidateHierarchy, lower: Ints, upper: Ints, share: Floats
    ) -> Floats:
        """Give log P(k | under) − log P(k | not under) for some pairs.

        :param share: q, the upper class's share of a class known to hold both.
        """
        pairs = _PairCounts.of(hierarchy, lower, upper)
        usual = pairs.log_probability(self.mixing * share, self.mixing_concentration)
        uniform_rate = UNIFORM_OVERLAP_RATE * (self.mixing + self.branching) * share
        uniform = np.log(uniform_rate) + pairs.log_probability(0.5, 2)
        return self._log_if_under(pairs) - _log_sum(usual, uniform)

    def log_odds_further_parent(
        self, hierarchy: CandidateHierarchy, lower: Ints, upper: Ints, share: Floats
    ) -> Floats:
        """Give the posterior log odds of a further parent, whose prior is p = ``branching`` × q."""
        prior = logit(self.branching * share)
        return np.asarray(self.log_ratio(hierarchy, lower, upper, share) + prior)

    def log_ratio_main_path(
        self, hierarchy: CandidateHierarchy, lower: Ints, upper: Ints, share: Floats
    ) -> Floats:
        """Give the log likelihood ratio of the upper class being on the main path or off it.

        Off it, a further parent may still lead there, so a plain ratio L becomes
        1 / (p + (1 − p) / L). It never exceeds 1 / p.
        """
        prior = self.branching * share
        log_ratio = self.log_ratio(hierarchy, lower, upper, share)
        return -_log_sum(np.log(prior), np.log1p(-prior) - log_ratio)

    def _log_if_under(self, pairs: _PairCounts) -> Floats:
        """Give log P(k | under). The variances of the estimate and of the subclass's rate add."""
        mean = self.class_completeness(pairs.members, pairs.asserted)
        spread = 1 / (self.between_concentration + pairs.members) + 1 / self.within_concentration
        outlier = pairs.log_probability(OUTLIER_MEAN * mean, OUTLIER_CONCENTRATION)
        return _log_sum(pairs.log_probability(mean, 1 / spread), np.log(OUTLIER_RATE) + outlier)


@dataclass(frozen=True, eq=False)
class _PairCounts:
    """The k and n of some pairs, and the child counts of the upper class's *other* children."""

    k: Floats
    n: Floats
    members: Floats
    asserted: Floats

    @classmethod
    def of(cls, hierarchy: CandidateHierarchy, lower: Ints, upper: Ints) -> Self:
        k, n = hierarchy.shared(lower, upper), hierarchy.sizes[lower]
        children = hierarchy.child_counts
        own = children.weight[upper] * hierarchy.has_edge(lower, upper)
        return cls(k, n, children.members[upper] - own * n, children.asserted[upper] - own * k)

    def log_probability(self, mean: Floats | float, concentration: Floats | float) -> Floats:
        """Give log BB(k; n, mean, concentration)."""
        return _log_beta_binomial(self.k, self.n, mean, concentration)


def log_ratio_direct(hierarchy: CandidateHierarchy, lower: Ints, upper: Ints) -> Floats:
    """Give the log likelihood ratio of a class being a child of another, or only overlapping it.

    A child explains members that no other child holds. If a share r of all the upper class's
    members are uncovered so, those of a class that only overlaps are uncovered at that rate, and
    those of a child at r + (1 − r) x / 2, where x is how far the children exclude each other.
    This says nothing where r is 1, and little where the children overlap as professions do.
    """
    own, total = hierarchy.uncovered(lower, upper)
    shared, share = hierarchy.shared(lower, upper), total / (hierarchy.sizes[upper] + 1)
    rate = MIN_UNCOVERED + (1 - MIN_UNCOVERED) * share
    if_child, if_not = (
        _log_beta_binomial(own, shared, mean, UNCOVERED_CONCENTRATION)
        for mean in (rate + (1 - rate) * hierarchy.exclusiveness[upper] / 2, rate)
    )
    return np.where(
        total < hierarchy.sizes[upper], np.minimum(if_child - if_not, MAX_DIRECT_RATIO), 0
    )


def _log_beta_binomial(
    k: Floats, n: Floats, mean: Floats | float, concentration: Floats | float
) -> Floats:
    alpha, beta = mean * concentration, (1 - mean) * concentration
    return np.asarray(betaln(k + alpha, n - k + beta) - betaln(alpha, beta))


def _off_path_pairs(hierarchy: CandidateHierarchy) -> tuple[Ints, Ints]:
    """Pair a sample of classes with larger children of their ancestors, off their main path."""
    top, sizes, parent = hierarchy.top, hierarchy.sizes[:-1], hierarchy.parent
    by_parent = np.lexsort((-sizes, parent[:-1]))
    largest = by_parent[(rank_in_group(parent[by_parent]) < SIBLINGS) & (sizes[by_parent] > 0)]
    sample = _sample(np.flatnonzero(sizes >= MIN_MEMBERS))[::2]
    rows, above = (hierarchy.parents[sample] @ hierarchy.ancestors[:top]).nonzero()
    ancestors = np.r_[above, np.full(len(sample), top)]
    ancestor, child = join(ancestors, parent[largest])
    lower, upper = np.r_[sample[rows], sample][ancestor], largest[child]
    rising = hierarchy.rank[upper] > hierarchy.rank[lower]
    off_path = rising & ~hierarchy.within(parent[lower], upper)
    return lower[off_path], upper[off_path]


def _log_sum(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.logaddexp(first, second))


def _sample(values: Ints) -> Ints:
    return values[:: len(values) // SAMPLE + 1]


def _maximise(
    log_likelihoods: Callable[[Floats], Floats],
    start: tuple[float, ...],
    bounds: list[tuple[int, int]],
) -> Floats:
    """Maximise Σ log likelihood − ``L2_PENALTY`` ‖x − start‖²."""

    def loss(x: Floats) -> float:
        return float(L2_PENALTY * np.square(x - start).sum() - log_likelihoods(x).sum())

    return minimize(loss, start, bounds=bounds, tol=1e-5).x
