"""The individuals of a text: each one's name, forms and mentions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from extensa.embeddings.text import lexicon
from extensa.embeddings.text.alias_resolution import group_forms, split_title
from extensa.embeddings.text.gazetteer import Gazetteer
from extensa.embeddings.text.ner import Form, Mentions, Phrases, find_mentions, form_of
from extensa.embeddings.text.tokenizer import Text
from extensa.kg._base.arrays import Ints
from extensa.kg._base.errors import InputError
from extensa.kg.lookup import nearest


@dataclass(frozen=True, eq=False)
class EntityClusters:
    """Every individual that a text names, most mentioned first.

    :param names: each one's commonest form, or its label if it was known in advance.
    :param forms: how often it is mentioned in each form.
    :param known: its place in the gazetteer, or -1.
    :param mentions: with the entity id of each, which is its position in ``names``.
    """

    text: Text
    names: Sequence[str]
    forms: Sequence[Counter[Form]]
    known: Ints
    mentions: Mentions

    @classmethod
    def from_text(
        cls, text: Text, gazetteer: Gazetteer | None = None, also: Iterable[str] = ()
    ) -> Self:
        """Find the names in a text and group them into individuals.

        :param also: names to look for even where capitals do not mark them out.

        >>> text = Text.from_string("Mr. Darcy met Miss Darcy. So Darcy met Mr. Darcy's sister.")
        >>> clusters = EntityClusters.from_text(text)
        >>> clusters.names, clusters.counts.tolist()
        (['Mr. Darcy', 'Miss Darcy'], [3, 1])
        """
        gazetteer = gazetteer or Gazetteer([], [])
        mentions, forms = find_mentions(text, gazetteer.phrases, Phrases(map(form_of, also)))
        representatives = group_forms(text, mentions, forms)
        linked = gazetteer.link(forms, representatives)
        groups, entity_ids = np.unique(
            np.where(linked >= 0, len(forms) + linked, representatives), return_inverse=True
        )
        order = np.argsort(-np.bincount(entity_ids[mentions.entity_ids]), kind="stable")
        entity_ids = np.argsort(order)[entity_ids]
        known = np.maximum(groups[order] - len(forms), -1)
        used: list[Counter[Form]] = [Counter() for _ in order]
        for number, count in enumerate(np.bincount(mentions.entity_ids).tolist()):
            used[entity_ids[number]][forms[number]] = count
        names = [
            gazetteer.labels[entry] if entry >= 0 else written(counter.most_common(1)[0][0])
            for entry, counter in zip(known.tolist(), used, strict=True)
        ]
        return cls(text, names, used, known, mentions.reassigned(entity_ids))

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def counts(self) -> Ints:
        """How often each individual is mentioned."""
        return np.bincount(self.mentions.entity_ids, minlength=len(self))

    def find(self, name: str) -> int | None:
        """Give the individual that a name stands for, if any, ignoring letter case if it has to.

        A bare word stands for the individual whose names use it most: "Bates" may be Miss Bates.
        """
        form = form_of(name)
        for key in form, _folded(form):
            if entities := self._by_form.get(key):
                return entities.most_common(1)[0][0]
        return None

    def require(self, name: str) -> int:
        """Like :meth:`find`, for a name that must be there.

        :raises InputError: with the nearest names, if it is not.
        """
        if (found := self.find(name)) is None:
            raise InputError(self.why_missing(name))
        return found

    def why_missing(self, name: str) -> str:
        """Say that a name is not in the text, and which ones come nearest."""
        known = [written(form) for form in self._by_form if form[0]]
        similar = [known[at] for at in nearest(name, known, 3)]
        advice = f"Did you mean {' or '.join(similar)}?" if similar else "Check its spelling."
        return f"The text never mentions '{name}'. {advice}"

    @cached_property
    def _by_form(self) -> dict[Form, Counter[int]]:
        entities: dict[Form, Counter[int]] = defaultdict(Counter)
        for entity_id, forms in enumerate(self.forms):
            for form, count in forms.items():
                words = split_title(form)[1]
                for key in {form, words, *((word,) for word in words)}:
                    # A form as written outranks the longer ones that hold it, unless it is a word.
                    weight = count * (len(self.mentions) if key == form and len(key) > 1 else 1)
                    entities[key][entity_id] += weight
                    entities[_folded(key)][entity_id] += weight
        for entity_id in np.flatnonzero(self.known >= 0).tolist():
            entities[form_of(self.names[entity_id])] = Counter({entity_id: 1})
        return entities


def written(form: Form) -> str:
    """Spell a form out.

    >>> written(("St", "John", "'s", "Wood"))
    "St. John's Wood"
    """
    short = lexicon.word_class("abbreviation")
    text = " ".join(word + "." * (word.lower() in short) for word in form)
    return text.replace(" 's", "'s").replace(" ,", ",")


def _folded(form: Form) -> Form:
    return ("", *map(str.casefold, form))
