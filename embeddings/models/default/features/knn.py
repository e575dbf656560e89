"""The kernel-weighted vote of an entity's nearest neighbours."""

from __future__ import annotations

import numpy as np

from extensa.embeddings.models.default.features.association_rules import symlog
from extensa.embeddings.models.default.features.candidates import with_empty_row
from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse

#: At the first power many members have a say, and at the second only the nearest few.
POWERS = (4, 16)
#: Only entities with ten thousand classes get this alike, and its powers still fit a float.
_HIGHEST = 100


class KernelNeighbors:
    """Nadaraya and Watson's estimate of each class, which follows local structure.

    Member ``j`` votes on entity ``i`` with the weight ``(K[i, j] / √K[j, j]) ** power``. The kernel
    counts one for each shared class, so the class being scored is taken out by subtracting one.

    :param types: member × class.
    :param diagonal: each member's kernel with itself.
    """

    def __init__(self, types: Sparse, diagonal: Floats) -> None:
        self._members = with_empty_row(types.T.tocsr())
        self._scale = diagonal[:, None] ** -0.5

    def pair_features(
        self, kernel: Floats, excluded: Ints, rows: Ints, classes: Ints, is_shown: Bools
    ) -> dict[str, Floats]:
        """Give the share of the vote of each pair's class, and how near its members are.

        :param kernel: member × entity.
        :param excluded: for each entity, a member to leave out, or -1.
        :param rows: the entity of each pair.
        :param classes: its class. One past the last stands for any that no member has.
        :param is_shown: whether the kernel saw that class in the entity.
        """
        with_class = np.multiply(kernel, self._scale, order="C")
        with_class.clip(0, _HIGHEST, out=with_class)
        inside = np.flatnonzero(excluded >= 0)
        with_class[excluded[inside], inside] = 0
        without = np.maximum(with_class - self._scale, 0)
        cells = classes * kernel.shape[1] + rows
        shown = self._members[(distinct := np.unique(classes[is_shown]))]
        shown_cells = np.searchsorted(distinct, classes[is_shown]), rows[is_shown]
        features = {}
        for power in POWERS:  # each is four times the one before
            for weights in (with_class, without):
                np.square(np.square(weights, out=weights), out=weights)
            votes = (self._members @ with_class).take(cells)
            against = (with_class.sum(axis=0)[rows] - votes).clip(0)
            votes[is_shown] = (shown @ without)[shown_cells]
            features[f"vote {power}"] = symlog(votes / (votes + against + 1e-30))
            features[f"nearness {power}"] = np.log1p(votes ** (1 / power))
        return features
