"""Individuals that are known before the text is read, with their labels and aliases."""

import csv
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from extensa.embeddings.text.alias_resolution import split_title
from extensa.embeddings.text.corpus import read_corpus
from extensa.embeddings.text.ner import Form, Phrases, form_of
from extensa.kg._base.arrays import Ints
from extensa.kg._base.errors import InputError
from extensa.kg.facts import Facts
from extensa.kg.namespaces import readable


class Gazetteer:
    """Individuals known in advance, from a graph or from a user's corrections.

    A label links every form that the text groups with it. An alias links its own form, and the rest
    of the group only if it is the commonest there. A label or an alias that several individuals
    share links nothing.

    :param labels: each one's main name.
    :param aliases: each one's other names.
    """

    def __init__(self, labels: Sequence[str], aliases: Sequence[Sequence[str]]) -> None:
        self.labels, self.aliases = labels, aliases
        self.by_label = _unambiguous([[label] for label in labels])
        self.by_form = _unambiguous(aliases) | self.by_label
        self.phrases = Phrases(form for form, entity_id in self.by_form.items() if entity_id >= 0)

    @classmethod
    def from_facts(cls, facts: Facts) -> Self:
        """Take the entities of a graph. One without a label is called by the words of its name."""
        named = zip(facts.labels, facts.entities, strict=True)
        return cls([label or _capitalised(readable(name)) for label, name in named], facts.aliases)

    def corrected(self, corrections: Mapping[str, Sequence[str]]) -> Self:
        """Give aliases to some labels, new or not, and take them from whoever else has them."""
        moved = {alias for aliases in corrections.values() for alias in aliases}
        labels = [*self.labels, *(label for label in corrections if label not in self.labels)]
        others = [*self.aliases, *[()] * (len(labels) - len(self.labels))]
        return type(self)(
            ["" if label in moved and label not in corrections else label for label in labels],
            [
                [*(alias for alias in aliases if alias not in moved), *corrections.get(label, ())]
                for label, aliases in zip(labels, others, strict=True)
            ],
        )

    def link(self, forms: Sequence[Form], representatives: Ints) -> Ints:
        """Give the known individual that each form names, or -1."""
        entity_ids = np.array([self.by_form.get(form, -1) for form in forms], np.int64)
        of_group = np.where(representatives == np.arange(len(forms)), entity_ids, -1)
        for form, representative in zip(forms, representatives.tolist(), strict=True):
            if of_group[representative] < 0:
                title, words = split_title(form)
                untitled = words if title and len(words) > 1 and title != "mrs" else form
                of_group[representative] = self.by_label.get(form, self.by_label.get(untitled, -1))
        return np.where(entity_ids >= 0, entity_ids, of_group[representatives])


def _unambiguous(names: Sequence[Sequence[str]]) -> dict[Form, int]:
    entity_ids: dict[Form, int] = {}
    for entity_id, spellings in enumerate(names):
        for spelling in filter(None, spellings):
            form = form_of(spelling)
            entity_ids[form] = entity_id if entity_ids.get(form, entity_id) == entity_id else -1
    return entity_ids


def _capitalised(words: str) -> str:
    return words.title() if words.islower() else words


def read_aliases(path: Path) -> dict[str, list[str]]:
    """Read lines such as ``Elizabeth: Lizzy, Eliza``, or a table of a name and its aliases per row.

    Rows with the same name add up. A header, numbers and lines that start with ``#`` are ignored.

    :raises InputError: if an alias is given to two names.
    """
    aliases: dict[str, list[str]] = {}
    names: dict[Form, str] = {}
    for number, line in enumerate("".join(read_corpus(path)).splitlines(), 1):
        separator = "\t" if "\t" in line else ";" if ";" in line else ","
        if separator not in re.split("[:=]", line)[0]:
            line = re.sub("[:=]", separator, line, count=1)
        row = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
        cells = [cell.strip() for cell in row if cell.strip() and not cell.strip().isdigit()]
        if not cells or cells[0].startswith("#") or (not aliases and cells[0].lower() == "name"):
            continue
        for cell in cells:
            if (name := names.setdefault(form_of(cell), cells[0])) != cells[0]:
                raise InputError(
                    f"{path}, line {number}: '{cell}' already belongs to '{name}'. "
                    "Give each name to one individual."
                )
        aliases.setdefault(cells[0], []).extend(cells[1:])
    return aliases
