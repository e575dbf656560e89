"""What the refinement stage found."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from extensa.embeddings.refinement.refiner import Refiner
from extensa.kg._base.arrays import Bools, Floats, Ints
from extensa.kg._base.columns import Columns
from extensa.kg._base.lazy import Lazy
from extensa.kg.memberships import Memberships


@dataclass(frozen=True, eq=False)
class HeldOut(Columns):
    """The refinements of entities whose known type was replaced by a general one.

    :param correct: whether each is among the entity's known types or above one of them.
    :param weights: how many real refinements each stands for, up to a common factor.
    """

    degree: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    correct: Bools = field(default_factory=lambda: np.zeros(0, bool))
    weights: Floats = field(default_factory=lambda: np.zeros(0, np.float32))


@dataclass(frozen=True, eq=False)
class Refinements:
    """The predictions that need the declared hierarchy. No axiom is judged by them.

    :param memberships: the classes under an entity's general types. The support of each is its
        degree before the shift.
    :param backed_off: the deepest sure classes above the predictions for untyped entities.
    :param refined_types: rows of entity and asserted class, where most similar entities have a
        subclass of it.
    :param shift: what a judged sample adds to the log-odds of ``memberships``.
    :param refiner: what refines on demand, if there is a hierarchy and a model to refine with.
    """

    memberships: Memberships
    backed_off: Memberships
    refiner: Lazy[Refiner | None] = Lazy()
    refined_types: Ints = field(default_factory=lambda: np.zeros((0, 2), np.int32))
    held_out: HeldOut = field(default_factory=HeldOut)
    shift: float = 0.0

    @classmethod
    def none(cls, shape: tuple[int, int]) -> Self:
        """Give those of a result with no hierarchy, or with a model that cannot refine."""
        return cls(Memberships.empty(shape), Memberships.empty(shape), refiner=None)

    def with_shift(self, shift: float) -> Self:
        """Give the refinements with their log-odds shifted from their supports."""
        return replace(self, memberships=shift_degrees(self.memberships, shift), shift=shift)

    def added_to(self, learned: Memberships) -> Memberships:
        """Give the learned memberships of some entities together with their refinements."""
        if not len(self.memberships) and not len(self.backed_off):
            return learned
        entities = learned.entities[np.diff(learned.entities, prepend=-1) > 0]
        added = Memberships.merge([self.memberships, self.backed_off]).of_entities(entities)
        return learned.raised_to(added)


def shift_degrees(rows: Memberships, shift: float) -> Memberships:
    """Give refinements the degrees that their supports have with a shift of the log-odds."""
    from extensa.embeddings.calibration.recalibration import shifted  # It loads scipy.

    degree = shifted(rows.support, shift).astype(np.float32) if shift else rows.support
    return replace(rows, degree=degree, score=degree)
