"""Choosing each thing's label, aliases and description, whatever the order of the statements."""

from collections import defaultdict
from functools import cache

import numpy as np

from extensa.kg._base.arrays import Ints
from extensa.kg._base.pairs import join
from extensa.kg.indexed import Texts
from extensa.kg.indexing.predicates import PredicateRoles, Role
from extensa.kg.indexing.vocabulary import XL_LITERAL_FORM
from extensa.kg.quads import distinct_rows, literal_parts

#: The distance of a language that is neither the wanted one, nor untagged, nor English.
_FOREIGN = 4

#: A stated text: its subject, its language's distance, its property's preference, and the text.
_Candidate = tuple[int, int, int, str]


class TextIndex:
    """The text about each term, chosen by language, then by property, then alphabetically.

    The order of languages is the given one, its regional variants, untagged text, English, and
    any other. Labels that lose become aliases, unless they are in one of those other languages.
    """

    def __init__(self, roles: PredicateRoles, language: str) -> None:
        named = _candidates(roles, Role.LABEL, language)
        self._labels = _best(named)
        self._descriptions = _best(_candidates(roles, Role.DESCRIPTION, language))
        self._aliases = defaultdict(set)
        for subject, distance, _, text in named + _candidates(roles, Role.ALIAS, language):
            if distance < _FOREIGN and text != self._labels.get(subject):
                self._aliases[subject].add(text)

    def of(self, terms: Ints) -> Texts:
        """Give the texts of some terms. The term -1 has none."""
        subjects = terms.tolist()
        return Texts(
            [self._labels.get(term, "") for term in subjects],
            [tuple(sorted(self._aliases.get(term, ()))) for term in subjects],
            [self._descriptions.get(term, "") for term in subjects],
        )


def _candidates(roles: PredicateRoles, role: Role, language: str) -> list[_Candidate]:
    statements, rows = roles.statements, roles.rows(role)
    resources, forms = distinct_rows(statements.pairs(XL_LITERAL_FORM)).T
    indirect, form = join(rows[:, 2], resources)
    rows = np.r_[rows, np.column_stack([rows[indirect, :2], forms[form]])]
    subjects, properties, objects = rows[statements.is_literal[rows[:, 2]]].T
    parts = map(literal_parts, map(statements.terms.__getitem__, objects.tolist()))
    stated = zip(parts, roles.preference[properties].tolist(), subjects.tolist(), strict=True)
    return [
        (subject, _distance(tag, language), preference, text)
        for (text, tag), preference, subject in stated
        if text.strip()
    ]


@cache
def _distance(tag: str, language: str) -> int:
    wanted, primary = language.lower().replace("_", "-"), tag.partition("-")[0]
    closeness = [tag == wanted, primary == wanted.partition("-")[0], tag in ("", "mul")]
    return [*closeness, primary == "en", True].index(True)


def _best(candidates: list[_Candidate]) -> dict[int, str]:
    """Give each subject the text of its least candidate."""
    return {subject: text for subject, _, _, text in sorted(candidates, reverse=True)}
