"""The links of a graph as sparse matrices, readable in both directions.

A *role* is a relation read forwards, ``2 r``, or backwards, ``2 r + 1``. A *slot* is an entity with
one of its roles, such as (Vienna, born in⁻¹), and its *fillers* are the entities at the other end.
A slot is thus the class ``r value t``, and its fillers are that class's extension.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from extensa.kg._base.arrays import Ints, Sparse
from extensa.kg._base.pairs import join, pack, unpack
from extensa.kg._base.sparse import indicator, weighted


@dataclass(frozen=True, eq=False)
class Factor:
    """A matrix that keeps its transpose, since queries run through it in both directions."""

    matrix: Sparse

    @cached_property
    def transposed(self) -> Factor:
        """The transpose, by rows."""
        return Factor(self.matrix.T.tocsr())

    def power(self, exponent: int) -> Factor:
        """Raise each entry to a power."""
        return Factor(csr_array(self.matrix.power(exponent)))


class Adjacency:
    """An index of links by slot and by pair of entities.

    :param links: distinct rows of subject, relation and object.
    """

    def __init__(self, links: Ints, entities: int, relations: int) -> None:
        self.entities, self.roles = entities, 2 * relations
        subjects, predicates, objects = links.T
        owners, fillers = np.r_[subjects, objects], np.r_[objects, subjects]
        roles = np.r_[2 * predicates, 2 * predicates + 1]
        self._slot_keys, slots = np.unique(pack(roles, owners), return_inverse=True)
        self.slot_roles, self.slot_owners = unpack(self._slot_keys)
        #: Slot × entity.
        self.fillers = Factor(indicator(slots, fillers, (len(self._slot_keys), entities)))
        self.slot_sizes: Ints = np.diff(self.fillers.matrix.indptr)
        #: Entity × role, the number of links.
        self.role_counts = weighted(
            self.slot_owners, self.slot_roles, self.slot_sizes * 1.0, (entities, self.roles)
        )
        self.degrees = np.bincount(owners, minlength=entities)
        distinct = owners != fillers
        #: Entity × entity, whether any link joins two distinct ones.
        self.neighbours = indicator(owners[distinct], fillers[distinct], (entities, entities))
        order = np.argsort(pack(owners, fillers), kind="stable")
        self._pair_keys, self._pair_slots = pack(owners, fillers)[order], slots[order]

    def shared_slots(self) -> Sparse:
        """Give entity × slot, with a one where it fills a slot that another entity fills too."""
        return self.fillers.transposed.matrix[:, self.slot_sizes > 1]

    def matrix(self, role: int) -> Sparse:
        """Give entity × entity, with a one for each link of a role."""
        slots = slice(*np.searchsorted(self.slot_roles, [role, role + 1]).tolist())
        rows, columns = self.fillers.matrix[slots].nonzero()
        return indicator(self.slot_owners[slots][rows], columns, (self.entities, self.entities))

    def between(self, owners: Ints, fillers: Ints) -> tuple[Ints, Ints]:
        """Find the links between pairs: the position of the pair, and the owner's slot."""
        pairs, places = join(pack(owners, fillers), self._pair_keys)
        return pairs, self._pair_slots[places]

    def paths(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints, Ints]:
        """Find the paths of two links between pairs.

        :returns: the position of each path's pair, and the two slots of the entity in its middle:
            the one that the start fills, and the one that the end fills.
        """
        pairs, middles = self.neighbours[starts].multiply(self.neighbours[ends]).nonzero()
        found, first = self.between(middles, starts[pairs])
        again, second = self.between(middles[found], ends[pairs[found]])
        return pairs[found][again], first[again], second
