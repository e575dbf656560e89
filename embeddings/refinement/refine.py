"""The refinement stage: subclasses for general types, sure ancestors for untyped entities."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from extensa.embeddings.evaluation.precision import LIKELY, SURE
from extensa.embeddings.models.base import FitResult, NewEntity
from extensa.embeddings.models.default.model import StackedTypeModel
from extensa.embeddings.refinement.refiner import Cases, Refiner, highest_degree
from extensa.embeddings.refinement.results import HeldOut, Refinements
from extensa.kg._base.arrays import Floats, Ints, Sparse
from extensa.kg._base.pairs import argmin_by_group, look_up, pack, rank_in_group
from extensa.kg._base.parallel import Executor
from extensa.kg._base.sparse import indicator, rows_of
from extensa.kg.memberships import MAX_DEGREE, Memberships, Status

#: From this support, similar entities have the general type itself, and it is final.
_FINAL_SUPPORT = 0.95
#: A case costs in proportion to the entity's types. So an entity with ``n`` of them has this number
#: over ``n`` refined, and at least one. The least supported ones are taken.
_BUDGET_PER_ENTITY = 40
#: At most this many known types are replaced to measure precision, and this many per real case.
_HELD_OUT_CASES, _HELD_OUT_PER_CASE = 1500, 20
#: How many classes are scored in place of a general type, beside its subclasses if as few.
_CANDIDATES = 20


def refine(
    model: StackedTypeModel, learning: FitResult, refiner: Refiner, seed: int, executor: Executor
) -> Refinements:
    """Predict along the hierarchy for all of a graph's entities, and measure the refinements."""
    types, learned = model.extractor.features.types, learning.memberships
    rows = _general_types(learned[model.is_target[learned.entities]], types, refiner)
    real = np.stack([rows.entities, rows.classes, rows.classes])
    replaced = _draw_held_out(rows.classes, types, refiner, np.random.default_rng(seed))
    # Both sorts of case are scored together, so that each block is solved once.
    with threadpool_limits(1, "blas"):
        cases = _graph_cases(model, refiner, np.c_[real, replaced], learning.substitutes, executor)
    fitted = refiner.fit(cases[: len(rows)])
    found = fitted.predict(cases[: len(rows)])
    habits = fitted.habits[refiner.taxonomy.representatives[rows.classes]]
    refined = np.flatnonzero(found.max(axis=1).toarray() >= LIKELY * habits)
    held_out = HeldOut()
    # A replaced type is too high by construction. That tells nothing of a graph in which it is so
    # doubtful that no refinement could be sure.
    if len(refined) and habits[refined].mean() / (1 + fitted.unseen_odds) >= SURE:
        tested = fitted.predict(cases[len(rows) :]).tocoo()
        weights = _pair_weights(fitted, rows.classes[refined], *replaced[1:])
        weights = (weights / _pair_weights(refiner, rows.classes, *replaced[1:]))[tested.row]
        correct = refiner.taxonomy.implies(types[replaced[0]], tested.row, tested.col)
        held_out = HeldOut(np.minimum(tested.data, MAX_DEGREE), correct, weights)[weights > 0]
    return Refinements(
        _by_entity(found, rows.entities, types.shape[0]),
        back_off(learned[np.diff(types.indptr)[learned.entities] == 0], refiner),
        refined_types=real[:2].T[refined],
        held_out=held_out,
        refiner=fitted,
    )


def refine_as(
    model: StackedTypeModel, entities: Ints, types: Sparse, refiner: Refiner
) -> Memberships:
    """Refine some of the graph's entities as if each had the types in its row."""
    rows, general = types.nonzero()
    rows, general = (side[refiner.is_general(general)] for side in (rows, general))
    found = refiner.predict(_cases(model, refiner, entities[rows], types[rows], general, general))
    return _by_entity(found, entities[rows], len(model.facts.entities))


def refine_new(model: StackedTypeModel, entity: NewEntity, refiner: Refiner) -> Memberships:
    """Refine the types of an entity that is not in the graph. They may have no members."""
    given, count = np.array(entity.types, np.int32), len(model.facts.classes)
    above = refiner.taxonomy.ancestors[refiner.taxonomy.representatives[given]].indices
    general = given[
        refiner.is_general(given) & ~np.isin(refiner.taxonomy.representatives[given], above)
    ]
    general = general[: max(_BUDGET_PER_ENTITY // len(given), 1)]
    others = [[each for each in entity.types if each != a and each < count] for a in general]
    found = model.predict_new([replace(entity, types=known) for known in others], top=count)
    cases = Cases(general, rows_of(others, count), _supports(found))
    return _by_entity(refiner.predict(cases), np.zeros_like(general), 1)


def back_off(rows: Memberships, refiner: Refiner) -> Memberships:
    """Give the sure classes that adding up the predictions for untyped entities adds or raises."""
    rows = rows[rows.status == Status.PREDICTED]
    own = refiner.taxonomy.collapsed(rows.matrix)
    summed = refiner.taxonomy.with_sure_ancestors(own, refiner.type_shares)
    raised = _by_entity(summed.multiply(summed > own), np.arange(rows.shape[0]), rows.shape[0])
    keys = pack(rows.entities, rows.classes), pack(raised.entities, raised.classes)
    return replace(raised, support=look_up(keys[0], rows.support, keys[1]))


def _general_types(learned: Memberships, types: Sparse, refiner: Refiner) -> Memberships:
    """Select the assertions that might be refined."""
    rows = learned[learned.status == Status.ASSERTED]
    is_final = (rows.support >= _FINAL_SUPPORT) & (refiner.sizes[rows.classes] > 1)
    rows = rows[refiner.is_general(rows.classes) & ~is_final]
    order = np.lexsort((rows.support, rows.entities))
    limits = np.maximum(_BUDGET_PER_ENTITY // np.diff(types.indptr).clip(1), 1)
    return rows[np.sort(order[rank_in_group(rows.entities) < limits[rows.entities]])]


def _graph_cases(
    model: StackedTypeModel,
    refiner: Refiner,
    asked: Ints,
    substitutes: Sparse | None,
    executor: Executor,
) -> Cases:
    """Give the cases for rows of entity, general class and masked class.

    Learning has already answered those of the entities with one type.
    """
    types = model.extractor.features.types
    answers = (substitutes if substitutes is not None else types - types)[asked[0]]
    rest = np.flatnonzero(np.diff(answers.indptr) == 0)
    entities, general, masked = asked[:, rest]
    cases = _cases(model, refiner, entities, types[entities], general, masked, executor)
    spread = indicator(rest, np.arange(len(rest)), (len(asked[0]), len(rest)))
    return Cases(asked[1], spread @ cases.known, answers + spread @ cases.supports)


def _cases(
    model: StackedTypeModel,
    refiner: Refiner,
    entities: Ints,
    types: Sparse,
    general: Ints,
    masked: Ints,
    executor: Executor | None = None,
) -> Cases:
    """Ask the model about entities, each with its general class and one other type masked."""
    rows = np.arange(len(entities))
    known = types - types.multiply(indicator(np.tile(rows, 2), np.r_[general, masked], types.shape))
    below = refiner.subclasses[refiner.taxonomy.representatives[general]].tocoo()
    few = np.bincount(below.row)[below.row] <= _CANDIDATES
    wanted = indicator(np.r_[rows, below.row[few]], np.r_[general, below.col[few]], types.shape)
    wanted = wanted - wanted.multiply(known)
    found = model.predict_as(entities, known, wanted, top=_CANDIDATES, executor=executor)
    return Cases(general, known, _supports(found))


def _supports(rows: Memberships) -> Sparse:
    return replace(rows, degree=rows.support)[rows.status != Status.ASSERTED].matrix


def _by_entity(degrees: Sparse, entities: Ints, count: int) -> Memberships:
    """Turn case × class into predictions, each with the highest degree that its cases give."""
    found = degrees.tocoo()
    best = argmin_by_group(pack(entities[found.row], found.col), -found.data)
    pairs, shape = (entities[found.row[best]], found.col[best]), (count, degrees.shape[1])
    return Memberships.from_degrees(shape, *pairs, np.minimum(found.data[best], MAX_DEGREE))


def _draw_held_out(
    general: Ints, types: Sparse, refiner: Refiner, random: np.random.Generator
) -> Ints:
    """Draw rows of entity, general class and the known subclass that it is to replace.

    :param general: the classes of the real cases, whose proportions are kept.
    """
    drawn = random.choice(general, min(_HELD_OUT_CASES, _HELD_OUT_PER_CASE * len(general)))
    drawn = refiner.taxonomy.representatives[drawn]
    shares, members = refiner.subclass_shares(), types.tocsc()
    # Each row of shares adds up to 1, so its stretch of the running total is one unit long.
    totals = np.r_[0, shares.data.cumsum()]
    starts, stops = shares.indptr[drawn], shares.indptr[drawn + 1]
    places = np.searchsorted(totals, totals[starts] + random.random(len(drawn))) - 1
    hidden = shares.indices[places.clip(starts, stops - 1)]
    entities = members.indices[random.integers(members.indptr[hidden], members.indptr[hidden + 1])]
    # Precision is stated for likely refinements, which an entity with many types never gets.
    kept = highest_degree(np.diff(types.indptr)[entities] - 2) >= LIKELY
    return np.unique(np.stack([entities, drawn, hidden])[:, kept], axis=1)


def _pair_weights(refiner: Refiner, cases: Ints, general: Ints, subclasses: Ints) -> Floats:
    """Give how many of some cases, by their general classes, are expected in each subclass."""
    counts = np.bincount(refiner.taxonomy.representatives[cases], minlength=len(refiner.sizes))
    return np.asarray(counts[general] * refiner.subclass_shares()[general, subclasses])
