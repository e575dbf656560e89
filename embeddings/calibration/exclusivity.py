"""Keeping an entity's degrees consistent among classes that exclude each other."""

from __future__ import annotations

import numpy as np

from extensa.kg._base.arrays import Floats, Ints, Sparse
from extensa.kg._base.pairs import rank_in_group
from extensa.kg._base.sparse import holds

#: Only an entity's likeliest classes compete: up to this many, and from this degree.
_MAX_COMPETITORS, _MIN_COMPETING_DEGREE = 40, 0.05
#: Classes with fewer members may have none in common by chance.
_MIN_MEMBERS = 5


def normalize_exclusive(
    rows: Ints, classes: Ints, degrees: Floats, support: Floats, sizes: Floats, compatible: Sparse
) -> Floats:
    """Give the factor by which each degree must fall for exclusive classes to add up to 1 at most.

    Each pair is scored as if the entity's other types were settled. An athlete with no sport then
    looks sure to be a footballer, and sure to be a cyclist, since few athletes have no sport.
    Classes that exclude each other share the degree in proportion to ``degree / (1 − support)``,
    which is about their odds. A total just over 1 is only scaled down, and the sharing by odds is
    phased in up to a total of 2.

    :param rows: the entity of each absent pair.
    :param sizes: the number of members of each class.
    :param compatible: class × class, with an entry where an entity may have both.
    """
    pairs = np.flatnonzero((degrees >= _MIN_COMPETING_DEGREE) & (sizes[classes] >= _MIN_MEMBERS))
    pairs = pairs[np.lexsort((-degrees[pairs], rows[pairs]))]
    pairs = pairs[rank_in_group(rows[pairs]) < _MAX_COMPETITORS]
    rows, own = rows[pairs], degrees[pairs]
    # scipy scans a whole row for each of a few look-ups, so the rows are shortened first.
    distinct, classes = np.unique(classes[pairs], return_inverse=True)
    compatible = compatible[distinct][:, distinct].sorted_indices()
    odds = own / np.maximum(1 - support[pairs], 1e-3)
    total_degree, total_odds = own.copy(), odds.copy()
    for distance in range(1, _MAX_COMPETITORS):
        left = np.flatnonzero(rows[:-distance] == rows[distance:])
        left = left[~holds(compatible, classes[left], classes[left + distance])]
        for one, other in ((left, left + distance), (left + distance, left)):
            total_degree[one] += own[other]
            total_odds[one] += odds[other]
    excess = np.clip(total_degree - 1, 0, 1)
    shared = (1 - excess) / np.maximum(total_degree, 1) + excess * odds / total_odds / own
    factors = np.ones(len(degrees))
    factors[pairs] = np.minimum(shared, 1)
    return factors
