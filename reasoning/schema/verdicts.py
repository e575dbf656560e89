"""Judging the declared schema by the data, proposing what it lacks, and blaming what breaks it."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from extensa.kg._base.arrays import Bools, Floats, Ints
from extensa.kg._base.pairs import argmin_by_group, match_triples, pack, rank_in_group
from extensa.kg.graph import KnowledgeGraph
from extensa.kg.memberships import Memberships
from extensa.kg.namespaces import OWL, RDF, RDFS
from extensa.reasoning.closure import Reachability
from extensa.reasoning.edges import MIN_CONFIRMING_INCLUSION, MIN_MEMBERS
from extensa.reasoning.schema import disjoint_classes, properties, required, violations
from extensa.reasoning.schema.axioms import (
    BOUNDS,
    AxiomKind,
    AxiomName,
    SchemaAxiom,
    declared_axioms,
    edited_schema,
    find_axioms,
    of_kind,
)
from extensa.reasoning.schema.domain_induction import propose_bounds
from extensa.reasoning.schema.domains import measure_bounds
from extensa.reasoning.schema.evidence import Cases, strictness
from extensa.reasoning.schema.further_classes import further_classes
from extensa.reasoning.schema.observations import Observations
from extensa.reasoning.schema.results import (
    MIN_CERTAINTY,
    SCHEMA_VERDICTS,
    SchemaComparison,
    SchemaReason,
    Violations,
)
from extensa.reasoning.validation.comparison import PASSING, Comparison, Verdict

#: Wrong statements may put this share of members against a true declared axiom. A proposal gets
#: less benefit of the doubt, and an inverse more, since converse links are often just missing.
TOLERANCE, PROPOSAL_TOLERANCE, CONVERSE_TOLERANCE = 0.1, 0.05, 0.4
#: A declared axiom is refuted if, at that rate, so many counterexamples are this unlikely. A
#: proposal is dropped as soon as they are less likely than not.
SIGNIFICANCE, PROPOSAL_SIGNIFICANCE = 0.01, 0.5
#: How many entities are kept for and against each axiom.
EXAMPLES = 5
_CASES_AT_ONCE = 1_000_000

_CONVERSES = (AxiomKind.INVERSE, AxiomKind.SYMMETRIC)
_EXISTENTIAL = (AxiomKind.REQUIRED, AxiomKind.QUALIFIED)
_MEASURES = {
    BOUNDS: measure_bounds,
    (AxiomKind.DISJOINT,): disjoint_classes.measure_disjoint,
    (AxiomKind.FUNCTIONAL,): properties.measure_functional,
    _CONVERSES: properties.measure_converses,
    _EXISTENTIAL: required.measure_required,
}
_NO_TRIPLES = np.empty((0, 3), np.int32)


class _Group(NamedTuple):
    """Axioms that were measured together. Those not listed are refuted proposals."""

    axioms: list[SchemaAxiom]
    cases: Cases
    totals: Floats
    reasons: Ints
    is_listed: Bools


def compare_schema(
    graph: KnowledgeGraph,
    learned: Memberships,
    comparison: Comparison,
    *,
    decided: Mapping[AxiomName, bool] = MappingProxyType({}),
    vouched: Ints = _NO_TRIPLES,
) -> SchemaComparison:
    """Give each declared axiom a verdict, propose the missing ones, and list the violations.

    Each step relies only on the axioms that earlier steps did not doubt: subclass axioms, then
    inverses, symmetry and disjointness, and then the rest.

    :param learned: the significant memberships, before any domain or range is applied.
    :param comparison: the verdicts on subclass axioms.
    :param decided: whether a curator accepted or rejected an axiom.
    :param vouched: the triples that a curator accepted. They are no violations.
    """
    choices = {axiom: decided[name] for name, axiom in find_axioms(graph, decided).items()}
    accepted = {axiom for axiom, choice in choices.items() if choice}
    rejected = choices.keys() - accepted
    subclass_of = _edges(comparison, PASSING)
    schema = replace(edited_schema(graph.schema, accepted, rejected), subclass_of=subclass_of)
    data = Observations.of(graph, learned, schema)
    declared = declared_axioms(data.schema) | disjoint_classes.declared_disjoint(data)
    declared -= {a for a in of_kind(declared, *_EXISTENTIAL) if not data.sizes[a.classes].all()}
    declared |= accepted

    groups: list[_Group] = []
    first = set(of_kind(declared, *_CONVERSES, AxiomKind.DISJOINT))
    for step in (first, declared - first):
        groups += (judged := _judge(data, step, accepted))
        if doubted := {
            group.axioms[row]
            for group in judged
            for row in np.flatnonzero(group.reasons == SchemaReason.OUTSIDE)
        }:
            data = replace(data, schema=edited_schema(data.schema, set(), doubted))
    groups += _judge(data, _proposals(data, comparison) - declared - rejected, None)

    axioms = [axiom for group in groups for axiom in group.axioms]
    members, inside, outside = np.hstack([np.empty((3, 0)), *(each.totals for each in groups)])
    reasons = np.concatenate([np.empty(0, np.int8), *(each.reasons for each in groups)])
    is_listed = np.concatenate([np.empty(0, bool), *(each.is_listed for each in groups)])
    examples = [_examples(group, len(graph.entities)) for group in groups]
    order = np.lexsort((-members, [axiom.kind for axiom in axioms], SCHEMA_VERDICTS[reasons]))
    order = order[is_listed[order]]
    positions = np.zeros(len(axioms), np.int64)
    positions[order] = np.arange(len(order))
    found = _violations(data, groups, learned)
    found = found[match_triples(found.triples, vouched) < 0]
    listed, reasons = tuple(axioms[row] for row in order.tolist()), reasons[order].astype(np.int8)
    return SchemaComparison(
        graph,
        listed,
        members[order],
        inside[order],
        outside[order],
        reasons,
        np.concatenate([np.empty((0, 2, EXAMPLES), np.int32), *examples])[order],
        replace(found, axioms=positions[found.axioms]),
        tuple(sorted(rejected)),
        subclass_of,
        further_classes(data, listed, reasons),
    )


def _edges(comparison: Comparison, verdicts: Collection[Verdict]) -> Ints:
    edges = comparison.edges[np.isin(comparison.verdicts, list(verdicts))]
    return np.column_stack([edges.subclasses, edges.superclasses])


def _proposals(data: Observations, comparison: Comparison) -> set[SchemaAxiom]:
    """Gather the proposals, but for those on the properties of RDF and OWL themselves."""
    siblings = np.column_stack([comparison.separate.first, comparison.separate.second])
    hierarchy = Reachability.from_edges(*_edges(comparison, (*PASSING, Verdict.NEW)).T)
    found = disjoint_classes.propose_disjoint(data, siblings).union(
        propose_bounds(data),
        properties.propose_functional(data),
        properties.propose_converses(data),
        required.propose_required(data, hierarchy),
    )
    names = data.graph.properties
    return {
        a for a in found if not any(names[p].startswith((OWL, RDF, RDFS)) for p in a.properties)
    }


def _judge(
    data: Observations, axioms: set[SchemaAxiom], accepted: set[SchemaAxiom] | None
) -> list[_Group]:
    """Measure declared axioms or, if ``accepted`` is ``None``, proposals."""
    groups, are_new = [], accepted is None
    for kinds, measure in _MEASURES.items():
        if not (chosen := of_kind(axioms, *kinds)):
            continue
        cases = measure(data, chosen)
        members, inside, _ = totals = cases.totals(len(chosen))
        tolerance = PROPOSAL_TOLERANCE if are_new else TOLERANCE
        tolerance = CONVERSE_TOLERANCE if kinds == _CONVERSES else tolerance
        significance = PROPOSAL_SIGNIFICANCE if are_new else SIGNIFICANCE
        refuted = cases.refute(len(chosen), tolerance, significance)
        conditions = {
            SchemaReason.INDUCED: np.full(len(chosen), are_new),
            SchemaReason.ACCEPTED: np.array([axiom in (accepted or ()) for axiom in chosen]),
            SchemaReason.FEW_MEMBERS: members < MIN_MEMBERS,
            SchemaReason.OUTSIDE: refuted,
            SchemaReason.INSIDE: inside >= MIN_CONFIRMING_INCLUSION * members,
        }
        reasons = np.select([*conditions.values()], [*conditions], SchemaReason.INCONCLUSIVE)
        groups.append(_Group(chosen, cases, totals, reasons, ~(refuted & are_new)))
    return groups


def _examples(group: _Group, entity_count: int) -> Ints:
    """Choose the clearest entities on each side of each axiom."""
    cases = group.cases

    def clearest(rows: Ints) -> tuple[Ints, Ints]:
        rows = rows[cases.nodes[rows] < entity_count]
        sides = 2 * cases.axioms[rows] + (cases.inside[rows] < 0.5)
        clarity = np.abs(cases.inside[rows] - 0.5) + cases.outside[rows]
        best = argmin_by_group(pack(sides, cases.nodes[rows]), -clarity)
        best = best[np.lexsort((-clarity[best], sides[best]))]
        best = best[rank_in_group(sides[best]) < EXAMPLES]
        return rows[best], sides[best]

    # A part at a time, since there may be tens of cases for each entity of the graph.
    parts = np.array_split(np.arange(len(cases.nodes)), len(cases.nodes) // _CASES_AT_ONCE + 1)
    rows, sides = clearest(np.concatenate([clearest(part)[0] for part in parts]))
    examples = np.full((2 * len(group.axioms), EXAMPLES), -1, np.int32)
    examples[sides, rank_in_group(sides)] = cases.nodes[rows]
    return examples.reshape(-1, 2, EXAMPLES)


def _violations(data: Observations, groups: list[_Group], learned: Memberships) -> Violations:
    """List each triple once: under a declared axiom if it breaks one, and else under a proposal."""
    found, offset = Violations(_NO_TRIPLES, np.empty(0, np.int64), np.empty(0)), 0
    for axioms, cases, (members, _, outside), reasons, is_listed in groups:
        triples = cases.totals(len(axioms), cases.uses)[0] if axioms[0].kind in BOUNDS else members
        trust = np.where(reasons == SchemaReason.INDUCED, strictness(outside, triples), 1)
        is_sound = is_listed & (reasons != SchemaReason.OUTSIDE) & (trust > 0.5)
        more = found[:0]
        if axioms[0].kind in BOUNDS:
            more = violations.outside_bounds(data, axioms, cases)
            if reasons[0] == SchemaReason.INDUCED:
                more = more[more.certainty * trust[more.axioms] >= MIN_CERTAINTY]
            elif len(data.schema.disjointness):
                more = more.concatenate([more, violations.clashing_bounds(data, axioms, is_sound)])
        elif axioms[0].kind is AxiomKind.FUNCTIONAL:
            more = violations.surplus_values(data, axioms, found.triples)
        elif axioms[0].kind is AxiomKind.DISJOINT:
            more = violations.clashing_types(data, axioms, cases, learned)
        more = more[is_sound[more.axioms] & (match_triples(more.triples, found.triples) < 0)]
        more = Violations(more.triples, more.axioms + offset, more.certainty * trust[more.axioms])
        found = found.concatenate([found, more])
        offset += len(axioms)
    facts, (subjects, relations, objects) = data.graph.facts, found.triples.T
    is_blank = (relations >= 0) & (objects >= len(facts.entities)) & (objects < facts.node_count)
    found = found[(subjects < len(facts.entities)) & ~is_blank]
    _, triple = np.unique(found.triples, axis=0, return_inverse=True)
    found = found[argmin_by_group(triple.ravel(), -found.certainty)]
    return found[np.argsort(-found.certainty, kind="stable")]
