"""What the ontology declares."""

# ruff: noqa: RUF009

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np

from extensa.kg._base.arrays import Bools, Ints
from extensa.kg._base.pairs import argmin_by_group, join, look_up, pack
from extensa.kg.class_expressions import Definition
from extensa.kg.quads import distinct_rows, renumber


@dataclass(frozen=True, eq=False)
class Disjointness:
    """The disjointness axioms, as parallel arrays sorted by axiom and class.

    Two classes are disjoint if they are in different operands of one axiom. An operand is a class
    or a union of classes. The size is that of the axioms, whereas the pairs grow with its square.
    """

    axioms: Ints
    operands: Ints
    classes: Ints

    @classmethod
    def from_pairs(cls, pairs: Ints) -> Self:
        """Make an axiom of each row of two classes."""
        places = np.arange(pairs.size)
        return cls(places // 2, places % 2, np.sort(pairs).ravel())

    def __len__(self) -> int:
        return len(self.classes)

    def holds(self, first: Ints, second: Ints) -> Bools:
        """Tell which pairs of classes an axiom makes disjoint, not counting their superclasses."""
        by_class = np.argsort(self.classes, kind="stable")
        pair, rows = join(first, self.classes[by_class])
        rows = by_class[rows]
        wanted = pack(self.axioms[rows], second[pair])
        theirs = look_up(pack(self.axioms, self.classes), self.operands, wanted, -1)
        apart = (theirs >= 0) & (theirs != self.operands[rows])
        return np.bincount(pair[apart], minlength=len(first)) > 0

    def pair_count(self) -> int:
        """Count the pairs that each axiom makes disjoint, without listing them."""
        in_operands = np.unique(pack(self.axioms, self.operands), return_counts=True)[1]
        return int((np.bincount(self.axioms) ** 2).sum() - (in_operands**2).sum()) // 2

    def pairs(self) -> Ints:
        """List every disjoint pair once, the lower index first."""
        left, right = join(self.axioms, self.axioms)
        apart = (left < right) & (self.operands[left] != self.operands[right])
        return distinct_rows(self.classes[np.column_stack([left[apart], right[apart]])])

    def renumbered(self, positions: Ints) -> Self:
        """Give each class its new position, and drop those at -1."""
        rows = np.flatnonzero(positions[self.classes] >= 0)
        classes = positions[self.classes[rows]]
        kept = argmin_by_group(pack(self.axioms[rows], classes))
        return type(self)(self.axioms[rows[kept]], self.operands[rows[kept]], classes[kept])


def _rows(*columns: str) -> Any:
    """Declare a table by what each column numbers. A table of one column is a flat array."""
    shape = (0, len(columns)) if len(columns) > 1 else 0
    return field(default_factory=lambda: np.empty(shape, np.int32), metadata={"columns": columns})


@dataclass(frozen=True, eq=False, kw_only=True)
class Schema:
    """The declared axioms, each kind as distinct, sorted rows of indices.

    The indices point into the graph's ``classes``, ``properties`` and ``entities``. The first two
    start with ``Facts.classes`` and ``Facts.relations``, and go on with what only axioms mention.

    :param subclass_of: subclass, superclass. An equivalence is two rows.
    :param instance_of: a class, and a class that it is stated to be a member of.
    :param deprecated: the classes that are ``owl:deprecated``.
    :param replaced_by: such a class, and the one class that is stated to replace it.
    :param negated: an entity, and a class that it is stated not to be in.
    :param enumerated: a class whose members are all listed by ``owl:oneOf``, and each of them.
    :param required: a class, and a property that each member is declared to have a value of.
    :param qualified: the same, and the class of that value, where the axiom names one.
    :param domain_unions: a property, the number of a union that is its domain, and each operand.
    :param subproperty_of: sub-property, super-property. An equivalence is two rows.
    :param definitions: the axioms with class expressions that can entail a membership.
    """

    subclass_of: Ints = _rows("class", "class")
    disjointness: Disjointness = field(
        default_factory=lambda: Disjointness.from_pairs(np.empty((0, 2), np.int32))
    )
    instance_of: Ints = _rows("class", "class")
    deprecated: Ints = _rows("class")
    replaced_by: Ints = _rows("class", "class")
    negated: Ints = _rows("entity", "class")
    enumerated: Ints = _rows("class", "entity")
    required: Ints = _rows("class", "property")
    qualified: Ints = _rows("class", "property", "class")
    domains: Ints = _rows("property", "class")
    ranges: Ints = _rows("property", "class")
    domain_unions: Ints = _rows("property", "union", "class")
    range_unions: Ints = _rows("property", "union", "class")
    subproperty_of: Ints = _rows("property", "property")
    inverses: Ints = _rows("property", "property")
    symmetric: Ints = _rows("property")
    transitive: Ints = _rows("property")
    functional: Ints = _rows("property")
    inverse_functional: Ints = _rows("property")
    definitions: Sequence[Definition] = ()

    def mentioned(self, kind: str) -> Ints:
        """Give each ``class``, ``property`` or ``entity`` of the rows, with repeats."""
        found = [self.disjointness.classes] if kind == "class" else []
        for rows, columns in self._tables().values():
            found += [column for column, each in zip(rows.T, columns, strict=True) if each == kind]
        return np.concatenate(found)

    def renumbered(self, positions: dict[str, Ints]) -> Self:
        """Give the indices of some kinds their new positions, and drop the rows with one at -1."""
        tables: dict[str, Any] = {}
        for name, (rows, columns) in self._tables().items():
            moved = renumber(rows, *map(positions.get, columns))
            tables[name] = moved if len(columns) > 1 else moved.ravel()
        return replace(
            self, disjointness=self.disjointness.renumbered(positions["class"]), **tables
        )

    def _tables(self) -> dict[str, tuple[Ints, tuple[str, ...]]]:
        return {
            each.name: (getattr(self, each.name).reshape(-1, len(columns)), columns)
            for each in fields(self)
            if (columns := each.metadata.get("columns"))
        }
