"""The sparse entity × class matrix of degrees."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Self

import numpy as np

from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse
from extensa.kg._base.columns import Columns
from extensa.kg._base.pairs import join, pack, rank_in_group

#: A membership is written out, and counts towards inclusion, from this degree...
MIN_DEGREE = 0.05
#: ...or from this support.
MIN_SUPPORT = 0.5
#: No prediction is quite certain.
MAX_DEGREE = 0.995


class Status(IntEnum):
    """Where a membership's degree comes from."""

    ASSERTED = 0
    PREDICTED = 1
    ENTAILED = 2

    def __str__(self) -> str:
        return self.name.lower()


@dataclass(frozen=True, eq=False)
class Memberships(Columns):
    """Degrees of membership, as parallel arrays sorted by entity and then by class.

    Select rows by a mask, a slice or ascending positions, which keeps that order.

    :param shape: the numbers of entities and of classes.
    :param entities: the row of each membership.
    :param classes: its column.
    :param degree: the probability that the entity belongs to the class.
    :param support: how likely the graph is to assert it, judging by everything else.
    :param score: what ranks memberships. It grows with the degree, and is not clipped.
    :param status: a :class:`Status` value.
    """

    shape: tuple[int, int]
    entities: Ints
    classes: Ints
    degree: Floats
    support: Floats
    score: Floats
    status: Ints

    @classmethod
    def from_pairs(
        cls,
        shape: tuple[int, int],
        entities: Ints,
        classes: Ints,
        *,
        degree: Floats,
        support: Floats,
        score: Floats,
        status: Ints,
    ) -> Self:
        """Build from distinct pairs in any order."""
        order = np.argsort(entities.astype(np.int64) * shape[1] + classes, kind="stable")
        return cls(
            shape,
            entities[order].astype(np.int32),
            classes[order].astype(np.int32),
            degree[order].astype(np.float32),
            support[order].astype(np.float32),
            score[order].astype(np.float32),
            status[order].astype(np.int8),
        )

    @classmethod
    def from_degrees(
        cls,
        shape: tuple[int, int],
        entities: Ints,
        classes: Ints,
        degree: Floats,
        status: Status = Status.PREDICTED,
    ) -> Self:
        """Build from distinct pairs of one status, whose support and score are their degree."""
        statuses = np.full(len(degree), status)
        return cls.from_pairs(
            shape, entities, classes, degree=degree, support=degree, score=degree, status=statuses
        )

    @classmethod
    def from_asserted(cls, types: Sparse) -> Self:
        """Take the assertions alone, each with degree and support 1."""
        entities, classes = types.nonzero()
        ones = np.ones(len(entities))
        return cls.from_degrees(types.shape, entities, classes, ones, Status.ASSERTED)

    @classmethod
    def empty(cls, shape: tuple[int, int]) -> Self:
        """Give no memberships."""
        return cls.from_degrees(shape, np.zeros(0, int), np.zeros(0, int), np.zeros(0))

    @classmethod
    def merge(cls, parts: Sequence[Self]) -> Self:
        """Join parts that have no pair in common, in the shape of the first."""
        joined = cls.concatenate(parts)
        return joined[np.argsort(pack(joined.entities, joined.classes), kind="stable")]

    def raised_to(self, other: Self) -> Self:
        """Add other memberships, which replace these where their degree is higher."""
        shape = self.shape[0], max(self.shape[1], other.shape[1])
        both = replace(self.concatenate([self, other]), shape=shape)
        keys = pack(both.entities, both.classes)
        order = np.argsort(keys, kind="stable")
        # Each pair occurs at most twice, and then these come first.
        twice = np.flatnonzero(np.diff(keys[order]) == 0)
        first_wins = both.degree[order[twice]] >= both.degree[order[twice + 1]]
        return both[np.delete(order, twice + first_wins)]

    def of_entities(self, ascending: Ints) -> Self:
        """Select the memberships of some distinct entities."""
        return self[join(ascending.astype(self.entities.dtype), self.entities)[1]]

    @property
    def is_significant(self) -> Bools:
        """Which memberships are written out and reasoned over."""
        return (self.degree >= MIN_DEGREE) | (self.support >= MIN_SUPPORT)

    def significant(self) -> Self:
        """Select those memberships."""
        return self[self.is_significant]

    def ranks(self) -> Ints:
        """Rank each membership within its entity from 0, best first and the asserted ones last."""
        order = np.lexsort((-self.score, self.status == Status.ASSERTED, self.entities))
        ranks = np.empty(len(self), np.int64)
        ranks[order] = rank_in_group(self.entities)
        return ranks

    def best(self, top: int) -> Self:
        """Select the significant memberships, and each entity's ``top`` best unasserted ones."""
        return self[self.is_significant | (self.ranks() < top)]

    @cached_property
    def matrix(self) -> Sparse:
        """The degrees as a sparse matrix."""
        from scipy.sparse import csr_array

        starts = np.searchsorted(self.entities, np.arange(self.shape[0] + 1))
        return csr_array((self.degree, self.classes, starts), shape=self.shape)
