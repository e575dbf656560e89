"""The words of entities, as link prediction reads them."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.sparse import csr_array, diags_array

from extensa.kg._base.arrays import Sparse
from extensa.kg._base.sparse import idf, rows_of
from extensa.kg.facts import Facts
from extensa.kg.namespaces import local_words

_WORD = re.compile(r"\w+")
#: Only the start of a long text is read.
_TEXT_LIMIT = 1000
#: Words are matched by this many letters, so that "American" names "America".
_STEM = 6


@dataclass(frozen=True, eq=False)
class EntityText:
    """One row per entity.

    :param words: the stems, and pairs of adjacent stems, that it shares with another entity.
    :param tokens: the same single stems, of its names and description.
    :param names: those of its name, weighted by idf to a sum of 1. The inner product with another
        entity's tokens is then the share of this name that the other's text mentions.
    """

    words: Sparse
    tokens: Sparse
    names: Sparse

    @classmethod
    def from_facts(cls, facts: Facts) -> Self:
        """Read each entity's label, or else its IRI, and its aliases and description."""
        columns: dict[str, int] = {}
        names, tokens, words = [], [], []
        for iri, label, aliases, description in zip(
            facts.entities, facts.labels, facts.aliases, facts.descriptions, strict=True
        ):
            texts = [_stems(text) for text in (label or local_words(iri), description, *aliases)]
            single = [[columns.setdefault(stem, len(columns)) for stem in text] for text in texts]
            pairs = (" ".join(pair) for text in texts for pair in pairwise(text))
            names.append(single[0])
            tokens.append([column for text in single for column in text])
            words.append(tokens[-1] + [columns.setdefault(pair, len(columns)) for pair in pairs])
        name_rows, token_rows, word_rows = (
            rows_of(x, len(columns)) for x in (names, tokens, words)
        )
        name_rows.data *= idf(token_rows)[name_rows.indices]
        scale = diags_array(1 / np.maximum(name_rows.sum(axis=1), 1e-6))
        shared = np.flatnonzero(word_rows.sum(axis=0) > 1)
        return cls(*(csr_array(x)[:, shared] for x in (word_rows, token_rows, scale @ name_rows)))


def _stems(text: str) -> list[str]:
    return [word[:_STEM] for word in _WORD.findall(text[:_TEXT_LIMIT].lower())]
