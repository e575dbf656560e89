"""What each statement is about: a type, an axiom, text, a relation, or none of them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from extensa.kg._base.arrays import Bools, Ints
from extensa.kg._base.errors import InputError
from extensa.kg.indexing import vocabulary
from extensa.kg.lookup import nearest
from extensa.kg.namespaces import RDFS, compress, expand, mint
from extensa.kg.quads import Statements
from extensa.kg.readers.options import ReadOptions


class Role(IntEnum):
    """What a property is read as."""

    RELATION = 0
    TYPE = 1
    SUBCLASS = 2
    AXIOM = 3
    LABEL = 4
    ALIAS = 5
    DESCRIPTION = 6
    OTHER = 7
    IGNORED = 8


#: The roles of the properties whose objects are text.
TEXT_ROLES = (Role.LABEL, Role.ALIAS, Role.DESCRIPTION)


@dataclass(frozen=True, eq=False)
class PredicateRoles:
    """The role of each property of a graph.

    :param of_term: per term, its :class:`Role` where it stands as a predicate.
    :param backwards: per term, whether it has the class as its subject.
    :param preference: per term, its rank among the properties of its role, best first.
    :param of_row: the role of each statement.
    """

    statements: Statements
    of_term: Ints
    backwards: Bools
    preference: Ints
    of_row: Ints

    @classmethod
    def assign(
        cls, statements: Statements, options: ReadOptions, prefixes: Mapping[str, str]
    ) -> Self:
        """Give every property its role. A sub-property of one that is no relation has the same.

        :raises InputError: if an option names a property that the graph lacks.
        """
        size = len(statements.terms)
        roles, backwards = np.zeros(size, np.int8), np.zeros(size, bool)
        preference = np.zeros(size, np.int32)
        used = np.flatnonzero(statements.mask(statements.quads[:, 1]))

        reserved = (*vocabulary.MODELLING_NAMESPACES, vocabulary.WIKIDATA_PROPERTIES)
        roles[statements.in_namespaces(used, reserved)] = Role.OTHER
        roles[statements.in_namespaces(used, [vocabulary.WDT])] = Role.RELATION
        roles[statements.find(vocabulary.PLAIN_RELATIONS)] = Role.RELATION

        def chosen(texts: Sequence[str]) -> list[str]:
            return [iri for text in texts for iri in _properties(text, statements, used, prefixes)]

        labels = chosen(options.label_property)
        known = []
        for role, properties, first in (
            (Role.AXIOM, vocabulary.AXIOM, 0),
            (Role.DESCRIPTION, vocabulary.DESCRIPTION, 0),
            (Role.ALIAS, (*vocabulary.ALIAS, vocabulary.XL_ALIAS), 0),
            (Role.LABEL, (vocabulary.XL_LABEL, *vocabulary.LABEL), len(labels)),
            (Role.SUBCLASS, vocabulary.SUBCLASS, 0),
            (Role.TYPE, vocabulary.TYPE, 0),
            (Role.LABEL, labels, 0),
            (Role.SUBCLASS, chosen(options.subclass_property), 0),
            (Role.TYPE, chosen(options.type_property), 0),
        ):
            for rank, iri in enumerate(properties, first):
                terms = statements.find([iri.removeprefix("^")])
                roles[terms], backwards[terms], preference[terms] = role, iri[0] == "^", rank
                known += terms if role != Role.AXIOM else []
        for lower, upper in _subproperties(statements, known):
            if roles[lower] == Role.RELATION:
                roles[lower], backwards[lower] = roles[upper], backwards[upper]
                preference[lower] = preference[upper] + len(known)
        ignored = matching_terms(statements, used, options.ignore_property, prefixes, "property")
        roles[ignored] = Role.IGNORED
        return cls(statements, roles, backwards, preference, roles[statements.quads[:, 1]])

    def rows(self, *roles: Role) -> Ints:
        """Give the subject, predicate and object of the statements with any of some roles."""
        return self.statements.quads[np.isin(self.of_row, roles, kind="sort"), :3]

    def pairs(self, role: Role) -> Ints:
        """Give the member and class, or subclass and superclass, of the statements with a role."""
        rows = self.rows(role)
        pairs = rows[:, ::2].copy()
        flipped = self.backwards[rows[:, 1]]
        pairs[flipped] = pairs[flipped, ::-1]
        return pairs


def _subproperties(statements: Statements, tops: list[int]) -> Iterator[tuple[int, int]]:
    """Give each property below the tops, with the one through which it is first reached."""
    below = defaultdict(list)
    for lower, upper in statements.pairs(RDFS + "subPropertyOf").tolist():
        below[upper].append(lower)
    queue = list(tops)
    for upper in queue:
        for lower in below.pop(upper, ()):
            queue.append(lower)
            yield lower, upper


def spellings(text: str, base: str, prefixes: Mapping[str, str]) -> list[str]:
    """Give the IRIs that a name in an option may stand for."""
    return [expand(text, prefixes), expand(text, vocabulary.KNOWN_PREFIXES), mint(text, base)]


def _properties(
    text: str, statements: Statements, used: Ints, prefixes: Mapping[str, str]
) -> list[str]:
    """Resolve a property named in an option, and add its known inverse."""
    name = text.removeprefix("^")
    forwards, backwards = ("", "^") if name == text else ("^", "")
    for iri in spellings(name, statements.base, prefixes):
        inverses = [vocabulary.INVERSES[iri]] if iri in vocabulary.INVERSES else []
        if np.isin(statements.find([iri, *inverses]), used).any():
            return [forwards + iri, *(backwards + inverse for inverse in inverses)]
    present = [compress(iri, prefixes) for iri in statements.names(used)]
    hint = ", ".join(present[index] for index in nearest(name, present) or range(len(present))[:5])
    raise InputError(f"No statement has the property '{name}'. Name one that is used: {hint}.")


def matching_terms(
    statements: Statements,
    terms: Ints,
    patterns: Sequence[str],
    prefixes: Mapping[str, str],
    kind: str,
) -> Bools:
    """Flag, of some IRI terms, those whose names match a pattern, in which ``*`` is any text.

    :param kind: what the terms are, for the message.
    :raises InputError: if a pattern matches nothing.
    """
    matched = statements.mask()
    names = statements.names(terms) if patterns else []
    positions = dict(zip(names, range(len(names)), strict=True))
    for text in patterns:
        forms = {text, expand(text, prefixes), expand(text, vocabulary.KNOWN_PREFIXES)}
        if "*" in text:
            choices = (".*".join(map(re.escape, form.split("*"))) for form in forms)
            forms = set(filter(re.compile("|".join(choices)).fullmatch, names))
        if not (found := [positions[form] for form in forms if form in positions]):
            shown = [compress(name, prefixes) for name in names]
            hint = ", ".join(shown[index] for index in nearest(text, shown))
            raise InputError(
                f"No {kind} matches '{text}'. "
                + (f"The nearest are: {hint}." if hint else "Give its IRI or prefixed name.")
            )
        matched[terms[found]] = True
    return matched
