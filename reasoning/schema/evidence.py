"""The members for and against some axioms, and the statistics that judge an axiom by them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc

from extensa.kg._base.arrays import Bools, Floats, Ints

#: A proposal needs this posterior probability that its true inclusion reaches its kind's bound.
CREDIBILITY = 0.95
#: The exceptions to a strict axiom are errors, at a rate of up to the first of these. Those to a
#: mere tendency are true, at a rate of up to the second.
ERROR_RATE, EXCEPTION_RATE = 0.02, 0.15


@dataclass(frozen=True, eq=False)
class Cases:
    """The members of the left-hand sides of some axioms, as parallel arrays.

    :param axioms: the position of the axiom.
    :param nodes: the member. Where members are links, it is the subject.
    :param inside: its degree in the right-hand side.
    :param outside: the probability that it is a counterexample, and not just a gap in the graph.
    :param weights: its degree in the left-hand side.
    :param uses: how many triples make it a member.
    """

    axioms: Ints
    nodes: Ints
    inside: Floats
    outside: Floats
    weights: Floats | float = 1.0
    uses: Floats | float = 1.0

    def totals(self, count: int, scale: Floats | float = 1.0) -> Floats:
        """Give the numbers of members, of those inside and of those outside, as three rows."""
        columns = (np.ones(len(self.axioms)), self.inside, self.outside)
        weights = self.weights * scale
        return np.array([np.bincount(self.axioms, weights * x, count) for x in columns], float)

    def refute(self, count: int, tolerance: float, significance: float) -> Bools:
        """Tell which axioms have significantly more counterexamples than a tolerated share.

        Their share of the triples must be too high as well. Otherwise a few wrong links would
        refute a range with two much-used values.
        """
        members, _, outside = self.totals(count)
        triples, _, broken = self.totals(count, self.uses)
        is_unlikely = binomial_tail(outside, members, tolerance) < significance
        return np.asarray(is_unlikely & (broken > tolerance * triples))


def is_credible(inside: Floats, members: Floats, bound: float) -> Bools:
    """Tell where a sample makes it credible that the true inclusion θ reaches a bound.

    With k of n members inside and a uniform prior, θ follows Beta(k + 1, n − k + 1).
    """
    outside = np.maximum(members - inside, 0)
    return np.asarray(1 - betainc(inside + 1, outside + 1, bound) >= CREDIBILITY)


def is_worth_proposing(inside: Floats, members: Floats, least: float, credible: float) -> Bools:
    """Tell where an inclusion reaches one bound in the sample, and credibly a lower one."""
    found = inside >= least * members
    found[found] = is_credible(inside[found], members[found], credible)
    return found


def binomial_tail(successes: Floats, trials: Floats, rate: Floats | float) -> Floats:
    """Give P(X ≥ successes) for X ~ Binomial(trials, rate), for fractional counts too.

    >>> binomial_tail(np.array([2.0]), np.array([2.0]), 0.5).tolist()
    [0.25]
    """
    failures = np.maximum(trials - successes, 0)
    return np.asarray(betainc(np.maximum(successes, 1e-9), failures + 1, rate))


def strictness(exceptions: Floats, triples: Floats) -> Floats:
    """Give the probability that a proposed axiom is strict, so that its exceptions are errors.

    Strict axioms and tendencies are equally likely beforehand, each with a uniform prior on its
    rate per triple. The binomial likelihood integrates over that to an incomplete beta function.
    """
    counts = exceptions + 1, np.maximum(triples - exceptions, 0) + 1
    strict, loose = (betainc(*counts, rate) / rate for rate in (ERROR_RATE, EXCEPTION_RATE))
    return np.asarray(strict / np.maximum(strict + loose, 1e-300))
