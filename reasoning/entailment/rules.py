"""The declared axioms in the form in which they are applied, and how far each is trusted."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from extensa.kg._base.arrays import Bools, Floats, Ints
from extensa.kg.schema import Disjointness, Schema
from extensa.reasoning.entailment.propagation import Implications

#: What follows from asserted facts at this degree is settled: no prediction replaces it, and it
#: excludes the classes that are disjoint with it. It is also the probability of a domain or
#: range that no data has tested, since published ontologies often state them too narrowly.
SETTLED = 0.9


class Kind(IntEnum):
    """The kinds of axiom through which a degree can come. The numbers are stored."""

    SUBCLASS = 0
    DOMAIN = 1
    RANGE = 2
    DEFINITION = 3
    SAME_AS = 4


def axiom_rows(kind: Kind, subjects: Ints) -> Ints:
    """Make rows of :attr:`Rules.axioms` for a kind that has no class."""
    return np.column_stack(np.broadcast_arrays(kind, subjects, -1))


def _no_rows(width: int) -> Ints:
    return np.empty((0, width), np.int32)


@dataclass(frozen=True, eq=False, kw_only=True)
class Trust:
    """What entailment may rely on. By default that is everything that the graph states.

    :param schema: the axioms to apply.
    :param subclass_of: the probability of each of its subclass axioms. One at 0 is left out.
    :param domains: the same for its domains.
    :param ranges: the same for its ranges.
    :param blamed: which of ``Facts.triples()`` break an axiom, and so entail nothing.
    :param rejected: rows of an entity and a class that a curator has ruled out.
    """

    schema: Schema
    subclass_of: Floats | float = 1
    domains: Floats | float = SETTLED
    ranges: Floats | float = SETTLED
    blamed: Bools | None = None
    rejected: Ints = field(default_factory=lambda: _no_rows(2))


@dataclass(frozen=True, eq=False, kw_only=True)
class DefinitionRules:
    """The axioms with class expressions, in a normal form like that of the description logic EL.

    Each expression is an auxiliary class, numbered after the graph's classes. A *node* is an
    entity, a blank node or a literal, numbered in that order. See
    :mod:`~extensa.reasoning.entailment.roles` for roles.

    :param node_count: the number of nodes.
    :param premises: the classes that can lead to a rule here, sorted.
    :param thing: the class of all nodes, or -1 if no rule needs it.
    :param constants: rows of a node and a class that it is in by definition.
    :param inclusions: rules ``A ⊑ B``.
    :param conjunctions: sorted rows of an intersection and each of its operands.
    :param steps: sorted rows of class, role, class and axiom, for rules ``A ⊑ role only B``.
    :param values: sorted rows of class, role and node, for rules ``A ⊑ role value node``.
    """

    node_count: int = 0
    premises: Ints = field(default_factory=lambda: np.empty(0, np.int32))
    thing: int = -1
    constants: Ints = field(default_factory=lambda: _no_rows(2))
    inclusions: Implications = field(default_factory=lambda: Implications.of(*_no_rows(2).T))
    conjunctions: Ints = field(default_factory=lambda: _no_rows(2))
    steps: Ints = field(default_factory=lambda: _no_rows(4))
    values: Ints = field(default_factory=lambda: _no_rows(3))


@dataclass(frozen=True, eq=False, kw_only=True)
class Constraints:
    """What rules a membership out.

    :param negated: the packed pairs of an entity and a class that it is not in, sorted.
    :param deprecated: the classes that no entity is given.
    :param replaced_by: sorted rows of such a class, and the one that gets its predictions.
    :param enumerated: the packed pairs of an enumerated class and each of its members, sorted.
    :param above: sorted rows of a class and of each disjoint, negated or enumerated class at or
        above it.
    """

    disjointness: Disjointness
    negated: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    deprecated: Ints = field(default_factory=lambda: np.empty(0, np.int32))
    replaced_by: Ints = field(default_factory=lambda: _no_rows(2))
    enumerated: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    above: Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class Rules:
    """All that is needed to complete the memberships of an entity.

    :param axioms: rows of :class:`Kind`, subject and class. By kind, the subject is a class, a
        property, a position in the schema's ``definitions``, or the entity that is the same. The
        last two have -1 for a class.
    :param depths: a number for each class that is greater than that of any class above it.
    :param bounds: the domains and ranges, with a role for their source.
    :param same_as: the roles that imply ``owl:sameAs``.
    """

    axioms: Ints
    subclass_of: Implications
    depths: Ints
    bounds: Implications
    same_as: Ints = field(default_factory=lambda: np.empty(0, np.int32))
    definitions: DefinitionRules = field(default_factory=DefinitionRules)
    constraints: Constraints
