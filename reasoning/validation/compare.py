"""Comparing the declared hierarchy with the data: the verdicts, and the axioms that it lacks."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from extensa.kg._base.arrays import Floats, Ints, Sparse
from extensa.kg._base.pairs import argmin_by_group, look_up, pack
from extensa.kg.memberships import Memberships
from extensa.reasoning.closure import Reachability, direct_edges
from extensa.reasoning.edges import (
    MIN_MEMBERS,
    MIN_PROBABILITY,
    MIN_PROPOSAL_MEMBERS,
    Edges,
    ScoredEdges,
)
from extensa.reasoning.induction.hierarchy import Hierarchy
from extensa.reasoning.scoring.extensions import NESTED
from extensa.reasoning.scoring.features import likeness
from extensa.reasoning.scoring.scorer import Scorer
from extensa.reasoning.validation import disjointness
from extensa.reasoning.validation.comparison import (
    PASSING,
    VERDICTS,
    ClassOverlaps,
    Comparison,
    Verdict,
    VerdictReason,
)
from extensa.reasoning.validation.missing_parents import MissingParents
from extensa.reasoning.validation.suggestions import Suggestions
from extensa.reasoning.validation.taxonomy_metrics import measure_agreement
from extensa.reasoning.validation.verdicts import JudgedAxioms

if TYPE_CHECKING:
    from extensa.kg.graph import KnowledgeGraph

#: Missing parents are sought for this many of the largest classes, among this many candidates each.
SEARCHED_CLASSES, CANDIDATES = 2000, 24
#: A class with no trusted parent gets a suggestion from this probability.
MIN_SUGGESTED = 0.3

_NO_PAIRS: Ints = np.empty((0, 2), np.int64)
_EXACT = (
    "Every declared subclass axiom holds exactly. If the graph's types were derived from its "
    "ontology, confirming them says little."
)
_MOST_SPECIFIC = (
    "For {:,} of the declared axioms the graph asserts only the more specific class, so inclusion "
    "cannot test them. They are judged by names, by what the members are like, and by the other "
    "axioms."
)


def compare(
    graph: KnowledgeGraph,
    learned: Memberships,
    hierarchy: Hierarchy,
    *,
    scorer: Scorer | None = None,
    completeness: Floats | None = None,
    strictness: float | None = None,
    accepted: Ints = _NO_PAIRS,
    rejected: Ints = _NO_PAIRS,
) -> Comparison:
    """Give every declared axiom a verdict, and rank the axioms that the ontology lacks.

    :param scorer: that of the graph, to share its work with induction.
    :param completeness: the share of each class that is asserted, if something shows it.
    :param strictness: the least inclusion that a new axiom may have.
    :param accepted: the edges that a curator has accepted, as rows of subclass and superclass.
    :param rejected: the same for rejected ones.
    """
    scorer, degrees = scorer or Scorer(graph), learned.significant().matrix
    declared, types = graph.schema.subclass_of, graph.facts.types
    axioms = JudgedAxioms.of(scorer, degrees, hierarchy, completeness, accepted)
    trusted = declared[np.isin(VERDICTS[axioms.reasons], PASSING)]
    missing = MissingParents(scorer, scorer.parents_network, hierarchy, trusted, rejected)
    new, suggestions = _missing_axioms(missing, degrees, strictness or 0)
    nested = new.shared >= NESTED * new.members

    edges = new + axioms.edges
    reasons = np.r_[np.where(nested, VerdictReason.INDUCED, VerdictReason.SCORED), axioms.reasons]
    verdicts, by_key = VERDICTS[reasons], edges.keys.argsort()
    converse = look_up(edges.keys[by_key], verdicts[by_key], edges.reversed().keys, -1)
    # New axioms come most probable first, and doubted ones least probable first.
    urgency = np.select(
        [verdicts == Verdict.NEW, ~np.isin(verdicts, PASSING)],
        [-edges.probability.round(2), edges.probability],
    )
    order = np.lexsort((-edges.members, urgency, verdicts))
    overlapping = disjointness.overlapping(types, graph.schema.disjointness, missing.above)
    alike = np.r_[likeness(missing.context, *new.pairs.T), axioms.likeness]
    agreement = None
    # Where nothing is proposed, the induced hierarchy is empty and not wrong.
    if hierarchy.proposed.any() and len(declared):
        induced = Reachability.from_edges(*hierarchy.edges.pairs.T)
        agreement = measure_agreement(
            induced, scorer.declared, np.unique(declared[declared < types.shape[1]])
        )
    sound = axioms.edges[axioms.reasons == VerdictReason.INSIDE] + new[nested]
    return Comparison(
        graph,
        edges[order],
        reasons[order].astype(np.int8),
        likeness=alike[order],
        equivalent=(converse == verdicts)[order],
        agreement=agreement,
        notes=_notes(axioms),
        overlapping=ClassOverlaps(*overlapping.T),
        separate=ClassOverlaps(*_likely_disjoint(scorer, sound, missing.above).T),
        suggestions=suggestions,
        materialised=np.r_[nested, axioms.counted][order],
        network=missing.network,
    )


def _missing_axioms(
    missing: MissingParents, degrees: Sparse, strictness: float
) -> tuple[ScoredEdges, Suggestions]:
    """Give the new axioms, and the best parent of each searched class that has no trusted one."""
    hierarchy, sizes = missing.hierarchy, missing.scorer.evidence.extensions.sizes
    induced = hierarchy.edges[hierarchy.proposed]
    largest = np.argsort(-sizes, kind="stable")[:SEARCHED_CLASSES]
    searched = largest[sizes[largest] >= MIN_PROPOSAL_MEMBERS]
    lower, upper, probability = missing.scored(
        np.union1d(searched, induced.subclasses), searched, CANDIDATES
    )
    best = argmin_by_group(lower, -probability)
    best = best[(probability[best] >= MIN_SUGGESTED) & ~np.isin(lower[best], missing.trusted[:, 0])]
    best = best[np.argsort(-probability[best], kind="stable")]
    suggestions = missing.explained(lower[best], upper[best], probability[best])

    # Without axioms to learn from, only induction proposes.
    proposed = np.isin(pack(lower, upper), induced.keys)
    proposed |= missing.scorer.can_tune & (sizes[lower] >= MIN_PROPOSAL_MEMBERS)
    proposed &= probability >= MIN_PROBABILITY
    measured = Edges.measure(degrees, lower[proposed], upper[proposed])
    edges = ScoredEdges.of(measured, hierarchy.graph.facts.types, probability[proposed])
    edges = edges[edges.degree >= strictness]
    return _without_redundant(edges, hierarchy, missing.trusted), suggestions


def _without_redundant(new: ScoredEdges, hierarchy: Hierarchy, trusted: Ints) -> ScoredEdges:
    """Drop the new edges that close a cycle or that others imply, but keep induced equivalences."""
    equivalent = np.isin(new.keys, hierarchy.edges.keys[hierarchy.edges.mutual])
    weights = np.r_[new.probability, np.full(len(trusted), 2)]
    rows = direct_edges(np.r_[new.pairs, trusted], weights, np.r_[trusted, new.pairs[equivalent]])
    return new[np.union1d(rows[rows < len(new)], np.flatnonzero(equivalent))]


def _likely_disjoint(scorer: Scorer, edges: Edges, declared: Reachability) -> Ints:
    """Look among the children of sound edges, and among the roots if their overlap would show."""
    types, schema = scorer.graph.facts.types, scorer.graph.schema
    roots = np.setdiff1d(edges.superclasses, edges.subclasses)
    roots = roots[: None if scorer.evidence.extensions.is_materialised else 0]
    lower = np.r_[edges.subclasses, roots]
    upper = np.r_[edges.superclasses, np.full(len(roots), types.shape[1])]
    return disjointness.likely_disjoint(types, lower, upper, schema.disjointness, declared)


def _notes(axioms: JudgedAxioms) -> tuple[str, ...]:
    edges = axioms.edges
    exact = (axioms.reasons == VerdictReason.INSIDE).any() and (edges.shared == edges.members).all()
    silent = np.count_nonzero((edges.members >= MIN_MEMBERS) & ~axioms.counted)
    return (_EXACT,) * bool(exact) + (_MOST_SPECIFIC.format(silent),) * bool(silent)
