"""What the names and descriptions of classes say about subsumption.

Head nouns and hypernyms are English. In other languages only the shared words count, and the
vectors of an embedder if there is one. Opaque names give no evidence either way.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array, hstack

from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse
from extensa.kg._base.sparse import idf, rows_of, unit_sparse_rows
from extensa.reasoning.scoring.extensions import log_count
from extensa.reasoning.scoring.lexical.phrases import (
    CONNECTIVES,
    Phrase,
    alternatives,
    compound_heads,
    generalisations,
    genus,
    head_phrase,
    phrase_of,
    stems,
)
from extensa.reasoning.scoring.lexical.wordnet import COMMON_SENSE, Senses
from extensa.reasoning.scoring.neighbors import (
    entries_at,
    nearest,
    row_shares,
    sparse_products,
    top_per_row,
)

#: A word finds this many classes as neighbours, and a whole name this many as matches.
CLASSES_PER_WORD, CLASSES_PER_NAME = 50, 5
#: Of classes with one name, those with a fifth of the members of the largest, less one, are minor.
MINOR_HOMONYM = 5
#: Words that start with the same this many letters are often forms of one.
PREFIX = 4


@dataclass(frozen=True, eq=False)
class ClassNames:
    """The words of each class, and the classes that they name. Each matrix has a row per class.

    :param words: a one for each word of the name.
    :param prefixes: the same for its first letters, which "Scottish" shares with "Scotland".
    :param described: the same for the description.
    :param heads: the same for the head noun.
    :param complements: the same for what follows the head, as in "of Spain".
    :param implied: how surely each word is in the name, or in a synonym or hypernym of its head.
    :param ends_with: the classes whose name is this one's, less some modifiers.
    :param compound_of: those whose name ends this one's head noun.
    :param defined_as: those whose name is the head of this one's description, its genus.
    :param is_simple: 1 where nothing follows the head noun.
    """

    words: Sparse
    prefixes: Sparse
    described: Sparse
    heads: Sparse
    complements: Sparse
    implied: Sparse
    ends_with: Sparse
    compound_of: Sparse
    defined_as: Sparse
    is_simple: Floats
    senses: Senses

    @classmethod
    def from_texts(cls, names: Sequence[str], descriptions: Sequence[str], sizes: Floats) -> Self:
        """Parse each class's name and description.

        >>> names = ClassNames.from_texts(["cities of Spain", "City"], ["", ""], np.ones(2))
        >>> names.ends_with.toarray()[0].tolist()
        [0.0, 1.0]
        """
        phrases = _disambiguated(list(map(phrase_of, names)), sizes.tolist())
        heads = list(map(head_phrase, phrases))
        named: dict[Phrase, list[int]] = defaultdict(list)
        for class_, phrase in enumerate(phrases):
            for key in (phrase, *alternatives(phrase)):
                named[key].append(class_)

        def matches(keys: Iterable[Iterable[Phrase]]) -> Sparse:
            rows = [
                [
                    class_
                    for key in own
                    for class_ in named.get(key, ())[:CLASSES_PER_NAME]
                    if phrases[class_] != phrase
                ]
                for phrase, own in zip(phrases, keys, strict=True)
            ]
            return rows_of(rows, len(names))

        vocabulary = {word: i for i, word in enumerate(sorted({w for p in phrases for w in p}))}

        def bags(texts: Iterable[Phrase]) -> Sparse:
            rows = [[vocabulary[word] for word in text if word in vocabulary] for text in texts]
            return rows_of(rows, len(vocabulary))

        words = bags(tuple(w for w in phrase if w not in CONNECTIVES) for phrase in phrases)
        prefixes = np.unique([word[:PREFIX] for word in vocabulary], return_inverse=True)[1]
        senses = Senses.from_phrases(phrases)
        return cls(
            words=words,
            prefixes=(words @ rows_of(prefixes[:, None].tolist(), len(vocabulary))).sign(),
            described=bags(map(stems, descriptions)),
            heads=bags(head[-1:] for head in heads),
            complements=bags(p[len(head) + 1 :] for p, head in zip(phrases, heads, strict=True)),
            implied=senses.hypernym_words(vocabulary).maximum(words),
            ends_with=matches(map(generalisations, phrases)),
            compound_of=matches(map(compound_heads, phrases)),
            defined_as=matches(generalisations(genus(text)) for text in descriptions),
            is_simple=np.array([a == b for a, b in zip(heads, phrases, strict=True)], np.float32),
            senses=senses,
        )

    @cached_property
    def hyponym_of(self) -> Sparse:
        """The classes whose whole name is a hypernym or synonym of this one's head noun."""
        senses = self.senses
        named = top_per_row(csr_array(senses.own.T.multiply(senses.is_whole)), CLASSES_PER_NAME)
        return nearest(senses.above @ named)

    @cached_property
    def word_shares(self) -> Sparse:
        """The share of each word in its name, by inverse document frequency."""
        return row_shares(self.words.multiply(idf(self.words)).tocsr())

    @cached_property
    def matches(self) -> Sparse:
        """The classes that each one's name or description names as its kind."""
        return self.ends_with + self.compound_of + self.defined_as + self.hyponym_of.minimum(1) / 2

    def agree(self, lower: Ints, upper: Ints) -> Bools:
        """Tell where the first class's name or description names the second as its kind."""
        return entries_at(self.matches, lower, upper) >= COMMON_SENSE / 2

    def neighbors(self) -> Sparse:
        """Find the classes with the most similar names, by tf-idf cosine with the head doubled."""
        bags = hstack([self.words, self.heads], format="csr")
        vectors = unit_sparse_rows(bags, idf(bags))
        return nearest(vectors @ top_per_row(vectors.T.tocsr(), CLASSES_PER_WORD))

    def features(self, lower: Ints, upper: Ints) -> dict[str, Floats]:
        """Describe pairs of subclass and superclass."""
        senses, shares = self.senses, self.word_shares
        rarity, complements, prefix_shares = self._weighted_parts
        words, heads, implied = self.words[lower], self.heads[lower], self.implied[lower]
        other_shares, other_head = shares[upper], rarity[upper]
        other_complement = complements[upper]
        hypernym = sparse_products(senses.above[lower], senses.own[upper]).clip(max=1)
        hyponym = sparse_products(senses.own[lower], senses.above[upper]).clip(max=1)
        contained = sparse_products(words, other_complement)
        lengths, depth = np.log1p(np.diff(self.words.indptr)), np.diff(senses.above.indptr)
        hyponyms = log_count(self.hyponym_of.sum(axis=0))
        return {
            "name_ends_with": entries_at(self.ends_with, lower, upper),
            "name_ends_with_converse": entries_at(self.ends_with, upper, lower),
            "name_compound_of": entries_at(self.compound_of, lower, upper),
            "name_contains": sparse_products(words, other_shares),
            "name_contained": sparse_products(shares[lower], self.words[upper]),
            "prefixes_contain": sparse_products(self.prefixes[lower], prefix_shares[upper]),
            "prefixes_contained": sparse_products(prefix_shares[lower], self.prefixes[upper]),
            "name_implies": sparse_products(implied, other_shares),
            "name_implies_head": sparse_products(implied, self.heads[upper]),
            "same_head": sparse_products(heads, other_head),
            "name_has_head": sparse_products(words, other_head),
            "complement_contained": contained,
            "complement_missing": other_complement.sum(axis=1) - contained,
            "same_complement": sparse_products(self.complements[lower], other_complement),
            "defined_as": entries_at(self.defined_as, lower, upper),
            "description_contains": sparse_products(self.described[lower], other_shares),
            "subclass_has_head_match": np.diff(self.ends_with.indptr)[lower] > 0,
            "superclass_name_is_simple": self.is_simple[upper],
            "superclass_name_is_shorter": np.tanh(lengths[lower] - lengths[upper]),
            "hypernym": hypernym * senses.is_whole[upper],
            "hypernym_converse": hyponym * senses.is_whole[lower],
            "head_hypernym": hypernym,
            "head_hypernym_converse": hyponym,
            "superclass_name_is_noun": senses.is_whole[upper],
            "superclass_hyponyms": hyponyms[upper],
            "subclass_hyponyms": hyponyms[lower],
            "superclass_noun_depth": log_count(depth / np.diff(senses.own.indptr).clip(1))[upper],
            "heads_are_nouns": (depth[lower] > 0) & (depth[upper] > 0),
        }

    @cached_property
    def _weighted_parts(self) -> tuple[Sparse, Sparse, Sparse]:
        """The head nouns by their rarity, and the shares of complement words and of prefixes."""
        weights = idf(self.words)
        return (
            self.heads.multiply(weights / weights.max(initial=1)).tocsr(),
            row_shares(self.complements.multiply(weights).tocsr()),
            row_shares(self.prefixes.multiply(idf(self.prefixes)).tocsr()),
        )


def _disambiguated(phrases: list[Phrase], sizes: list[float]) -> list[Phrase]:
    """Qualify the minor homonyms, so that "city" means the class that most cities have."""
    largest = {phrase: size for size, phrase in sorted(zip(sizes, phrases, strict=True))}
    return [
        (*phrase, "of", f"#{class_}") if MINOR_HOMONYM * (size + 1) < largest[phrase] else phrase
        for class_, (phrase, size) in enumerate(zip(phrases, sizes, strict=True))
    ]
