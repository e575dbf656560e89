"""What WordNet 3.0 (Miller 1995) says of the nouns in class names: a town is a municipality.

``benchmarks/build_hypernyms.py`` makes the table, and ``wordnet.LICENSE`` has its terms. A name
that is not English, or is opaque, has no senses, and so gets no evidence from here.
"""

from __future__ import annotations

import gzip
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Self

import msgspec
import numpy as np
from scipy.sparse import csr_array

from extensa.kg._base.arrays import Floats, Ints, Sparse
from extensa.kg._base.sparse import indicator
from extensa.reasoning.scoring.lexical.phrases import Phrase, generalisations

#: The weights of a noun's senses, which WordNet lists from the commonest. Later ones are dropped.
SENSE_WEIGHTS = (1.0, 0.7, 0.5, 0.4)
#: A hypernym is given as a reason from this product of the two senses' weights.
COMMON_SENSE = 0.69


@dataclass(frozen=True, eq=False)
class WordNet:
    """Common nouns and their hypernyms.

    :param senses: the synsets of each lemma, whose words are stems.
    :param hypernyms: the synsets directly above each synset.
    """

    senses: dict[str, tuple[int, ...]]
    hypernyms: list[tuple[int, ...]]

    def lemma(self, phrase: Phrase) -> str:
        """Give the longest known noun that a phrase names a kind of, or an empty string."""
        return next((x for x in map(" ".join, generalisations(phrase)) if x in self.senses), "")

    def above(self, lemma: str) -> dict[int, float]:
        """Give a noun's synsets and all their hypernyms, each with the weight of its best sense."""
        found: dict[int, float] = {}
        for sense, weight in zip(self.senses.get(lemma, ()), SENSE_WEIGHTS, strict=False):
            waiting = [sense]
            while waiting:
                if (synset := waiting.pop()) not in found:
                    found[synset] = weight
                    waiting += self.hypernyms[synset]
        return found

    def lemmas_of(self, synsets: Ints) -> list[tuple[int, str]]:
        """Pair each of some synsets with each of its lemmas."""
        wanted = set(synsets.tolist())
        return [
            (synset, lemma)
            for lemma, own in self.senses.items()
            if not wanted.isdisjoint(own)
            for synset in wanted.intersection(own)
        ]


@cache
def shipped_wordnet() -> WordNet:
    """Read the table."""
    text = gzip.decompress((files(__package__) / "wordnet.json.gz").read_bytes())
    return msgspec.json.decode(text, type=WordNet)


@dataclass(frozen=True, eq=False)
class Senses:
    """The synsets of some names, as name × synset matrices of sense weights.

    :param own: those of the head noun.
    :param above: those and their hypernyms.
    :param is_whole: 1 where that noun is the whole name, as in "ship" but not in "museum ship".
    """

    own: Sparse
    above: Sparse
    is_whole: Floats

    @classmethod
    def from_phrases(cls, phrases: Sequence[Phrase]) -> Self:
        """Look up each phrase's head."""
        wordnet = shipped_wordnet()
        lemmas = [wordnet.lemma(phrase) for phrase in phrases]
        distinct = {lemma: row for row, lemma in enumerate(dict.fromkeys(lemmas))}
        rows = np.array([distinct[lemma] for lemma in lemmas], np.int64)

        def matrix(weights: list[dict[int, float]]) -> Sparse:
            data = np.array([x for each in weights for x in each.values()], np.float32)
            columns = np.array([synset for each in weights for synset in each], np.int32)
            starts = np.cumsum([0, *map(len, weights)])
            shape = len(weights), len(wordnet.hypernyms)
            return csr_array((data, columns, starts), shape).sorted_indices()[rows]

        senses = [zip(wordnet.senses.get(x, ()), SENSE_WEIGHTS, strict=False) for x in distinct]
        whole = [bool(x) and x == " ".join(each) for x, each in zip(lemmas, phrases, strict=True)]
        return cls(
            matrix(list(map(dict, senses))),
            matrix(list(map(wordnet.above, distinct))),
            np.array(whole, np.float32),
        )

    def hypernym_words(self, vocabulary: Mapping[str, int]) -> Sparse:
        """Give name × word: how surely the word is in a lemma of a synonym or hypernym.

        A county is an "administrative district" and a "territorial division", which brings it close
        to a class "administrative territorial entity" that WordNet lacks.
        """
        places = [
            (synset, vocabulary[word])
            for synset, lemma in shipped_wordnet().lemmas_of(np.unique(self.above.indices))
            for word in lemma.split()
            if word in vocabulary
        ]
        synsets, words = np.array(places, np.int64).reshape(-1, 2).T
        spelling = indicator(synsets, words, (self.above.shape[1], len(vocabulary)))
        return (self.above.power(2) @ spelling).minimum(1)
