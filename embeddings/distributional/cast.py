"""The individuals of a text: each one's name, forms and mentions."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from extensa.embeddings.distributional import english
from extensa.embeddings.distributional.aliases import group_forms, split_title
from extensa.embeddings.distributional.mentions import Form, Mentions, Phrases, find_mentions
from extensa.embeddings.distributional.tokens import Text, tokenise
from extensa.kg.arrays import Ints


class Roster:
    """Individuals known in advance, from a graph or from a user's corrections.

    A label claims every form that the text would group with it. An alias claims its own form, and
    the rest of the group only if it is the commonest there. A label or an alias that several
    individuals share claims nothing.

    :param labels: each one's main name.
    :param aliases: each one's other names.
    """

    def __init__(self, labels: Sequence[str], aliases: Sequence[Sequence[str]]) -> None:
        self.labels = labels
        self.by_label = _unambiguous([[label] for label in labels])
        self.by_form = _unambiguous(aliases) | self.by_label
        self.phrases = Phrases(form for form, owner in self.by_form.items() if owner >= 0)

    @classmethod
    def from_mapping(cls, aliases: Mapping[str, Sequence[str]]) -> Self:
        """Take each individual's aliases by its label."""
        return cls(list(aliases), list(aliases.values()))

    def claim(self, forms: Sequence[Form], leaders: Ints) -> Ints:
        """Give the known individual that each form names, or -1."""
        owners = np.array([self.by_form.get(form, -1) for form in forms], np.int64)
        of_group = np.where(leaders == np.arange(len(forms)), owners, -1)
        for form, leader in zip(forms, leaders.tolist(), strict=True):
            if of_group[leader] < 0:
                title, words = split_title(form)
                untitled = words if title and len(words) > 1 and title != "mrs" else form
                of_group[leader] = self.by_label.get(form, self.by_label.get(untitled, -1))
        return np.where(owners >= 0, owners, of_group[leaders])


@dataclass(frozen=True, eq=False)
class Cast:
    """Every individual that a text names, most mentioned first.

    :param names: each one's commonest form, or its label if it was known in advance.
    :param forms: how often it is mentioned in each form.
    :param known: its place in the roster, or -1.
    :param mentions: owned by individuals.
    """

    text: Text
    names: Sequence[str]
    forms: Sequence[Counter[Form]]
    known: Ints
    mentions: Mentions

    @classmethod
    def from_text(cls, text: Text, roster: Roster | None = None) -> Self:
        """Find the names in a text and group them into individuals.

        >>> text = Text.from_string("Mr. Darcy met Miss Darcy. So Darcy met Mr. Darcy's sister.")
        >>> cast = Cast.from_text(text)
        >>> cast.names, cast.counts.tolist()
        (['Mr. Darcy', 'Miss Darcy'], [3, 1])
        """
        roster = roster or Roster([], [])
        mentions, forms = find_mentions(text, roster.phrases)
        leaders = group_forms(text, mentions, forms)
        claimed = roster.claim(forms, leaders)
        groups, owners = np.unique(
            np.where(claimed >= 0, len(forms) + claimed, leaders), return_inverse=True
        )
        order = np.argsort(-np.bincount(owners[mentions.owners]), kind="stable")
        owners = np.argsort(order)[owners]
        known = np.maximum(groups[order] - len(forms), -1)
        used: list[Counter[Form]] = [Counter() for _ in order]
        for form, owner, count in zip(forms, owners, np.bincount(mentions.owners), strict=True):
            used[owner][form] = int(count)
        names = [
            roster.labels[entry] if entry >= 0 else written(counter.most_common(1)[0][0])
            for entry, counter in zip(known.tolist(), used, strict=True)
        ]
        return cls(text, names, used, known, mentions.reassigned(owners))

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def counts(self) -> Ints:
        """How often each individual is mentioned."""
        return np.bincount(self.mentions.owners, minlength=len(self))

    def find(self, name: str) -> int | None:
        """Give the individual that a name stands for, if any, minding letter case only if need be.

        A bare word stands for the individual whose names use it most: "Bates" may be Miss Bates.
        """
        form = tuple(tokenise(name))
        for key in form, _folded(form):
            if users := self._users.get(key):
                return users.most_common(1)[0][0]
        return None

    @cached_property
    def _users(self) -> dict[Form, Counter[int]]:
        users: dict[Form, Counter[int]] = defaultdict(Counter)
        for owner, forms in enumerate(self.forms):
            for form, count in forms.items():
                words = split_title(form)[1]
                for key in {form, words, *((word,) for word in words)}:
                    # A form as written outranks the longer ones that hold it, unless it is a word.
                    weight = count * (len(self.mentions) if key == form and len(key) > 1 else 1)
                    users[key][owner] += weight
                    users[_folded(key)][owner] += weight
        for owner in np.flatnonzero(self.known >= 0).tolist():
            users[tuple(tokenise(self.names[owner]))] = Counter({owner: 1})
        return users


def written(form: Form) -> str:
    """Spell a form out.

    >>> written(("St", "John", "'s", "Wood"))
    "St. John's Wood"
    """
    short = english.word_class("abbreviation")
    text = " ".join(word + "." * (word.lower() in short) for word in form)
    return text.replace(" 's", "'s").replace(" ,", ",")


def _folded(form: Form) -> Form:
    return ("", *map(str.casefold, form))


def _unambiguous(names: Sequence[Sequence[str]]) -> dict[Form, int]:
    owners: dict[Form, int] = {}
    for owner, spellings in enumerate(names):
        for spelling in filter(None, spellings):
            form = tuple(tokenise(spelling))
            if len(form) > 1 or (form and not english.is_function_word(form[0].lower())):
                owners[form] = owner if owners.get(form, owner) == owner else -1
    return owners
