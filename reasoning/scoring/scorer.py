"""The evidence and the networks for one graph, which induction and the verdicts share."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from extensa.kg._base.arrays import Bools, Floats
from extensa.reasoning.closure import Reachability
from extensa.reasoning.edges import MIN_MEMBERS
from extensa.reasoning.scoring.evidence import ClassEvidence, TextEmbedder
from extensa.reasoning.scoring.examples import Fold
from extensa.reasoning.scoring.features import likeness
from extensa.reasoning.scoring.network import Network, Networks, shipped_networks
from extensa.reasoning.scoring.profiles import Profiles
from extensa.reasoning.scoring.training import Examples, calibrated, fit

if TYPE_CHECKING:
    from extensa.kg.graph import KnowledgeGraph

#: With fewer axioms than this there is nothing to learn, and the shipped weights stay as they are.
MIN_AXIOMS = 30
#: The weight of the prior around the shipped weights, in positive examples.
PRIOR_WEIGHT = 6.0
STEPS = 400
#: The folds are judged in this many groups, each by a network tuned on the others.
GROUPS = 5
#: An axiom is suspect below this log likelihood ratio, and likely false below the second.
MAX_SUSPECT, MAX_FALSE = -1.5, -3.5
#: False axioms vouch for each other from this share of the ontology.
MANY_FALSE = 0.03
#: Tuning allows for this many false axioms for each true one, so that they teach it little.
LABEL_NOISE = 0.2


class AxiomScores(NamedTuple):
    """What the network says of each declared axiom, without having seen it.

    :param log_ratio: the log likelihood ratio of its being a real axiom or a decoy.
    :param named: whether the name or definition of the subclass names the superclass as its kind.
    :param likeness: the cosine of the two subtrees' roles, or NaN if either has none.
    :param analogous: whether a class of similar name or members lies under the superclass.
    """

    log_ratio: Floats
    named: Bools
    likeness: Floats
    analogous: Bools


@dataclass(frozen=True, eq=False)
class Scorer:
    """Scores pairs of a graph's classes. Each part is computed when it is first needed.

    :param embed: embeds the names of classes, if the run has vectors or an encoder.
    :param networks: the shipped ones, from which tuning on the graph's own axioms starts.
    """

    graph: KnowledgeGraph
    embed: TextEmbedder | None = None
    networks: Networks = field(default_factory=shipped_networks)

    @cached_property
    def populated(self) -> ClassEvidence:
        """The evidence on the classes that have members, which no axiom changes."""
        count = len(self.graph.facts.classes)
        return ClassEvidence.from_graph(self.graph, count, self._profiles, self.embed)

    @cached_property
    def evidence(self) -> ClassEvidence:
        """The evidence on all classes."""
        count = len(self.graph.classes)
        if count == len(self.graph.facts.classes):
            return self.populated
        return ClassEvidence.from_graph(self.graph, count, self._profiles, self.embed)

    @cached_property
    def folds(self) -> list[Fold]:
        """The declared axioms, in folds."""
        return Fold.split(self.evidence, self.graph.schema.subclass_of, self.declared)

    @cached_property
    def declared(self) -> Reachability:
        """What the declared axioms entail."""
        return Reachability.from_edges(*self.graph.schema.subclass_of.T)

    @property
    def can_tune(self) -> bool:
        """Whether the ontology has enough axioms to learn from."""
        return len(self.graph.schema.subclass_of) >= MIN_AXIOMS

    def prepare(self) -> None:
        """Compute every part now. None needs a prediction, so this can run while a model learns."""
        _ = self.populated, self.axiom_scores, self.parents_network

    @cached_property
    def parents_network(self) -> Network:
        """The network that finds missing parents, tuned on the declared axioms."""
        examples = [fold.parent_examples() for fold in self.folds] if self.can_tune else []
        network = _tuned(self.networks.parents, examples)
        return calibrated(network, Examples.concatenate(examples)) if examples else network

    @cached_property
    def axiom_scores(self) -> AxiomScores:
        """The scores of the declared axioms, by cross-validation.

        A fold may lack just the other axioms that would explain one. So an axiom that scores low is
        scored again among all that score well, and gets the mean.
        """
        axioms, folds = self.graph.schema.subclass_of, self._cleaned_folds()
        examples = [fold.axiom_examples() for fold in folds] if self.can_tune else []
        networks = [
            _tuned(self.networks.axioms, _without_group(examples, group), LABEL_NOISE)
            for group in range(GROUPS)
        ]
        ratios, alike = np.zeros((2, len(axioms)))
        groups, analogous = np.zeros(len(axioms), np.int64), np.zeros(len(axioms), bool)
        for number, fold in enumerate(folds):
            own, group = axioms[fold.held_out].T, number % GROUPS
            groups[fold.held_out] = group
            ratios[fold.held_out] = fold.log_odds(networks[group])
            alike[fold.held_out] = likeness(fold.context, *own)
            for kind in ("members", "name", "meaning"):
                analogous[fold.held_out] |= fold.context.most_similar(kind, *own, itself=False) >= 0
        if (low := self._testable & (ratios < MAX_SUSPECT)).any():
            rest = replace(folds[0], held_out=low)
            again = np.choose(groups[low], [rest.log_odds(network) for network in networks])
            ratios[low] = (ratios[low] + again) / 2
        return AxiomScores(ratios, self.evidence.names.agree(*axioms.T), alike, analogous)

    def _cleaned_folds(self) -> list[Fold]:
        """Leave out what the shipped network suspects, if many axioms are likely false."""
        ratios = np.zeros(len(self._testable))
        for fold in self.folds:
            ratios[fold.held_out] = fold.log_odds(self.networks.axioms)
        if np.count_nonzero(self._testable & (ratios < MAX_FALSE)) <= MANY_FALSE * len(ratios):
            return self.folds
        suspect = self._testable & (ratios < MAX_SUSPECT)
        return [replace(fold, ignored=suspect) for fold in self.folds]

    @cached_property
    def _testable(self) -> Bools:
        return self.evidence.extensions.sizes[self.graph.schema.subclass_of[:, 0]] >= MIN_MEMBERS

    @cached_property
    def _profiles(self) -> Profiles:
        return Profiles.from_graph(self.graph)


def _without_group(folds: list[Examples], group: int) -> list[Examples]:
    return [each for number, each in enumerate(folds) if number % GROUPS != group]


def _tuned(network: Network, parts: list[Examples], noise: float = 0) -> Network:
    positives = sum(int(part.labels.sum()) for part in parts)
    if positives < MIN_AXIOMS / 2 or all(part.labels.all() for part in parts):
        return network
    return fit(
        network,
        Examples.concatenate(parts),
        penalty=PRIOR_WEIGHT / positives,
        steps=STEPS,
        noise=noise,
    )
