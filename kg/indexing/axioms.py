"""The axioms that an ontology states or plainly implies, as a schema whose indices are terms."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from extensa.kg._base.arrays import Bools, Ints
from extensa.kg.class_expressions import CONSTANTS, ClassExpression, Definition, Operator
from extensa.kg.indexing import vocabulary
from extensa.kg.indexing.expressions import ExpressionReader, leaves, subexpressions
from extensa.kg.indexing.predicates import PredicateRoles, Role
from extensa.kg.namespaces import OWL, RDFS
from extensa.kg.quads import Statements, distinct_rows, literal_parts
from extensa.kg.schema import Disjointness, Schema


def find_axioms(roles: PredicateRoles) -> tuple[Schema, list[int], list[int]]:
    """Collect the axioms, and the terms of the classes and individuals that definitions name."""
    statements = roles.statements
    if (ignored := roles.of_row == Role.IGNORED).any():
        statements = replace(statements, quads=statements.quads[~ignored])
    reader = ExpressionReader(statements)
    axioms = _ClassAxioms(reader)

    typings, below = roles.pairs(Role.TYPE), roles.pairs(Role.SUBCLASS)
    same = _same_terms(statements, vocabulary.CLASS_KINDS, typings[:, 1], below.ravel())
    equal = np.r_[statements.pairs(OWL + "equivalentClass"), _rows(reader.equivalences), same]
    stated = np.r_[below, _both_ways(equal)]
    named = ((stated >= 0) & statements.is_iri[stated]).all(axis=1)
    for lower, upper in stated[~named].tolist():
        axioms.add_inclusion(lower, upper)
    by_expression = statements.is_iri[typings[:, 0]] & statements.is_blank[typings[:, 1]]
    for member, class_ in typings[by_expression].tolist():
        axioms.add_assertion(member, class_)
    for operands in _disjoint_operands(statements, reader):
        axioms.add_disjointness(operands)

    definitions = axioms.useful_definitions()
    domains, domain_unions = _bounds(statements.pairs(RDFS + "domain"), reader)
    ranges = statements.pairs(RDFS + "range")
    of_literals = np.isin(ranges[:, 0], statements.instances(OWL + "DatatypeProperty"))
    ranges, range_unions = _bounds(ranges[~of_literals], reader)
    same = _same_terms(statements, vocabulary.PROPERTY_KINDS, statements.quads[:, 1])
    same = _both_ways(np.r_[statements.pairs(OWL + "equivalentProperty"), same])
    required = _rows(axioms.required, 3)
    # A filler may be a datatype, so it counts only if it is a class on other grounds.
    is_qualified = np.isin(required[:, 2], np.r_[typings[:, 1], stated[named].ravel()])
    schema = Schema(
        subclass_of=np.r_[stated[named], _rows(axioms.subclass_of)],
        disjointness=Disjointness(*_rows(axioms.disjoint, 3).T),
        negated=np.r_[_rows(axioms.negated), _negative_type_assertions(roles)],
        enumerated=_rows(axioms.enumerated),
        required=required[:, :2],
        qualified=required[is_qualified],
        domains=domains,
        ranges=ranges,
        domain_unions=domain_unions,
        range_unions=range_unions,
        subproperty_of=np.r_[statements.pairs(RDFS + "subPropertyOf"), same],
        inverses=statements.pairs(OWL + "inverseOf"),
        symmetric=statements.instances(OWL + "SymmetricProperty"),
        transitive=statements.instances(OWL + "TransitiveProperty"),
        functional=statements.instances(OWL + "FunctionalProperty"),
        inverse_functional=statements.instances(OWL + "InverseFunctionalProperty"),
        definitions=definitions,
    )
    parts = [part for sides in definitions for side in sides for part in subexpressions(side)]
    named_classes, individuals = (
        [reader.named[part.name] for part in parts if part.operator == operator]
        for operator in (Operator.CLASS, Operator.INDIVIDUAL)
    )
    return schema, named_classes, individuals


def deprecated_terms(statements: Statements) -> Ints:
    """Give the terms that are marked as deprecated, in the way of OWL 2 or of OWL 1."""
    marked = [
        term
        for term, value in statements.pairs(OWL + "deprecated").tolist()
        if statements.is_literal[value]
        and literal_parts(statements.terms[value])[0].lower() in ("true", "1")
    ]
    return np.append(np.array(marked, np.int32), statements.instances(OWL + "DeprecatedClass"))


def replacements(statements: Statements, deprecated: Ints) -> Ints:
    """Pair each deprecated term with its replacement, if it has just one that is still in use."""
    about = statements.quads[statements.mask(deprecated)[statements.quads[:, 0]]]
    names = statements.names(np.unique(about[:, 1]))
    pairs = statements.pairs(*(name for name in names if name.endswith(vocabulary.REPLACED_BY)))
    pairs = distinct_rows(pairs[np.isin(pairs[:, 0], deprecated)])
    is_single = np.bincount(pairs[:, 0])[pairs[:, 0]] == 1
    return np.compress(is_single & ~np.isin(pairs[:, 1], deprecated), pairs, axis=0)


def bypass_dropped(subclass_of: Ints, dropped: Bools) -> Ints:
    """Add the axioms that hold by way of dropped classes, so that leaving one out loses none."""
    from_dropped, to_dropped = dropped[subclass_of].T
    above = defaultdict(list)
    for lower, upper in subclass_of[from_dropped].tolist():
        above[lower].append(upper)
    entering = subclass_of[~from_dropped & to_dropped].tolist()
    shortcuts = [(lower, end) for lower, upper in entering for end in leaves(upper, above)]
    return np.concatenate([subclass_of, _rows(shortcuts)])


class _ClassAxioms:
    """Breaks axioms with class expressions into their simplest parts.

    ``A or B ⊑ C and D`` says that each of A and B is under each of C and D, and ``A ⊑ not B``
    that A and B are disjoint. What is left with an expression on either side is a definition.

    :ivar disjoint: rows of axiom, operand and class.
    """

    def __init__(self, reader: ExpressionReader) -> None:
        self._reader = reader
        self._definitions: dict[Definition, None] = {}
        self.subclass_of: list[tuple[int, int]] = []
        self.enumerated: list[tuple[int, int]] = []
        self.required: list[tuple[int, int, int]] = []
        self.negated: list[tuple[int, int]] = []
        self.disjoint: list[tuple[int, int, int]] = []

    def add_inclusion(self, lower: int, upper: int) -> None:
        reader = self._reader
        for above in leaves(upper, reader.intersections):
            if above in reader.complements:
                self.add_disjointness([lower, reader.complements[above]])
                continue
            required = reader.required_property(above)
            for below in leaves(lower, reader.unions):
                if reader.is_named(below) and reader.is_named(above):
                    self.subclass_of.append((below, above))
                    continue
                self._define(reader.expression(below), above)
                if reader.is_named(below):
                    if required is not None:
                        self.required.append((below, required, reader.filler(above)))
                    self.enumerated += [(below, e) for e in reader.enumerations.get(above, ())]

    def add_assertion(self, member: int, class_: int) -> None:
        reader = self._reader
        for part in leaves(class_, reader.intersections):
            if part in reader.complements:
                excluded = reader.named_disjuncts(reader.complements[part])
                self.negated += [(member, each) for each in excluded]
            else:
                self._define(reader.constant(member), part)

    def add_disjointness(self, operands: Iterable[int]) -> None:
        axiom = len(self.disjoint)
        for operand, node in enumerate(operands):
            self.disjoint += [(axiom, operand, each) for each in self._reader.named_disjuncts(node)]

    def useful_definitions(self) -> list[Definition]:
        """Give those that can lead to a named class, and so not the usual ``A ⊑ r some B``."""
        definitions = sorted(self._definitions)
        needed = {part for each in definitions for part in subexpressions(each.condition)}
        return [each for each in definitions if _is_useful(each.consequence, needed)]

    def _define(self, condition: ClassExpression | None, node: int) -> None:
        if condition and (consequence := self._reader.expression(node)):
            self._definitions[Definition(condition, consequence)] = None


def _same_terms(statements: Statements, kinds: Sequence[str], *uses: Ints) -> Ints:
    """Give the ``owl:sameAs`` pairs of two terms that are declared as of a kind, or used so."""
    pairs = statements.pairs(OWL + "sameAs")
    is_such = statements.mask(statements.instances(*kinds), *uses)
    return np.compress(is_such[pairs].all(axis=1), pairs, axis=0)


def _is_useful(consequence: ClassExpression, conditions: set[ClassExpression]) -> bool:
    """Whether a consequence gives a class or a link, or is part of some condition."""
    operator, _, operands, _ = consequence
    gives_link = operator == Operator.SOME and operands[0].operator in CONSTANTS
    return operator in (Operator.CLASS, Operator.ONLY) or gives_link or consequence in conditions


def _disjoint_operands(statements: Statements, reader: ExpressionReader) -> list[list[int]]:
    """Give the operands of each disjointness axiom."""
    groups, heads = statements.pairs(OWL + "members").T
    heads = heads[np.isin(groups, statements.instances(OWL + "AllDisjointClasses"))]
    heads = np.r_[heads, statements.pairs(OWL + "disjointUnionOf")[:, 1]]
    return [*statements.pairs(OWL + "disjointWith").tolist(), *map(reader.items, heads.tolist())]


def _bounds(stated: Ints, reader: ExpressionReader) -> tuple[Ints, Ints]:
    """Split domains or ranges into those that are named classes, and unions of named classes."""
    named: list[tuple[int, int]] = []
    unions: dict[tuple[int, frozenset[int]], None] = {}
    for property_, bound in stated.tolist():
        for part in leaves(bound, reader.intersections):
            operands = frozenset(leaves(part, reader.unions))
            if not all(map(reader.is_named, operands)):
                continue
            if len(operands) == 1:
                named += [(property_, each) for each in operands]
            else:
                unions[property_, operands] = None
    rows = [(p, number, each) for number, (p, operands) in enumerate(unions) for each in operands]
    return _rows(named), _rows(rows, 3)


def _negative_type_assertions(roles: PredicateRoles) -> Ints:
    """Give the member and class of each ``owl:NegativePropertyAssertion`` of a type property."""
    members, properties, classes = (
        dict(roles.statements.pairs(OWL + name).tolist())
        for name in ("sourceIndividual", "assertionProperty", "targetIndividual")
    )
    whole = members.keys() & properties.keys() & classes.keys()
    of_types = [node for node in whole if roles.of_term[properties[node]] == Role.TYPE]
    return _rows([(members[node], classes[node]) for node in of_types])


def _both_ways(pairs: Ints) -> Ints:
    return np.concatenate([pairs, pairs[:, ::-1]])


def _rows(rows: Sequence[tuple[int, ...]], width: int = 2) -> Ints:
    return np.array(rows, np.int32).reshape(-1, width)
