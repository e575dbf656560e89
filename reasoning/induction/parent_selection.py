"""Choosing each class's direct parents by the members that they share.

This is hard expectation-maximisation: fit the beta-binomial model to the current hierarchy, correct
the direction of its edges, and give every class the parents of highest posterior probability.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from extensa.kg._base.arrays import Ints
from extensa.kg._base.pairs import argmin_by_group, pack, rank_in_group, unpack
from extensa.reasoning.closure import transitive_reduction
from extensa.reasoning.edges import MIN_CONFIRMING_INCLUSION, Edges
from extensa.reasoning.induction.beta_binomial import BetaBinomialModel, log_ratio_direct
from extensa.reasoning.induction.candidate_hierarchy import CandidateHierarchy
from extensa.reasoning.induction.direction import DirectionTests
from extensa.reasoning.scoring.extensions import Extensions

#: How often every class is placed anew. Few edges change after that.
ROUNDS = 6
#: The model is fitted before these rounds.
FIT_ROUNDS = (0, 2)
#: The prior of a parent is in proportion to its other children plus this pseudocount.
CHILD_PSEUDOCOUNT = 0.5
#: An edge needs this many times the inclusion that mixing alone would give it.
MIXING_MARGIN = 2.0
#: The first guess uses only inclusions from this degree, which few chance overlaps reach.
MIN_INITIAL_INCLUSION = 0.4
#: From this many members, an inclusion is measured well enough to need no model...
MANY_MEMBERS = 10
#: ...and it is always kept if it lacks at most this fraction of what a typical class lacks.
MAX_SHORTFALL = 0.25
#: A class has this many candidate parents at most, since each is expanded by all its ancestors.
MAX_CANDIDATES = 32


def select_parents(
    extensions: Extensions, candidates: Edges
) -> tuple[CandidateHierarchy, BetaBinomialModel]:
    """Find a hierarchy that explains the counts, among some edges with their learned inclusion."""
    rank = np.lexsort((np.diff(extensions.shared.indptr), extensions.shared.diagonal())).argsort()
    candidates = _best_candidates(candidates, rank)
    hierarchy, usual = _initial_hierarchy(extensions, rank, candidates)
    model = BetaBinomialModel()
    for round_ in range(ROUNDS):
        if round_ in FIT_ROUNDS:
            model = model.fit(hierarchy)
        if 0 < round_ < ROUNDS - 1:
            hierarchy = DirectionTests.of(hierarchy, model).apply(hierarchy)
        # The more that classes mix, the less a partial overlap says.
        least = usual * min(MIXING_MARGIN * model.mixing, MIN_CONFIRMING_INCLUSION)
        rising = hierarchy.rank[candidates.subclasses] < hierarchy.rank[candidates.superclasses]
        hierarchy = _reassign(hierarchy, model, candidates[rising & (candidates.degree >= least)])
    return hierarchy, model


def _best_candidates(edges: Edges, rank: Ints) -> Edges:
    """Keep each class's highest inclusions, to a tenth, and of those the nearest in size."""
    distance = np.abs(rank[edges.superclasses] - rank[edges.subclasses])
    order = np.lexsort((distance, -edges.degree.round(1), edges.subclasses))
    return edges[np.sort(order[rank_in_group(edges.subclasses[order]) < MAX_CANDIDATES])]


def _initial_hierarchy(
    extensions: Extensions, rank: Ints, edges: Edges
) -> tuple[CandidateHierarchy, float]:
    """Put each class under the smallest one that includes about as much of it as is usual.

    "About" is two binomial standard errors, and the usual shortfall.

    :returns: that hierarchy, and the usual inclusion.
    """
    rising = rank[edges.subclasses] < rank[edges.superclasses]
    edges = edges[rising & (edges.degree >= MIN_INITIAL_INCLUSION)]
    lower, upper, sizes = edges.subclasses, edges.superclasses, extensions.sizes
    best = np.zeros(len(sizes))
    np.maximum.at(best, lower, edges.degree)
    # Until several classes show otherwise, the graph is taken to be complete.
    usual = float(np.median(np.r_[best[(best > 0) & (sizes >= MANY_MEMBERS)], 1, 1, 1]))
    slack = 1 - usual + 2 * np.sqrt(usual * (1 - usual) / sizes[lower])
    held = np.flatnonzero(edges.degree >= np.minimum(best[lower], usual) - slack)
    nearest = held[argmin_by_group(lower[held], rank[upper[held]])]
    return CandidateHierarchy(extensions, rank, lower[nearest], upper[nearest]), usual


def _reassign(
    hierarchy: CandidateHierarchy, model: BetaBinomialModel, edges: Edges
) -> CandidateHierarchy:
    """Give each class its most probable parent, and any further ones more probable than not.

    A parent B of A scores log(B's other children + pseudocount) + Σ log L(A, C), over B and its
    ancestors C, which must all hold A too, and the log ratio of A's being a direct child of B.
    Staying a root scores log(roots + pseudocount).
    """
    sizes, top = hierarchy.sizes, hierarchy.top
    lower, upper = edges.subclasses, edges.superclasses
    edge, ancestor = hierarchy.ancestors[upper].nonzero()
    pairs, pair = np.unique(pack(lower[edge], ancestor), return_inverse=True)
    below, above = unpack(pairs)
    ratios = model.log_ratio_main_path(hierarchy, below, above, hierarchy.share[above])
    children = np.bincount(hierarchy.upper, minlength=top)[upper] - hierarchy.has_edge(lower, upper)
    scores = np.bincount(edge, ratios[pair], len(lower)) + np.log(children + CHILD_PSEUDOCOUNT)
    # Uncovered members are explained from anywhere below, but only the parent's children compete.
    direct = log_ratio_direct(hierarchy, below, above)[pair]
    direct = np.where(ancestor == upper[edge], direct, direct.clip(0))
    scores += np.bincount(edge, direct, len(lower))
    best = argmin_by_group(lower, -scores)
    roots = np.count_nonzero((hierarchy.parent[:-1] == top) * sizes[:-1])
    best = best[scores[best] > np.log(roots + CHILD_PSEUDOCOUNT)]
    first = np.full(top, top)
    first[lower[best]] = upper[best]

    # A further parent is measured against its smallest ancestor that the first one has too.
    common = hierarchy.within(first[below], above)[pair]
    fork = np.full(len(lower), sizes[top])
    np.minimum.at(fork, edge[common], sizes[ancestor[common]])
    ample = hierarchy.shared(lower, upper) >= model.completeness * sizes[lower] / 2
    others = np.flatnonzero(ample & ~hierarchy.within(first[lower], upper))
    share = np.minimum(sizes[upper[others]] / fork[others], 1)
    odds = model.log_odds_further_parent(hierarchy, lower[others], upper[others], share)

    near_one = edges.degree >= 1 - MAX_SHORTFALL * (1 - model.completeness)
    certain = np.flatnonzero(near_one & (edges.evidence >= MANY_MEMBERS))
    chosen = np.union1d(np.r_[best, others[odds > 0]], certain)
    chosen = chosen[transitive_reduction(lower[chosen], upper[chosen])]
    return replace(hierarchy, lower=lower[chosen], upper=upper[chosen])
