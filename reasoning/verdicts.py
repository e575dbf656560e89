"""Judging each declared axiom by the data."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from extensa.kg.memberships import Memberships
from extensa.kg.shards import Runner
from extensa.reasoning.agreement import measure_agreement
from extensa.reasoning.comparison import VERDICTS, Comparison, Ground
from extensa.reasoning.edges import BORNE_OUT
from extensa.reasoning.hierarchy import Hierarchy
from extensa.reasoning.inclusion import Inclusions
from extensa.reasoning.pairs import Closure

if TYPE_CHECKING:
    from extensa.kg.graph import KnowledgeGraph


def compare(
    graph: KnowledgeGraph,
    learned: Memberships,
    hierarchy: Hierarchy,
    *,
    runner: Runner | None = None,
) -> Comparison:
    """Give every declared axiom a verdict, and rank the induced edges that the ontology lacks."""
    inclusions = Inclusions.from_memberships(learned, runner)
    axioms = graph.schema.subclass_of
    declared = Closure.from_edges(*axioms.T)
    induced = Closure.from_edges(hierarchy.edges.subclasses, hierarchy.edges.superclasses)
    new = hierarchy.edges[hierarchy.proposed]
    new = new[~declared.holds(new.subclasses, new.superclasses)]
    edges = inclusions.between(
        np.r_[new.subclasses, axioms[:, 0]], np.r_[new.superclasses, axioms[:, 1]]
    )
    d = edges[len(new) :]
    judged = np.select(
        [d.degree >= BORNE_OUT, d.converse >= BORNE_OUT],
        [Ground.INSIDE, Ground.CONVERSE],
        Ground.OUTSIDE,
    )
    grounds = np.r_[np.full(len(new), Ground.INDUCED), judged].astype(np.int8)
    merit = np.r_[new.degree, np.zeros(len(axioms))]
    order = np.lexsort((-edges.evidence, -merit, VERDICTS[grounds]))
    return Comparison(
        graph,
        edges[order],
        grounds[order],
        merit[order],
        np.full(len(edges), np.nan),
        measure_agreement(induced, declared, learned.shape[1]),
        (),
        np.empty((0, 5), np.int64),
        np.empty((0, 5), np.int64),
        np.empty((0, 3)),
    )
