"""Training examples from a graph's own axioms, each left out of its own evidence.

The axioms are dealt into folds. The examples of a fold take their features from a context of the
other folds' axioms, so a declared axiom looks as it would if it were missing.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from extensa.kg._base.arrays import Bools, Floats, Ints
from extensa.kg._base.pairs import argmin_by_group, pack
from extensa.reasoning.closure import Reachability
from extensa.reasoning.edges import MIN_MEMBERS
from extensa.reasoning.scoring.context import Context
from extensa.reasoning.scoring.evidence import ClassEvidence
from extensa.reasoning.scoring.features import are_alien, pair_features
from extensa.reasoning.scoring.network import Network
from extensa.reasoning.scoring.training import Examples

#: The number of folds for axioms whose subclass has members to test, and for the others.
FOLDS, THIN_FOLDS = 10, 5
#: Probabilities of missing parents assume that this share of the classes lack one.
MISSING = 0.3
#: Each fold teaches with at most this many axioms, those with the most members first.
AXIOMS_PER_FOLD = 100
#: A near miss is drawn from this many of a class's best candidate parents.
NEAR_MISSES = 12
#: Of the false candidates beyond those, this share are examples, with more weight each.
FAR_RATE = 0.2
#: Decoys are alien about 50 times as often as real axioms...
ALIEN_LOG_RATIO = -4.0
#: ...which a network learns for itself from this many axioms whose subclass has members.
MANY_AXIOMS = 500
#: The kinds of false axiom, and the weight of each. They add up to the weight of a real axiom.
DECOYS = {
    "any class": 0.3,
    "any superclass": 0.25,
    "with members": 0.25,
    "near": 0.15,
    "back": 0.05,
}


@dataclass(frozen=True, eq=False)
class Fold:
    """Some declared axioms, and the context of all the others.

    :param axioms: all of them, as rows of subclass and superclass.
    :param held_out: which are in this fold.
    :param ignored: which are neither context nor examples.
    :param entailed: the closure of all of them. A pair outside it counts as false.
    """

    evidence: ClassEvidence
    axioms: Ints
    held_out: Bools
    ignored: Bools
    entailed: Reachability

    @classmethod
    def split(cls, evidence: ClassEvidence, axioms: Ints, entailed: Reachability) -> list[Self]:
        """Deal the axioms into folds. The halves of an equivalence stay together.

        Those with members have folds of their own, so that they are judged with all the rest.
        """
        _, first, pair = np.unique(
            pack(*np.sort(axioms, axis=1).T), return_index=True, return_inverse=True
        )
        thin = evidence.extensions.sizes[axioms[first, 0]] < MIN_MEMBERS
        turn = np.lexsort((np.random.default_rng(0).random(len(first)), thin)).argsort()
        fold = np.where(thin, FOLDS + turn % THIN_FOLDS, turn % FOLDS)[pair]
        return [cls(evidence, axioms, fold == each, fold < 0, entailed) for each in np.unique(fold)]

    @cached_property
    def context(self) -> Context:
        """The axioms of the other folds."""
        return Context(self.evidence, *self.axioms[~self.held_out & ~self.ignored].T)

    @cached_property
    def features(self) -> dict[str, Floats]:
        """The features of the held-out axioms."""
        return pair_features(self.context, *self.axioms[self.held_out].T)

    def log_odds(self, network: Network) -> Floats:
        """Score the held-out axioms."""
        ratios, sizes = network.log_odds(self.features), self.evidence.extensions.sizes
        if np.count_nonzero(sizes[self.axioms[:, 0]] >= MIN_MEMBERS) >= MANY_AXIOMS:
            return ratios
        named = self.evidence.names.agree(*self.axioms[self.held_out].T)
        return np.where(are_alien(self.features) & ~named, ratios.clip(max=ALIEN_LOG_RATIO), ratios)

    def parent_examples(self) -> Examples:
        """Give the candidate parents of classes that lost one, and of some that lost none.

        Only a held-out axiom is positive, and not what it would entail.
        """
        random, hidden = np.random.default_rng(self.held_out.argmax()), self.axioms[self.held_out]
        hidden = hidden[~self.context.entails(*hidden.T)]
        lost = np.unique(hidden[:, 0])
        chosen = self._best_known(lost, random)
        thin = self.evidence.extensions.sizes < MIN_MEMBERS
        intact = np.setdiff1d(self.axioms, lost)
        intact = intact[np.isin(thin[intact], thin[lost])]
        controls = random.permutation(intact)[: len(chosen) // 2 + 1]
        classes = np.r_[chosen, controls]
        lower, upper = self.context.candidates(classes)
        labels = np.isin(pack(lower, upper), pack(*hidden.T))
        near = np.isin(pack(lower, upper), pack(*self.context.candidates(classes, NEAR_MISSES)))
        rates = np.where(labels | near, 1, FAR_RATE)
        kept = ~self.context.entails(lower, upper) & ~self.context.entails(upper, lower)
        kept &= random.random(len(rates)) < rates
        lower, upper = lower[kept], upper[kept]
        control_weight = (1 / MISSING - 1) * len(chosen) / max(len(controls), 1)
        weights = np.where(np.isin(lower, lost), 1, control_weight) / rates[kept]
        features = pair_features(self.context, lower, upper)
        return Examples(features, labels[kept], self.entailed.holds(lower, upper), weights)

    def axiom_examples(self) -> Examples:
        """Give held-out axioms, and decoys that the ontology does not entail.

        Half of the decoys replace a real axiom, and half are added to a class's real ones.
        """
        random, sizes = (
            np.random.default_rng(self.held_out.argmax()),
            self.evidence.extensions.sizes,
        )
        hidden = self.axioms[self.held_out & ~self.ignored]
        real = hidden[np.isin(hidden[:, 0], self._best_known(np.unique(hidden[:, 0]), random))]
        others = self._best_known(np.unique(self.axioms[:, 0]), random, AXIOMS_PER_FOLD * FOLDS)
        lower = np.r_[real[:, 0], random.choice(others, len(real))]
        near = np.column_stack(self.context.candidates(np.unique(lower), NEAR_MISSES))
        near = near[~self.entailed.holds(*near.T)]
        pools = {
            "any class": np.arange(len(sizes)),
            "any superclass": self.axioms[:, 1],
            "with members": np.flatnonzero(sizes),
        }
        decoys = {
            kind: np.column_stack([lower, random.choice(pool, len(lower))])
            for kind, pool in pools.items()
        } | {"near": near[argmin_by_group(near[:, 0], random.random(len(near)))]}
        decoys["back"] = real[:, ::-1]
        pairs = np.concatenate([real, *decoys.values()])
        shares = [
            np.full(len(x), DECOYS[k] * len(real) / max(len(x), 1)) for k, x in decoys.items()
        ]
        weights = np.concatenate([np.ones(len(real)), *shares])
        labels = np.arange(len(pairs)) < len(real)
        kept = labels | ~(self.entailed.holds(*pairs.T) | (pairs[:, 0] == pairs[:, 1]))
        return Examples(
            pair_features(self.context, *pairs[kept].T), labels[kept], labels[kept], weights[kept]
        )

    def _best_known(
        self, classes: Ints, random: np.random.Generator, top: int = AXIOMS_PER_FOLD
    ) -> Ints:
        """Sample classes, with a chance that grows with their members up to five."""
        sizes = self.evidence.extensions.sizes[classes].clip(max=5)
        return classes[np.argsort(random.exponential(1 / (0.3 + sizes)))[:top]]
