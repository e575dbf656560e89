"""From the trusted axioms of a schema to rules."""

from __future__ import annotations

from graphlib import TopologicalSorter

import numpy as np

from extensa.kg._base.arrays import Ints
from extensa.kg._base.pairs import join, pack
from extensa.kg.graph import KnowledgeGraph
from extensa.kg.namespaces import OWL
from extensa.kg.quads import distinct_rows
from extensa.reasoning.closure import representatives
from extensa.reasoning.entailment.definitions import definition_rules
from extensa.reasoning.entailment.propagation import Implications, Known, Rows
from extensa.reasoning.entailment.roles import roles_below, share_with_twins, twin_pairs
from extensa.reasoning.entailment.rules import Constraints, Kind, Rules, Trust, axiom_rows


def compile_rules(graph: KnowledgeGraph, trust: Trust, links: Ints) -> Rules:
    """Compile the axioms whose probability is above 0.

    :param links: those of the graph's triples that are trusted.
    """
    schema = trust.schema
    tables = schema.subclass_of, schema.domains, schema.ranges
    probabilities = trust.subclass_of, trust.domains, trust.ranges
    weights = np.concatenate([*map(np.broadcast_to, probabilities, map(len, tables))])
    kinds = np.repeat([Kind.SUBCLASS, Kind.DOMAIN, Kind.RANGE], [*map(len, tables)])
    axioms, weights = np.c_[kinds, np.concatenate(tables)][weights > 0], weights[weights > 0]
    kinds, subjects, classes = axioms.T

    rows = np.flatnonzero(kinds == Kind.SUBCLASS)
    subclass_of = Implications.of(subjects[rows], classes[rows], weights[rows], rows)
    definitions = definition_rules(graph, schema, subclass_of, len(axioms))
    numbers = np.arange(len(schema.definitions))

    values = definitions.values[:, 1]
    below = roles_below(schema, np.r_[np.arange(2 * len(graph.relations)), values, values ^ 1])
    rows = np.flatnonzero(kinds != Kind.SUBCLASS)
    at, lower = join(2 * subjects[rows] + (kinds[rows] == Kind.RANGE), below[:, 0])
    rows = rows[at]
    same = [index for index, name in enumerate(graph.properties) if name == OWL + "sameAs"]
    same_as = below[np.isin(below[:, 0] // 2, same), 1]
    return Rules(
        axioms=np.r_[axioms, axiom_rows(Kind.DEFINITION, numbers)],
        subclass_of=subclass_of,
        depths=_depths(subclass_of, len(graph.classes)),
        bounds=Implications.of(below[lower, 1], classes[rows], weights[rows], rows),
        same_as=same_as,
        definitions=definitions,
        constraints=_constraints(
            trust, subclass_of, twin_pairs(links, same_as, len(graph.entities))
        ),
    )


def _constraints(trust: Trust, subclass_of: Implications, twins: Ints) -> Constraints:
    schema, known = trust.schema, Known()
    stated = Rows.certain(*np.r_[schema.negated, trust.rejected].T)
    known.saturate(stated, lambda rows: share_with_twins(rows, twins))
    negated = known.rows()
    tops = np.unique(np.r_[negated.classes, schema.disjointness.classes, schema.enumerated[:, 0]])
    downwards = Implications.of(subclass_of.targets, subclass_of.sources)
    below = downwards.reached(Rows.certain(tops, tops))
    return Constraints(
        disjointness=schema.disjointness,
        negated=negated.keys,
        deprecated=schema.deprecated,
        replaced_by=schema.replaced_by,
        enumerated=pack(*schema.enumerated.T),
        above=distinct_rows(np.column_stack([below.classes, below.nodes])),
    )


def _depths(subclass_of: Implications, count: int) -> Ints:
    """Give the length of the longest path up from each class. A cycle counts as one class."""
    components = representatives(subclass_of.sources, subclass_of.targets, count)
    parents: dict[int, list[int]] = {}
    for lower, upper in components[np.c_[subclass_of.sources, subclass_of.targets]].tolist():
        if lower != upper:
            parents.setdefault(lower, []).append(upper)
    depths = [0] * count
    for each in TopologicalSorter(parents).static_order():
        depths[each] = max((depths[upper] + 1 for upper in parents.get(each, ())), default=0)
    return np.array(depths, np.int32)[components]
