"""Reading OWL's class expressions from their RDF form."""

from collections.abc import Iterator, Mapping

import numpy as np

from extensa.kg.class_expressions import ClassExpression, Operator
from extensa.kg.namespaces import OWL, RDF, RDFS
from extensa.kg.quads import Statements, literal_parts

#: An expression is not read beyond this depth, which also ends one that contains itself...
MAX_DEPTH = 32
#: ...or with more nodes than this, which shared blank nodes could double at each level.
MAX_NODES = 100_000

_TOP = (OWL + "Thing", RDFS + "Resource", RDFS + "Literal")
_THING = ClassExpression(Operator.THING)


class ExpressionReader:
    """The class expressions of a graph, by *node*.

    A node is a term. OWL 1 puts a constructor such as ``owl:unionOf`` on a named class directly.
    The expression that such a term ``t`` carries is then the node ``~t``, and equivalent to ``t``.

    :ivar equivalences: the pairs of such a class and its expression.
    :ivar unions: the operands of each union. ``intersections`` is alike.
    :ivar enumerations: the members of each enumeration.
    :ivar complements: the operand of each complement.
    :ivar named: the term of each named class and individual in the expressions read so far.
    """

    def __init__(self, statements: Statements) -> None:
        self._statements = statements
        self._first = dict(statements.pairs(RDF + "first").tolist())
        self._rest = dict(statements.pairs(RDF + "rest").tolist())
        self._read: dict[int, tuple[ClassExpression | None, int]] = {}
        self.named: dict[str, int] = {}
        self.unions = self._lists("unionOf", "disjointUnionOf")
        self.intersections = self._lists("intersectionOf")
        self.complements = self._objects("complementOf")
        self.enumerations = self._lists("oneOf")
        self._properties = self._objects("onProperty")
        self._inverses = self._objects("inverseOf")
        self._some = self._objects("someValuesFrom")
        self._only = self._objects("allValuesFrom")
        self._value = self._objects("hasValue")
        self._qualifier = self._objects("onClass", "onDataRange")
        self._minimum = self._counts("minCardinality", "minQualifiedCardinality")
        self._exact = self._counts("cardinality", "qualifiedCardinality")
        nodes = (self.unions, self.intersections, self.complements, self.enumerations)
        carried = sorted({node for each in (*nodes, self._properties) for node in each if node < 0})
        self.equivalences = [(~node, node) for node in carried]

    def is_named(self, node: int) -> bool:
        """Whether a node is an IRI."""
        return node >= 0 and bool(self._statements.is_iri[node])

    def items(self, head: int) -> list[int]:
        """Give the items of an RDF list. One that loops ends where it would repeat."""
        seen: dict[int, int] = {}
        while head in self._first and head not in seen:
            seen[head] = self._first[head]
            head = self._rest.get(head, -1)
        return list(seen.values())

    def named_disjuncts(self, node: int) -> list[int]:
        """Give the named classes of which a node is the union, which may be itself alone."""
        return list(filter(self.is_named, leaves(node, self.unions)))

    def required_property(self, node: int) -> int | None:
        """Give the property that a node's members have a value of, if it is such a restriction."""
        least = max(self._minimum.get(node, 0), self._exact.get(node, 0))
        return (
            self._properties.get(node)
            if least or node in self._some or node in self._value
            else None
        )

    def filler(self, node: int) -> int:
        """Give the class in which a restriction asks for some or so many values, or else -1."""
        return self._some.get(node, self._qualifier.get(node, -1))

    def expression(self, node: int, depth: int = 0) -> ClassExpression | None:
        """Read a node, unless it uses something that entailment does not understand."""
        if node not in self._read and depth <= MAX_DEPTH:
            self._read[node] = self._read_with_size(node, depth)
        return self._read.get(node, (None, 0))[0]

    def _read_with_size(self, node: int, depth: int) -> tuple[ClassExpression | None, int]:
        """Give a node's expression and the number of its nodes, counting shared ones again."""
        expression, children = self._top_level(node)
        operands = tuple(filter(None, (self.expression(child, depth + 1) for child in children)))
        if expression is None or len(operands) < len(children):
            return None, 0
        size = 1 + len(expression.operands) + sum(self._read[child][1] for child in children)
        whole = expression._replace(operands=operands or expression.operands)
        return (whole if size <= MAX_NODES else None), size

    def _top_level(self, node: int) -> tuple[ClassExpression | None, list[int]]:
        """Give a node's expression without the operands that are nodes, and those nodes."""
        if self.is_named(node):
            if (name := self._statements.name(node)) in _TOP:
                return _THING, []
            self.named[name] = node
            return ClassExpression(Operator.CLASS, name), []
        if operands := self.intersections.get(node):
            return ClassExpression(Operator.AND), operands
        if operands := self.unions.get(node):
            return ClassExpression(Operator.OR), operands
        if members := self.enumerations.get(node):
            return ClassExpression(Operator.OR, operands=tuple(map(self.constant, members))), []
        return self._restriction(node) if node in self._properties else (None, [])

    def _restriction(self, node: int) -> tuple[ClassExpression | None, list[int]]:
        stated = self._properties[node]
        named = self._inverses.get(stated, stated)
        if not self.is_named(named):
            return None, []
        some = ClassExpression(
            Operator.SOME, self._statements.name(named), (_THING,), named != stated
        )
        if node in self._only:
            return some._replace(operator=Operator.ONLY), [self._only[node]]
        if node in self._some:
            return some, [self._some[node]]
        if node in self._value:
            return some._replace(operands=(self.constant(self._value[node]),)), []
        if self._minimum.get(node) == 1:
            return some, [self._qualifier[node]] if node in self._qualifier else []
        return None, []

    def constant(self, term: int) -> ClassExpression:
        """Give the class of one individual or literal."""
        if self.is_named(term):
            self.named[name := self._statements.name(term)] = term
            return ClassExpression(Operator.INDIVIDUAL, name)
        return ClassExpression(Operator.LITERAL, self._statements.terms[term])

    def _objects(self, *names: str) -> dict[int, int]:
        subjects, objects = self._statements.pairs(*(OWL + name for name in names)).T
        nodes = np.where(self._statements.is_iri[subjects], ~subjects, subjects)
        return dict(zip(nodes.tolist(), objects.tolist(), strict=True))

    def _lists(self, *names: str) -> dict[int, list[int]]:
        return {node: self.items(head) for node, head in self._objects(*names).items()}

    def _counts(self, *names: str) -> dict[int, float]:
        terms, is_literal = self._statements.terms, self._statements.is_literal
        stated = self._objects(*names).items()
        texts = {node: literal_parts(terms[term])[0] for node, term in stated if is_literal[term]}
        return {node: float(text) for node, text in texts.items() if text.isdecimal()}


def leaves(start: int, children: Mapping[int, list[int]]) -> Iterator[int]:
    """Give the nodes without children that a node leads to, which may be itself."""
    pending, seen = [start], {start}
    while pending:
        node = pending.pop()
        if node not in children:
            yield node
            continue
        fresh = set(children[node]) - seen
        seen |= fresh
        pending += sorted(fresh)


def subexpressions(expression: ClassExpression) -> Iterator[ClassExpression]:
    """Give an expression and all that are nested in it."""
    yield expression
    for operand in expression.operands:
        yield from subexpressions(operand)
