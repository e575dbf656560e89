"""Completed memberships as the rows that users see: their order, names and labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from extensa.completion.explanation.rulings import axiom_formula
from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.columns import Columns
from extensa.kg._base.pairs import falling_keys
from extensa.kg._base.table import Categorical, Table
from extensa.kg.memberships import Status

if TYPE_CHECKING:
    from extensa.reasoning.entailment.forward_chaining import EntailedMemberships


class Membership(NamedTuple):
    """An entity's degree in a class, with the axiom that it comes through if it is entailed."""

    entity: str
    class_: str
    degree: float
    support: float
    status: str
    axiom: str
    entity_label: str
    class_label: str


@dataclass(frozen=True, eq=False)
class Picked(Columns):
    """Columns of completed memberships, in any order."""

    entities: Ints
    classes: Ints
    degree: Floats
    support: Floats
    status: Ints
    axioms: Ints

    @classmethod
    def of(cls, completed: EntailedMemberships, positions: Ints) -> Picked:
        """Pick memberships by position."""
        rows = completed.memberships
        columns = rows.entities, rows.classes, rows.degree, rows.support, rows.status
        return cls(*columns, completed.axioms)[positions]

    def to_table(
        self, completed: EntailedMemberships, new: Sequence[str] = ()
    ) -> Table[Membership]:
        """Give the rows their names and labels.

        :param new: what to call the entities, if they are not the graph's.
        """
        graph = completed.graph
        used, positions = np.unique(self.axioms, return_inverse=True)
        axioms = [
            axiom_formula(graph, completed.rules.axioms[row]) if row >= 0 else "" for row in used
        ]
        return Table(
            Membership,
            entity=Categorical(new or graph.entities, self.entities),
            class_=Categorical(graph.classes, self.classes),
            degree=self.degree,
            support=self.support,
            status=Categorical([str(status) for status in Status], self.status),
            axiom=Categorical(axioms, positions),
            entity_label=Categorical(new or graph.entity_labels, self.entities),
            class_label=Categorical(graph.class_labels, self.classes),
        )


def written(completed: EntailedMemberships) -> Picked:
    """Pick the memberships that a result's files hold, in their order there."""
    positions = np.flatnonzero(completed.memberships.is_significant)
    return Picked.of(completed, in_order(completed, positions))


def in_order(completed: EntailedMemberships, positions: Ints) -> Ints:
    """Sort positions by entity, with the asserted first, and then by falling degree and score.

    A superclass that inherits a degree ties with its subclass, and comes after it.
    """
    rows = completed.memberships
    asserted = rows.status[positions] == Status.ASSERTED
    keys = (
        completed.rules.depths[rows.classes[positions]],
        rows.score[positions],
        rows.degree[positions] + asserted,
    )
    entities, order = rows.entities[positions], np.arange(len(positions))
    for values in keys:
        order = order[np.argsort(falling_keys(entities, values)[order], kind="stable")]
    return positions[order]
