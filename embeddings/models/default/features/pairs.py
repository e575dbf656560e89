"""Queries about entities, and the features and scores of the resulting (entity, class) pairs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self

import numpy as np

from extensa.embeddings.models.default.features.entity import EntityFeatures
from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse
from extensa.kg._base.columns import Columns


@dataclass(frozen=True, eq=False)
class Queries:
    """Entities to score.

    :param rows: what to call each one in the answer.
    :param features: what is shown of them.
    :param exclude_row: the typed entity of the graph that each shows all or part of, or -1. That
        entity is left out of every count and regression behind the query's features.
    :param blocks: the block that scores each.
    :param partial: whether its types are unknown or only partly shown.
    :param wanted: entity × class, the pairs to score even if they are no candidates. A class that
        the query shows is scored only if it is wanted.
    :param assertions_only: whether its wanted pairs are assertions, and no others are returned.
    :param top: how many candidates each gets that are neither wanted nor shown.
    :param substitutes: whether a query about an only type also returns the likelier candidates.
    """

    rows: Ints
    features: EntityFeatures
    exclude_row: Ints
    blocks: Ints
    partial: Bools
    wanted: Sparse
    assertions_only: Bools
    top: int
    substitutes: bool = False

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Ints) -> Self:
        names = (field.name for field in fields(self) if field.name not in ("top", "substitutes"))
        return replace(self, **{name: getattr(self, name)[which] for name in names})

    def in_block(self, block: int) -> Self:
        """Select those that a block scores."""
        return self[np.flatnonzero(self.blocks == block)]


@dataclass(frozen=True, eq=False)
class Examples(Columns):
    """What a network reads of some candidate statements, each about one class.

    :param classes: that class.
    :param candidate_score: the cheap score that chose the candidates, roughly a probability.
    :param asserted: whether the graph asserts each.
    :param values: example × feature, in multiples of :attr:`UNIT`.
    :param names: of the features.
    """

    UNIT: ClassVar[float] = 1

    classes: Ints
    candidate_score: Floats
    asserted: Bools
    values: Floats
    names: tuple[str, ...]

    def columns(self, names: Sequence[str]) -> Floats:
        """Select features by name. Those of a group that this graph lacks are 0."""
        values = np.multiply(self.values, self.UNIT, dtype=np.float32)
        if tuple(names) == self.names:
            return values
        places = np.array([self.names.index(name) if name in self.names else -1 for name in names])
        return np.asarray(values.take(places, axis=1) * (places >= 0))


@dataclass(frozen=True, eq=False)
class Pairs(Columns):
    """Pairs of query and class, as parallel arrays.

    :param rows: the query of each pair.
    :param classes: its class.
    :param candidate_score: the cheap score that chose the candidates, roughly a probability.
    :param is_candidate: whether that score alone would have chosen the pair.
    :param asserted: whether the graph asserts the class of the query's excluded row.
    :param in_input: whether the query was given the class.
    :param partial: whether the network for unknown types scores the pair.
    """

    classes: Ints
    rows: Ints
    candidate_score: Floats
    is_candidate: Bools
    asserted: Bools
    in_input: Bools
    partial: Bools

    def with_features(self, rows: Ints, features: dict[str, Floats]) -> PairFeatures:
        """Add a value of each named feature to each pair, and rename its query."""
        columns, most = np.empty((len(features), len(self)), np.int16), np.iinfo(np.int16).max
        for column, values in zip(columns, features.values(), strict=True):
            column[:] = (values / PairFeatures.UNIT).clip(-most, most)
        arrays: dict[str, Any] = {"rows": rows.astype(np.int32), "values": columns.T.copy()}
        return PairFeatures(**self.arrays | arrays, names=tuple(features))


@dataclass(frozen=True, eq=False)
class PairScores(Pairs):
    """Pairs with the log-odds of their support."""

    logits: Floats

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Join any number of parts."""
        indices, values, flags = np.zeros(0, np.int32), np.zeros(0, np.float32), np.zeros(0, bool)
        empty = cls(indices, indices, values, flags, flags, flags, flags, values)
        return super().concatenate([empty, *parts])


@dataclass(frozen=True, eq=False)
class PairFeatures(Pairs, Examples):
    """Pairs with their features, none of which depends on the pair's own assertion."""

    #: Features are logarithms and shares, which 16-bit integers hold within ±32. numpy converts
    #: those twenty times as fast as floats of that size.
    UNIT = 2**-10

    def with_logits(self, logits: Floats) -> PairScores:
        """Replace the features by the log-odds that a network gave."""
        pairs = {name: array for name, array in self.arrays.items() if name != "values"}
        return PairScores(**pairs, logits=logits)
