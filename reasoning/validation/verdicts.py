"""Judging each declared subclass axiom, with that axiom left out of its own evidence.

A network gives the likelihood ratio of an axiom's being real or a decoy. The prior is the share of
false axioms in this ontology, estimated by expectation-maximisation (Saerens et al. 2002), so that
a sound ontology has few doubted. An axiom that its members speak against starts from even odds,
and one that they refute starts as improbable as the others start probable.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, logit

from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse
from extensa.kg._base.pairs import argmin_by_group, pack
from extensa.kg._base.sparse import holds
from extensa.kg.schema import Disjointness
from extensa.reasoning.edges import MIN_CONFIRMING_INCLUSION, MIN_MEMBERS, Edges, ScoredEdges
from extensa.reasoning.induction.hierarchy import Hierarchy
from extensa.reasoning.scoring.extensions import NESTED
from extensa.reasoning.scoring.materialisation import Materialisation
from extensa.reasoning.scoring.scorer import Scorer
from extensa.reasoning.validation.comparison import PASSING, VERDICTS, VerdictReason
from extensa.reasoning.validation.disjointness import blame

#: Beforehand this share of an ontology's axioms is false, with the weight of this many axioms.
FALSE_SHARE, FALSE_SHARE_WEIGHT = 0.04, 20
#: Expectation-maximisation of one share has converged after this many rounds.
ROUNDS = 50
#: An axiom is doubted where it is more likely false than true.
MAX_DOUBTED = 0.5
#: Names and likeness confirm an axiom from this log likelihood ratio, which is 7 to 1.
#: A name that points to the superclass lowers that by half.
MIN_CONFIRMING_RATIO = 2.0
#: So few axioms say nothing about the others.
FEW_AXIOMS = 5
#: Members are alike from this likeness, and unlike below it.
ALIKE = 0.5


@dataclass(frozen=True, eq=False)
class JudgedAxioms:
    """The declared subclass axioms in their order, with the columns of a comparison."""

    edges: ScoredEdges
    reasons: Ints
    likeness: Floats
    counted: Bools

    @classmethod
    def of(
        cls,
        scorer: Scorer,
        degrees: Sparse,
        hierarchy: Hierarchy,
        completeness: Floats | None,
        accepted: Ints,
    ) -> Self:
        """Give each axiom its probability and its :class:`VerdictReason`.

        :param degrees: entity × class, the learned memberships.
        :param completeness: the share of each class that is asserted, if something shows it.
        :param accepted: the axioms that a curator vouches for.
        """
        graph, scores = scorer.graph, scorer.axiom_scores
        lower, upper = graph.schema.subclass_of.T
        measured = Edges.measure(degrees, lower, upper)
        axioms = ScoredEdges.of(measured, graph.facts.types, np.full(len(lower), np.nan))
        induced = hierarchy.edges[hierarchy.proposed]
        habits = Materialisation(scorer.evidence, axioms.pairs, induced, completeness)
        tests, ratio = habits.test(lower, upper), scores.log_ratio

        testable, shared = axioms.members >= MIN_MEMBERS, axioms.shared >= MIN_MEMBERS
        included = axioms.degree >= MIN_CONFIRMING_INCLUSION
        # Where members fall short of most axioms, even a few exceptions are no mere gap.
        mostly_short = tests.short[tests.counted].sum() > (tests.counted.sum() + FEW_AXIOMS) / 2
        short = tests.short | mostly_short & (axioms.shared < axioms.members)
        inside = included & shared & ~short
        wider = shared & ~included & (axioms.converse >= MIN_CONFIRMING_INCLUSION)
        lacking, opposed = tests.counted & short, tests.counted & tests.too_few
        refuted = opposed & (tests.far_too_few | wider) & ~scores.named
        instance = holds(scorer.evidence.instance_of, lower, upper) & ~inside & ~scores.named
        vouched = np.isin(axioms.keys, pack(*accepted.T))

        true_share = _true_share(ratio, testable)
        prior = np.select([refuted | instance, opposed], [FALSE_SHARE, 0.5], true_share)
        # Shared members make a pair look like an axiom, also when it is the wrong way round.
        misread = instance | refuted & wider
        ratio = np.select([inside, misread], [ratio.clip(0), ratio.clip(max=0)], ratio)
        # Names alone doubt nothing, and members that lack a plausible superclass may rightly do so.
        least = np.select([vouched, ~testable & ~instance], [1, 0.5])
        most = np.where((opposed | lacking & ~scores.named) & ~vouched, MIN_CONFIRMING_INCLUSION, 1)
        axioms = replace(axioms, probability=expit(logit(prior) + ratio).clip(least, most))
        blamed = _blamed(axioms, inside, induced, graph.schema.disjointness)
        probability = np.minimum(axioms.probability, 1 - blamed).round(4)

        doubted = probability < MAX_DOUBTED
        sure = (ratio >= MIN_CONFIRMING_RATIO) & ~lacking
        named = scores.named & (ratio >= MIN_CONFIRMING_RATIO / 2) & (included | ~lacking)
        cases = {
            VerdictReason.DISJOINT: blamed > 0,
            VerdictReason.INSIDE: inside,
            VerdictReason.ACCEPTED: vouched,
            VerdictReason.INSTANCE: instance,
            VerdictReason.CONVERSE: doubted & wider,
            VerdictReason.OUTSIDE: doubted & opposed,
            VerdictReason.UNLIKE: doubted & (scores.likeness < ALIKE),
            VerdictReason.IMPROBABLE: doubted,
            VerdictReason.NAMED: named,
            VerdictReason.ALIKE: sure & testable & (scores.likeness >= ALIKE),
            VerdictReason.ANALOGOUS: sure & scores.analogous,
            VerdictReason.FEW_MEMBERS: ~testable,
            VerdictReason.MOST_SPECIFIC: ~tests.counted & (axioms.degree < NESTED),
        }
        reasons = np.select(list(cases.values()), list(cases), VerdictReason.INCONCLUSIVE)
        deciding = _deciding_half(axioms, np.isin(VERDICTS[reasons], PASSING))
        edges = replace(axioms, probability=probability[deciding])
        counted = tests.counted | (axioms.shared >= NESTED * axioms.members.clip(1))
        return cls(edges, reasons[deciding], scores.likeness, counted)


def _blamed(
    axioms: ScoredEdges, inside: Bools, induced: ScoredEdges, disjointness: Disjointness
) -> Floats:
    """Blame clashes with disjointness, taking what the members show as certain."""
    nested = induced[induced.shared >= np.maximum(NESTED * induced.members, MIN_MEMBERS)]
    odds = np.where(inside, 0, 1 / axioms.probability.clip(1e-6) - 1)
    return blame(axioms + nested, np.r_[odds, np.zeros(len(nested))], disjointness)[: len(axioms)]


def _deciding_half(axioms: ScoredEdges, passing: Bools) -> Ints:
    """Map both halves of an undoubted equivalence to its less probable half that has members."""
    sides = np.sort(axioms.pairs, axis=1).T
    pair = np.unique(pack(*sides), return_inverse=True)[1]
    weaker = argmin_by_group(pair, axioms.members < MIN_MEMBERS, axioms.probability)[pair]
    return np.where(np.bincount(pair, passing)[pair] == 2, weaker, np.arange(len(axioms)))


def _true_share(log_ratios: Floats, testable: Bools) -> Floats:
    """Estimate the share of true axioms, among those with members and among the others."""
    group, false = testable.astype(np.int64), np.full(2, FALSE_SHARE)
    totals = np.bincount(group, minlength=2) + FALSE_SHARE_WEIGHT
    for _ in range(ROUNDS):
        expected = np.bincount(group, expit(logit(false)[group] - log_ratios), 2)
        false = (expected + FALSE_SHARE * FALSE_SHARE_WEIGHT) / totals
    return np.asarray(1 - false[group])
