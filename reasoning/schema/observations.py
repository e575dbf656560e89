"""The fuzzy sets that axioms are measured on: the members of classes and of roles."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse
from extensa.kg._base.pairs import argmin_by_group, join, pack, unpack
from extensa.kg._base.sparse import indicator
from extensa.kg.graph import KnowledgeGraph
from extensa.kg.memberships import Memberships, Status
from extensa.kg.namespaces import OWL
from extensa.kg.schema import Schema
from extensa.reasoning.closure import Reachability, representatives
from extensa.reasoning.entailment.forward_chaining import entail
from extensa.reasoning.entailment.roles import entailed_links, role_inclusions
from extensa.reasoning.entailment.rules import Trust


@dataclass(frozen=True, eq=False)
class Observations:
    """What the data shows. It owes nothing to any axiom that is judged by it.

    Nodes are entities, blank nodes and literals. An untyped node has only classes that were guessed
    from its links, which cannot test an axiom about those links, so its rows are empty. A *role* is
    one end of a property: number 2p has the subjects of property p, and 2p + 1 has its objects.

    :param schema: the axioms that are not doubted.
    :param triples: rows of node, property and node, less those about the ontology's own terms.
    :param subclasses: the closure of its subclass axioms.
    :param columns: each class's column in the matrices. Equivalent classes share one.
    :param asserted: node × class, a one for each asserted membership.
    :param recorded: the same, with their superclasses and what definitions entail.
    :param degrees: the same, with the predicted memberships and their superclasses.
    """

    graph: KnowledgeGraph
    schema: Schema
    triples: Ints
    subclasses: Reachability
    columns: Ints
    asserted: Sparse
    recorded: Sparse
    degrees: Sparse

    @classmethod
    def of(cls, graph: KnowledgeGraph, given: Memberships, schema: Schema) -> Self:
        """Pass memberships up the hierarchy of a schema, and add the types of blank nodes."""
        facts, count, subclass_of = graph.facts, len(graph.classes), schema.subclass_of
        shape = facts.node_count + len(facts.literals), count
        columns = representatives(subclass_of[:, 0], subclass_of[:, 1], count)
        subclasses, distinct = Reachability.from_edges(*subclass_of.T), np.unique(columns)

        pairs = np.r_[graph.type_pairs, graph.blank_type_pairs()]
        asserted = indicator(pairs[:, 0], columns[pairs[:, 1]], shape)
        is_typed = np.diff(asserted.indptr) > 0
        guessed = given[(given.status != Status.ASSERTED) & is_typed[given.entities]]
        defined = _by_definitions(graph, schema)
        defined = defined[is_typed[defined[:, 0]]]
        direct = asserted + indicator(defined[:, 0], columns[defined[:, 1]], shape)
        used = np.union1d(direct.indices, columns[guessed.classes])
        lower, upper = subclasses.pairs(used, distinct)
        lower, upper = used[lower], distinct[upper]

        recorded = csr_array(direct @ indicator(lower, upper, (count, count))).sign()
        row, step = join(columns[guessed.classes], lower)
        keys = pack(guessed.entities[row], upper[step])
        best = argmin_by_group(keys, -guessed.degree[row])
        recorded.sort_indices()
        degrees = recorded.maximum(
            csr_array((guessed.degree[row[best]], unpack(keys[best])), shape)
        )

        triples = facts.triples()
        triples = triples[~np.isin(triples[:, 0], facts.non_targets)]
        return cls(graph, schema, triples, subclasses, columns, asserted, recorded, degrees)

    def degree_of(self, nodes: Ints, classes: Ints) -> Floats:
        """Give the degree of each node in its class."""
        return entries(self.degrees, nodes, self.columns[classes])

    def is_recorded(self, nodes: Ints, classes: Ints) -> Bools:
        """Tell which nodes are in their class for certain."""
        return entries(self.recorded, nodes, self.columns[classes]) > 0

    def are_disjoint(self, first: Ints, second: Ints) -> Bools:
        """Tell which pairs of classes lie under different operands of a disjointness axiom."""
        groups = self.schema.disjointness
        pairs, places = np.unique(pack(first, second), return_inverse=True)
        (ours, left), (theirs, right) = (
            self.subclasses.pairs(side, groups.classes) for side in unpack(pairs)
        )
        one, other = join(pack(ours, groups.axioms[left]), pack(theirs, groups.axioms[right]))
        apart = groups.operands[left[one]] != groups.operands[right[other]]
        return np.bincount(ours[one], apart, len(pairs))[places] > 0

    def union_size(self, classes: Sequence[int]) -> float:
        """Give the cardinality of a class, or of a union."""
        columns = self.columns[list(classes)]
        return float(
            self.members[columns].max(axis=0).sum() if classes[1:] else self.sizes[columns[0]]
        )

    def most_specific(self, classes: Ints, groups: Ints | int = 0) -> Bools:
        """Tell which of some classes have no other of their group strictly below."""
        # Each group acts as a new class under all its own, with edges that a longer path may imply.
        lowest = np.broadcast_to(groups, len(classes)) + len(self.columns) + 1
        return ~self.subclasses.implied(lowest, classes)

    def values(self, nodes: Ints, properties: Ints) -> tuple[Ints, Ints]:
        """Pair the position of each node with each of its values for its property."""
        rows, triples = join(pack(nodes, properties), self._entailed_keys)
        return rows, self.entailed[triples, 2]

    @cached_property
    def members(self) -> Sparse:
        """The degrees as class × node."""
        return self.degrees.T.tocsr()

    @cached_property
    def is_typed(self) -> Bools:
        """Which nodes have an asserted class."""
        return np.diff(self.asserted.indptr) > 0

    @cached_property
    def typed_count(self) -> int:
        """How many do."""
        return int(self.is_typed.sum())

    @cached_property
    def sizes(self) -> Floats:
        """The cardinality Σ μ of each class."""
        return column_sums(self.degrees)[self.columns]

    @cached_property
    def is_stated(self) -> Bools:
        """Which classes are asserted of half their members, and not mostly inherited."""
        return 2 * column_sums(self.asserted)[self.columns] >= self.sizes

    @cached_property
    def links(self) -> Ints:
        """The triples between two distinct nodes, neither of them a literal."""
        subjects, _, objects = self.triples.T
        is_link = (objects < self.graph.facts.node_count) & (subjects != objects)
        return np.compress(is_link, self.triples, axis=0)

    @cached_property
    def entailed(self) -> Ints:
        """The triples and those that sub-properties, inverses and symmetry add, sorted."""
        return entailed_links(self.schema, self.triples)

    @cached_property
    def _entailed_keys(self) -> Ints:
        return pack(self.entailed[:, 0], self.entailed[:, 1])

    @cached_property
    def observed_members(self) -> Sparse:
        """Those of :attr:`members` whose triples are observed."""
        members = self.members.copy()
        members.data *= ~np.isin(members.indices, self.graph.facts.non_targets)
        members.eliminate_zeros()
        return members

    @cached_property
    def identities(self) -> Ints:
        """For each node, the first of those that are ``owl:sameAs`` it."""
        same = [p for p, name in enumerate(self.graph.relations) if name == OWL + "sameAs"]
        links = self.graph.links
        first, _, second = links[np.isin(links[:, 1], same)].T
        return representatives(np.r_[first, second], np.r_[second, first], len(self.is_typed))

    @cached_property
    def stated_roles(self) -> Sparse:
        """Role × node: the number of triples with the node at that end."""
        subjects, properties, objects = self.triples.T
        places = np.r_[2 * properties, 2 * properties + 1], np.r_[subjects, objects]
        shape = 2 * len(self.graph.properties), len(self.is_typed)
        return csr_array((np.ones(len(places[0]), np.float32), places), shape)

    @cached_property
    def super_roles(self) -> Reachability:
        """Which roles imply which, through sub-properties, inverses and symmetry."""
        return Reachability.from_edges(*role_inclusions(self.schema).T)

    def role_members(self, roles: Ints) -> Sparse:
        """Select rows of :attr:`stated_roles`, each with those of the roles that imply it."""
        stated = self.stated_roles
        used = np.flatnonzero(np.diff(stated.indptr))
        lower, upper = self.super_roles.pairs(used, roles)
        implied = indicator(upper, used[lower], (len(roles), stated.shape[0]))
        return csr_array(implied @ stated).sorted_indices()

    def testable(self, matrix: Sparse) -> Sparse:
        """Keep the columns of nodes that can be told to lie outside a class: typed, or literal."""
        kept = matrix.copy()
        kept.data *= self.is_typed[kept.indices] | (kept.indices >= self.graph.facts.node_count)
        kept.eliminate_zeros()
        return kept


def _by_definitions(graph: KnowledgeGraph, schema: Schema) -> Ints:
    """Give rows of entity and class that follow from the facts with no domain or disjointness."""
    if not schema.definitions:
        return graph.type_pairs[:0]
    trust = Trust(schema=replace(schema, disjointness=Schema().disjointness), domains=0, ranges=0)
    found = entail(graph, Memberships.from_asserted(graph.facts.types), trust).memberships
    return np.column_stack([found.entities, found.classes])


def entries(matrix: Sparse, rows: Ints, columns: Ints) -> Floats:
    """Read a sparse matrix at some places."""
    return np.asarray(matrix[rows, columns], float) if len(rows) else np.zeros(0)


def column_sums(matrix: Sparse) -> Floats:
    """Sum the columns in double precision."""
    return np.bincount(matrix.indices, matrix.data, matrix.shape[1]).astype(float)
