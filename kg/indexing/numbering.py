"""From terms to the indices of entities, classes and properties."""

from dataclasses import replace

import numpy as np

from extensa.kg._base.arrays import Bools, Ints
from extensa.kg.facts import Values
from extensa.kg.indexing.axioms import bypass_dropped, deprecated_terms, replacements
from extensa.kg.indexing.term_types import TermTypes
from extensa.kg.quads import Statements, renumber
from extensa.kg.schema import Schema


class Numbering:
    """Positions for groups of IRI terms: group after group, and by name within each.

    :ivar names: the name at each position.
    :ivar terms: the term at each position.
    :ivar positions: each term's position, or -1.
    """

    def __init__(self, statements: Statements, *groups: Bools) -> None:
        self.names: list[str] = []
        ordered = []
        for group in groups:
            terms = np.flatnonzero(group)
            names = statements.names(terms)
            order = sorted(range(len(names)), key=names.__getitem__)
            self.names += map(names.__getitem__, order)
            ordered.append(terms[order])
        self.terms = np.concatenate(ordered)
        self.positions = _positions(statements, self.terms)


def number_schema(
    term_types: TermTypes, entities: Numbering, classes: Numbering, properties: Numbering
) -> Schema:
    """Give the axioms between the things that are numbered."""
    axioms, deprecated = term_types.axioms, deprecated_terms(term_types.statements)

    def without_loops(pairs: Ints) -> Ints:
        return pairs[np.not_equal(*pairs.T)]

    def whole(unions: Ints) -> Ints:
        """Drop a union that has lost an operand, since the rest of it would claim too much."""
        _, numbers, operands = unions.T
        return unions[~np.isin(numbers, numbers[classes.positions[operands] < 0])]

    schema = replace(
        axioms,
        subclass_of=without_loops(bypass_dropped(axioms.subclass_of, term_types.left_out)),
        subproperty_of=without_loops(axioms.subproperty_of),
        instance_of=without_loops(term_types.types),
        deprecated=deprecated,
        replaced_by=replacements(term_types.statements, deprecated),
        domain_unions=whole(axioms.domain_unions),
        range_unions=whole(axioms.range_unions),
    )
    numberings = {"entity": entities, "class": classes, "property": properties}
    return schema.renumbered({kind: each.positions for kind, each in numberings.items()})


def number_values(term_types: TermTypes, entities: Numbering, properties: Numbering) -> Values:
    """Give the literal values, and the statements about blank nodes."""
    statements, relations = term_types.statements, properties.positions
    rows = np.r_[term_types.relations, term_types.blank_relations]
    subjects, _, objects = rows.T
    blanks = np.flatnonzero(statements.mask(subjects, objects) & statements.is_blank)
    nodes = _positions(statements, np.r_[entities.terms, blanks])
    literals = np.flatnonzero(statements.mask(objects) & statements.is_literal).tolist()
    literals.sort(key=statements.terms.__getitem__)

    members, kinds = term_types.typings.T
    of_blanks = statements.mask(blanks)[members] & term_types.may_be_class[kinds]
    classes = Numbering(statements, statements.mask(kinds[of_blanks]))
    has_blank = statements.is_blank[subjects] | statements.is_blank[objects]
    return Values(
        literals=[statements.terms[term] for term in literals],
        values=renumber(rows, nodes, relations, _positions(statements, literals)),
        blank_count=len(blanks),
        blank_links=renumber(rows[has_blank], nodes, relations, nodes),
        blank_classes=classes.names,
        blank_types=renumber(term_types.typings[of_blanks], nodes, classes.positions),
    )


def _positions(statements: Statements, terms: Ints | list[int]) -> Ints:
    positions = np.full(len(statements.terms), -1, np.int32)
    positions[terms] = np.arange(len(terms))
    return positions
