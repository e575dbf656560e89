"""Which new edges an ontologist would most want to see."""

from __future__ import annotations

from extensa.kg.arrays import Floats
from extensa.kg.facts import Facts
from extensa.reasoning.edges import Edges


def merit(facts: Facts, edges: Edges) -> Floats:
    """Rate edges from 0 to 1."""
    return edges.degree * edges.evidence / (edges.evidence + 10)
