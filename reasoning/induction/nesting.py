"""The hierarchy that shared members imply: which classes are nested in which."""

from __future__ import annotations

import numpy as np

from extensa.kg._base.arrays import Ints, Sparse
from extensa.kg._base.parallel import Executor
from extensa.reasoning.fuzzy.inclusion import Inclusions
from extensa.reasoning.induction.beta_binomial import BetaBinomialModel
from extensa.reasoning.induction.candidate_hierarchy import CandidateHierarchy
from extensa.reasoning.induction.direction import DirectionTests
from extensa.reasoning.induction.parent_selection import select_parents
from extensa.reasoning.scoring.extensions import Extensions, without_twins

#: A lower inclusion than this makes no candidate, unless a lower strictness is given.
MIN_CANDIDATE_INCLUSION = 0.15
#: Two classes are equivalent if they share this many members...
MIN_EQUIVALENT_MEMBERS = 5
#: ...and the log odds for either direction stay below this.
UNDECIDED = 2.0


def nested_edges(
    extensions: Extensions,
    degrees: Sparse,
    strictness: float | None = None,
    executor: Executor | None = None,
) -> tuple[Ints, Ints]:
    """Give direct edges, acyclic and reduced but for equivalences, which go both ways.

    :param degrees: entity × class, predictions included. Their inclusions supply the candidates,
        but the choice among those counts asserted members, since predictions repeat that evidence.
    """
    twins = extensions.twins
    inclusions = Inclusions.from_degrees(without_twins(degrees[:, : len(twins)], twins), executor)
    candidates = inclusions.above(MIN_CANDIDATE_INCLUSION if strictness is None else strictness)
    hierarchy, model = select_parents(extensions, candidates)
    undecided, copies = _undecided(hierarchy, model), np.flatnonzero(twins != np.arange(len(twins)))
    return (
        np.r_[hierarchy.lower, hierarchy.parent[undecided], copies, twins[copies]],
        np.r_[hierarchy.upper, undecided, twins[copies], copies],
    )


def _undecided(hierarchy: CandidateHierarchy, model: BetaBinomialModel) -> Ints:
    """Find the classes that include their parent as plainly as it includes them."""
    tests = DirectionTests.of(hierarchy, model)
    lower, upper = tests.lower, tests.upper
    shared = hierarchy.shared(lower, upper)
    return lower[
        (np.abs(tests.log_odds_reversed) < UNDECIDED)
        & (shared >= MIN_EQUIVALENT_MEMBERS)
        & (shared < np.minimum(hierarchy.sizes[lower], hierarchy.sizes[upper]))
        & (model.log_ratio(hierarchy, upper, lower, hierarchy.share[upper]) > 0)
    ]
