"""Reading the class hierarchy off the learned memberships."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from extensa.kg.memberships import Memberships
from extensa.kg.shards import Runner
from extensa.reasoning.edges import BORNE_OUT
from extensa.reasoning.hierarchy import Hierarchy
from extensa.reasoning.inclusion import Inclusions
from extensa.reasoning.pairs import transitive_reduction

if TYPE_CHECKING:
    from extensa.kg.graph import KnowledgeGraph


def induce(
    graph: KnowledgeGraph,
    learned: Memberships,
    *,
    strictness: float | None = None,
    runner: Runner | None = None,
) -> Hierarchy:
    """Find the direct superclasses of each class."""
    inclusions = Inclusions.from_memberships(learned, runner)
    edges = inclusions.above(strictness or BORNE_OUT)
    edges = edges[edges.degree > edges.converse]
    edges = edges[transitive_reduction(edges.subclasses, edges.superclasses)]
    return Hierarchy(graph, edges, np.asarray(edges.evidence >= 10))
