"""The pairs most worth judging, and what a curator's answers to them settle."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from extensa.completion.precision import TYPE_KINDS, prediction_kinds
from extensa.completion.refinement import predict_without
from extensa.embeddings.calibration.sampling import (
    MIN_SAMPLE,
    MIN_SAMPLED_SUPPORT,
    JudgedSample,
    draw,
    priorities,
    recognise_sample,
)
from extensa.embeddings.evaluation.precision import measure_sample
from extensa.embeddings.evaluation.results import PredictionKind
from extensa.embeddings.models.base import FitResult
from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.errors import InputError
from extensa.kg._base.pairs import look_up, pack, unpack
from extensa.kg._base.sparse import indicator
from extensa.kg._base.table import Categorical, Table
from extensa.kg.memberships import Memberships, Status
from extensa.result import Result


class SampledPair(NamedTuple):
    """A pair to judge. It shows no degree, which would sway the answer.

    :param decision: empty, for the curator to fill in with ``accept`` or ``reject``.
    """

    entity: str
    class_: str
    decision: str
    entity_label: str
    class_label: str


def sampled_pairs(result: Result, size: int) -> Memberships:
    """Draw predicted pairs that are not decided yet. They are in the order of the draw."""
    rows, kinds = _undecided(result)
    return rows[draw(_priorities(result, rows), rows.support, kinds, size)]


def sample(result: Result, size: int) -> Table[SampledPair]:
    """List the pairs of :func:`sampled_pairs` by name."""
    if size < 1:
        raise InputError(f"The size is {size}. Ask for one pair or more.")
    graph, rows = result.graph, sampled_pairs(result, size)
    return Table(
        SampledPair,
        entity=Categorical(graph.entities, rows.entities),
        class_=Categorical(graph.classes, rows.classes),
        decision=[""] * len(rows),
        entity_label=Categorical(graph.entity_labels, rows.entities),
        class_label=Categorical(graph.class_labels, rows.classes),
    )


def judged_sample(result: Result, learning: FitResult) -> JudgedSample | None:
    """Find the decisions that answer a sample, if any do. Each kind has a sample of its own.

    :param learning: what the result was made from, which still has the rejected pairs.
    """
    decided = result.resolved_decisions
    if len(decided.judged_types) < MIN_SAMPLE or learning.kind is None:
        return None
    judged, kinds = _as_predicted(result, learning)
    others, other_kinds = _undecided(result)
    chosen = np.zeros(len(judged), bool)
    for kind in TYPE_KINDS:
        own = np.flatnonzero((kinds == kind) & (judged.support >= MIN_SAMPLED_SUPPORT))
        parts = judged[own], others[other_kinds == kind]
        priority = np.concatenate([_priorities(result, rows) for rows in parts])
        chosen[own[recognise_sample(priority, np.arange(len(priority)) < len(own))]] = True
    if not chosen.any():
        return None
    rows = judged[chosen]
    accepted = np.isin(pack(rows.entities, rows.classes), pack(*decided.accepted_types.T))
    return JudgedSample(rows.classes, kinds[chosen], rows.support, accepted)


def recalibrated(learning: FitResult, judged: JudgedSample) -> FitResult:
    """Recalibrate the degrees on a judged sample, and measure each kind's precision on it.

    Only the default model is recalibrated. For the others, degree and support are the same.
    """
    from extensa.embeddings.models.default.calibration_update import recalibrate
    from extensa.embeddings.models.default.model import StackedTypeModel

    degrees = judged.support
    if isinstance(learning.model, StackedTypeModel):
        learning, degrees = recalibrate(learning, learning.model, judged)
    precision = learning.precision
    for kind in TYPE_KINDS:
        among = judged.kinds == kind
        precision += measure_sample(
            kind, degrees[among], judged.support[among], judged.accepted[among]
        )
    return replace(learning, precision=precision)


def _undecided(result: Result) -> tuple[Memberships, Ints]:
    """Give the predictions that can be drawn, and the kind of each."""
    rows = result.memberships
    rows = rows[(rows.status == Status.PREDICTED) & (rows.support >= MIN_SAMPLED_SUPPORT)]
    return rows, prediction_kinds(result, rows.entities, rows.classes)


def _as_predicted(result: Result, learning: FitResult) -> tuple[Memberships, Ints]:
    """Give the judged pairs with the support and the kind that each had as a prediction.

    No support depends on its own pair's assertion, so an accepted further type keeps its support.
    An entity that was untyped or had a general type is shown to the model again without the types
    that were accepted.
    """
    from extensa.embeddings.models.default.model import StackedTypeModel
    from extensa.embeddings.refinement.refine import refine_as

    decided, types = result.resolved_decisions, result.graph.facts.types
    entities, classes = unpack(np.unique(pack(*decided.judged_types.T)))
    accepted = indicator(decided.accepted_types[:, 0], decided.accepted_types[:, 1], types.shape)
    was_typed = np.diff(types.indptr) > np.diff(accepted.indptr)
    was_untyped, support = ~was_typed[entities], _supports(learning.memberships, entities, classes)
    if was_untyped.any():
        again = predict_without(result, np.unique(entities[was_untyped]), accepted)
        support[was_untyped] = _supports(again, entities, classes)[was_untyped]
    kinds = np.where(was_untyped, PredictionKind.UNTYPED_ENTITY, PredictionKind.FURTHER_TYPE)
    if (refiner := result.refinements.refiner) and isinstance(learning.model, StackedTypeModel):
        shown = np.unique(entities)
        refined = refine_as(learning.model, shown, (types - accepted)[shown], refiner)
        refined_support = _supports(refined, entities, classes)
        # The kind with the higher degree was listed. A further type's is about half its support.
        is_refinement = refined_support > support / 2
        kinds[is_refinement] = PredictionKind.REFINEMENT
        support[is_refinement] = refined_support[is_refinement]
    return Memberships.from_degrees(result.memberships.shape, entities, classes, support), kinds


def _priorities(result: Result, rows: Memberships) -> Floats:
    graph = result.graph
    return priorities(rows.support, (graph.entities, rows.entities), (graph.classes, rows.classes))


def _supports(rows: Memberships, entities: Ints, classes: Ints) -> Floats:
    return look_up(pack(rows.entities, rows.classes), rows.support, pack(entities, classes))
