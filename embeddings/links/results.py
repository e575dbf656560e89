"""Links with degrees."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.columns import Columns
from extensa.kg.memberships import MIN_DEGREE, MIN_SUPPORT, Status


@dataclass(frozen=True, eq=False)
class WeightedLinks(Columns):
    """Weighted assertions about links, as parallel arrays.

    :param triples: rows of subject entity, relation and object entity.
    :param degree: the probability that each link holds.
    :param support: how likely the graph is to assert it, judging by the other links.
    :param status: a :class:`~extensa.kg.memberships.Status` value.
    """

    triples: Ints
    degree: Floats
    support: Floats
    status: Ints

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Join any number of parts."""
        none = np.empty(0, np.float32)
        empty = cls(np.empty((0, 3), np.int32), none, none, np.empty(0, np.int8))
        return super().concatenate([empty, *parts])

    @property
    def asserted(self) -> Self:
        """The links that the graph asserts."""
        return self[self.status == Status.ASSERTED]

    @property
    def predicted(self) -> Self:
        """The links that the model adds."""
        return self[self.status == Status.PREDICTED]

    def significant(self) -> Self:
        """Select those that are written out, by the same thresholds as memberships."""
        return self[(self.degree >= MIN_DEGREE) | (self.support >= MIN_SUPPORT)]

    def sorted(self) -> Self:
        """Order them by subject, relation and object."""
        return self[np.lexsort(self.triples.T[::-1])]
