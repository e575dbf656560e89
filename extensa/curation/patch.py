"""Decisions as a patch to the curator's own graph."""

from __future__ import annotations

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from extensa.curation.decisions import Decisions
from extensa.curation.statements import Kind, Statement
from extensa.export.owl import term
from extensa.export.schema_owl import STATED_BY, SchemaWriter
from extensa.kg._base.arrays import Bools
from extensa.kg._base.errors import InputWarning
from extensa.kg.indexing.predicates import PredicateRoles, Role
from extensa.kg.namespaces import OWL, RDF, RDFS
from extensa.kg.quads import DEFAULT_GRAPH
from extensa.reasoning.schema.axioms import declared_axioms, find_axioms

if TYPE_CHECKING:
    from extensa.kg.graph import KnowledgeGraph

#: The kind of axiom that a predicate states, or that a class of properties does.
_KINDS = {term(name).value: Kind(str(kind)) for kind, name in STATED_BY.items()}
_KINDS[OWL + "equivalentClass"] = Kind.SUBCLASS


class _Quad(NamedTuple):
    """Four terms in N-Triples syntax, the last empty for the default graph."""

    subject: str
    predicate: str
    object: str
    graph: str

    @property
    def triple(self) -> str:
        return f"{self.subject} {self.predicate} {self.object} ."


def write_patch(decisions: Decisions, graph: KnowledgeGraph, *, syntax: str) -> str:
    """Write the changes that make a graph's source agree with the decisions.

    What was accepted is added, with the property and in the named graph that the source mostly
    uses for such statements. What was rejected is deleted wherever the source states it. To reject
    one half of an equivalence leaves the other half as a subclass axiom. Turtle can only add, so
    it lists the deletions in a comment, with a warning.
    """
    unknown = set(decisions.check(graph).unknown)
    known = {each: accepts for each, accepts in decisions.accepts.items() if each not in unknown}
    source = _Source(graph, known)
    accepted, rejected = ({each for each in known if known[each] == side} for side in (True, False))

    for each in sorted((rejected & source.declared) - source.stated.keys()):
        axiom = f"{each.kind}({', '.join(filter(None, each.names))})"
        if each.kind is Kind.SUBCLASS:
            axiom = " under ".join(f"<{graph.iri(name)}>" for name in each.names)
        _warn(
            f"The patch can't remove {axiom}, which follows from other statements, such as a "
            "class expression. Edit those by hand."
        )
    deletions = {quad for each in rejected for quad in source.stated.get(each, ())}
    # An axiom that was not rejected loses a statement only as the other half of an equivalence.
    bereft = {each for each, quads in source.stated.items() if quads & deletions} - rejected
    wanted = accepted | {each for each in bereft if each.kind is Kind.SUBCLASS}
    missing = sorted(each for each in wanted if source.stated.get(each, set()) <= deletions)
    insertions = sorted({quad for each in missing for quad in source.quads(each)})
    return (_turtle if syntax == "turtle" else _update)(sorted(deletions), insertions)


def stated(decisions: Decisions, graph: KnowledgeGraph) -> set[Statement]:
    """Select the decided statements that the source makes, which a rejection would delete."""
    return _Source(graph, decisions.accepts).stated.keys() & decisions.accepts.keys()


class _Source:
    """What a graph's source says of the things that some decisions name.

    :ivar stated: the quads that make each statement.
    :ivar declared: the decided axioms that the graph holds, perhaps through a class expression.
    """

    def __init__(self, graph: KnowledgeGraph, decided: Iterable[Statement]) -> None:
        self._graph, self._writer = graph, SchemaWriter(graph)
        statements, terms = graph.statements, graph.statements.terms
        self._roles = roles = PredicateRoles.assign(statements, graph.options, graph.prefixes)
        self._names = {graph.iri(name): name for each in decided for name in each.names if name}
        named = statements.mask(statements.find(self._names))
        ends = named | statements.mask(statements.find(_KINDS))
        rows = statements.quads[named[statements.quads[:, 0]] & ends[statements.quads[:, 2]]]
        self.stated: dict[Statement, set[_Quad]] = defaultdict(set)
        for row in rows.tolist():
            quad = _Quad(*(terms[each] for each in row))
            for each in self._meanings(quad, roles.of_term[row[1]], roles.backwards[row[1]]):
                self.stated[each].add(quad)

        of_schema = {
            (str(s.kind), s.subject, s.object): s for s in decided if s.kind.is_schema_axiom
        }
        found = find_axioms(graph, of_schema)
        self._axioms = {of_schema[name]: axiom for name, axiom in found.items()}
        declared, groups = declared_axioms(graph.schema), graph.schema.disjointness
        subclass_axioms = {Statement(Kind.SUBCLASS, *pair) for pair in graph.subclass_axioms()}
        self.declared = subclass_axioms | {
            each
            for each, axiom in self._axioms.items()
            if axiom in declared
            or (each.kind is Kind.DISJOINT and groups.holds(*np.array(axiom.classes)[:, None])[0])
        }
        self._homes: dict[Role | str, str] = {}

    def quads(self, statement: Statement) -> list[_Quad]:
        """Give the quads to add for a statement: none for a schema axiom that is declared."""
        graph = self._graph
        if statement.kind.is_schema_axiom:
            if statement not in self._axioms or statement in self.declared:
                return []
            triples, home = self._writer.state(self._axioms[statement]), self._home(Role.SUBCLASS)
            return [_Quad(str(t.subject), str(t.predicate), str(t.object), home) for t in triples]
        role = {Kind.TYPE: Role.TYPE, Kind.SUBCLASS: Role.SUBCLASS}.get(statement.kind)
        properties = graph.type_properties if role is Role.TYPE else graph.subclass_properties
        predicate = properties[0] if role else graph.iri(statement.relation)
        iris = graph.iri(statement.subject), predicate, graph.iri(statement.object)
        return [_Quad._make([*(f"<{iri}>" for iri in iris), self._home(role or predicate)])]

    def _meanings(self, quad: _Quad, role: int, backwards: bool) -> Iterator[Statement]:
        iris = [each[1:-1] for each in quad[:3]]
        first, relation, second = (self._names.get(iri, iri) for iri in iris)
        if iris[1] == RDF + "type" and iris[2] in _KINDS:
            yield Statement(_KINDS[iris[2]], first, "")
        elif role in (Role.TYPE, Role.SUBCLASS):
            names = (second, first) if backwards else (first, second)
            yield Statement(Kind.TYPE if role == Role.TYPE else Kind.SUBCLASS, *names)
        elif kind := _KINDS.get(iris[1]):
            yield Statement(kind, first, second)
            if not iris[1].startswith(RDFS):  # OWL's three are symmetric.
                yield Statement(kind, second, first)
        else:
            yield Statement(Kind.LINK, first, second, relation)

    def _home(self, like: Role | str) -> str:
        """Give the graph that holds most statements of a role or of a predicate."""
        if like not in self._homes:
            statements = self._graph.statements
            rows: Bools = (
                self._roles.of_row == like
                if isinstance(like, Role)
                else np.isin(statements.quads[:, 1], statements.find([like]))
            )
            graphs = np.bincount(statements.quads[rows, 3], minlength=DEFAULT_GRAPH + 1)
            self._homes[like] = statements.terms[graphs.argmax()]
        return self._homes[like]


def _turtle(deletions: list[_Quad], insertions: list[_Quad]) -> str:
    lines = [quad.triple for quad in insertions]
    if deletions:
        _warn(
            f"Turtle can only add statements, so the {len(deletions):,} to delete are listed in a "
            "comment. For a patch that deletes them, write SPARQL Update (a file named *.ru)."
        )
        lines += ["", "# To delete:", *(f"# {quad.triple}" for quad in deletions)]
    return "".join(f"{line}\n" for line in lines)


def _update(deletions: list[_Quad], insertions: list[_Quad]) -> str:
    operations = [f"DELETE DATA {{\n{_data(deletions)}}}"] if deletions else []
    if insertions or not deletions:
        operations.append(f"INSERT DATA {{\n{_data(insertions)}}}")
    return " ;\n".join(operations) + "\n"


def _data(quads: Iterable[_Quad]) -> str:
    by_graph: dict[str, list[str]] = defaultdict(list)
    for quad in quads:
        by_graph[quad.graph].append(quad.triple)
    lines = by_graph.pop("", [])
    for name, triples in by_graph.items():
        if name.startswith("_:"):
            _warn(
                f"The patch leaves out {len(triples):,} changes to a graph that has no IRI, which "
                "SPARQL Update can't name. Give it an IRI, or write the patch as Turtle."
            )
        else:
            lines += [f"GRAPH {name} {{", *(f"  {triple}" for triple in triples), "}"]
    return "".join(f"  {line}\n" for line in lines)


def _warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=4)
