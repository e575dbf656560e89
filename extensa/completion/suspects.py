"""The asserted types that the rest of the graph speaks against."""

from __future__ import annotations

import numpy as np

from extensa.embeddings.models.error_detection import SUSPECT, suspicion
from extensa.kg._base.arrays import Bools, Floats, Ints
from extensa.kg._base.pairs import pack
from extensa.kg._base.sparse import holds
from extensa.kg.memberships import Memberships, Status
from extensa.result import Result


def suspects(result: Result) -> tuple[Memberships, Ints]:
    """Give the learned memberships, and the positions of the audited ones, most suspect first."""
    return result.learning.memberships, _ranked(result)[0]


def likely_wrong(result: Result) -> Memberships:
    """Give the assertions that count as suspect, worst first."""
    positions, scores = _ranked(result)
    return result.learning.memberships[positions[scores >= SUSPECT]]


def _ranked(result: Result) -> tuple[Ints, Floats]:
    """Rank the assertions about the entities to predict for, less those that were decided on."""
    rows = result.learning.memberships
    audited = np.flatnonzero((rows.status == Status.ASSERTED) & (result.learning.kind is not None))
    audited = audited[result.graph.facts.is_target[rows.entities[audited]]]
    rows = rows[audited]
    scores = suspicion(rows, result.graph.facts.statement_counts)
    order = np.argsort(-scores, kind="stable")
    is_open = result.resolved_decisions.undecided(rows.entities, rows.classes)
    order = order[(is_open & ~_only_general(result, rows))[order]]
    return audited[order], scores[order]


def _only_general(result: Result, rows: Memberships) -> Bools:
    """Mark the types above an asserted or a likely one. They may be unusual, but are not wrong."""
    refinements = result.refinements
    general = np.isin(pack(rows.entities, rows.classes), pack(*refinements.refined_types.T))
    if refinements.refiner:
        taxonomy = refinements.refiner.taxonomy
        above = taxonomy.collapsed(rows.matrix) @ taxonomy.ancestors
        general |= holds(above, rows.entities, taxonomy.representatives[rows.classes])
    return general
