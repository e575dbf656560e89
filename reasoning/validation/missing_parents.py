"""Ranking the superclasses that an ontology lacks.

A network has learned from the ontology's n axioms which parent a class would have, and scores the
candidates. An induced edge also has log odds of its own, from the data alone. The two are averaged
with weights n and ``INDUCTION_WEIGHT``, so a large ontology decides and a small one defers.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from extensa.kg._base.arrays import Bools, Floats, Ints
from extensa.kg._base.pairs import argmin_by_group, pack, rank_in_group, unpack
from extensa.kg._base.sparse import holds
from extensa.reasoning.closure import Reachability
from extensa.reasoning.induction.hierarchy import Hierarchy
from extensa.reasoning.scoring.context import Context
from extensa.reasoning.scoring.extensions import NESTED
from extensa.reasoning.scoring.features import likeness, log_odds
from extensa.reasoning.scoring.lexical.wordnet import COMMON_SENSE
from extensa.reasoning.scoring.materialisation import Materialisation
from extensa.reasoning.scoring.network import Network
from extensa.reasoning.scoring.scorer import Scorer
from extensa.reasoning.validation.disjointness import declared_disjoint
from extensa.reasoning.validation.suggestions import Cues, NameMatch, Suggestions

#: An induced edge's own log odds weigh as much as a network that learned from this many axioms.
INDUCTION_WEIGHT = 300
#: A class that is asked for has this many candidate parents.
CANDIDATES = 240
#: Candidates are nominated for this many classes at a time, which bounds the memory.
SHARD = 512


@dataclass(frozen=True, eq=False)
class MissingParents:
    """The search for missing parents in one graph.

    :param network: scores a pair in the context of the axioms.
    :param trusted: the declared axioms that are not doubted, as rows of subclass and superclass.
    :param rejected: the pairs that a curator has rejected.
    """

    scorer: Scorer
    network: Network
    hierarchy: Hierarchy
    trusted: Ints
    rejected: Ints

    def ranked(self, classes: Ints, top: int) -> tuple[Ints, Ints, Floats]:
        """Give each class's best parents with their probabilities, by class and then best first."""
        lower, upper, probability = self.scored(classes, classes, CANDIDATES)
        rows = np.lexsort((-probability, lower))
        rows = rows[rank_in_group(lower[rows]) < top]
        return lower[rows], upper[rows], probability[rows]

    def scored(self, classes: Ints, searched: Ints, candidates: int) -> tuple[Ints, Ints, Floats]:
        """Score the induced parents of some classes, and the candidates of the searched ones."""
        induced = self.hierarchy.edges[np.isin(self.hierarchy.edges.subclasses, classes)]
        lower, upper = induced.subclasses, induced.superclasses
        # An ontology has too few equivalences to learn from, and earlier results no probabilities.
        weight = np.where(
            induced.mutual, 0, len(self.trusted) / (len(self.trusted) + INDUCTION_WEIGHT)
        )
        learned = log_odds(self._axioms, self.network, lower, upper)
        own = np.where(
            np.isnan(induced.probability), learned, logit(induced.probability.clip(1e-4, 1 - 1e-4))
        )
        parts = [(lower, upper, expit(weight * learned + (1 - weight) * own))]
        for start in range(0, len(searched), SHARD):
            nominees = self.context.candidates(searched[start : start + SHARD], candidates)
            parts.append(self._scored(*nominees))
        lower, upper, probability = map(np.concatenate, zip(*parts, strict=True))
        rows = argmin_by_group(pack(lower, upper))
        rows = rows[self._is_open(lower[rows], upper[rows])]
        return lower[rows], upper[rows], probability[rows].round(4)

    def explained(self, lower: Ints, upper: Ints, probability: Floats) -> Suggestions:
        """Add to some pairs what speaks for them."""
        evidence, names = self.scorer.evidence, self.scorer.evidence.names
        matches = {
            NameMatch.HEAD: names.ends_with + names.compound_of,
            NameMatch.DEFINITION: names.defined_as,
            NameMatch.HYPERNYM: names.hyponym_of >= COMMON_SENSE,
        }
        found = [holds(matrix, lower, upper) for matrix in matches.values()]
        found.append(names.words[lower].multiply(names.words[upper]).sum(axis=1) > 0)
        by_name = self.context.most_similar("name", lower, upper, itself=False)
        cues = Cues(
            members=evidence.extensions.sizes[lower].astype(np.int64),
            shared=evidence.extensions.count_shared(lower, upper).astype(np.int64),
            name=np.select(found, [*matches, NameMatch.WORDS], NameMatch.NONE),
            by_members=self.context.most_similar("members", lower, upper, itself=True),
            by_name=by_name,
        )
        return Suggestions(lower, upper, likeness(self.context, lower, upper), probability, cues)

    @cached_property
    def context(self) -> Context:
        """The trusted axioms, and the proposed edges too where those are too few to learn from."""
        if self.scorer.can_tune:
            return self._axioms
        keys = np.union1d(pack(*self.trusted.T), self.hierarchy.edges.keys[self.hierarchy.proposed])
        return Context(self.scorer.evidence, *unpack(keys))

    @cached_property
    def above(self) -> Reachability:
        """What the trusted axioms entail."""
        if len(self.trusted) == len(self.scorer.graph.schema.subclass_of):
            return self.scorer.declared
        return Reachability.from_edges(*self.trusted.T)

    @cached_property
    def _axioms(self) -> Context:
        return Context(self.scorer.evidence, *self.trusted.T)

    @cached_property
    def _habits(self) -> Materialisation:
        proposed = self.hierarchy.edges[self.hierarchy.proposed]
        return Materialisation(self.scorer.evidence, self.trusted, proposed)

    def _scored(self, lower: Ints, upper: Ints) -> tuple[Ints, Ints, Floats]:
        free = ~self.context.entails(lower, upper) & ~self.context.entails(upper, lower)
        lower, upper = lower[free], upper[free]
        against = self._habits.test(lower, upper).log_ratio
        return lower, upper, expit(log_odds(self.context, self.network, lower, upper) + against)

    def _is_open(self, lower: Ints, upper: Ints) -> Bools:
        """Tell which pairs neither the ontology nor a curator has settled.

        An edge against a trusted axiom stays only as a half of an induced equivalence, and one
        against disjointness only if the members break that too.
        """
        schema, induced, keys = self.scorer.graph.schema, self.hierarchy.edges, pack(lower, upper)
        opposed = self.above.holds(upper, lower) & ~np.isin(keys, induced.keys[induced.mutual])
        settled = np.isin(keys, pack(*np.r_[self.rejected, schema.instance_of].T))
        settled |= np.isin(upper, schema.deprecated) | self.scorer.declared.holds(lower, upper)
        disjoint = declared_disjoint(lower, upper, schema.disjointness, self.above)
        disjoint &= self.scorer.evidence.extensions.inclusion(lower, upper) < NESTED
        return ~(settled | opposed | disjoint)
