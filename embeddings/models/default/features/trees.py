"""A forest of regression trees on the values of entities, predicting out of bag.

Rules and kernels see numbers in bins. Trees find the thresholds, and the combinations of values
that matter. The typed entities are halved several times by a hash, and each half grows trees for
its largest classes. An entity is scored by the halves that it is not in. Those depend in no way on
its types, so an assertion is no evidence for itself.

Half of the trees choose the best threshold among some columns, as in a random forest (Breiman,
2001). The others draw thresholds at random (Geurts, Ernst and Wehenkel, 2006), which finds values
that matter only together.
"""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse
from extensa.kg._base.parallel import split
from extensa.kg._base.sparse import holds, unit_rows

#: How often the entities are halved, and how often from that many, where scoring costs more.
_HALVINGS, _FEW_HALVINGS, _MANY_ENTITIES = 16, 5, 20_000
#: A class gets two trees in each half, or four if there are at most this many classes.
_FEW_CLASSES = 4
#: The two sorts of tree, with the share of the columns that each node tries.
_SPLITTERS = (("best", 0.33), ("random", 1.0))
#: The least and the most classes that a half grows trees for, and the number of scores to aim at.
_MIN_CLASSES, _MAX_CLASSES, _SCORES = 8, 32, 2_000_000
#: A class needs this many members in a half, and as many other entities.
_MIN_MEMBERS = 3
#: The classes of a half share this many training rows, and one class gets at most that many.
_ROWS, _ROWS_PER_CLASS = 8000, 3000
#: A class's trees read this many numbers and this many other features.
_NUMERIC_COLUMNS, _BINARY_COLUMNS = 64, 32
#: A leaf keeps this many entities, since some of the non-members are missing members.
_LEAF_SIZE = 3
#: The χ² that such a feature needs. One that half of the entities have needs none.
_MIN_MERIT = 6
#: The least score, which tells a class that has trees from one that has none.
_FLOOR = 1e-3
#: This many entities are scored at once.
_CHUNK = 50_000


def tree_scores(
    numbers: Sparse, values: Sparse, roles: Sparse, *others: Sparse, types: Sparse
) -> Sparse:
    """Give entity × class, the out-of-bag probability for entities that have a number or a value.

    Without any trees there are no columns.

    :param numbers: entity × attribute, as quantiles. A missing one is 0, below all the others.
    :param values: like ``roles`` and the ``others``, a matrix of ones.
    """
    entities = np.flatnonzero(np.diff(numbers.indptr) + np.diff(values.indptr))
    labels, roles = types[entities], roles[entities]
    table = hstack(
        [numbers[entities], values[entities], roles, *(m[entities] for m in others)], "csr"
    )
    typed, roles = np.diff(labels.indptr) > 0, unit_rows(roles)
    limit = int(np.clip(_SCORES // (len(entities) + 1), _MIN_CLASSES, _MAX_CLASSES))
    # For each class, the sum of each entity's scores and their number.
    sums: dict[int, Floats] = defaultdict(lambda: np.zeros((2, len(entities)), np.float32))
    for half in range(2 * (_HALVINGS if len(entities) < _MANY_ENTITIES else _FEW_HALVINGS)):
        in_half = _in_half(entities, half)
        inside, outside = np.flatnonzero(in_half & typed), np.flatnonzero(~in_half)
        sizes = labels[inside].sum(axis=0)
        sizes *= (sizes >= _MIN_MEMBERS) & (sizes <= len(inside) - _MIN_MEMBERS)
        classes = np.argsort(-sizes, kind="stable")[: min(limit, np.count_nonzero(sizes))]
        chunks = [(outside[rows], table[outside[rows]]) for rows in split(len(outside), _CHUNK)]
        for class_ in classes.tolist():
            random = np.random.RandomState([half, class_])
            is_member = holds(labels, inside, np.full(len(inside), class_))
            count = min(_ROWS // len(classes), _ROWS_PER_CLASS)
            rates = _sampling_rates(roles[inside], is_member, count)
            seen = random.random_sample(len(inside)) < rates
            sample, known, weights = table[inside[seen]], is_member[seen], 1 / rates[seen]
            columns = _best_columns(sample, known, numbers.shape[1])
            repeats = 1 + (len(classes) <= _FEW_CLASSES)
            trees = _grow(sample[:, columns].toarray(), known, weights, repeats, random)
            for rows, chunk in chunks:
                inputs = chunk[:, columns].toarray()
                sums[class_][0, rows] += sum(tree.predict(inputs).ravel() for tree in trees)
                sums[class_][1, rows] += len(trees)
    if not sums:
        return types[:, :0]
    totals, counts = np.stack(list(sums.values()), axis=2)
    rows, columns = counts.nonzero()
    scores = (totals[rows, columns] / counts[rows, columns]).clip(_FLOOR)
    places = entities[rows].astype(np.int32), np.array(list(sums), np.int32)[columns]
    found: Sparse = csr_array((scores, places), (types.shape[0], types.shape[1]))
    return found


def tree_features(found: Floats) -> dict[str, Floats]:
    """Give the scores of some pairs on scales that spread out both ends."""
    return {
        "has trees": np.sign(found),
        "trees": found,
        "trees log-odds": np.sign(found) * np.log((found + 0.01) / (1.01 - found)),
    }


def _grow(
    inputs: Floats, labels: Bools, weights: Floats, repeats: int, random: np.random.RandomState
) -> list[Any]:
    from sklearn import config_context  # type: ignore[import-untyped]
    from sklearn.tree import DecisionTreeRegressor  # type: ignore[import-untyped]

    with config_context(skip_parameter_validation=True):
        return [
            DecisionTreeRegressor(
                splitter=splitter,
                max_features=share,
                min_samples_leaf=_LEAF_SIZE,
                random_state=random,
            )
            .fit(inputs, labels, weights, check_input=False)
            .tree_
            for splitter, share in _SPLITTERS * repeats
        ]


def _sampling_rates(roles: Sparse, is_member: Bools, count: int) -> Floats:
    """Draw about ``count`` entities: up to half members, and mostly others with similar roles."""
    members = int(is_member.sum())
    likeness = ((roles @ roles[is_member].mean(axis=0)) ** 2 + 0.01) * ~is_member
    others = count - min(members, count / 2)
    if len(is_member) <= count:
        return np.ones(len(is_member))
    return np.where(is_member, count / 2 / members, others * likeness / likeness.sum()).clip(max=1)


def _best_columns(table: Sparse, labels: Bools, numeric: int) -> Ints:
    """Choose among the first ``numeric`` columns by use, and among the others by χ².

    A column that splits the entities evenly gets a bonus, since it may matter only with others.
    """
    columns, places = np.unique(table.indices, return_inverse=True)
    share = np.bincount(places) / len(labels)
    hits = np.bincount(places, np.repeat(labels, np.diff(table.indptr)))
    members, spread = labels.sum(), share * (1 - share)
    # Adding 1 to the variance keeps rare columns from being chosen by chance.
    chi_square = (hits - share * members) ** 2 / (spread * members * (1 - labels.mean()) + 1)
    is_numeric = columns < numeric
    merit = np.where(is_numeric, hits + share, chi_square + 4 * _MIN_MERIT * spread)
    order = np.argsort(-merit, kind="stable")
    order = order[is_numeric[order] | (merit[order] >= min(_MIN_MERIT, merit.max(initial=0)))]
    numbers, others = order[is_numeric[order]], order[~is_numeric[order]]
    return np.sort(columns[np.append(numbers[:_NUMERIC_COLUMNS], others[:_BINARY_COLUMNS])])


def _in_half(entities: Ints, half: int) -> Bools:
    """Tell who is in a half by one bit of a hash (SplitMix64). Halves 2k and 2k + 1 are a pair."""
    state = (entities.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        state = (state ^ state >> np.uint64(shift)) * np.uint64(factor)
    bit, side = divmod(half, 2)
    return np.asarray(state >> np.uint64(32 + bit) & np.uint64(1) == side)
