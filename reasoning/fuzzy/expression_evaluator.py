"""The fuzzy set that a class or a class expression stands for."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from lark import Token, Tree

from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.errors import InputError
from extensa.kg._base.pairs import rank_in_group
from extensa.kg.memberships import Memberships
from extensa.kg.namespaces import OWL
from extensa.kg.quads import literal_parts
from extensa.reasoning.closure import Reachability
from extensa.reasoning.fuzzy.expression_parser import (
    MAX_LENGTH,
    Expression,
    error_at,
    parse,
    unquoted,
)
from extensa.reasoning.fuzzy.sets import FuzzySet
from extensa.reasoning.fuzzy.tnorms import TNorm

if TYPE_CHECKING:
    from extensa.kg.graph import KnowledgeGraph

#: The names of the class of everything.
_THING = ("Thing", "owl:Thing", OWL + "Thing")


@dataclass(frozen=True, eq=False)
class Extensions:
    """Reads some memberships of a graph as fuzzy sets.

    Relations are crisp and closed: an entity has just the values that the graph states. Its degree
    in ``r min n C`` is the n-th highest degree in C among those values, in every logic, and
    ``r max n C`` is the complement of ``r min n+1 C``.

    :param subclass_of: the axioms up which degrees pass, if the memberships lack what they entail.
    """

    graph: KnowledgeGraph
    memberships: Memberships
    logic: TNorm = TNorm.MINIMUM
    subclass_of: Ints | None = None

    def evaluate(self, text: str) -> FuzzySet:
        """Give the extension of a class or of an expression.

        Text that names a class as a whole, such as ``rock and roll band``, means that class.

        :raises InputError: pointing at a syntax error or at an unknown name.
        """
        degrees = self._degrees(self._parse(text), text)
        return FuzzySet(self.graph, degrees[: len(self.graph.entities)], TNorm(self.logic))

    def inclusion(self, inner: str, outer: str, subclass_of: Ints) -> float:
        """Measure how far one class or expression lies in another.

        :param subclass_of: the sound axioms. They apply only if one side names no class, as in a
            domain, since otherwise an axiom could confirm itself.
        """
        compares_classes = all(_names_a_class(self._parse(text)) for text in (inner, outer))
        extensions = self if compares_classes else replace(self, subclass_of=subclass_of)
        return extensions.evaluate(inner).inclusion(extensions.evaluate(outer))

    def _parse(self, text: str) -> Expression:
        if len(text) <= MAX_LENGTH:
            with suppress(InputError):
                self.graph.find_class(text)
                return Tree("class", [Token("NAME", f"<{text}>")])
        return parse(text)

    @cached_property
    def _triples(self) -> Ints:
        return self.graph.facts.triples()

    @cached_property
    def _given_axioms(self) -> Reachability | None:
        return None if self.subclass_of is None else Reachability.from_edges(*self.subclass_of.T)

    @cached_property
    def _declared_axioms(self) -> Reachability:
        return Reachability.from_edges(*self.graph.schema.subclass_of.T)

    @cached_property
    def _size(self) -> int:
        values = self.graph.values
        return len(self.graph.entities) + values.blank_count + len(values.literals)

    def _degrees(self, expression: Expression, text: str) -> Floats:
        """Give a degree to each entity, blank node and literal."""
        logic = TNorm(self.logic)
        match expression.data, expression.children:
            case "class", [Token() as name]:
                try:
                    return self._column(_resolve(self.graph.find_class, name, text))
                except InputError:
                    if unquoted(name) not in _THING:
                        raise
                    return np.ones(self._size)
            case "complement", [Tree() as operand]:
                return logic.negation(self._degrees(operand, text))
            case _, [Tree(data="role"), *_]:
                return self._restriction(expression, text)
        connect = logic.conjunction if expression.data == "intersection" else logic.disjunction
        operands = cast(list[Expression], expression.children)
        return reduce(connect, (self._degrees(operand, text) for operand in operands))

    def _column(self, index: int) -> Floats:
        degrees, given = np.zeros(self._size), self.memberships
        rows = np.isin(given.classes, self._descendants(index, self._given_axioms))
        np.maximum.at(degrees, given.entities[rows], given.degree[rows].astype(float))
        if len(self.graph.values.blank_types):
            nodes, classes = self.graph.blank_type_pairs().T
            below = self._descendants(index, self._declared_axioms)
            degrees[nodes[np.isin(classes, below)]] = 1
        return degrees

    def _descendants(self, index: int, axioms: Reachability | None) -> Ints:
        if axioms is None:
            return np.array([index])
        return axioms.pairs(np.arange(len(self.graph.classes)), np.array([index]))[0]

    def _individual(self, name: Token, text: str) -> Floats:
        """Select the literals with this text, and the entity of this name."""
        facts, degrees, wanted = self.graph.facts, np.zeros(self._size), unquoted(name)
        degrees[facts.node_count :] = [literal_parts(x)[0] == wanted for x in facts.literals]
        try:
            degrees[_resolve(self.graph.find_entity, name, text)] = 1
        except InputError:
            if not degrees.any():
                raise
        return degrees

    def _restriction(self, restriction: Expression, text: str) -> Floats:
        """Count values in the filler. ``only C`` allows none in ``not C``."""
        role, *parts = cast(list[Any], restriction.children)
        *inverse, name = role.children
        relation = _resolve(lambda x: self.graph.find_relation(x.removeprefix("^")), name, text)
        triples = self._triples[self._triples[:, 1] == relation]
        is_inverse = bool(inverse) != unquoted(name).startswith("^")
        sources, _, targets = triples.T[::-1] if is_inverse else triples.T
        word, number = "min", "1"
        match restriction.data:
            case "value":
                filler = self._individual(parts[0], text)
            case "some":
                filler = self._degrees(parts[0], text)
            case "only":
                filler, word, number = 1 - self._degrees(parts[0], text), "max", "0"
            case _:
                word, number = parts[0].lower().split()
                filler = self._degrees(parts[1], text) if parts[1:] else np.ones(self._size)
        order = np.lexsort((-filler[targets], sources))
        ranks = rank_in_group(sources[order]) + 1

        def at_least(count: int) -> Floats:
            degrees, rows = np.full(self._size, float(count == 0)), order[ranks == count]
            degrees[sources[rows]] = filler[targets[rows]]
            return degrees

        enough, not_too_many = at_least(int(number)), 1 - at_least(int(number) + 1)
        return {"min": enough, "max": not_too_many}.get(word, np.minimum(enough, not_too_many))


def _names_a_class(expression: Expression) -> bool:
    """Tell whether any class but ``Thing`` occurs in an expression."""
    return any(unquoted(str(x.children[0])) not in _THING for x in expression.find_data("class"))


def _resolve(find: Callable[[str], int], name: Token, text: str) -> int:
    try:
        return find(unquoted(name))
    except InputError as error:
        raise error_at(text, name.start_pos or 0, str(error)) from None
