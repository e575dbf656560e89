"""Refining a graph's types along the subclass axioms that are not doubted."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from extensa.embeddings.refinement.refiner import Refiner
from extensa.embeddings.refinement.results import Refinements, shift_degrees
from extensa.embeddings.refinement.taxonomy import Taxonomy
from extensa.kg._base.pairs import join, pack
from extensa.kg._base.sparse import indicator
from extensa.kg.memberships import Memberships, Status
from extensa.reasoning.closure import Reachability, representatives

if TYPE_CHECKING:
    from extensa.embeddings.models.base import FitResult, Model, NewEntity
    from extensa.embeddings.models.default.model import StackedTypeModel
    from extensa.kg._base.arrays import Ints, Sparse
    from extensa.kg._base.parallel import Executor
    from extensa.kg.graph import KnowledgeGraph
    from extensa.result import Result


def refine_graph(
    graph: KnowledgeGraph, learning: FitResult, subclass_of: Ints, seed: int, executor: Executor
) -> Refinements:
    """Refine general types, and back off from uncertain ones. Only the default model can.

    :param subclass_of: the axioms to rely on, as rows of subclass and superclass.
    """
    if not len(subclass_of) or not (model := _refining(learning.model)):
        return Refinements.none((len(graph.entities), len(graph.classes)))
    from extensa.embeddings.refinement.refine import refine

    taxonomy = build_taxonomy(subclass_of, len(graph.classes), len(graph.facts.classes))
    complete = np.flatnonzero(model.calibrator.stated == 1)
    refiner = Refiner.from_types(taxonomy, model.extractor.features.types, complete)
    refinements = refine(model, learning, refiner, seed, executor)
    return refinements.with_shift(model.calibrator.refinement_shift)


def build_taxonomy(subclass_of: Ints, count: int, populated: int) -> Taxonomy:
    """Index the axioms between ``count`` classes, of which the first ``populated`` have members."""
    first = representatives(subclass_of[:, 0], subclass_of[:, 1], count).astype(np.int32)
    edges = first[subclass_of]
    edges, lower, upper = edges[edges[:, 0] != edges[:, 1]], first[:populated], np.unique(first)
    lower = np.unique(lower)
    rows, columns = Reachability.from_edges(*edges.T).pairs(lower, upper)
    pairs = np.c_[lower[rows], upper[columns]]
    pairs, shape = pairs[pairs[:, 0] != pairs[:, 1]], (count, count)
    parents, ancestors = (indicator(rows[:, 0], rows[:, 1], shape) for rows in (edges, pairs))
    return Taxonomy(first, parents, ancestors)


def refine_new_entity(result: Result, entity: NewEntity, learned: Memberships) -> Memberships:
    """Add the refinements of an entity that is not in the graph to what the model predicts."""
    refiner, model = result.refinements.refiner, _refining(result.learning.model)
    if not refiner or not model:
        return learned
    from extensa.embeddings.refinement.refine import back_off, refine_new

    if not entity.types:
        return learned.raised_to(back_off(learned, refiner))
    refined = refine_new(model, entity, refiner)
    return learned.raised_to(shift_degrees(refined, result.refinements.shift))


def predict_without(result: Result, entities: Ints, masked: Sparse) -> Memberships:
    """Predict for ascending entities as if some of their assertions were absent, and refine.

    :param masked: those assertions, in the shape of the facts' types. They are always scored.
    """
    model, refiner = _refining(result.learning.model), result.refinements.refiner
    if not model:
        return Memberships.empty(result.memberships.shape)
    from extensa.embeddings.refinement.refine import refine_as

    types = model.extractor.features.types[entities]
    known = types - types.multiply(masked[entities])
    rows = model.predict_as(entities, known, masked[entities], top=result.learning.depth)
    rows = replace(rows, shape=result.memberships.shape, entities=entities[rows.entities])
    if not refiner:
        return rows
    refined = refine_as(model, entities, known, refiner)
    return rows.raised_to(shift_degrees(refined, result.refinements.shift))


def general_types(result: Result, entities: Ints, classes: Ints) -> Ints:
    """Give the asserted class that each pair is a refinement of, or -1."""
    found, refinements = np.full(len(entities), -1), result.refinements
    rows = refinements.memberships.of_entities(np.unique(entities))
    refined = np.flatnonzero(np.isin(pack(entities, classes), pack(rows.entities, rows.classes)))
    if not len(refined) or not (refiner := refinements.refiner):
        return found
    held = result.learning.memberships.of_entities(np.unique(entities[refined]))
    held = held[held.status == Status.ASSERTED]
    pairs, places = join(entities[refined], held.entities)
    pairs, general = refined[pairs], held.classes[places]
    above = Reachability.from_edges(*refiner.taxonomy.parents.nonzero())
    under = above.holds(classes[pairs], refiner.taxonomy.representatives[general])
    found[pairs[under]] = general[under]
    return found


def refinement_reasons(result: Result, entities: Ints, classes: Ints) -> dict[int, str]:
    """Say, by packed pair, why each pair that needs the hierarchy has its degree."""
    labels, keys = result.graph.class_labels, pack(entities, classes)
    summed = result.refinements.backed_off.of_entities(np.unique(entities))
    is_summed = np.isin(keys, pack(summed.entities, summed.classes))
    found = {
        key: f"Its degrees in the subclasses of {labels[class_]} add up to this one."
        for key, class_ in zip(keys[is_summed].tolist(), classes[is_summed], strict=True)
    }
    general = general_types(result, entities, classes)
    for at in np.flatnonzero(general >= 0):
        found[int(keys[at])] = (
            f"It is asserted to be in {labels[general[at]]}, a more general class. "
            f"The degree is how well {labels[classes[at]]} fits in place of that type."
        )
    return found


def _refining(model: Model | None) -> StackedTypeModel | None:
    from extensa.embeddings.models.default.model import StackedTypeModel

    return model if isinstance(model, StackedTypeModel) else None
