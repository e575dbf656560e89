"""A curator's decisions, and what they mean for a graph.

A decision is about a statement, whoever made it. To accept it is to call it true, and to reject it
is to call it false. So accepting a prediction adds it, and rejecting an assertion removes it.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from extensa.curation.files import FORMAT, VERSION, Entry, read_entries, to_text
from extensa.curation.statements import Kind, Statement
from extensa.kg._base.arrays import Bools, Ints
from extensa.kg._base.atomic import replacing_file
from extensa.kg._base.errors import InputError, InputWarning
from extensa.kg._base.pairs import pack
from extensa.kg.graph import KnowledgeGraph
from extensa.kg.memberships import Memberships
from extensa.reasoning.closure import representatives


@dataclass(frozen=True)
class Decisions:
    """Statements that a curator has accepted or rejected.

    :param accepts: for each statement decided, whether it was accepted.
    :param bulk: those that were accepted with a whole list, and so were not judged.
    """

    accepts: Mapping[Statement, bool] = field(default_factory=dict)
    bulk: frozenset[Statement] = frozenset()

    @classmethod
    def from_file(cls, path: str | PathLike[str]) -> Self:
        """Read the file that a report downloads, or a table with a column ``decision``.

        :param path: JSON, or a table separated by tabs, commas or semicolons.
        :raises InputError: if it is not such a file, or contradicts itself.
        """
        return cls.from_entries(read_entries(Path(path)))

    @classmethod
    def from_entries(cls, entries: Mapping[Statement, Entry]) -> Self:
        """Take the decisions of a file's entries.

        :param entries: each with its ``decision`` as ``accept`` or ``reject``.
        """
        return cls(
            {statement: entry["decision"] == "accept" for statement, entry in entries.items()},
            frozenset(statement for statement, entry in entries.items() if entry.get("bulk")),
        )

    def __len__(self) -> int:
        return len(self.accepts)

    @cached_property
    def axioms(self) -> dict[tuple[str, str, str], bool]:
        """Whether each schema axiom was accepted, by its kind, subject and object."""
        return {
            (statement.kind.value, statement.subject, statement.object): accepted
            for statement, accepted in self.accepts.items()
            if statement.kind.is_schema_axiom
        }

    def to_entries(self) -> dict[Statement, Entry]:
        """Give each decision as an entry of a decisions file."""
        return {
            statement: statement.to_entry()
            | {"decision": "accept" if accepted else "reject"}
            | ({"bulk": True} if statement in self.bulk else {})
            for statement, accepted in self.accepts.items()
        }

    def to_json(self) -> dict[str, Any]:
        """Give the content of a decisions file."""
        return {"format": FORMAT, "version": VERSION, "decisions": [*self.to_entries().values()]}

    def save(self, path: str | PathLike[str]) -> None:
        """Write a decisions file, which appears whole or not at all.

        :param path: the JSON file to write.
        """
        with replacing_file(Path(path)) as draft:
            draft.write_text(to_text(self.to_entries().values()), encoding="utf-8")

    def resolve(self, graph: KnowledgeGraph) -> ResolvedDecisions:
        """Look the names up in a graph. Those that it lacks are set aside."""
        wanted = {name for statement in self.accepts for name in statement.names}
        entities, classes, relations, properties = (
            {name: index for index, name in enumerate(names) if name in wanted} if wanted else {}
            for names in (graph.entities, graph.classes, graph.relations, graph.properties)
        )
        roles = {
            Kind.TYPE: [entities, classes],
            Kind.SUBCLASS: [classes, classes],
            Kind.LINK: [entities, relations, entities],
        }
        # The object of a schema axiom may be empty or a union, so its subject alone is checked.
        of_schema = [classes | properties]
        indices, unknown = {}, []
        for statement in self.accepts:
            parts = zip(roles.get(statement.kind, of_schema), statement.names, strict=False)
            try:
                indices[statement] = [positions[name] for positions, name in parts]
            except KeyError:
                unknown.append(statement)

        def rows(kind: Kind, statements: Iterable[Statement]) -> Ints:
            found = [indices[each] for each in statements if each.kind is kind]
            return np.array(found, np.int32).reshape(-1, len(roles[kind]))

        accepted = [each for each in indices if self.accepts[each]]
        rejected = [each for each in indices if not self.accepts[each]]
        return ResolvedDecisions(
            accepted_types=rows(Kind.TYPE, accepted),
            rejected_types=rows(Kind.TYPE, rejected),
            judged_types=rows(Kind.TYPE, (each for each in indices if each not in self.bulk)),
            accepted_edges=rows(Kind.SUBCLASS, accepted),
            rejected_edges=rows(Kind.SUBCLASS, rejected),
            accepted_links=rows(Kind.LINK, accepted),
            judged_links=rows(Kind.LINK, (each for each in indices if each not in self.bulk)),
            rejected_links=rows(Kind.LINK, rejected),
            unknown=tuple(unknown),
        )

    def check(self, graph: KnowledgeGraph) -> ResolvedDecisions:
        """Resolve them, and warn of names that the graph lacks and of new equivalences.

        :raises InputError: if none of them is about this graph.
        """
        resolved = self.resolve(graph)
        if unknown := resolved.unknown:
            first = f"the first on {' and '.join(filter(None, unknown[0].names))}"
            if len(unknown) == len(self):
                raise InputError(
                    f"None of the decisions is about this graph: it lacks names in all "
                    f"{len(self):,}, {first}. Give the decisions that were made on it."
                )
            _warn(
                f"Decisions that name something the graph lacks were skipped: {len(unknown):,}, "
                f"{first}. Check that they were made on this graph."
            )
        for pair in _new_cycles(graph, resolved).tolist():
            lower, upper = (graph.class_labels[index] for index in pair)
            _warn(
                f"Accepting {lower} under {upper} makes the two equivalent, since {upper} lies "
                f"under {lower}. To turn the axiom round, reject that too."
            )
        return resolved

    def apply(self, graph: KnowledgeGraph) -> KnowledgeGraph:
        """Give a copy of a graph that states what was accepted, and not what was rejected.

        :raises InputError: if none of the decisions is about this graph.
        """
        if not self:
            return graph
        resolved = self.check(graph)
        return graph.amended(
            add_types=resolved.accepted_types,
            remove_types=resolved.rejected_types,
            add_axioms=resolved.accepted_edges,
            remove_axioms=resolved.rejected_edges,
            add_links=resolved.accepted_links,
            remove_links=resolved.rejected_links,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class ResolvedDecisions:
    """Decisions as rows of indices into one graph, in the order of each statement's names.

    :param judged_types: the accepted and rejected types that were decided one by one.
    :param judged_links: the same of links.
    :param unknown: the statements that name something the graph lacks.
    """

    accepted_types: Ints
    rejected_types: Ints
    judged_types: Ints
    accepted_edges: Ints
    rejected_edges: Ints
    accepted_links: Ints
    judged_links: Ints
    rejected_links: Ints
    unknown: tuple[Statement, ...]

    def without_rejected(self, memberships: Memberships) -> Memberships:
        """Drop the memberships that were rejected."""
        if not len(self.rejected_types):
            return memberships
        return memberships[~_among(memberships.entities, memberships.classes, self.rejected_types)]

    def undecided(self, entities: Ints, classes: Ints) -> Bools:
        """Mark the pairs of entity and class on which nothing was decided."""
        decided = np.concatenate([self.accepted_types, self.rejected_types])
        return ~_among(entities, classes, decided)


def _new_cycles(graph: KnowledgeGraph, decided: ResolvedDecisions) -> Ints:
    """Select the subclass axioms that the decisions add, and that then lie on a cycle."""
    declared = graph.schema.subclass_of
    accepted, rejected = decided.accepted_edges, decided.rejected_edges
    added = accepted[~_among(accepted[:, 0], accepted[:, 1], declared)]
    if not len(added):
        return added
    edges = np.r_[declared[~_among(declared[:, 0], declared[:, 1], rejected)], added]
    components = representatives(edges[:, 0], edges[:, 1], len(graph.classes))
    return np.compress(components[added[:, 0]] == components[added[:, 1]], added, axis=0)


def _among(first: Ints, second: Ints, pairs: Ints) -> Bools:
    return np.isin(pack(first, second), pack(*pairs.T))


def _warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=4)
