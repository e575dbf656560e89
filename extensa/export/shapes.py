"""The sound and the proposed axioms as SHACL shapes, each with its exceptions in the source.

A validator sees only stated triples. So the exceptions are counted here as SHACL defines them, on
the source's statements, and they include the gaps that extensa does not take for violations.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np

from extensa.kg._base.arrays import Bools, Ints
from extensa.kg._base.pairs import pack
from extensa.kg._base.sparse import indicator, places_in
from extensa.kg.indexing.predicates import PredicateRoles, Role
from extensa.kg.namespaces import RDF, RDFS
from extensa.kg.quads import distinct_rows
from extensa.kg.writers.turtle import TurtleWriter, string
from extensa.reasoning.closure import Reachability
from extensa.reasoning.schema.axioms import BOUNDS, AxiomKind, SchemaAxiom
from extensa.reasoning.schema.results import SchemaComparison, SchemaReason
from extensa.reasoning.validation.comparison import Verdict

_SHACL = "http://www.w3.org/ns/shacl#"
#: The other kinds ask for a statement, whose absence breaks nothing in OWL, so SHACL only warns.
_REFUTABLE = (*BOUNDS, AxiomKind.DISJOINT, AxiomKind.FUNCTIONAL)


def shapes_turtle(schema: SchemaComparison) -> Iterator[str]:
    """Write a constraint for each axiom that is confirmed or new, has few members, or is broken.

    Each further class of a proposal gets one too, which only informs.
    """
    shapes = _Shapes(schema)
    yield shapes.turtle.header()
    properties = defaultdict(list)
    for axiom, severity, figures in _constraints(schema):
        target, constraint, exceptions = shapes.of(axiom)
        text = (
            f"{constraint}{severity and f' ; sh:severity sh:{severity}'} ;\n"
            f"    sh:message {string(axiom.compact(schema.graph))} ;\n"
            f"    {figures} ; xt:exceptions {exceptions}"
        )
        if constraint.startswith("sh:path"):
            properties[target].append(f"sh:property [ a xt:Constraint ; {text} ]")
        else:
            yield "[] a sh:NodeShape, xt:Constraint ; " + target.format(text) + " .\n\n"
    for target, constraints in properties.items():
        yield "[] a sh:NodeShape ; " + target.format(" ;\n  ".join(constraints)) + " .\n\n"


def _constraints(schema: SchemaComparison) -> Iterator[tuple[SchemaAxiom, str, str]]:
    """Give each axiom that is written, with its severity if not the default, and its figures."""

    def figures(inside: float, members: float) -> str:
        degree = inside / (members or 1)
        return f"xt:degree {degree:.4f} ; xt:evidence {inside:.0f} ; xt:members {members:.0f}"

    unfit = {*schema.having(SchemaReason.OUTSIDE, SchemaReason.INCONCLUSIVE)}
    unfit -= {*schema.broken_by.axioms.tolist()}
    for row, (axiom, verdict) in enumerate(zip(schema.axioms, schema.verdicts, strict=True)):
        if row not in unfit:
            text = (
                f"xt:verdict xt:{Verdict(verdict).name.title()} ; "
                f"{figures(schema.inside[row], schema.members[row])} ; "
                f"xt:against {schema.outside[row]:.0f}"
            )
            yield axiom, "" if axiom.kind in _REFUTABLE else "Warning", text
    further = schema.further
    for row, class_, inside in zip(further.axioms, further.classes, further.inside, strict=True):
        yield schema.axioms[row].with_class(class_), "Info", figures(inside, schema.members[row])


class _Shapes:
    """Words axioms in SHACL, with the source's own properties for types and subclasses."""

    def __init__(self, schema: SchemaComparison) -> None:
        self._graph = graph = schema.graph
        self.turtle = TurtleWriter(graph, {"sh": _SHACL})
        self._roles = roles = PredicateRoles.assign(graph.statements, graph.options, graph.prefixes)
        quads = graph.statements.quads
        self._quads = quads[np.argsort(quads[:, 1], kind="stable"), :3]
        self._predicates = self._quads[:, 1].copy()
        self._pairs, self._membership = cache(self._pairs_of), cache(self._membership_of)
        self._ends = cache(self._ends_of)
        self._type, self._subclass = (self._paths(role) for role in (Role.TYPE, Role.SUBCLASS))
        self._is_plain = self._type[0] == self.turtle.term(RDF + "type")
        self._is_plain &= self._subclass[0] in ("", self.turtle.term(RDFS + "subClassOf"))

        # The graph's classes keep their indices here, and other terms that act as classes follow.
        count, size = len(graph.classes), len(graph.statements.terms)
        typings, edges = roles.pairs(Role.TYPE), roles.pairs(Role.SUBCLASS)
        numbers, terms = np.zeros(size, np.int64), np.union1d(typings[:, 1], edges)
        numbers[terms] = count + np.arange(len(terms))
        for index, name in enumerate(graph.classes):
            numbers[graph.statements.find([graph.iri(name)])] = index
        self._stated = Reachability.from_edges(*numbers[edges].T)
        self._sound = Reachability.from_edges(*schema.subclass_of.T)
        self._unstated = schema.subclass_of[~self._stated.holds(*schema.subclass_of.T)]

        named = np.array([each for axiom in schema.axioms for each in axiom.classes], np.int64)
        wanted = np.unique(np.r_[named, schema.further.classes, self._unstated[:, 0]])
        used, places = np.unique(numbers[typings[:, 1]], return_inverse=True)
        below, above = self._stated.pairs(used, wanted)
        typed = indicator(places, typings[:, 0], (len(used), size))
        self._instances = indicator(wanted[above], below, (count, len(used))) @ typed

    def of(self, axiom: SchemaAxiom) -> tuple[str, str, int]:
        """Give a target with ``{}`` for its constraints, the constraint, and the exceptions."""
        kind, name = axiom.kind, self.turtle.term
        if kind is AxiomKind.DISJOINT:
            constraint, members = self._membership(axiom.objects)
            shared = _among(self._members(axiom.subject), members).sum()
            return self._class_target(axiom.subject), f"sh:not [ {constraint} ]", shared
        property_, converse = axiom.properties[0], axiom.properties[-1]
        first, last = (name(self._graph.properties[each]) for each in (property_, converse))
        if kind in BOUNDS:
            constraint, members = self._membership(axiom.objects)
            target = f"sh:target{('Subjects', 'Objects')[kind]}Of {first} ; {{}}"
            return target, constraint, (~_among(self._ends(property_, kind, ()), members)).sum()
        if kind in (AxiomKind.REQUIRED, AxiomKind.QUALIFIED):
            constraint = f"sh:path {first} ; sh:minCount 1"
            if filler := axiom.objects[1:]:
                shape = f"sh:qualifiedValueShape [ {self._membership(filler)[0]} ]"
                constraint = f"sh:path {first} ; {shape} ; sh:qualifiedMinCount 1"
            lacking = ~_among(self._members(axiom.subject), self._ends(property_, 0, filler))
            return self._class_target(axiom.subject), constraint, lacking.sum()
        pairs = self._pairs(property_)
        if kind is AxiomKind.FUNCTIONAL:
            surplus = (np.unique(pairs[:, 0], return_counts=True)[1] > 1).sum()
            target = f"sh:targetSubjectsOf {first} ;\n  {{}}"
            return target, f"sh:path {first} ; sh:maxCount 1", surplus
        others = pack(*self._pairs(converse).T)
        unmatched = np.setxor1d(pack(*pairs.T[::-1]), others, assume_unique=True)
        target = f"sh:targetObjectsOf {first} ; sh:targetSubjectsOf {last} ;\n  {{}}"
        return target, f"sh:path [ sh:inversePath {first} ] ; sh:equals {last}", len(unmatched)

    def _membership_of(self, classes: tuple[int, ...]) -> tuple[str, Ints]:
        """Require one of some classes, and give the terms that meet that, sorted.

        SHACL follows only stated subclass triples, so classes that lie under these in another way,
        such as by an equivalence, are further alternatives.
        """
        wanted = np.array(classes)
        hidden = np.unique(self._unstated[self._sound.pairs(self._unstated[:, 1], wanted)[0], 0])
        hidden = np.delete(hidden, self._stated.pairs(hidden, wanted)[0])
        choices = [*classes, *(each for each in hidden.tolist() if len(self._members(each)))]
        types, above = self._type[0], self._subclass[0]
        path = f"( {types} [ sh:zeroOrMorePath {above} ] )" if above else types
        test = (
            "sh:class {}"
            if self._is_plain
            else f"sh:property [ sh:path {path} ; sh:hasValue {{}} ]"
        )
        tests = [test.format(self.turtle.term(self._graph.classes[each])) for each in choices]
        members = np.sort(np.concatenate([*map(self._members, choices)]))
        if self._is_plain and len(tests) == 1:
            return tests[0], members
        return f"sh:or ( [ {' ] [ '.join(tests)} ] )", members

    def _class_target(self, index: int) -> str:
        name = self.turtle.term(self._graph.classes[index])
        if self._is_plain:
            return f"sh:targetClass {name} ;\n  {{}}"
        types, below = self._type[1], self._subclass[1]
        path = f"( [ sh:zeroOrMorePath {below} ] {types} )" if below else types
        return f"sh:targetNode {name} ; sh:property [ sh:path {path} ;\n  {{}} ]"

    def _paths(self, role: Role) -> tuple[str, str]:
        """Give the path along the statements of a role, and the one back. They may be empty."""
        roles, sides = self._roles, (list[str](), list[str]())
        for term in np.unique(roles.rows(role)[:, 1]).tolist():
            name = self.turtle.term(roles.statements.terms[term][1:-1])
            backwards = int(roles.backwards[term])
            sides[backwards].append(name)
            sides[1 - backwards].append(f"[ sh:inversePath {name} ]")
        forth, back = (
            f"[ sh:alternativePath ( {' '.join(side)} ) ]" if side[1:] else "".join(side)
            for side in sides
        )
        return forth, back

    def _pairs_of(self, index: int) -> Ints:
        """Give the distinct subjects and objects of a property, as terms."""
        graph = self._graph
        term = np.int32([*graph.statements.find([graph.iri(graph.properties[index])]), -1][0])
        start, end = (np.searchsorted(self._predicates, term, side) for side in ("left", "right"))
        return distinct_rows(self._quads[start:end, ::2])

    def _ends_of(self, index: int, side: int, filler: tuple[int, ...]) -> Ints:
        """Give a property's sorted subjects or objects. A filler is the class of the objects."""
        pairs = self._pairs(index)
        if filler:
            pairs = pairs[_among(pairs[:, 1], self._membership(filler)[1])]
        return distinct_rows(pairs[:, [side]]).ravel()

    def _members(self, index: int) -> Ints:
        """Give the terms that are stated to be in a class, or in one stated to lie under it."""
        return self._instances.indices[slice(*self._instances.indptr[index : index + 2])]


def _among(terms: Ints, ascending: Ints) -> Bools:
    """Do what ``np.isin`` does, in a time that hardly grows with the second array."""
    return places_in(ascending, terms) >= 0
