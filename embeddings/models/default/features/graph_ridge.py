"""One ridge regression of the commoner classes over the whole graph, beside those of the blocks."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from extensa.embeddings.models.default.features.candidates import PairIndex
from extensa.embeddings.models.default.features.entity import EntityFeatures
from extensa.embeddings.models.default.features.kernels import types_and_roles
from extensa.embeddings.models.default.features.symmetric_matrix import invert
from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.sparse import places_in, select_columns

#: It reads at most this many types and roles, the commonest. Solving it is cubic in this.
_COLUMNS = 2000


@dataclass(frozen=True, eq=False)
class GraphRidge:
    """Regresses each class on an entity's other types and its roles, which is EASE (Steck, 2019).

    With ``P = (XᵀX + λI)⁻¹``, an entity ``x`` gets ``x[c] − (xP)[c] / P[c, c]`` for class ``c``.
    Leaving a row ``r`` of ``X`` out adds ``(rP)ᵀ(rP) / (1 − rPrᵀ)`` to ``P``.

    :param least: how many typed entities a type or a role needs to be a column of ``X``.
    :param columns: those columns, ascending, with the roles after the classes.
    :param inverse: ``P``.
    """

    least: int
    columns: Ints
    inverse: Floats

    @classmethod
    def fit(cls, features: EntityFeatures, penalty: float) -> Self:
        """Solve it for the typed entities, with ``penalty`` as λ."""
        table = types_and_roles(features)[np.diff(features.types.indptr) > 0]
        uses = np.bincount(table.indices, minlength=_COLUMNS + 1)
        least = int(np.sort(uses)[-_COLUMNS - 1]) + 1
        columns = np.flatnonzero(uses >= least)
        # The counts of a large graph would swamp λ in single precision.
        table = select_columns(table, columns).astype(np.float64)
        gram = (table.T @ table).toarray(order="C") + penalty * np.eye(len(columns))
        invert(gram)
        return cls(least, columns, gram.astype(np.float32))

    def predict(
        self,
        shown: EntityFeatures,
        counted: EntityFeatures,
        pairs: PairIndex,
        known: Floats,
        sizes: Floats,
    ) -> Floats:
        """Score some pairs, each without what the counts hold of its entity.

        :param known: for each pair, whether the class is among the entity's shown types.
        :param sizes: how many other members the class has. With too few, it gets 0.
        """
        given, left_out = (
            select_columns(types_and_roles(e), self.columns) for e in (shown, counted)
        )
        weights, own = given @ self.inverse, left_out @ self.inverse
        overlap, leverage = (left_out.multiply(each).sum(axis=1) for each in (weights, own))
        read = np.flatnonzero(sizes >= self.least)
        rows, columns = pairs.rows[read], places_in(self.columns, pairs.classes[read])
        shifts = own[rows, columns] / (1 - leverage[rows])
        diagonal = self.inverse.diagonal()[columns] + shifts * own[rows, columns]
        scores = np.zeros_like(known)
        scores[read] = known[read] - (weights[rows, columns] + shifts * overlap[rows]) / diagonal
        return scores
