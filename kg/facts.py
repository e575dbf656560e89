"""The statements about entities, which are all that a model may learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from extensa.kg._base.arrays import Bools, Ints, Sparse


@dataclass(frozen=True, eq=False, kw_only=True)
class Values:
    """The literal values of entities, and what lies behind their blank nodes.

    A *node* is an entity or, numbered after the entities, a blank node that they lead to. Only the
    numbers of blank nodes depend on the order of the input. Rows are distinct and sorted.

    :param literals: the distinct literals, in N-Triples syntax and sorted.
    :param values: rows of node, relation and literal.
    :param blank_count: the number of blank nodes.
    :param blank_links: rows of node, relation and node, at least one of them blank.
    :param blank_classes: the names of the classes that blank nodes have, sorted.
    :param blank_types: rows of node and position in ``blank_classes``.
    """

    literals: Sequence[str] = ()
    values: Ints = field(default_factory=lambda: np.empty((0, 3), np.int32))
    blank_count: int = 0
    blank_links: Ints = field(default_factory=lambda: np.empty((0, 3), np.int32))
    blank_classes: Sequence[str] = ()
    blank_types: Ints = field(default_factory=lambda: np.empty((0, 2), np.int32))


@dataclass(frozen=True, eq=False, kw_only=True)
class Facts(Values):
    """Types, relations, values and text of entities, as asserted and indexed by integers.

    Nothing here depends on a class axiom or on the label of a class. A name is an IRI or, for
    tabular input, the name as written, and each sequence of names is sorted.

    :param entities: one name per row of the matrices.
    :param classes: the classes with at least one asserted member.
    :param relations: the properties that nodes have, other than the types and text of entities.
    :param types: entity × class, a float32 one for each asserted membership, indices sorted.
    :param links: distinct, sorted int32 rows of subject entity, relation and object entity.
    :param attributes: entity × relation, a float32 one where the object is no entity.
    :param labels: each entity's label, or an empty string.
    :param aliases: each entity's other names.
    :param descriptions: each entity's description, or an empty string.
    :param non_targets: the entities that get no predictions. See :attr:`is_target`.
    """

    entities: Sequence[str]
    classes: Sequence[str]
    relations: Sequence[str]
    types: Sparse
    links: Ints
    attributes: Sparse
    labels: Sequence[str]
    aliases: Sequence[Sequence[str]]
    descriptions: Sequence[str]
    non_targets: Ints = field(default_factory=lambda: np.empty(0, np.int32))

    @property
    def node_count(self) -> int:
        """The number of entities and blank nodes."""
        return len(self.entities) + self.blank_count

    def triples(self) -> Ints:
        """Give the links, the blank links and the values, numbering literals after the nodes."""
        values = self.values + np.array([0, 0, self.node_count], np.int32)
        return np.concatenate([self.links, self.blank_links, values])

    @property
    def statement_counts(self) -> Ints:
        """How many types, links, attributes and descriptions each entity has."""
        links = np.bincount(self.links[:, ::2].ravel(), minlength=len(self.entities))
        described = np.fromiter(map(bool, self.descriptions), bool)
        return np.asarray(np.diff(self.types.indptr + self.attributes.indptr) + links + described)

    @cached_property
    def is_target(self) -> Bools:
        """Which entities have their types predicted and audited.

        The others are context, such as an ontology's own terms and bare links to other sites.
        """
        return ~np.isin(np.arange(len(self.entities)), self.non_targets)
