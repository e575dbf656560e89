"""Choosing each thing's label, aliases and description, whatever the order of the statements."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from extensa.kg.readers.roles import Role, Roles
from extensa.kg.statements import literal_parts

_FOREIGN = 4


@dataclass(frozen=True, eq=False)
class Texts:
    """The text about each term that has any."""

    labels: dict[int, str]
    aliases: dict[int, list[str]]
    descriptions: dict[int, str]


def choose_texts(roles: Roles, language: str) -> Texts:
    """Choose by language, then by property, then alphabetically.

    The order of languages is the given one, its regional variants, untagged text, English, and
    any other. Labels that lose become aliases, unless they are in one of those other languages.
    """
    wanted = language.lower().replace("_", "-")

    @cache
    def distance(tag: str) -> int:
        primary = tag.partition("-")[0]
        closeness = [tag == wanted, primary == wanted.partition("-")[0], tag in ("", "mul")]
        return [*closeness, primary == "en", True].index(True)

    def candidates(role: Role) -> list[tuple[int, int, str, int]]:
        """Give language distance, property rank, text and subject, best last."""
        rows = roles.rows(role)
        rows = rows[roles.statements.is_literal[rows[:, 2]]]
        terms = roles.statements.terms
        parts = [literal_parts(terms[term]) for term in rows[:, 2].tolist()]
        ranks, subjects = roles.preference[rows[:, 1]].tolist(), rows[:, 0].tolist()
        found = [
            (distance(tag), rank, text, subject)
            for (text, tag), rank, subject in zip(parts, ranks, subjects, strict=True)
            if text.strip()
        ]
        return sorted(found, reverse=True)

    named = candidates(Role.LABEL)
    labels = {subject: text for _, _, text, subject in named}
    others = defaultdict(set)
    for far, _, text, subject in named + candidates(Role.ALIAS):
        if far < _FOREIGN and text != labels.get(subject):
            others[subject].add(text)
    return Texts(
        labels,
        {subject: sorted(texts) for subject, texts in others.items()},
        {subject: text for _, _, text, subject in candidates(Role.DESCRIPTION)},
    )
