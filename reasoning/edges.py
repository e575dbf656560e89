"""Pairs of classes with their measured inclusion."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from extensa.kg.arrays import Arrays, Bools, Floats, Ints
from extensa.reasoning.pairs import pack

#: The data bears an edge out from this inclusion.
BORNE_OUT = 0.8
#: Fewer members than this say nothing about an edge.
MIN_MEMBERS = 3


@dataclass(frozen=True, eq=False)
class Edges:
    """Pairs of classes, as parallel arrays.

    :param subclasses: indices into the graph's classes.
    :param superclasses: the same.
    :param degree: the inclusion of the subclass in the superclass.
    :param converse: the inclusion of the superclass in the subclass.
    :param evidence: how many members they share: Σ min(μA, μB), rounded.
    """

    subclasses: Ints
    superclasses: Ints
    degree: Floats
    converse: Floats
    evidence: Ints

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        """Rebuild what :meth:`to_arrays` gave."""
        return cls(**{field.name: arrays[field.name] for field in fields(cls)})

    def to_arrays(self) -> Arrays:
        """Give the arrays to store."""
        return {f.name: np.ascontiguousarray(getattr(self, f.name)) for f in fields(self)}

    def __len__(self) -> int:
        return len(self.subclasses)

    def __getitem__(self, which: Bools | Ints | slice) -> Self:
        """Select edges by a mask, a slice or positions."""
        return type(self)(*(getattr(self, field.name)[which] for field in fields(self)))

    @property
    def keys(self) -> Ints:
        """The pairs, packed."""
        return pack(self.subclasses, self.superclasses)

    def rows(self, names: Sequence[str]) -> list[tuple[str, str, float, float, int]]:
        """Give the five columns of each edge, with names for indices and degrees rounded."""
        return list(
            zip(
                [names[index] for index in self.subclasses.tolist()],
                [names[index] for index in self.superclasses.tolist()],
                self.degree.round(4).tolist(),
                self.converse.round(4).tolist(),
                self.evidence.tolist(),
                strict=True,
            )
        )
