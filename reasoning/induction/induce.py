"""Inducing the class hierarchy, with no regard to the declared axioms.

Shared members and head nouns give a first guess. With that as its context, a network gives each
candidate edge its probability, and the probable edges are made acyclic and transitively reduced.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit, logit

from extensa.kg._base.arrays import Bools, Ints
from extensa.kg._base.pairs import argmin_by_group, look_up, pack, unpack
from extensa.kg._base.parallel import Executor
from extensa.kg._base.sparse import holds
from extensa.kg.memberships import Memberships
from extensa.reasoning.closure import direct_edges, transitive_reduction
from extensa.reasoning.edges import (
    MIN_CONFIRMING_INCLUSION,
    MIN_PROBABILITY,
    MIN_PROPOSAL_MEMBERS,
    Edges,
    ScoredEdges,
)
from extensa.reasoning.induction.hierarchy import Hierarchy
from extensa.reasoning.induction.nesting import nested_edges
from extensa.reasoning.scoring.context import Context
from extensa.reasoning.scoring.evidence import ClassEvidence
from extensa.reasoning.scoring.features import log_odds
from extensa.reasoning.scoring.materialisation import Materialisation
from extensa.reasoning.scoring.scorer import Scorer

if TYPE_CHECKING:
    from extensa.kg.graph import KnowledgeGraph

#: A class with enough members has this many candidate parents from its neighbours.
CANDIDATES = 24
#: A nested edge is listed from this probability, though it is not proposed.
MIN_NESTED_PROBABILITY = 0.02
#: An edge that is neither nested nor a class's most probable one needs this probability.
MIN_FURTHER_PROBABILITY = 0.97


def induce(
    graph: KnowledgeGraph,
    learned: Memberships,
    *,
    strictness: float | None = None,
    scorer: Scorer | None = None,
    executor: Executor | None = None,
) -> Hierarchy:
    """Find the direct superclasses of each class that has members.

    :param learned: the asserted and the predicted memberships, which owe nothing to an axiom.
    :param strictness: the least inclusion that an edge may have.
    :param scorer: that of the graph, to share its work with the verdicts.
    """
    scorer = scorer or Scorer(graph)
    types, degrees, evidence = graph.facts.types, learned.significant().matrix, scorer.populated
    nested = nested_edges(evidence.extensions, degrees, strictness, executor)
    context = first_guess(evidence, *nested)
    lower, upper = candidate_edges(context, *nested)
    probability = expit(log_odds(context, scorer.networks.induction, lower, upper))

    kept = np.isin(pack(lower, upper), pack(*nested)) | (probability >= MIN_PROBABILITY)
    kept &= ~holds(evidence.instance_of, lower, upper)
    edges = ScoredEdges.of(
        Edges.measure(degrees, lower[kept], upper[kept]), types, probability[kept]
    )
    edges = edges[edges.degree >= (strictness or 0)]
    probable = edges[edges.probability >= MIN_PROBABILITY]
    against = Materialisation(evidence, probable.pairs, probable).test(*edges.pairs.T).log_ratio
    edges = replace(edges, probability=expit(logit(edges.probability) + against))
    is_nested = np.isin(edges.keys, pack(*nested))
    kept = is_nested | (edges.probability >= MIN_PROBABILITY)
    named = evidence.names.agree(*edges.pairs.T)
    materialised = evidence.extensions.is_materialised
    if materialised:  # Counts find the direct parent more exactly here, so only names add to them.
        kept &= is_nested | named
    # Of two classes that the counts find equivalent, the names may tell which is the subclass.
    backwards = evidence.names.agree(*edges.reversed().pairs.T) & ~named
    kept &= ~(backwards & np.isin(edges.reversed().keys, pack(*nested)))
    edges = _select(edges[kept], is_nested[kept], materialised)
    enough = holds(evidence.names.ends_with, *edges.pairs.T) | (
        edges.members >= MIN_PROPOSAL_MEMBERS
    )
    return Hierarchy(graph, edges, enough & (edges.probability >= MIN_PROBABILITY))


def first_guess(evidence: ClassEvidence, lower: Ints, upper: Ints) -> Context:
    """Join the nested edges and the nearest head-noun matches. Names win over a converse edge."""
    named = np.array(evidence.names.ends_with.nonzero())
    named = named[:, transitive_reduction(*named)]
    agreeing = ~holds(evidence.names.ends_with, upper, lower)
    return Context(evidence, *unpack(np.union1d(pack(lower, upper)[agreeing], pack(*named))))


def candidate_edges(context: Context, lower: Ints, upper: Ints) -> tuple[Ints, Ints]:
    """List the nested edges, the head-noun matches, and the nominees of the larger classes."""
    evidence = context.evidence
    large = np.flatnonzero(evidence.extensions.sizes >= MIN_PROPOSAL_MEMBERS)
    parts = (
        (lower, upper),
        evidence.names.ends_with.nonzero(),
        context.candidates(large, CANDIDATES),
    )
    return unpack(np.unique(np.concatenate([pack(*part) for part in parts])))


def _select(edges: ScoredEdges, is_nested: Bools, materialised: bool) -> ScoredEdges:
    """Choose among sorted edges. Only shared members show an equivalence.

    Its probability is that of either direction, since the data can't tell the two apart.

    :param materialised: whether the graph asserts supertypes. Then every nested edge stays.
    """
    nested, own = edges[is_nested], edges.probability
    converse = look_up(nested.keys, nested.probability, edges.reversed().keys) * is_nested
    # Where types are not materialised, a mutual overlap shows only that two classes go together.
    whole = np.minimum(edges.degree, edges.converse) >= MIN_CONFIRMING_INCLUSION
    equivalent = (converse > 0) & (materialised | whole)
    # The halves may exclude each other, so they add, but stay short of certainty.
    either = np.where(
        equivalent, np.minimum(own + converse, 1 - (1 - own) * (1 - converse) / 4), own
    )
    edges = replace(edges, probability=either.round(4))
    equivalent &= either >= MIN_NESTED_PROBABILITY

    chosen = np.where(
        is_nested, materialised | (either >= MIN_PROBABILITY), either >= MIN_FURTHER_PROBABILITY
    )
    chosen[argmin_by_group(edges.subclasses, -either)] = True
    chosen &= either >= MIN_NESTED_PROBABILITY
    # The search among nested classes has weighed their direction with more care.
    weights = (either + is_nested / 4)[chosen]
    direct = direct_edges(edges.pairs[chosen], weights, edges.pairs[equivalent])
    return edges[np.union1d(np.flatnonzero(chosen)[direct], np.flatnonzero(equivalent))]
