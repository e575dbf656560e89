"""Vectors of entities and of text, looked up in a table of words, phrases and entities."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Self

import numpy as np

from extensa.embeddings.models.base import Vectors
from extensa.embeddings.vectors.embedder import Embedder, class_names, entity_names, words_of
from extensa.kg._base.arrays import Floats
from extensa.kg._base.parallel import Executor
from extensa.kg._base.sparse import unit_rows
from extensa.kg.facts import Facts

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

#: For new text, this many of a file's first and so commonest words are kept, beside the graph's.
COMMON_WORDS = 50_000

_FREEBASE = "http://rdf.freebase.com/ns/"
_QUALIFIER = re.compile(r" \([^()]*\)$")
_LONG_NUMBER = re.compile(r"\d{2,}")


@dataclass(frozen=True, eq=False)
class WordEmbedder(Embedder):
    """A table of vectors, in which an entity is looked up by the first of these that matches.

    1. Its own key, ``<name>``.
    2. Its label, or else an alias, as one phrase: ``Frank_Sinatra``.
    3. The words of its label, or else of its aliases, whose vectors are added.

    :param keys: the word, phrase or entity of each row of ``table``.
    """

    keys: list[str]
    table: Floats

    @classmethod
    def from_keyed_vectors(
        cls, vectors: KeyedVectors, facts: Facts, prefixes: Mapping[str, str]
    ) -> Self:
        """Keep the part of a table that the graph needs, and its commonest words.

        :param prefixes: the graph's namespaces by prefix, since keys may be prefixed names.
        """
        known = vectors.key_to_index
        names = entity_names(facts)
        texts = [*names, *chain(*facts.aliases), *facts.descriptions, *class_names(facts)]
        words = {word for text in texts for word in _words(text)}
        wanted = chain(
            vectors.index_to_key[:COMMON_WORDS],
            (_find(spellings(text), known) for text in chain(names, *facts.aliases)),
            (_find(_cases(word), known) for word in sorted(words)),
        )
        sources = {key: key for key in wanted if key}
        if getattr(vectors, "bucket", 0):  # fastText makes a vector of any word from its n-grams
            sources |= {word: word for word in sorted(words) if not _find(_cases(word), known)}
        sources |= _entity_keys(facts, names, known, prefixes)
        table = vectors[sources.values()] if sources else vectors.vectors[:0]
        return cls(list(sources), table.astype(np.float32))

    def embed_facts(self, facts: Facts, executor: Executor) -> Vectors:
        """Look up each entity. In its text, the name and the description weigh the same."""
        rows = map(self._entity_rows, facts.entities, entity_names(facts), facts.aliases)
        names = self._sums(rows)
        descriptions = self._sums(map(self._word_rows, facts.descriptions))
        classes = self._sums(map(self._word_rows, class_names(facts)))
        return Vectors(names, unit_rows(names + descriptions), classes)

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        """Look up each text as a phrase, or else by its words."""
        return self._sums(self._phrase_rows([text]) or self._word_rows(text) for text in texts)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.keys)}

    def _entity_rows(self, entity: str, name: str, aliases: Sequence[str]) -> list[int]:
        if (row := self._rows.get(entity_key(entity))) is not None:
            return [row]
        # The more words an alias has, the less likely it is to mean something else.
        longest_first = sorted(aliases, key=lambda alias: -alias.count(" "))
        return (
            self._phrase_rows([name, *longest_first])
            or self._word_rows(name)
            or self._word_rows(" ".join(aliases))
        )

    def _phrase_rows(self, texts: Sequence[str]) -> list[int]:
        key = _find(chain.from_iterable(map(spellings, texts)), self._rows)
        return [self._rows[key]] if key else []

    def _word_rows(self, text: str) -> list[int]:
        keys = (_find(_cases(word), self._rows) for word in _words(text))
        return [self._rows[key] for key in keys if key]

    def _sums(self, selections: Iterable[list[int]]) -> Floats:
        from scipy.sparse import csr_array

        rows = list(selections)
        starts = np.cumsum([0, *map(len, rows)])
        columns = np.fromiter(chain.from_iterable(rows), np.int64)
        ones = np.ones(len(columns), np.float32)
        counts = csr_array((ones, columns, starts), shape=(len(rows), len(self.table)))
        return unit_rows(np.asarray(counts @ self.table))


def entity_key(entity: str) -> str:
    """Give the key of an entity's own vector, which no word can have."""
    return f"<{entity}>"


def spellings(name: str) -> Iterator[str]:
    """Yield the keys under which published vectors hold a name as one token, likeliest first.

    GoogleNews joins words by underscores and writes the digits of a longer number as ``#``.
    Wikipedia2Vec puts ``ENTITY/`` first. A closing qualifier in brackets is dropped last.

    >>> {"Apollo_##", "ENTITY/Apollo_13_(film)", "apollo 13"} <= set(spellings("Apollo 13 (film)"))
    True
    """
    name = " ".join(unicodedata.normalize("NFC", name).split())
    for text in dict.fromkeys([name, _QUALIFIER.sub("", name)]):
        joined = text.replace(" ", "_")
        yield f"ENTITY/{joined}"
        masked = _LONG_NUMBER.sub(lambda number: "#" * len(number[0]), joined)
        # A bare number is not masked, or every year would have the same vector.
        forms = [joined, text, "_".join(words_of(text)), masked if " " in text else joined]
        for form in dict.fromkeys(forms):
            yield from _cases(form)


def _words(text: str) -> list[str]:
    return words_of(unicodedata.normalize("NFC", text))


def _cases(word: str) -> tuple[str, ...]:
    return word, word.lower(), word.title()


def _find(candidates: Iterable[str], keys: Container[str]) -> str:
    """Give the first candidate that is a key, or an empty string."""
    return next((candidate for candidate in candidates if candidate in keys), "")


def _entity_keys(
    facts: Facts, names: Sequence[str], known: Container[str], prefixes: Mapping[str, str]
) -> dict[str, str]:
    """Map the key of each entity that has a vector of its own to the file's key for it.

    A bare identifier such as ``Q42`` or ``1984`` may be an ordinary word of the file. Those count
    only if they find more entities than the words of the labels do.
    """
    certain, bare = {}, {}
    for entity in facts.entities:
        if key := _find(_identifiers(entity, prefixes), known):
            certain[entity_key(entity)] = key
        elif key := _find([entity, re.split("[/#:]", entity)[-1]], known):
            bare[entity_key(entity)] = key
    by_words = sum(any(_find(_cases(word), known) for word in _words(name)) for name in names)
    return certain | bare if len(bare) > by_words else certain


def _identifiers(entity: str, prefixes: Mapping[str, str]) -> Iterator[str]:
    """Yield the spellings of an entity's name that cannot be taken for words."""
    yield entity_key(entity)
    if "/" in entity or ":" in entity:
        yield entity
    for prefix, namespace in prefixes.items():
        if entity.startswith(namespace):
            yield f"{prefix}:{entity.removeprefix(namespace)}"
    if entity.startswith(_FREEBASE):
        yield "/" + entity.removeprefix(_FREEBASE).replace(".", "/")
